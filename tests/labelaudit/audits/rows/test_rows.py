"""The list of rows and a row's page, on the pages and in the API."""

import html
import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from labelaudit.accounts.models import Access
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.datasets.actions import attach_images, remove_images
from labelaudit.audits.models import Analysis
from labelaudit.audits.rows.actions import row_index
from labelaudit.audits.runs import actions, files, review
from labelaudit.audits.runs.launch import start_comparison, start_next_round
from pipelines.example_notes import intake_notes
from pipelines.inputs.kinds import recognise
from pipelines.tables.dictionary.record import Display
from surveys import api as surveys
from surveys.consensus import cases_for, record_consensus
from surveys.models import Item, Seat
from tests.support.images import patterns
from tests.support.recordings import window_table
from tests.support.scored import COLUMNS, scored_table
from tests.support.surveying import answer_all

LABEL = "hyperkyphosis"


class Admin:
    """Signed in for the pages, and with a token for the API."""

    def __init__(self, client, run_jobs):
        self.client, self.run_jobs = client, run_jobs

    def prepare(self, run):
        row_index(run)
        self.run_jobs()
        return run

    def page(self, run, path=""):
        reply = self.client.get(f"/runs/{run.pk}/rows/{path}")
        assert reply.status_code == 200
        return " ".join(html.unescape(reply.text).split())

    def api(self, run, path="", expect=200, **query):
        reply = self.client.get(f"/api/runs/{run.pk}/rows{path}", query)
        assert reply.status_code == expect, reply.text
        return reply.json()

    def rows(self, run, **query):
        """From 0, of all pages."""
        pages = range(1, self.api(run, **query)["pages"] + 1)
        return [line["row"] - 1 for page in pages for line in self.api(run, page=page, **query)["rows"]]


@pytest.fixture
def admin(client, owner, run_jobs):
    client.force_login(owner)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(owner, 'tests')}"
    return Admin(client, run_jobs)


def linked(page):
    return [int(row) - 1 for row in re.findall(r'href="/runs/\d+/rows/(\d+)/"', page)]


def test_votes_and_notes_appear_only_once_they_are_final(admin, launch, dataset, example, experts, run_jobs):
    run = launch(dataset, method="paper", budget=3, controls=5, repeat_percent=0)
    assert "Ask again" in admin.api(run, expect=409)["detail"] and "prepared once" in admin.page(run)
    run_jobs()
    sent, (first, second, third) = files.load_selection(run).rows.tolist(), experts
    answer_all(run.survey_id, first, 0)
    answer_all(run.survey_id, second, 1, hand_in=False)
    Seat.objects.filter(assignment__expert=first).update(note="<b>Blurred</b> on the left")

    def is_withheld():
        asked, page = admin.api(run, f"/{sent[0] + 1}")["rounds"][0], admin.page(run, f"{sent[0] + 1}/")
        shown = asked["decisions"], asked["notes"], admin.rows(run, search="blurred"), "expert-1" in page
        return not any(shown) and admin.rows(run, show="waiting") == sent

    assert is_withheld()
    answer_all(run.survey_id, second, 1)
    assert is_withheld()
    answer_all(run.survey_id, third, 1)
    assert admin.rows(run, search="BLURRED") == admin.rows(run, show="notes") == sent
    assert admin.rows(run, show="changed") == [row for row in sent if example.table[LABEL][row] == "no"]
    (decision,) = admin.api(run, f"/{sent[0] + 1}")["rounds"][0]["decisions"]
    assert [vote["answer"] for vote in decision["votes"]] == ["no", "yes", "yes"]
    page = admin.client.get(f"/runs/{run.pk}/rows/{sent[0] + 1}/").text
    assert "by tiebreak" in page and "&lt;b&gt;Blurred" in page


