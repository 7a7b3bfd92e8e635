import html
import io
import json
import re
from zipfile import ZipFile

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from labelaudit.accounts.models import User
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.analyses.actions import cancel
from labelaudit.audits.datasets.columns import ColumnChange
from labelaudit.audits.models import Analysis, Dataset, Run
from labelaudit.audits.runs.files import load_item_rows
from labelaudit.audits.runs.launch import KEPT_SETTINGS
from labelaudit.audits.runs.options import Launch
from pipelines.tables.dictionary.record import Display
from pipelines.tables.options import ReadOptions
from tests.support.images import zip_of_images

PANEL = {"experts": ["expert-1", "expert-2"], "tiebreaker": "expert-3"}


class Script:
    """Calls the API as a script does: with a token, and without cookies or a CSRF token."""

    def __init__(self, token):
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})

    def __call__(self, method, path, body=None, expect=200):
        response = self.client.generic(method, f"/api/{path}", json.dumps(body), "application/json")
        assert response.status_code == expect, response.text
        if response.streaming:
            return response.getvalue()
        return response.content and json.loads(response.content, parse_constant=pytest.fail)

    def upload(self, content):
        return self.client.post("/api/datasets", {"file": SimpleUploadedFile("table.csv", content)})


@pytest.fixture
def api(owner):
    return Script(create_token(owner, "tests"))


def test_from_upload_to_corrected_labels(api, example, run_jobs, answer):
    uploaded = api.upload(example.table.to_csv(index=False).encode()).json()
    dataset = f"datasets/{uploaded['id']}"
    columns = {"labels": ["hyperkyphosis"], "columns": {"age": {"unit": "years"}, "sex": {"shown": False}}}
    assert uploaded["state"] == "reading"
    api("PUT", f"{dataset}/columns", columns, expect=409)
    run_jobs()
    api("POST", f"{dataset}/runs", PANEL, expect=409)

    confirmed = {column["name"]: column for column in api("PUT", f"{dataset}/columns", columns)["columns"]}
    assert [name for name, column in confirmed.items() if column["role"] == "label"] == ["hyperkyphosis"]
    assert [confirmed[name]["shown"] for name in ("age", "sex", "hyperkyphosis")] == [True, False, False]
    assert Dataset.objects.get().display == {"age": Display(unit="years")}

    settings = {"controls": 20, "budget": 5, "seed": 3, "questions": {"hyperkyphosis": "Too round?"}}
    run = f"runs/{api('POST', f'{dataset}/runs', PANEL | settings, expect=201)['id']}"
    assert Run.objects.values(*settings).get() == settings
    run_jobs()
    assert api("POST", f"{run}/cancel")["state"] == "cancelled"
    assert api("POST", f"{run}/retry")["state"] == "reviewing"
    api("GET", f"{run}/results", expect=409)
    api("GET", f"{run}/exports/corrected.csv", expect=409)

    answer(Run.objects.get(), example.truth)
    status = api("GET", run)
    assert (status["state"], status["folds_done"], status["folds"]) == ("done", 10, 10)
    assert status["panel"][0]["answered"] == status["panel"][0]["total"] > 20
    [results] = api("GET", f"{run}/results")
    corrected = pd.read_csv(io.BytesIO(api("GET", f"{run}/exports/corrected.csv")))
    changed = corrected["hyperkyphosis"] != example.table["hyperkyphosis"]
    assert changed.sum() == results["counts"]["all"]["changed"] == results["changed_since_upload"] > 0
    assert (corrected["hyperkyphosis"] == example.truth["hyperkyphosis"])[changed].all()

    changes = f"{run}/exports/changes.csv"
    assert "changes.csv" in status["exports"] and "own file" in status["export_notes"]["corrected.csv"][0]
    api("POST", changes, expect=202)
    cancel(Analysis.objects.get(key="changes.csv"))
    assert "POST" in api("GET", changes, expect=409)["detail"]
    api("POST", changes, expect=202)
    run_jobs()
    assert len(pd.read_csv(io.BytesIO(api("GET", changes)))) == changed.sum()

    assert api("POST", f"{run}/next-round", expect=201)["round"] == 2
    assert [listed["rows"] for listed in api("GET", "datasets")] == [len(example.table)]
    api("DELETE", dataset, expect=204)
    assert api("GET", "datasets") == []


def test_a_question_about_the_file_is_answered_with_a_reading_option(api, run_jobs):
    lines = ["load;label", *(f"{n},{n}25;{'ab'[n % 2]}" for n in range(1, 10))]
    dataset = f"datasets/{api.upload(chr(10).join(lines).encode()).json()['id']}"
    run_jobs()
    question = api("GET", dataset)["question"]
    assert (question["option"], set(question["choices"])) == ("decimal", {".", ","})
    api("PUT", f"{dataset}/reading", {"decimal": ";"}, expect=422)
    api("PUT", f"{dataset}/reading", {"decimal": ",", "skip_lines": [2, 3]})
    run_jobs()
    assert [api("GET", dataset)[key] for key in ("state", "rows")] == ["read", 7]


