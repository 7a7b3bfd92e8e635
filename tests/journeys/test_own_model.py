"""A data scientist's test set, with and without the model's probabilities, through every interface."""

import io
import json
import re

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import strip_tags

import labelaudit
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.models import Run
from labelaudit.audits.runs.launch import start_comparison, start_next_round
from labelaudit.cli import main
from surveys.models import Survey
from tests.journeys.test_parity import EXPERTS, TIEBREAKER, submit
from tests.support.scored import COLUMNS, scored_table

TABLE, TRUTH = scored_table()
IS_TEST = TABLE["set"] == "test"


@pytest.fixture
def api(client, owner):
    client.force_login(owner)
    headers = {"Authorization": f"Bearer {create_token(owner, 'script')}"}

    def send(method, route, body=None):
        return client.generic(method, f"/api{route}", json.dumps(body), "application/json", headers=headers)

    return send


def upload(client, table, run_jobs):
    file = SimpleUploadedFile("scored.csv", table.to_csv(index=False).encode())
    address = submit(client, "/datasets/upload/", {"file": file})
    run_jobs()
    return address


def words(client, address):
    html = client.get(address, follow=True).text
    return strip_tags(re.sub(r"(?s)<style.*?</style>", "", html))


def check_exports(client, api, run, table, tmp_path, *arguments, **options):
    """The command gives the same flags and Python the same estimate. Training rows keep their labels."""
    table.to_csv(tmp_path / "t.csv", index=False)
    flags = tmp_path / "flags.csv"
    assert main(["flag", str(tmp_path / "t.csv"), "--label", "animal", *arguments, "--out", str(flags)]) == 0
    lines = pd.read_csv(flags)
    rows = pd.read_csv(io.BytesIO(client.get(f"/runs/{run.pk}/exports/rows.csv").getvalue()))
    pd.testing.assert_frame_equal(rows[list(lines)], lines)
    sent = lines[["flagged", "control"]].any(axis=1)
    assert sent.any() and not sent[~IS_TEST].any()
    corrected = pd.read_csv(io.BytesIO(client.get(f"/runs/{run.pk}/exports/corrected.csv").getvalue()))
    assert corrected["animal"].tolist() == TRUTH["animal"].where(sent, TABLE["animal"]).tolist()
    scores = labelaudit.evaluate(
        table, label="animal", flags=flags, corrected=corrected, notify=print, **options
    )
    (result,) = api("GET", f"/runs/{run.pk}/results").json()
    assert set(result["scores"]) == set(scores["training"])
    for line in scores.query("test_labels == 'estimated'").itertuples():
        limits = {"value": line.mcc, "low": line.mcc_low, "high": line.mcc_high}
        assert result["scores"][line.training]["estimated"]["mcc"] == pytest.approx(limits)
    return result


@pytest.mark.long
def test_own_probabilities_on_the_pages(client, api, owner, answer, run_jobs, tmp_path):
    table = TABLE.assign(sureness=TABLE[COLUMNS].max(axis=1)).rename(columns={"p_fox": "third"})
    columns = upload(client, table, run_jobs)
    place = {name: n for n, name in enumerate(table)}
    roles = {f"role-{place[name]}": "probability" for name in ("p_cat", "p_dog", "third")}
    roles[f"role-{place['animal']}"] = "label"
    assert "does not tell which class" in client.post(columns, roles).text
    launch = submit(client, columns, roles | {f"class-{place['third']}": "fox"})
    panel = {"first_expert": EXPERTS[0], "second_expert": EXPERTS[1], "tiebreaker": TIEBREAKER}
    submit(client, launch, panel)
    run_jobs()
    run = answer(Run.objects.get(), TRUTH)
    assert [column["name"] for column in Survey.objects.get().columns] == ["x", "y"]

    names = ["p_cat", "p_dog", "third=fox"]
    result = check_exports(client, api, run, table, tmp_path, "--probabilities", *names, probabilities=names)
    assert (list(result["scores"]), result["labelled_rows"]) == (["own"], 120)
    for page in ("progress", "flags", "results", "report"):
        text = words(client, f"/runs/{run.pk}/{page}/")
        assert "own model" in text
        assert not re.search(r"(?i)\bfolds?\b|gaussian|plain training|cross-validation|\bnan\b", text)
    for page in ("compare", "counterfactuals"):
        assert re.search(f"No {page[:6]}", words(client, f"/runs/{run.pk}/{page}/"))
    assert "No study of your own model" in words(client, columns.replace("columns", "explanations"))

    second = start_next_round(run, owner)
    run_jobs()
    second.refresh_from_db()
    assert answer(second, TRUTH).summaries[0].labelled_rows == 120


@pytest.mark.long
def test_a_split_through_the_api(client, api, owner, answer, run_jobs, tmp_path):
    table = TABLE.drop(columns=COLUMNS)
    dataset = upload(client, table, run_jobs).removesuffix("/columns/")
    body = {"labels": ["animal"], "columns": {"set": {"role": "test_split"}}}
    assert api("PUT", f"{dataset}/columns", body).status_code == 200
    api("POST", f"{dataset}/runs", {"experts": EXPERTS, "tiebreaker": TIEBREAKER})
    run_jobs()
    run = answer(Run.objects.get(), TRUTH)
    check_exports(client, api, run, table, tmp_path, "--split", "set", split="set")
    start_comparison(run, owner, ["x"], "logistic")
    run_jobs()
    report = words(client, f"/runs/{run.pk}/report/")
    assert "Run 2 did worse than Run 1" in report
    assert "trained once, on 120 rows marked as training" in report
    assert not re.search(r"(?i)\bfolds?\b|\bnan\b", report)


@pytest.mark.long
def test_many_classes_get_lists_in_place_of_matrices(client, api, answer, run_jobs):
    table, truth = scored_table([str(n) for n in range(70)], 420)
    dataset = upload(client, table.drop(columns="set"), run_jobs).removesuffix("/columns/")
    columns = {name: {"role": "probability"} for name in table if name.startswith("p_")}
    confirmed = api("PUT", f"{dataset}/columns", {"labels": ["animal"], "columns": columns}).json()
    assert len(confirmed["columns"][2]["classes"]) == 70
    api("POST", f"{dataset}/runs", {"experts": EXPERTS, "tiebreaker": TIEBREAKER})
    run_jobs()
    run = answer(Run.objects.get(), truth)
    assert run.summaries[0].counts["flags"].changed > 0.8 * (table["animal"] != truth["animal"]).sum()
    page = client.get(f"/runs/{run.pk}/results/scores/").text
    assert "Commonest confusions" in page and page.count("<td") < 600
