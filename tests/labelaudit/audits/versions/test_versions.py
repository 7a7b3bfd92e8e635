"""Tables that grow, through the pages and the API, with simulated experts."""

import io

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

import labelaudit
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.access import visible_datasets
from labelaudit.audits.datasets.actions import attach_images, create_dataset, hand_over, read_again
from labelaudit.audits.datasets.changes import changes_of
from labelaudit.audits.datasets.columns import ColumnChange
from labelaudit.audits.datasets.confirmation import confirm_columns
from labelaudit.audits.models import Dataset
from labelaudit.audits.results.exports import build_export
from labelaudit.audits.runs import actions, files
from labelaudit.audits.runs.launch import inherited_settings, start_next_round
from labelaudit.audits.versions.actions import add_version, delete_version
from labelaudit.jobs.models import Chunk
from pipelines.errors import InputError
from pipelines.tables.options import ReadOptions
from pipelines.versions.record import Fate
from surveys.consensus import cases_for
from tests.support.growing import OLD_ROWS, as_csv, growing_table
from tests.support.images import zip_of_images
from tests.support.surveying import address, answer_all

TABLE, TRUTH = growing_table()
OLD = TABLE.head(OLD_ROWS)
ROLES = {
    "p_sick": ColumnChange(role="probability", probability_of="sick"),
    "patient": ColumnChange(role="id"),
    "age": ColumnChange(role="number", shown=True, unit="years"),
    "pulse": ColumnChange(role="number", shown=True),
    "site": ColumnChange(role="ignored", shown=False),
}


@pytest.fixture
def upload(owner, run_jobs):
    def upload(frame, roles=ROLES, content=None):
        dataset = create_dataset(owner, "registry.csv", content or as_csv(frame))
        run_jobs()
        dataset.refresh_from_db()
        confirm_columns(dataset, owner, ["state"], roles, None)
        return dataset

    return upload


@pytest.fixture
def follow(owner, run_jobs):
    def follow(dataset, frame, content=None):
        added = add_version(dataset, owner, "registry.csv", content or as_csv(frame))
        run_jobs()
        added.refresh_from_db()
        return added

    return follow


@pytest.fixture
def changes(run_jobs):
    def changes(dataset):
        changes_of(dataset)
        run_jobs()
        analysis = changes_of(dataset)
        assert analysis.is_done, analysis.error
        return analysis.result

    return changes


def asked(run):
    ids = files.load_text_column(run, "ids")
    return {int(ids[row]) for row in files.load_item_rows(run).values()}


def truth_of(frame):
    return TRUTH.iloc[frame["patient"].astype(int) - 1]


def exported(run, name):
    return pd.read_csv(
        io.BytesIO(build_export(run, name)[0]),
        dtype=str,
        keep_default_na=False,
        sep=None,
        engine="python",
        encoding="utf-8-sig",
    )


