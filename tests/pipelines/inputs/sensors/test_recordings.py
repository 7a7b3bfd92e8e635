import numpy as np
import pandas as pd
import pytest

from pipelines.errors import InputError
from pipelines.inputs.sensors.recordings.settings import RecordingSettings, read_renames
from pipelines.inputs.sensors.recordings.windows import make_windows
from pipelines.tables.reader import read_table
from tests.support.recordings import recordings

RAW = recordings(subjects=2)
ACCEL, GYRO = (list(RAW.filter(like=sensor)) for sensor in ("acc", "gyro"))


def windows(raw=RAW, **settings):
    return make_windows(read_table(raw), RecordingSettings("activity", **settings)).table


def signal(table, activity, channel):
    return table[table["activity"] == activity].filter(regex=f"^{channel}-").to_numpy()


def test_gravity_goes_and_movement_stays():
    table = windows()
    assert list(table)[:6] == ["window", "subject", "start", "split", "activity", "accel-x-0"]
    assert table.shape == (2 * 9, 5 + 360) and list(table)[-1] == "gyro-z-59"
    assert table["start"].tolist() == 2 * list(range(0, 27, 3))
    wave = np.sin(2 * np.pi * 2 * np.arange(60) / 20)
    np.testing.assert_allclose(signal(table, "walk", "accel-y")[1], wave, atol=0.05)
    np.testing.assert_allclose(signal(table, "walk", "gyro-x")[1], wave + 0.5, atol=0.05)
    assert signal(windows(keep_gravity=True), "sit", "accel-y").mean() == pytest.approx(9.807, abs=0.01)


def test_vibration_too_fast_for_the_new_rate_does_not_fold_back():
    shaken = RAW.assign(acc_z=np.sin(2 * np.pi * 18 * RAW["time"]))
    assert np.abs(signal(windows(shaken), "walk", "accel-z")).max() < 0.02


def test_without_gravity_the_unit_is_asked_for():
    in_g = RAW.assign(**(RAW[ACCEL] - [0, 9.80665, 0]) / 9.80665)
    with pytest.raises(InputError, match=r"no gravity.*accel_unit"):
        windows(in_g)
    found, expected = (
        signal(table, "walk", "accel-x") for table in (windows(in_g, accel_unit="g"), windows())
    )
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize(
    "as_saved",
    [
        lambda raw: raw.assign(**raw[ACCEL] / 9.80665, **np.degrees(raw[GYRO])),
        lambda raw: raw.assign(time=(raw["time"] * 1000).round() + 1.7e12),
        lambda raw: raw.assign(time=(raw["time"] * 1e9).round().astype(int)),
        lambda raw: raw.assign(
            time=(pd.Timestamp("2024-05-31") + pd.to_timedelta(raw["time"], "s")).astype(str)
        ),
        lambda raw: raw.sample(frac=1, random_state=0).sort_values("user", kind="stable"),
        lambda raw: raw.sort_values("time", kind="stable"),
        lambda raw: raw.loc[raw.index.repeat(2)],
        lambda raw: raw[raw.columns[::-1]].rename(columns={"acc_x": "userAccelerationX", "gyro_y": "Gy"}),
    ],
    ids=["g", "ms", "ns", "timestamps", "shuffled", "interleaved", "doubled", "renamed"],
)
def test_the_way_a_file_was_saved_changes_nothing(as_saved):
    expected, found = (windows(raw).drop(columns="start") for raw in (RAW, as_saved(RAW)))
    pd.testing.assert_frame_equal(found, expected, atol=1e-3)


def test_no_window_bridges_a_gap_a_silent_channel_or_a_restart():
    raw = RAW[RAW["user"] == "s0"]
    inside = raw["time"].between(10, 11)
    for broken in (raw[~inside], raw.assign(gyro_x=raw["gyro_x"].mask(inside))):
        starts = windows(broken).query("activity == 'walk'")["start"]
        assert starts.tolist() == pytest.approx([11, 14], abs=0.1)
    assert len(windows(pd.concat([raw, raw], ignore_index=True))) == 18


def test_an_uneven_clock_keeps_the_frequency():
    jitter = np.random.default_rng(0).uniform(-0.012, 0.012, len(RAW))
    raw = RAW.assign(time=RAW["time"] + jitter, acc_x=np.sin(2 * np.pi * 3 * (RAW["time"] + jitter)))
    spectra = np.abs(np.fft.rfft(signal(windows(raw), "walk", "accel-x")))
    assert len(spectra) >= 4 and (spectra.argmax(axis=1) == 9).all() and spectra.max(axis=1).min() > 27


def test_renaming_balancing_and_the_split_by_subject():
    raw = recordings(subjects=10, seconds=3, rate=20)
    table = windows(raw, rename=read_renames(["walk=move", "RUN = move"]), balance=True)
    assert table.groupby("split")["subject"].nunique().to_dict() == {"train": 7, "validation": 1, "test": 2}
    assert table.groupby(["split", "activity"]).size().unstack().eval("move == sit").all()
    assert set(windows(rename={"sit": ""})["activity"]) == {"walk", "run"}


def test_a_stated_rate_stands_in_for_the_time():
    pd.testing.assert_frame_equal(windows(RAW.drop(columns="time"), recorded_rate=50), windows(), atol=1e-4)


@pytest.mark.parametrize(
    ("raw", "settings", "message"),
    [
        (RAW.drop(columns="time"), {}, "No time column"),
        (RAW.drop(columns="user"), {}, "No subject column"),
        (RAW.assign(time=RAW["time"].round()), {}, "same time"),
        (RAW.assign(time=RAW.index), {}, "does not show its unit"),
        (RAW.assign(time="noon"), {}, "neither a number"),
        (RAW[["time", "user", "activity"]], {}, "Name the signal columns"),
        (RAW, {"accel": ["time"]}, "cannot be the time"),
        (RAW.assign(activity=""), {}, "has no labels"),
        (RAW.assign(acc_x=""), {"accel": ACCEL}, "'acc_x' is empty"),
        (RAW, {"rate": 100}, "too slowly"),
        (RAW, {"seconds": 10}, "No recording keeps one label"),
        (RAW, {"seconds": 30}, "the limit is"),
        (RAW, {"seconds": float("nan")}, "A window must hold"),
        (RAW, {"rename": {"wolk": "x"}}, "walk"),
    ],
)
def test_a_refusal_names_its_cause(raw, settings, message):
    with pytest.raises(InputError, match=message):
        windows(raw, **settings)