@pytest.mark.long
def test_rounds_a_consensus_and_a_comparison(
    admin, owner, launch, dataset, example, experts, answer, run_jobs
):
    run = admin.prepare(launch(dataset, method="paper", budget=2, controls=5))
    for expert in experts:
        answer_all(run.survey_id, expert, None)
    run_jobs()
    run.refresh_from_db()
    later = start_next_round(run, owner)
    run_jobs()
    later.refresh_from_db()
    answer(later, example.truth)
    unresolved = files.load_selection(run).rows.tolist()
    assert admin.rows(later, show="unresolved") == unresolved
    overview = admin.client.get(f"/runs/{later.pk}/results/").text
    assert f">{len(unresolved)} unresolved</a> (0 in this round)" in overview

    surveys.name_recorder(run.survey_id, experts[0].pk)
    case = cases_for(experts[0].pk, survey=run.survey_id)[0].item
    row = files.load_item_rows(run)[Item.objects.get(pk=case).key]
    record_consensus(run.survey_id, experts[0].pk, case, {0: int(example.table[LABEL][row] == "no")}, "Plain")
    run_jobs()
    later.refresh_from_db()
    compared = start_comparison(later, owner, features=list(example.features[:2]), classifier="logistic")
    run_jobs()
    compared.refresh_from_db()
    changed = np.flatnonzero(review.corrected_labels(later)[0].codes != files.load_labels(run)[0].codes)
    assert row in changed and admin.rows(later, show="changed") == changed.tolist()
    assert admin.rows(run, show="changed") == admin.rows(compared, show="consensus") == [row]
    assert len(admin.rows(later, show="flagged")) == later.flags.rows
    assert admin.rows(later, show="control") == np.flatnonzero(files.load_selection(later).control).tolist()
    assert "Round 1: sent as a" in (page := admin.page(compared, f"{row + 1}/")) and "Plain" in page
    assert f"/runs/{later.pk}/rows/{row + 1}/" in admin.page(run, f"{row + 1}/")
    predicted = [one["probabilities"]["yes"] for one in admin.api(later, f"/{row + 1}")["predictions"]]
    assert predicted == [files.load_probabilities(each, 0, "plain")[row, 1] for each in (later, compared)]
    assert Analysis.objects.filter(kind="row-index").count() == 1


@pytest.mark.long
def test_searching_filtering_and_links_with_two_label_columns(
    admin, make_dataset, launch, example, answer, run_jobs
):
    table, ids = example.table, example.table[example.id]
    dataset = make_dataset(table, labels=[LABEL, "hyperlordosis"], id=example.id, features=example.features)
    run = admin.prepare(answer(launch(dataset, method="paper"), example.truth))
    flags, address = files.load_flags(run)[1], f"/runs/{run.pk}/rows/"
    ranked = [row for row in np.argsort(-flags.suspicion, kind="stable") if flags.flagged[row]]
    wanted = [row for row in ranked if table["hyperlordosis"][row] == "no"]
    query = {"show": "flagged", "order": "suspicion", "given": "no"}
    assert wanted and admin.rows(run, label_column="hyperlordosis", **query) == wanted
    assert linked(admin.page(run, "?label=2&show=flagged&order=suspicion&given=no")) == wanted
    assert linked(admin.page(run, "?page=99")) == admin.rows(run)[100:] == list(range(100, 150))

    found = admin.client.post(f"{address}?label=2", {"search": ids[70].lower(), "order": "row"}).url
    assert "label=2" in found and ids[70].lower() not in found
    assert linked(admin.client.get(found).text) == [70]
    assert "at most 200" in admin.client.post(address, {"search": "x" * 201, "order": "row"}).text
    for path in ("0/", "151/", "1/images/1/", "?show=x", "?label=3", "?given=x", "?page=0", "?found=ü"):
        assert admin.client.get(address + path).status_code == 404, path
    assert "1 to 150" in admin.api(run, "/151", expect=422)["detail"]
    assert "Did you mean 'yes'" in admin.api(run, given="yess", expect=422)["detail"]

    assert set(ranked) <= set(linked(admin.client.get(f"/runs/{run.pk}/flags/").text))
    assert not linked(admin.client.get(f"/runs/{run.pk}/report/").text)
    assert "Ask again" in admin.api(run, "/71/counterfactuals", expect=409)["detail"]
    dataset.display = {"age": Display("Age at entry", "years")}
    dataset.save()
    run.refresh_from_db()
    admin.prepare(run)
    assert "Age at entry" in admin.page(run, "71/")
    assert Access.objects.filter(detail=f"{address}71/", dataset=dataset.pk).exists()
    page = admin.client.get(f"/runs/{run.pk}/counterfactuals/?row=71").text
    changes = admin.api(run, "/71/counterfactuals")["counterfactuals"][0]["changes"]
    assert linked(page) == [70] and changes and all(f"<strong>{new}<" in page for new in changes.values())