@pytest.mark.long
def test_a_version_with_a_third_more_rows_asks_about_no_decided_row(
    client, owner, colleague, upload, launch, answer, run_jobs
):
    first = upload(OLD)
    first.shared_with.add(colleague)
    before = answer(launch(first, controls=12, instructions="Judge by the pulse.", repeat_percent=0), TRUTH)
    decided, corrected = asked(before), build_export(before, "corrected.csv")[0]
    wrong = sorted(decided & set(range(1, OLD_ROWS, 6)))
    grown = TABLE.assign(ward="a").sample(frac=1, random_state=1)
    grown.loc[wrong[0] - 1, "state"] = TRUTH["state"][wrong[0] - 1]  # mended at the source
    grown.loc[wrong[1] - 1, "site"] = "east"  # which no expert saw
    resaved = grown.assign(patient=grown["patient"].astype(int), age=grown["age"].astype(int))

    client.force_login(colleague)
    file = SimpleUploadedFile("february.csv", as_csv(resaved, sep=";", decimal=","))
    address = client.post(reverse("audits:new_version", args=[first.pk]), {"file": file})["Location"]
    for _ in range(2):
        client.get(address)
        run_jobs()
    page, second = client.get(address), Dataset.objects.first()
    found = page.context["found"]
    assert (second.version, second.owner, second.display) == (2, owner, first.display)
    assert second.roles == first.roles and second.name == "registry (version 2)"
    rows = found.differences.rows
    assert (rows.new, rows.changed, rows.gone, found.differences.new_columns) == (20, 2, 0, ["ward"])
    assert (found.carried.carried, found.carried.not_carried) == (len(decided), 0)
    assert (
        found.carried.count(Fate.IN_FILE) == 1 and f"{len(decided)}</strong> of {len(decided)}" in page.text
    )
    form = client.get(reverse("audits:launch", args=[second.pk])).context["form"]
    assert [form[name].value() for name in ("controls", "instructions", "first_expert")] == [
        12,
        "Judge by the pulse.",
        "expert-1",
    ]

    api = Client(headers={"Authorization": f"Bearer {create_token(owner, 'tests')}"})
    assert api.get(f"/api/datasets/{second.pk}/changes").json()["carried"]["settled_rows"] == len(decided)
    launched = [api.post(f"/api/datasets/{second.pk}/runs", "{}", "application/json").json() for _ in "12"]
    run_jobs()
    run = second.runs.get()
    assert {each["id"] for each in launched} == {run.pk} and (run.controls, run.repeat_percent) == (12, 0)
    assert len(asked(run)) > 12 and not asked(run) & decided

    answer(run, truth_of(grown))
    traced = exported(run, "traced.csv").set_index("patient").rename(index=int)
    reviewed = sorted(decided | asked(run))
    assert list(traced["state"][reviewed]) == [TRUTH["state"][patient - 1] for patient in reviewed]
    assert list(exported(run, "corrected.csv")["state"]) == list(traced["state"])
    assert set(traced["state (source)"][wrong]) == {"version 1, run 1: changed by both experts"}
    place = list(traced.index).index(wrong[2]) + 1
    api.get(f"/api/runs/{run.pk}/rows")
    run_jobs()
    assert "Version 1, run 1: changed by both" in client.get(reverse("audits:row", args=[run.pk, place])).text
    (label,) = api.get(f"/api/runs/{run.pk}/rows/{place}").json()["labels"]
    assert (label["status"], label["given_label"]) == ("changed", TABLE["state"][wrong[2] - 1])
    report = client.get(reverse("audits:report", args=[run.pk])).text
    assert f"{len(decided)} earlier reviews of a label were carried over from version 1" in report
    (result,) = api.get(f"/api/runs/{run.pk}/results").json()
    assert (
        result["changed_since_upload"]
        == len(exported(run, "changes.csv"))
        > result["counts"]["all"]["changed"]
    )
    assert build_export(before, "corrected.csv")[0] == corrected
    with pytest.raises(InputError, match="goes on in version 2"):
        start_next_round(before, owner)


@pytest.mark.long
def test_a_traced_table_with_further_rows_is_honoured_by_upload_and_by_flag(upload, launch, answer, tmp_path):
    before = answer(launch(upload(OLD), controls=12), TRUTH)
    edited, relabelled, *decided = sorted(asked(before))
    grown = pd.concat([exported(before, "traced.csv"), TABLE.iloc[OLD_ROWS:].astype(str)], ignore_index=True)
    grown.loc[edited - 1, "pulse"] = "180"
    grown.loc[relabelled - 1, "state"] = {"sick": "well", "well": "sick"}[grown["state"][relabelled - 1]]
    (path := tmp_path / "grown.csv").write_bytes(as_csv(grown))

    dataset = upload(grown)
    assert not [name for name in (*dataset.roles.features, *dataset.roles.shown) if "(" in name]
    run = launch(dataset, controls=12)
    assert run.carried.settled_rows == len(decided) and not asked(run) & set(decided)
    assert (run.carried.count(Fate.CELLS), run.carried.count(Fate.LABEL)) == (1, 1) and relabelled in asked(
        run
    )

    said, options = [], {"label": "state", "id": "patient", "probabilities": ["p_sick=sick"]}
    lines = labelaudit.flag(path, controls=12, notify=said.append, **options)
    assert set(lines.query("flagged == 1 or control == 1")["row"]) == asked(run)
    assert list(lines.query("answered_earlier == 1")["row"]) == decided
    assert any("A cell that the experts saw has changed" in remark for remark in said)

    answer(run, TRUTH)
    again = exported(run, "traced.csv")
    assert list(again) == list(grown)
    assert again["state (source)"][decided[0] - 1].startswith("traced file: ")
    scores = labelaudit.evaluate(path, corrected=again, flags=lines, notify=said.append, **options)
    estimated, (summary,) = scores.query("test_labels == 'estimated'").iloc[0], run.summaries
    assert estimated["mcc"] == pytest.approx(summary.main_scores["estimated"]["mcc"].value)
    assert estimated["wrong_left_high"] == pytest.approx(summary.wrong_labels_left.high)
    third = labelaudit.flag(again, notify=said.append, **options)
    assert set(third.query("answered_earlier == 1")["row"]) == {*decided, *asked(run)}


