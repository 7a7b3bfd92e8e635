"""No survey opens on anything that tells a label until the admin has seen it and decided."""

import html
import re
from functools import partial

import numpy as np
import pytest
from django.urls import reverse

from labelaudit.accounts.tokens import create_token
from labelaudit.audits.datasets.actions import attach_images
from labelaudit.audits.datasets.columns import ColumnChange
from labelaudit.audits.datasets.confirmation import confirm_columns
from labelaudit.audits.models import Run
from labelaudit.audits.runs import actions
from labelaudit.audits.runs.launch import start_next_round
from labelaudit.audits.runs.verdicts import held_by
from labelaudit.jobs.models import Job
from surveys.models import Image, Survey
from tests.labelaudit.api.test_api import PANEL, Script
from tests.labelaudit.audits.runs.test_launch import FORM
from tests.support.images import zip_of_images

LABEL = "hyperkyphosis"
QUICK = {"method": "paper", "controls": 5}


@pytest.fixture
def launch(launch):
    return partial(launch, **QUICK)


@pytest.fixture
def api(owner, experts):
    return Script(create_token(owner, "tests"))


@pytest.fixture
def leaky(make_dataset, example, owner):
    table = example.table.assign(brace=np.where(example.table[LABEL] == "yes", "<b>fitted</b>", "not needed"))
    dataset = make_dataset(table, labels=[LABEL], id=example.id, features=example.features)
    notices = confirm_columns(dataset, owner, [LABEL], {"brace": ColumnChange(shown=True)}, None)
    assert "needs your decision: brace" in notices[0]
    return dataset


def images_of_one_class(example):
    return zip_of_images({f"{id}.png": 3 for id in example.table.query(f"{LABEL} == 'yes'")[example.id]})


def shown_columns():
    return [column["name"] for column in Survey.objects.get().columns]


def methods(client, owner, run):
    client.force_login(owner)
    return html.unescape(
        client.get(
            reverse("api:download_report", args=[run.pk]),
            headers={"Authorization": f"Bearer {create_token(owner, 'report')}"},
        ).text
    )


def test_a_script_must_decide_by_name_and_only_once(api, leaky, run_jobs, answer, example, client, owner):
    api("POST", f"datasets/{leaky.pk}/runs", PANEL | {"show": {"brace": True}}, expect=422)
    path = f"runs/{api('POST', f'datasets/{leaky.pk}/runs', PANEL | QUICK, expect=201)['id']}"
    run_jobs()
    status = api("GET", path)
    (held,) = status["held"]
    assert (status["state"], held["column"]) == ("approval", "brace")
    assert ("not needed", "no") in [(each["seen"], each["given_label"]) for each in held["examples"]]
    assert "“brace”" in api("POST", f"{path}/approve", {"budget": 5}, expect=422)["detail"]
    api("POST", f"{path}/approve", {"show": {"brace": True, "age": True}}, expect=422)
    for action in ("cancel", "retry"):
        api("POST", f"{path}/{action}")
    run_jobs()
    assert api("GET", path)["state"] == "approval" and not Survey.objects.exists()

    Job.objects.all().delete()  # as pruning does
    api("POST", f"{path}/approve", {"show": {"brace": True}})
    run_jobs()
    assert "brace" in shown_columns()
    run = answer(Run.objects.get(), example.truth)
    assert "could be told from “brace”" in methods(client, owner, run)
    second = start_next_round(run, owner)
    run_jobs()
    assert Run.objects.get(pk=second.pk).state == "reviewing"


@pytest.mark.parametrize("choice", ["show", ""])
def test_deciding_on_the_launch_page_spares_the_wait(choice, client, owner, experts, leaky, run_jobs):
    client.force_login(owner)
    address = reverse("audits:launch", args=[leaky.pk])
    page = client.get(address).text
    assert "&lt;b&gt;fitted" in page and "Values of this item" in page and " checked" not in page
    field = re.search(r'name="(show_\w+)"', page)[1]
    for _ in range(2):  # a double click
        client.post(address, FORM | QUICK | {field: choice})
    run_jobs()
    run = Run.objects.get()
    if not choice:
        flags = reverse("audits:flags", args=[run.pk])
        assert "Choose one." in client.post(flags, {"controls": 5}).text
        client.post(flags, {"controls": 5, field: "hide"})
        run_jobs()
    assert ("brace" in shown_columns()) == (choice == "show")