def test_own_probabilities_of_test_rows_in_a_pilot(admin, make_dataset, launch, experts):
    table, _ = scored_table(rows=120)
    run = admin.prepare(
        launch(make_dataset(table, labels=["animal"], probabilities=COLUMNS, split="set"), pilot=10)
    )
    training, test = admin.api(run, "/1"), admin.api(run, "/4")
    assert (training["labels"][0]["status"], training["predictions"]) == ("not audited", [])
    assert training["labels"][0]["given_label"] == table["animal"][0]
    chances = {f"p_{name}": value for name, value in test["predictions"][0]["probabilities"].items()}
    assert chances == pytest.approx(table.loc[3, COLUMNS].to_dict(), abs=1e-5)
    assert "Your model" in admin.page(run, "4/") and "no test row" in admin.page(run, "1/")

    answer_all(run.survey_id, experts[0], None)
    answer_all(run.survey_id, experts[1], 0, hand_in=False)
    piloted = admin.api(run, f"/{min(files.load_pilot_rows(run).values()) + 1}")
    assert piloted["labels"][0]["status"] == "in the pilot"
    (vote,) = piloted["rounds"][0]["decisions"][0]["votes"]
    assert (vote["expert"], vote["answer"]) == ("expert-1", None)


@pytest.mark.long
def test_sensor_windows_and_their_subject(admin, make_dataset, launch):
    table = window_table()
    dataset = make_dataset(table, labels=["activity"], group="user")
    dataset.input, dataset.roles = recognise(list(table)), replace(dataset.roles, features=tuple(table)[:32])
    dataset.save()
    run = admin.prepare(launch(dataset, controls=5))
    row = admin.api(run, "/6")
    assert row["signals"]["accel"]["accel-x"] == pytest.approx(table.iloc[5, :16].tolist())
    assert [value["name"] for value in row["values"]] == ["user"]
    assert row["subject_total"] == 12 and admin.rows(run, subject_of=6) == list(range(12))
    assert all(one["row"] > 12 and one["labels"][0]["given_label"] == "walk" for one in row["similar"])
    assert 'class="card plot"' in admin.page(run, "6/")


@pytest.mark.long
def test_images(admin, owner, make_dataset, launch, run_jobs):
    table, _, zipped = patterns(rows=45)
    dataset = make_dataset(table, labels=["stripes"], id="scan")
    attach_images(dataset, owner, SimpleUploadedFile("scans.zip", zipped))
    run_jobs()
    dataset.roles = replace(dataset.roles, images=True)
    dataset.save()
    run = admin.prepare(launch(dataset, controls=5))
    assert admin.api(run, "/2")["images"] == 2 and "/rows/2/images/2/" in admin.page(run, "2/")
    last = admin.client.get(f"/api/runs/{run.pk}/rows/45/images/1").content
    assert Image.open(io.BytesIO(last)).size == (80, 80)
    assert admin.api(run, "/45")["similar"][0]["row"] == 1
    remove_images(dataset, owner)
    assert admin.api(admin.prepare(run), "/2")["images"] == 0


@pytest.mark.long
def test_texts_and_a_leak_before_the_survey_opens(admin, make_dataset, launch, run_jobs):
    table = intake_notes(rows=90).table
    table["code"] = pd.factorize(table["injury"])[0] * 7
    dataset = make_dataset(table, labels=["injury"], text=["note"], ignore=["code"])
    dataset.roles = replace(dataset.roles, shown=("note", "code"))
    dataset.save()
    run = admin.prepare(launch(dataset))
    assert run.state == "approval"
    examples = next(leak.examples for leak in run.screening.leaks if leak.column == "code")
    assert all(str(table["code"][one.row - 1]) == one.seen for one in examples)
    assert f'rows/{examples[0].row}/">row ' in admin.client.get(f"/runs/{run.pk}/flags/").text
    found = admin.api(run, search=table["note"][7][5:40].upper())["rows"]
    assert 8 in [line["row"] for line in found] and found[0]["excerpt"]["source"] == "note"
    assert "has not been opened" in (page := admin.page(run, "8/")) and len(linked(page)) == 2 + 5


def test_a_survey_that_is_stopped_leaves_rows_unanswered_or_never_sent(
    admin, owner, make_dataset, launch, experts
):
    dataset = make_dataset(scored_table()[0].drop(columns="set"), labels=["animal"], probabilities=COLUMNS)
    run = launch(dataset, controls=150, repeat_percent=0)
    answer_all(run.survey_id, experts[0], 0, limit=1)
    actions.stop(run, owner)
    actions.close_early(run, owner)
    selection = files.load_selection(admin.prepare(run))
    begun, withdrawn = (admin.api(run, f"/{np.argmax(selection.part == part) + 1}") for part in (0, 1))
    assert (begun["labels"][0]["status"], len(begun["rounds"])) == ("unanswered", 1)
    assert (withdrawn["labels"][0]["status"], withdrawn["rounds"]) == ("not reviewed", [])
    assert admin.api(run)["counts"]["control"] == (selection.control & (selection.part == 0)).sum()
    assert admin.rows(run, show="unanswered") == np.flatnonzero(selection.part == 0).tolist()