@pytest.mark.long
def test_decisions_pass_through_rounds_and_versions_and_outlive_their_deletion(
    owner, upload, follow, launch, answer, changes, run_jobs, client
):
    first = upload(OLD)
    one = answer(launch(first, controls=4, budget=3), TRUTH)
    two = start_next_round(one, owner)
    run_jobs()
    two.refresh_from_db()
    gone, withdrawn = sorted(asked(one))[:2]
    without = TABLE.drop([gone - 1, withdrawn - 1])
    second = follow(first, without.head(70))
    with pytest.raises(InputError, match="Run 2 of version 1 is not finished"):
        launch(second)
    assert changes(second).carried.carried == len(asked(one)) - 2

    decided = asked(one) | asked(answer(two, TRUTH))
    assert (changes(second).carried.carried, changes(second).carried.count(Fate.GONE)) == (
        len(decided) - 2,
        2,
    )
    third = follow(first, grown := TABLE.drop(withdrawn - 1))
    decided.remove(withdrawn)
    assert (third.version, changes(third).carried.carried) == (3, len(decided))

    client.force_login(owner)
    for version in first, second:
        client.post(reverse("audits:delete_dataset", args=[version.pk]), {"name": version.name})
    run_jobs()
    assert list(Dataset.objects.all()) == [third]
    stored = b"".join(map(bytes, Chunk.objects.values_list("content", flat=True)))
    assert f'"{withdrawn:03}"'.encode() not in stored and f'"{gone:03}"'.encode() in stored
    with pytest.raises(InputError, match="deleted"):
        read_again(third, owner, ReadOptions())
    run = answer(launch(third, controls=80), truth_of(grown))
    assert asked(run) == set(grown["patient"].astype(int)) - decided
    assert any(
        source.startswith("version 1, run 1, round 2: ")
        for source in exported(run, "traced.csv")["state (source)"]
    )

    last = launch(follow(third, grown))
    assert (last.state, last.survey_id, last.carried.versions) == ("done", None, [1, 3])
    assert list(exported(last, "corrected.csv")["state"]) == list(truth_of(grown)["state"])


@pytest.mark.long
def test_unresolved_and_pilot_rows_are_not_asked_again_and_a_late_consensus_follows(
    owner, experts, upload, follow, launch, answer, run_jobs, client
):
    first = upload(OLD)
    before = answer(launch(first, controls=3, budget=2, pilot=10, extra_classes={"state": ["other"]}), TRUTH)
    actions.end_pilot(before, owner, actions.Briefing())
    for expert in experts:
        answer_all(before.survey_id, expert, None)
    run_jobs()
    run = answer(launch(follow(first, TABLE), controls=80, extra_classes={"state": ["other"]}), TRUTH)
    piloted = {row + 1 for row in files.load_pilot_rows(before).values()}
    assert run.carried.count(Fate.UNRESOLVED) == 5 and not asked(run) & (asked(before) | piloted)

    actions.name_recorder(before, owner, "expert-1")
    case = cases_for(experts[0].pk, survey=before.survey_id)[0].item
    client.force_login(experts[0])
    client.post(address("case", before.survey_id, experts[0], case), {"q0": 2, "reason": "neither"})
    run_jobs()
    run.refresh_from_db()
    (line,) = exported(run, "traced.csv").query("state == 'other'").to_dict("records")
    assert line["state (source)"] == "version 1, run 1: changed by consensus" and run.state == "done"
    assert (run.carried.count(Fate.UNRESOLVED), run.carried.count(Fate.CORRECTED)) == (4, 1)

    last = answer(launch(follow(first, TABLE)), TRUTH)
    assert list(exported(last, "corrected.csv")["state"]).count("other") == 1 and last.state == "done"


@pytest.mark.long
def test_a_decision_on_images_needs_the_same_images(owner, upload, follow, launch, answer, changes, run_jobs):
    first, images = upload(OLD), {f"{patient}.png": 8 for patient in TABLE["patient"]}
    attach_images(first, owner, zip_of_images(images))
    run_jobs()
    decided = sorted(asked(answer(launch(first, controls=4, budget=2), TRUTH)))
    second = follow(first, TABLE)
    with pytest.raises(InputError, match="Attach a zip"):
        launch(second)
    further = {f"{decided[0]:03}.png": 9, f"{decided[1]:03}_side.png": 9}
    attach_images(second, owner, zip_of_images(images | further))
    run_jobs()
    carried = changes(second).carried
    assert (carried.carried, carried.count(Fate.IMAGES)) == (len(decided) - 1, 1)


