"""From an upload through two rounds with simulated experts to the downloads."""

import io
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse
from sklearn import metrics

from labelaudit.audits.analyses.actions import discard
from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.datasets.columns import ColumnChange
from labelaudit.audits.datasets.confirmation import confirm_columns
from labelaudit.audits.datasets.files import load_table
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.results.actions import export_names
from labelaudit.audits.runs.actions import approve
from labelaudit.audits.runs.files import load_item_rows, load_labels
from labelaudit.audits.runs.launch import launch, start_next_round
from labelaudit.audits.runs.options import Launch
from labelaudit.library.tables import load, load_corrected
from pipelines.audit.metrics import METRICS
from pipelines.audit.settings import Effort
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


def as_stata(codes):
    frame = pd.read_csv(io.StringIO(upload(codes)), sep=";", decimal=",", header=1)
    frame["befund"] = pd.Categorical(frame["befund"], CLASSES[::-1])
    frame.to_stata(content := io.BytesIO(), write_index=False, version=118, time_stamp=pd.Timestamp("2024"))
    return content.getvalue()


@pytest.fixture
def file():
    return "Müdigkeit.csv", upload(GIVEN).encode("cp1252")


@pytest.fixture
def run(file, owner, experts, run_jobs, client):
    dataset = create_dataset(owner, *file)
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
    if run.state == Run.State.APPROVAL:  # the one measurement all but tells the class
        approve(run, run.dataset.owner, Effort(controls=run.controls), {"wert": True})
        run_jobs()
        run.refresh_from_db()
    rows, classes = load_item_rows(run), load_labels(run)[0].classes
    for expert in experts:

        def choose(item, errs=expert == experts[1]):
            row = rows[item]
            return [None if row == 30 else classes.index(CLASSES[TRUTH[row] ^ (errs and row == 9)])]

        surveys.simulate_answers(run.survey_id, expert.pk, choose)
    run_jobs()
    run.refresh_from_db()


def download(client, run_jobs, run, name):
    url = reverse("audits:export", args=[run.pk, name])
    client.get(url)
    run_jobs()
    return client.get(url).getvalue()


def assert_scores_follow_from_rows(client, run_jobs, run):
    """As a reviewer would check them, with scikit-learn and nothing but the download."""
    rows = pd.read_csv(io.BytesIO(download(client, run_jobs, run, "rows.csv")))
    assert rows[["suspicion", "inclusion_probability"]].notna().all(axis=None)
    positive = rows["positive"][0]

    def scores(fold, training, labels):
        true, predicted = fold[f"{labels}_label"], fold[f"{training}_prediction"]
        return [
            metrics.average_precision_score(true == positive, fold[f"{training}_probability_{positive}"]),
            metrics.f1_score(true, predicted, pos_label=positive),
            metrics.matthews_corrcoef(true, predicted),
            metrics.accuracy_score(true, predicted),
            metrics.recall_score(true == positive, predicted == positive),
            metrics.recall_score(true != positive, predicted != positive),
            metrics.roc_auc_score(true == positive, fold[f"{training}_probability_{positive}"]),
        ]

    for training, labels in (("plain", "given"), ("confident", "corrected")):
        means = np.mean([scores(fold, training, labels) for _, fold in rows.groupby("fold")], axis=0)
        reported = run.summaries[0].scores[training][labels]
        assert list(means) == pytest.approx([reported[name].mean for name in METRICS])


def test_downloads_hold_the_decisions_of_every_round(client, run, owner, experts, run_jobs):
    assert client.get(reverse("audits:export", args=[run.pk, "corrected.csv"])).status_code == 404
    review(run, experts, run_jobs)
    corrected = TRUTH ^ (np.arange(60) == 30)
    assert download(client, run_jobs, run, "corrected.csv") == upload(corrected).encode("cp1252")
    assert download(client, run_jobs, run, "changes.csv").decode("utf-8-sig").splitlines() == [
        "row,nr,line,label_column,old_value,new_value,source,votes",
        "5,004,7,befund,müde,gesund,changed by both experts,expert-1: gesund; expert-2: gesund",
        "10,009,12,befund,gesund,müde,changed by tiebreak,"
        "expert-1: müde; expert-2: gesund; expert-3 (tiebreaker): müde",
    ]
    assert_scores_follow_from_rows(client, run_jobs, run)

    original, _ = load(load_table(run.dataset), label="befund", id="nr", notify=print)
    for name in ("corrected.xlsx", "traced.csv", "traced.xlsx"):
        table = read_table(download(client, run_jobs, run, name))
        assert list(load_corrected(table, original)["befund"]) == list(corrected)
        assert list(load(table, label="befund", id="nr", notify=print)[0].features) == ["wert"]

    second = start_next_round(run, owner)
    review(second, experts, run_jobs)
    assert download(client, run_jobs, second, "corrected.csv") == upload(corrected).encode("cp1252")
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

    run.analyses.filter(key="corrected.csv").update(result=None)  # as one that 0.1.0 wrote
    results = reverse("audits:results_downloads", args=[run.pk])
    assert "Write it anew" in client.get(results).text and "Your own file" not in client.get(results).text
    client.post(reverse("audits:export_progress", args=[run.pk, "corrected.csv"]))
    run_jobs()
    assert "Write it anew" not in client.get(results).text and "Your own file" in client.get(results).text


@pytest.mark.long
@pytest.mark.parametrize("file", [("Studie.dta", as_stata(GIVEN))], ids=["Stata"])
def test_a_large_table_comes_back_in_its_own_format_and_its_bundle_has_every_export(
    client, run, experts, run_jobs, monkeypatch
):
    monkeypatch.setattr(Run, "is_small", False)
    review(run, experts, run_jobs)
    assert download(client, run_jobs, run, "corrected.dta") == as_stata(TRUTH ^ (np.arange(60) == 30))
    page = client.get(reverse("audits:results_downloads", args=[run.pk])).text
    assert (page.count("Your own file"), page.count("A conversion of your table")) == (1, 2)

    assert not Analysis.objects.filter(key__endswith=".xlsx")
    client.post(reverse("audits:bundle", args=[run.pk]))
    run_jobs()
    bundle = ZipFile(io.BytesIO(client.get(reverse("audits:bundle_file", args=[run.pk])).getvalue()))
    assert {f"exports/{name}" for name in (*export_names(run), "corrected.xlsx")} <= set(bundle.namelist())