def test_an_unreadable_file_is_explained(api, run_jobs):
    assert api.upload(b"").status_code == 422
    dataset = f"datasets/{api.upload(b'only a title').json()['id']}"
    run_jobs()
    assert api("GET", dataset)["state"] == "failed"
    assert api("GET", dataset)["error"]


def test_bad_requests_name_their_cause_and_change_nothing(api, dataset):
    label = {"labels": ["hyperkyphosis"]}
    for method, path, body, cause in [
        ("PUT", "columns", {"labels": ["typo"]}, "typo"),
        ("PUT", "columns", {"labels": []}, "at least one label"),
        ("PUT", "columns", label | {"columns": {"hyperkyphosis": {"positive": "maybe"}}}, "positive class"),
        ("PUT", "columns", label | {"columns": {"hyperkyphosis": {"role": "id"}}}, "another role"),
        ("POST", "runs", PANEL | {"contorls": 5}, "contorls"),
        ("POST", "runs", PANEL | {"seed": 2**40}, "seed"),
        ("POST", "runs", PANEL | {"questions": {"typo": "?"}}, "typo"),
        ("POST", "runs", PANEL | {"tiebreaker": "admin"}, "is an admin"),
        ("POST", "runs", PANEL | {"instructions": "\0"}, "instructions"),
        ("POST", "runs", {"experts": ["expert-1"]}, "experts"),
        ("POST", "runs", {"experts": None}, "experts"),
        ("POST", "runs", PANEL | {"questions": {"hyperkyphosis": "a\0"}}, "NUL"),
        ("PUT", "columns", label | {"columns": {"age": {"unit": "\\\0"}}}, "NUL"),
        ("PUT", "reading", {"missing": ["\0"]}, "NUL"),
        ("PUT", "reading", {"seperator": ";"}, "seperator"),
        ("PUT", "columns", label | {"sensors": True}, "sensors"),
        ("PUT", "columns", label | {"columns": {"age": {"units": "years"}}}, "units"),
    ]:
        assert cause in str(api(method, f"datasets/{dataset.pk}/{path}", body, expect=422)["detail"])
    api("POST", f"datasets/{dataset.pk}/runs", PANEL | {"instructions": "\ud800"}, expect=400)
    assert Dataset.objects.get().roles == dataset.roles
    assert (Run.objects.count(), User.objects.count()) == (0, 1)


def test_a_token_works_until_it_is_revoked_and_a_session_never_does(client, owner, outsider):
    client.force_login(owner)
    assert client.get("/api/datasets").status_code == 401
    secret = re.search(r"labelaudit_[\w-]+", client.post(reverse("accounts:tokens"), {"name": "a"}).text)[0]
    assert secret not in client.get(reverse("accounts:tokens")).text
    revoke = reverse("accounts:revoke_token", args=[owner.api_tokens.get().pk])
    for person, status in (outsider, 200), (owner, 401):
        client.force_login(person)
        client.post(revoke)
        Script(secret)("GET", "datasets", expect=status)


def test_a_missing_mark_with_a_space_stays_one_mark(api, client, owner, run_jobs):
    cells = ["not done", "not", "done", "high"] * 5
    lines = ["scan,label", *(f"{cell},{'ab'[n % 3 == 0]}" for n, cell in enumerate(cells))]
    pk = api.upload("\n".join(lines).encode()).json()["id"]
    api("PUT", f"datasets/{pk}/reading", {"missing": ["not done", "-99"]})
    run_jobs()
    scan = api("GET", f"datasets/{pk}")["columns"][0]
    assert scan["classes"] == {"done": 5, "high": 5, "not": 5}

    client.force_login(owner)
    page = client.get(reverse("audits:columns", args=[pk])).text
    shown = html.unescape(re.search(r'name="missing" value="([^"]*)"', page)[1])
    assert shown == '"not done" -99'
    client.post(reverse("audits:read_again", args=[pk]), {"missing": shown})
    run_jobs()
    assert Dataset.objects.get().reading == 3
    assert api("GET", f"datasets/{pk}")["columns"][0] == scan


