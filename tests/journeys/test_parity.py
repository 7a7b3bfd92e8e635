"""One synthetic table and no options: the pages, the API, the command and Python must agree."""

import io
import json
from collections import defaultdict
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import labelaudit
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.models import Run
from labelaudit.cli import main
from pipelines.audit.metrics import METRICS

LABELS, PATIENTS, VISITS = ["knee", "hip"], 80, 3
EXPERTS, TIEBREAKER = ["expert-1", "expert-2"], "expert-3"


def visits():
    """The table, and its right labels. `abnormal` is the rarer class of one label, and not of the other."""
    random = np.random.default_rng(0)
    values = random.normal(size=(PATIENTS, 3)).repeat(VISITS, axis=0)
    values += random.normal(0, 0.3, values.shape)
    table = pd.DataFrame(values.round(2), columns=["flexion", "rotation", "stride"])
    table.insert(0, "patient", [f"P{n:03}" for n in range(PATIENTS) for _ in range(VISITS)])
    abnormal = pd.DataFrame({"knee": table["flexion"] > 0.5, "hip": table["rotation"] > -0.5})
    given = abnormal ^ (random.random(abnormal.shape) < 0.08)
    given, truth = (each.map({True: "abnormal", False: "normal"}.get) for each in (given, abnormal))
    return table.join(given), truth


class Forms(HTMLParser):
    """`values` has what a browser would send for each of a page's untouched forms."""

    def __init__(self, html):
        super().__init__()
        self.values, self._select, self._textarea = [], None, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name = None if "disabled" in given else given.get("name")
        if tag == "form":
            self.values.append(defaultdict(list))
        elif tag == "input" and name and given.get("type") in ("checkbox", "radio"):
            self.values[-1][name] += [given.get("value", "on")] * ("checked" in given)
        elif tag == "input" and name:
            self.values[-1][name].append(given.get("value", ""))
        elif tag == "select":
            self._select = name
        elif tag == "option" and self._select and ("selected" in given or not self.values[-1][self._select]):
            self.values[-1][self._select] = [given["value"]]
        elif tag == "textarea":
            self._textarea = name

    def handle_data(self, data):
        if self._textarea:
            self.values[-1][self._textarea] = [data.removeprefix("\n")]

    def handle_endtag(self, tag):
        self._select = None if tag == "select" else self._select
        self._textarea = None


def submit(client, address, changes):
    """Fill in the page's form that has these fields, and return the address that it leads to."""
    (prefilled,) = (form for form in Forms(client.get(address).text).values if changes.keys() <= form.keys())
    reply = client.post(address, prefilled | changes)
    assert reply.status_code == 302, reply.text
    return reply.url


def launch_on_pages(client, path, run_jobs):
    columns = submit(client, "/datasets/upload/", {"file": SimpleUploadedFile(path.name, path.read_bytes())})
    run_jobs()
    names = list(pd.read_csv(path))
    launch = submit(client, columns, {f"role-{names.index(label)}": "label" for label in LABELS})
    submit(
        client, launch, {"first_expert": EXPERTS[0], "second_expert": EXPERTS[1], "tiebreaker": TIEBREAKER}
    )
    run_jobs()
    return Run.objects.latest("pk")


def launch_by_api(client, headers, path, run_jobs):
    def send(method, route, body):
        reply = client.generic(method, route, json.dumps(body), "application/json", headers=headers)
        assert reply.status_code < 300, reply.text
        return reply.json()

    file = SimpleUploadedFile(path.name, path.read_bytes())
    dataset = f"/api/datasets/{client.post('/api/datasets', {'file': file}, headers=headers).json()['id']}"
    run_jobs()
    send("PUT", f"{dataset}/columns", {"labels": LABELS})
    run = send("POST", f"{dataset}/runs", {"experts": EXPERTS, "tiebreaker": TIEBREAKER})
    run_jobs()
    return Run.objects.get(pk=run["id"])


def figures_of_results(results):
    figures = {}
    for result in results:
        label = result["label"]
        for training, scenarios in result["scores"].items():
            for test_labels, metrics in scenarios.items():
                for metric, parts in metrics.items():
                    figures |= {(label, training, test_labels, metric, k): v for k, v in parts.items()}
        figures |= {(label, "wrong_left", k): v for k, v in result["wrong_labels_left"].items()}
    return figures


def figures_of_scores(scores):
    def limits(line, name):
        return {"value": line[name], "low": line[f"{name}_low"], "high": line[f"{name}_high"]}

    figures = {}
    for scenario, lines in scores.groupby(["label_column", "training", "test_labels"]):
        is_estimate, first = scenario[2] == "estimated", lines.iloc[0]
        for metric in METRICS:
            over_folds = {"mean": lines[metric].mean(), "sd": lines[metric].std()}
            parts = limits(first, metric) if is_estimate else over_folds
            figures |= {(*scenario, metric, k): v for k, v in parts.items()}
        if is_estimate:
            figures |= {(scenario[0], "wrong_left", k): v for k, v in limits(first, "wrong_left").items()}
    return figures


@pytest.mark.filterwarnings("ignore::labelaudit.library.tables.TableWarning")
@pytest.mark.long
def test_every_interface_gives_the_same_audit(client, owner, answer, run_jobs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (table, truth), path = visits(), tmp_path / "visits.csv"
    table.to_csv(path, index=False)
    client.force_login(owner)
    headers = {"Authorization": f"Bearer {create_token(owner, 'script')}"}
    on_pages = answer(launch_on_pages(client, path, run_jobs), truth)
    by_api = answer(launch_by_api(client, headers, path, run_jobs), truth)

    def export(name):
        content = client.get(f"/runs/{on_pages.pk}/exports/{name}").getvalue()
        assert client.get(f"/api/runs/{by_api.pk}/exports/{name}", headers=headers).getvalue() == content
        return content

    lines = labelaudit.flag(table, label=LABELS)
    assert main(["flag", "visits.csv", "--label", *LABELS, "--out", "flags.csv"]) == 0
    flags, rows = (pd.read_csv(file, dtype=str) for file in ("flags.csv", io.BytesIO(export("rows.csv"))))
    pd.testing.assert_frame_equal(rows[flags.columns], flags)
    pd.testing.assert_frame_equal(pd.read_csv("flags.csv"), lines.reset_index(drop=True), check_dtype=False)
    assert (lines.groupby(["label_column", table["patient"]])["fold"].nunique() == 1).all()
    reviewed = lines[["flagged", "control"]].any(axis=1).groupby(level=0).any()
    assert lines["flagged"].any() and lines["control"].any() and not reviewed.all()

    corrected = table.assign(**truth.where(reviewed, table[LABELS], axis=0))
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(export("corrected.csv"))), corrected)
    corrected.to_csv("corrected.csv", index=False)
    review = ["--flags", "flags.csv", "--corrected", "corrected.csv"]
    assert main(["evaluate", "visits.csv", "--label", *LABELS, *review, "--out", "scores.csv"]) == 0
    in_python = labelaudit.evaluate(table, label=LABELS, flags=lines, corrected=corrected)

    results = [
        client.get(f"/api/runs/{run.pk}/results", headers=headers).json() for run in (on_pages, by_api)
    ]
    assert results[0] == results[1]
    assert [result["positive"] for result in results[0]] == ["abnormal", "abnormal"]
    for scores in (pd.read_csv("scores.csv"), in_python):
        assert set(scores["test_labels"]) == {"given", "corrected", "random", "estimated"}
        assert set(scores["positive"]) == {"abnormal"}
        assert figures_of_scores(scores) == pytest.approx(figures_of_results(results[0]))
