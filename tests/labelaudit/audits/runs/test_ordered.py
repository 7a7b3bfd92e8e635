"""A synthetic table of grades, from its columns page to its results, with simulated experts."""

import re

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse
from sklearn.metrics import cohen_kappa_score

from labelaudit.accounts.tokens import create_token
from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.datasets.confirmation import confirm_columns
from labelaudit.audits.datasets.files import load_table
from labelaudit.audits.results.trace import trace_columns
from labelaudit.audits.runs import files, review
from surveys import api as surveys
from surveys.models import Assignment

SCALE = ["none", "mild", "moderate", "severe", "very severe"]  # the table lacks the last


@pytest.fixture
def graded(owner, run_jobs):
    random = np.random.default_rng(0)
    grades = np.arange(60) % 4
    table = pd.DataFrame({"width": (grades + random.normal(0, 2, 60)).round(2)})
    table["light"] = random.choice(["red", "amber", "green"], 60)
    table["finding"] = np.array(SCALE)[grades]
    dataset = create_dataset(owner, "table.csv", table.to_csv(index=False).encode())
    run_jobs()
    dataset.refresh_from_db()
    return dataset


def test_the_order_is_proposed_asked_for_and_kept(graded, owner, client):
    headers = {"Authorization": f"Bearer {create_token(owner, 'script')}"}

    def confirm(**changes):
        body = {"labels": ["light", "finding"], "columns": {n: {"ordered": e} for n, e in changes.items()}}
        reply = client.put(
            f"/api/datasets/{graded.pk}/columns", body, "application/json", headers=headers
        ).json()
        return reply.get("detail") or {
            one["name"]: one["ordered"] for one in reply["columns"] if one["ordered"]
        }

    assert confirm() == {"finding": SCALE[:4]}
    assert "cannot be told from their names" in confirm(light=True)
    lights = {"light": ["green", "amber", "red"]}
    assert confirm(light=["Green", "amber", "red"], finding=False) == confirm() == lights

    client.force_login(owner)
    posted = {"reading": graded.reading, "role-1": "label", "role-2": "label", "scale-1": "green\r\namber"}
    posted |= {"ordered-2": "on", "scale-2": "severe\r\n\r\nmoderate\r\nmild\r\n"}
    address = reverse("audits:columns", args=[graded.pk])
    refused = client.post(address, posted | {"ordered-1": "on"}).text
    assert "needs from 3" in refused and "green\namber</textarea>" in refused
    client.post(address, posted)
    graded.refresh_from_db()
    assert graded.roles.ordered == {"finding": ("severe", "moderate", "mild")}


@pytest.mark.long
def test_an_audit_of_grades(graded, owner, experts, launch, run_jobs, client):
    confirm_columns(graded, owner, ["finding"], {}, None)
    run = launch(graded, budget=0, controls=60, extra_classes={"finding": ["unclear", "very severe"]})
    assert run.state == "reviewing", run.error or run.screening
    client.force_login(experts[0])
    assignment = Assignment.objects.get(survey=run.survey_id, expert=experts[0])
    page = client.get(reverse("surveys:item", args=[assignment.pk, 1])).text
    assert re.findall(r'name="q0" value="(\w+)"', page) == ["2", "0", "1", "3", "5", "4", "cannot"]

    (label,), rows = review.offered_labels(run), files.load_item_rows(run)
    given = np.arange(60) % 4
    votes = (given + np.random.default_rng(1).integers(-1, 3, (3, 60))).clip(0, 4)
    for expert, own in zip(experts, votes, strict=True):
        surveys.simulate_answers(
            run.survey_id, expert.pk, lambda item, own=own: [label.order[own[rows[item]]]]
        )
    run_jobs()
    run.refresh_from_db()

    median = np.median(votes, axis=0).astype(int)
    assert label.ranks[review.load_reviews(run)[0].corrected].tolist() == median.tolist()
    sources = trace_columns(run, load_table(graded))["finding"]["finding (source)"]
    assert [each.endswith("by median") for each in sources] == [len(set(each)) == 3 for each in votes.T]
    (summary,), moved = run.summaries, (median - given).tolist()
    assert summary.scale == SCALE and summary.counts["all"].unresolved == 0
    sizes = summary.change_sizes
    assert [sizes.down.one, sizes.up.one, sizes.up.two] == [moved.count(each) for each in (-1, 1, 2)]

    client.force_login(owner)
    report = client.get(reverse("audits:report", args=[run.pk]))
    text = b"".join(report).decode()
    weighted = cohen_kappa_score(*votes[:2], weights="quadratic")
    assert f"weighted kappa {weighted:.2f}: " in text
    assert f"unweighted {cohen_kappa_score(*votes[:2]):.2f}" in text
    assert re.findall("Second: ([a-z ]+)", text)[:6] == [*SCALE, "unclear"]
    assert "or the median of three different grades" in text and "Size of the changes" in text