@pytest.mark.long
def test_flags_approval_report_and_bundle(api, dataset, example, run_jobs, answer):
    launched = api("POST", f"datasets/{dataset.pk}/runs", PANEL | {"ask_first": True, "controls": 7}, 201)
    run = f"runs/{launched['id']}"
    api("GET", f"{run}/flags", expect=409)
    api("POST", f"{run}/approve", {}, expect=422)
    run_jobs()
    assert api("GET", run)["state"] == "approval" and not Run.objects.get().survey_id

    found = api("GET", f"{run}/flags")
    flags, suspicion = found["flags"], [flag["suspicion"] for flag in found["flags"]]
    assert found["rows"] == found["labels"] == len(flags) > 3 and found["controls"] is None
    assert suspicion == sorted(suspicion, reverse=True)
    for flag in flags:
        row = example.table.iloc[flag["row"] - 1]
        assert (flag["id"], flag["given_label"]) == (row[example.id], row[flag["label_column"]])
        assert flag["suggested_label"] != flag["given_label"]

    for body, cause in ({"budgte": 3}, "budgte"), ({"controls": -1}, "Controls"):
        assert cause in api("POST", f"{run}/approve", body, expect=422)["detail"]
    api("POST", f"{run}/approve", {"budget": 3})
    run_jobs()
    controls = api("GET", f"{run}/flags")["controls"]
    sent = {row + 1 for row in load_item_rows(Run.objects.get()).values()}
    assert len(controls) == 7 and sent == {*controls, *(flag["row"] for flag in flags[:3])}

    for method, name in ("GET", "report"), ("GET", "report.docx"), ("GET", "bundle"), ("POST", "bundle"):
        api(method, f"{run}/{name}", expect=409)
    answer(Run.objects.get(), example.truth)
    report = api.client.get(f"/api/{run}/report").text
    assert dataset.sha256 in report and "7 controls" in report
    api("POST", f"{run}/report.docx", expect=202)
    assert "Ask again" in api("GET", f"{run}/report.docx", expect=409)["detail"]
    run_jobs()
    assert b"7 controls" in ZipFile(io.BytesIO(api("GET", f"{run}/report.docx"))).read("word/document.xml")
    for times in (1, 2):
        for _ in range(2):
            assert "Ask again" in api("GET", f"{run}/bundle", expect=409)["detail"]
        run_jobs()
        bundle = ZipFile(io.BytesIO(api("GET", f"{run}/bundle")))
        assert bundle.read("report.html").decode() == report
        assert bundle.read("exports/corrected.csv") == api("GET", f"{run}/exports/corrected.csv")
        assert bundle.read("log.csv").count(b"asked for the bundle") == times
        api("POST", f"{run}/bundle", expect=202)


@pytest.mark.parametrize(
    ("body", "effort"),
    [({}, (5, 7)), ({"controls": 0}, (5, 0)), ({"controls": None}, (5, 7)), ({"budget": None}, (None, 7))],
)
def test_approval_changes_only_what_it_names(api, dataset, body, effort):
    run = api("POST", f"datasets/{dataset.pk}/runs", PANEL | {"budget": 5, "controls": 7}, expect=201)
    Run.objects.update(state="approval")
    api("POST", f"runs/{run['id']}/approve", body)
    assert Run.objects.values_list("budget", "controls").get() == effort


def test_images_are_uploaded_checked_and_removed(api, dataset, run_jobs):
    images = f"datasets/{dataset.pk}/images"

    def upload(file):
        return api.client.post(f"/api/{images}", {"file": file})

    assert "not a zip" in upload(SimpleUploadedFile("images.zip", b"S0001.png")).json()["detail"]
    assert api("GET", images)["state"] == "none"
    accepted = upload(zip_of_images({"S0001.png": 1, "S0001_side.png": 1, "nobody.png": 1}))
    assert (accepted.status_code, accepted.json()["state"]) == (202, "checking")
    run_jobs()
    ready = api("GET", images)
    assert [ready[key] for key in ("state", "images", "rows_with_images", "left_out")] == ["ready", 2, 1, 1]
    assert "nobody.png" in ready["problems"][0]

    upload(zip_of_images({"nobody.png": 1}))
    run_jobs()
    failed = api("GET", images)
    assert failed["error"] and failed == ready | {"state": "failed", "error": failed["error"]}
    api("DELETE", images, expect=204)
    assert [api("GET", images)[key] for key in ("state", "images")] == ["none", 0]


def test_null_is_an_option_left_out(api, dataset, run_jobs):
    path = f"datasets/{dataset.pk}"
    api("PUT", f"{path}/reading", dict.fromkeys(ReadOptions.names()))
    assert Dataset.objects.get().read_options == dataset.read_options
    run_jobs()

    columns = {
        "labels": ["hyperkyphosis"],
        "sensor": None,
        "columns": {"age": dict.fromkeys(ColumnChange.names())},
    }
    assert api("PUT", f"{path}/columns", columns) == api(
        "PUT", f"{path}/columns", {"labels": ["hyperkyphosis"]}
    )
    for body in (PANEL, dict.fromkeys(Launch.names()) | PANEL):
        run = api("POST", f"{path}/runs", body, expect=201)
        api("POST", f"runs/{run['id']}/cancel")  # or the second request would find the first run
    first, second = Run.objects.values(*KEPT_SETTINGS, "approved")
    assert first == second and first["controls"] == 100


def test_text_that_only_spells_nul_is_kept(api, dataset):
    api("POST", f"datasets/{dataset.pk}/runs", PANEL | {"instructions": r"C:\u0000"}, expect=201)
    assert Run.objects.get().instructions == r"C:\u0000"


def test_a_name_that_is_too_long_is_refused_and_not_cut(api):
    def upload(name):
        file = SimpleUploadedFile("table.csv", b"x,y\n1,a\n")
        return api.client.post("/api/datasets", {"file": file, "name": name})

    refused = upload("é" * 201)
    assert refused.status_code == 422 and "at most 200 characters" in refused.text
    assert not Dataset.objects.exists() and upload("é" * 200).json()["name"] == "é" * 200