@pytest.mark.parametrize("decision", [True, "with the columns"])
def test_a_telling_feature_is_neither_shown_nor_withheld_unasked(
    decision, api, make_dataset, example, launch, run_jobs, client, owner
):
    table = example.table.assign(angle=30 * (example.table[LABEL] == "yes") + np.linspace(20, 45, 150))
    dataset = make_dataset(table, labels=[LABEL], features=[*example.features, "angle"])
    assert "angle" not in dataset.roles.shown
    client.force_login(owner)
    assert "from “angle”" in client.get(reverse("audits:launch", args=[dataset.pk])).text
    if decision == "with the columns":
        columns = {"labels": [LABEL], "columns": {"angle": {"shown": False}}}
        api("PUT", f"datasets/{dataset.pk}/columns", columns)
        launch(dataset)
    else:
        run = launch(dataset)
        assert [leak.column for leak in held_by(run)] == ["angle"] and not Survey.objects.exists()
        api("POST", f"runs/{run.pk}/approve", {"show": {"angle": decision}})
        run_jobs()
    assert ("angle" in shown_columns()) == (decision is True)


@pytest.mark.parametrize("role", [None, "ignored"])
def test_a_column_that_fixes_the_label_is_no_feature_but_may_be_shown(
    role, api, make_dataset, example, launch, run_jobs
):
    table = example.table.drop(columns="hyperlordosis")
    table = table.assign(hump=(table[LABEL] == "yes") * np.linspace(20, 45, 150))
    dataset = make_dataset(table, labels=[LABEL])
    api("PUT", f"datasets/{dataset.pk}/columns", {"labels": [LABEL], "columns": {"hump": {"role": role}}})
    run = launch(dataset)
    if role is None:
        assert [leak.column for leak in held_by(run)] == ["hump"]
        api("POST", f"runs/{run.pk}/approve", {"show": {"hump": True}})
        run_jobs()
    assert ("hump" in shown_columns()) == (role is None) and "hump" not in run.roles.features
    assert launch(dataset, seed=1).state == "reviewing"


def test_no_approval_shows_another_opinion(api, make_dataset, example, launch):
    table = example.table.drop(columns="hyperlordosis").replace({LABEL: {"yes": "round", "no": "straight"}})
    dataset = make_dataset(table.assign(again=table[LABEL]), labels=[LABEL])
    api("PUT", f"datasets/{dataset.pk}/columns", {"labels": [LABEL], "columns": {"again": {"shown": False}}})
    run = launch(dataset, ask_first=True)
    assert "again" in run.roles.opinions
    api("POST", f"runs/{run.pk}/approve", {"show": {"again": True}}, expect=422)


def test_a_decision_does_not_carry_over_to_other_labels(api, leaky, launch, owner):
    api("POST", f"runs/{launch(leaky).pk}/approve", {"show": {"brace": True}})
    leaky.refresh_from_db()
    confirm_columns(leaky, owner, [LABEL, "hyperlordosis"], {}, None)
    confirm_columns(leaky, owner, [LABEL, "hyperlordosis"], {"brace": ColumnChange(shown=True)}, None)
    assert [leak.column for leak in held_by(launch(leaky))] == ["brace"]


def test_a_run_approved_unscreened_is_held_until_the_column_is_unticked(api, leaky, launch, owner, run_jobs):
    run = launch(leaky, ask_first=True)
    Run.objects.update(screening=None)
    api("POST", f"runs/{run.pk}/approve", {})
    run_jobs()
    assert api("GET", f"runs/{run.pk}")["held"] and not Survey.objects.exists()
    confirm_columns(leaky, owner, [LABEL], {"brace": ColumnChange(shown=False)}, None)
    api("POST", f"runs/{run.pk}/approve", {})
    run_jobs()
    assert "brace" not in shown_columns()


@pytest.mark.long
@pytest.mark.parametrize("show", [True, False])
def test_late_images_are_held_and_so_is_each_new_upload(
    show, api, dataset, launch, owner, example, run_jobs, answer, client
):
    run = launch(dataset, ask_first=True)
    for body in ({}, {"show_images": not show}):
        api("POST", f"runs/{run.pk}/approve", body)
        attach_images(dataset, owner, images_of_one_class(example))  # the quick lane overtakes its check
        run_jobs()
        assert [leak["column"] for leak in api("GET", f"runs/{run.pk}")["held"]] == [None]
    api("POST", f"runs/{run.pk}/approve", {"show_images": show})
    run_jobs()
    assert Image.objects.exists() == show
    text = methods(client, owner, answer(Run.objects.get(), example.truth))
    assert ("not fully blind" in text, "the images, which the experts did not see" in text) == (
        show,
        not show,
    )


def test_a_repeated_request_finds_its_run_until_that_ends(api, dataset, owner):
    def launched(**settings):
        return api("POST", f"datasets/{dataset.pk}/runs", PANEL | settings, expect=201)["id"]

    first = launched()
    assert launched() == first != launched(seed=1)
    actions.cancel(Run.objects.get(pk=first), owner)
    assert launched() != first
