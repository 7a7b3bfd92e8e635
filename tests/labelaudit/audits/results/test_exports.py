"""From an upload through two rounds with simulated experts to the downloads."""

import io

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from labelaudit.audits.analyses.actions import discard
from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.datasets.columns import ColumnChange
from labelaudit.audits.datasets.confirmation import confirm_columns
from labelaudit.audits.datasets.files import load_table
from labelaudit.audits.runs.files import load_item_rows
from labelaudit.audits.runs.launch import launch, start_next_round
from labelaudit.audits.runs.options import Launch
from labelaudit.library.tables import load, load_corrected
from pipelines.tables.reader import read_table
from surveys import api as surveys

CLASSES = ["gesund", "müde"]
TRUTH = np.arange(60) % 2
WRONG = [4, 9, 30]
GIVEN = TRUTH ^ np.isin(np.arange(60), WRONG)


def upload(codes):
    values = np.random.default_rng(0).normal(4 * TRUTH - 2, 0.3)
    rows = [f"{n:03};{values[n]:.2f};{CLASSES[code]}".replace(".", ",") for n, code in enumerate(codes)]
    return "\r\n".join(["Studie;;", "nr;wert;befund", *rows, ""])


@pytest.fixture
def run(owner, experts, run_jobs, client):
    dataset = create_dataset(owner, "Müdigkeit.csv", upload(GIVEN).encode("cp1252"))
    run_jobs()
    dataset.refresh_from_db()
    confirm_columns(dataset, owner, ["befund"], {"nr": ColumnChange(role="id")}, None)
    client.force_login(owner)
    panel = {"experts": ["expert-1", "expert-2"], "tiebreaker": "expert-3"}
    return launch(dataset, owner, Launch(**panel, method="paper", controls=5, repeat_percent=0))


def review(run, experts, run_jobs):
    """Everyone is right, except that the second expert errs on row 9 and nobody can assess row 30."""
    run_jobs()
    run.refresh_from_db()
    rows = load_item_rows(run)
    for expert in experts:

        def choose(item, errs=expert == experts[1]):
            row = rows[item]
            return [None if row == 30 else int(TRUTH[row] ^ (errs and row == 9))]

        surveys.simulate_answers(run.survey_id, expert.pk, choose)
    run_jobs()
    run.refresh_from_db()


def download(client, run_jobs, run, name):
    url = reverse("audits:export", args=[run.pk, name])
    client.get(url)
    run_jobs()
    return client.get(url).getvalue()


def test_downloads_hold_the_decisions_of_every_round(client, run, owner, experts, run_jobs):
    assert client.get(reverse("audits:export", args=[run.pk, "corrected.csv"])).status_code == 404
    review(run, experts, run_jobs)
    corrected = TRUTH ^ (np.arange(60) == 30)
    assert download(client, run_jobs, run, "corrected.csv") == upload(corrected).encode("utf-8-sig")

    original, _ = load(load_table(run.dataset), label="befund", id="nr", notify=print)
    for name in ("corrected.xlsx", "traced.csv", "traced.xlsx"):
        table = read_table(download(client, run_jobs, run, name))
        assert list(load_corrected(table, original)["befund"]) == list(corrected)
        assert list(load(table, label="befund", id="nr", notify=print)[0].features) == ["wert"]

    second = start_next_round(run, owner)
    review(second, experts, run_jobs)
    traced = pd.read_csv(io.BytesIO(download(client, run_jobs, second, "traced.csv")), sep=";")
    assert list(traced.loc[WRONG, "befund (source)"]) == [
        "round 1: changed by both experts",
        "round 1: changed by tiebreak",
        "round 1: given, unresolved",
    ]
    assert (
        traced.loc[9, "befund (votes)"]
        == "round 1: expert-1: müde; expert-2: gesund; expert-3 (tiebreaker): müde"
    )
    assert list(traced.loc[9, ["befund", "befund (given)", "befund (after round 1)"]]) == [
        "müde",
        "gesund",
        "müde",
    ]
    assert "round 2: confirmed by both experts" in set(traced["befund (source)"])

    answers = pd.read_csv(io.BytesIO(download(client, run_jobs, second, "answers.csv")), dtype={"nr": str})
    assert set(answers["round"]) == {1, 2}
    assert list(answers.loc[answers["nr"] == "030", "answer"].unique()) == ["(cannot assess)"]
    assert set(answers.loc[answers["nr"] == "009", "row"]) == {10}


def test_a_download_that_is_not_ready_shows_its_progress(client, run, experts, run_jobs):
    review(run, experts, run_jobs)
    url = reverse("audits:export", args=[run.pk, "traced.xlsx"])
    discard(run.analyses.get(key="traced.xlsx"))
    waiting = client.get(url).url
    assert "Preparing your download" in client.get(waiting).text
    run_jobs()
    assert url in client.get(waiting).text
    assert "m%C3%BCdigkeit-run-1-traced.xlsx" in client.get(url)["Content-Disposition"]
    assert run.events.last().action == "downloaded traced.xlsx"
