import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from pipelines.errors import InputError
from pipelines.inputs.sensors.kind import INSTALLED_REDUCERS, SensorWindows
from pipelines.inputs.sensors.layout import looks_like_windows, window_layout
from pipelines.inputs.sensors.plots import window_plots
from tests.support.recordings import window_table

TABLE = window_table()
SAMPLES = TABLE.drop(columns=["user", "activity"])


def test_channels_are_found_in_any_order_and_other_columns_left_aside():
    layout = window_layout([*sorted(TABLE, reverse=True), "age2"])
    assert layout.channels["accel-x"] == [f"accel-x-{n}" for n in range(16)] and len(layout.channels) == 2
    assert list(window_layout(f"emg{channel}_{n}" for channel in (1, 2) for n in range(8)).channels) == [
        "emg1",
        "emg2",
    ]
    assert looks_like_windows(TABLE) and not looks_like_windows(f"question{n}" for n in range(40))
    with pytest.raises(InputError, match="'accel-y' lacks sample 3"):
        window_layout(TABLE.columns.drop("accel-y-3"))


@pytest.mark.parametrize("reducer", INSTALLED_REDUCERS)
@pytest.mark.parametrize("spectrum", ["log", "paper"])
def test_every_encoder_separates_the_activities_of_unseen_subjects(reducer, spectrum):
    seen = TABLE["user"] < 4
    encoded = SensorWindows(reducer, 3, spectrum).fit(SAMPLES[seen]).transform(SAMPLES)
    model = KNeighborsClassifier().fit(encoded[seen], TABLE["activity"][seen])
    assert encoded.shape[1] == 3 and model.score(encoded[~seen], TABLE["activity"][~seen]) > 0.9


def test_a_window_is_encoded_on_its_own_and_whatever_its_unit():
    encoder = SensorWindows(size=4).fit(SAMPLES)
    whole = encoder.transform(SAMPLES)
    pd.testing.assert_frame_equal(encoder.transform(SAMPLES[5:7]), whole[5:7])
    pd.testing.assert_frame_equal(SensorWindows(size=4).fit(SAMPLES * 1000).transform(SAMPLES * 1000), whole)


def test_fitted_on_other_datasets_it_ignores_the_training_rows():
    settings = SensorWindows(size=4, fit_on=(SAMPLES[:30],))
    pd.testing.assert_frame_equal(
        *(settings.fit(rows).transform(SAMPLES) for rows in (SAMPLES[30:], SAMPLES[:9]))
    )
    with pytest.raises(InputError, match="has other windows"):
        SensorWindows(fit_on=(SAMPLES.iloc[:, :16],)).fit(SAMPLES)


def test_gaps_a_dead_channel_and_further_features():
    features = SAMPLES.assign(**dict.fromkeys(SAMPLES.filter(like="-y-"), 0.0), age=40.0)
    features.iloc[0, 3], features.iloc[1, :32] = np.nan, np.nan
    encoded = SensorWindows(size=4).fit(features).transform(features)
    assert np.isfinite(encoded).all(axis=None) and list(encoded)[-2:] == ["component 4", "age"]


def test_a_sensors_axes_share_a_plot():
    (plots,) = window_plots(SAMPLES.iloc[[7]])
    assert plots == {
        "accel": {"accel-x": SAMPLES.iloc[7, :16].tolist(), "accel-y": SAMPLES.iloc[7, 16:].tolist()}
    }