def test_roles_that_do_not_fit_wait_for_the_admin(upload, follow, owner, client):
    first = upload(OLD)
    second = follow(first, TABLE.drop(columns="pulse").rename(columns={"age": "AGE"}))
    client.force_login(owner)
    page = client.get(reverse("audits:changes", args=[second.pk]), follow=True)
    assert second.roles is None and "pulse&#x27;, which this file lacks" in page.text
    assert second.proposal.roles.shown == ("AGE",) and second.display["AGE"].unit == "years"
    doubled = follow(first, pd.concat([TABLE, TABLE.head(1)]))
    assert doubled.roles is None and "and again on line 82" in doubled.preview.remarks[0]
    assert follow(first, None, b"\0\1\2").state == "failed"
    assert follow(first, TABLE).roles == first.roles


def test_a_dataset_without_an_id_is_shown_a_way_on(upload, follow, changes, owner, client):
    first = upload(OLD, ROLES | {"patient": ColumnChange(role="ignored")})
    client.force_login(owner)
    assert "has no row id" in client.get(reverse("audits:new_version", args=[first.pk])).text
    second = follow(first, TABLE)
    assert changes(second).differences.rows is None
    confirm_columns(second, owner, ["state"], {"patient": ColumnChange(role="id")}, None)
    assert changes(second).differences.rows.new == 20


def test_sharing_one_version_shows_nothing_of_another(upload, follow, changes, colleague, client):
    first = upload(OLD)
    second = follow(first, TABLE.drop(41).assign(site="east"))
    assert changes(second).differences.rows.gone_ids == ["042"]
    second.shared_with.add(colleague)
    client.force_login(colleague)
    page = client.get(reverse("audits:changes", args=[second.pk])).text
    assert "042" not in page and "north" not in page and f'{first.get_absolute_url()}"' not in page
    assert client.get(reverse("audits:changed_rows", args=[second.pk])).status_code == 302

    second.shared_with.clear()
    first.shared_with.add(colleague)
    with pytest.raises(InputError, match="not shared with you"):
        add_version(first, colleague, "mine.csv", as_csv(TABLE))
    delete_version(first)
    assert changes(second).differences is None


@pytest.mark.long
def test_a_decision_on_other_visits_needs_the_same_visits(upload, follow, launch, answer, changes):
    table = TABLE.assign(person=np.resize(range(30), len(TABLE)))
    first = upload(table.head(OLD_ROWS), ROLES | {"person": ColumnChange(role="group")})
    (decided,) = asked(answer(launch(first, controls=0, budget=1, other_visits=True), TRUTH))
    assert changes(follow(first, table)).carried.carried == 1
    table.loc[(decided + 29) % OLD_ROWS, "pulse"] = 180
    assert changes(follow(first, table)).carried.count(Fate.VISITS) == 1


@pytest.mark.long
def test_without_an_id_a_traced_table_is_the_next_version(upload, follow, launch, answer, changes):
    first = upload(OLD, ROLES | {"patient": ColumnChange(role="ignored")})
    run = answer(launch(first, controls=2, budget=2), TRUTH)
    assert changes(follow(first, TABLE)).carried.reasons == [("There is no row id to find the row by", 4)]
    grown = pd.concat([exported(run, "traced.csv"), TABLE.iloc[OLD_ROWS:].astype(str)])
    carried = changes(follow(first, grown)).carried
    assert (carried.settled_rows, carried.not_carried) == (4, 0)


def test_an_extra_class_that_a_new_version_has_is_not_offered_again(owner, upload, follow, launch):
    first = upload(OLD)
    launch(first, extra_classes={"state": ["other", "unclear"]})
    second = follow(first, TABLE.assign(state=TABLE["state"].mask(TABLE.index < 5, "Other.")))
    confirm_columns(second, owner, ["state"], {"p_sick": ColumnChange(role="ignored", shown=False)}, None)
    assert inherited_settings(second)["extra_classes"] == {"state": ["unclear"]}


def test_sharing_stops_for_all_versions_at_once(upload, follow, owner, colleague, client):
    first = upload(OLD)
    first.shared_with.add(colleague)
    second, third = follow(first, TABLE), follow(first, TABLE)
    hand_over(third, owner, colleague)
    client.force_login(owner)
    page = client.post(reverse("audits:unshare", args=[second.pk, colleague.pk]), follow=True)
    assert list(visible_datasets(colleague)) == [third] and "still sees version 3" in page.text
