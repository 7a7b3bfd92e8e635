import io
import json
import re

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from labelaudit.accounts.models import User
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.models import Dataset, Run
from labelaudit.audits.records import Display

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
    assert changed.sum() == results["counts"]["all"]["changed"] > 0
    assert (corrected["hyperkyphosis"] == example.truth["hyperkyphosis"])[changed].all()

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
