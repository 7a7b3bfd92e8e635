"""A site with something behind every address, and the addresses, found in the URL resolver.

A new page joins these tests by itself. A new kind of URL argument needs a value in `site`.
"""

from dataclasses import dataclass

import pytest
from django.apps import apps
from django.urls import URLResolver, get_resolver, reverse

from labelaudit.accounts.tokens import create_token
from labelaudit.audits.analyses.actions import start
from labelaudit.audits.datasets.actions import attach_images
from labelaudit.audits.datasets.changes import changes_of
from labelaudit.audits.models import Dataset, Run
from labelaudit.audits.requests import Models
from labelaudit.audits.results.actions import request_bundle, word_report
from labelaudit.audits.rows.actions import row_index
from labelaudit.audits.runs.actions import end_pilot
from labelaudit.audits.runs.briefing import Briefing
from labelaudit.audits.runs.launch import start_next_round
from labelaudit.audits.studies.actions import ask_about_row, start_study
from labelaudit.jobs.models import StoredFile
from surveys.models import Assignment
from tests.support.images import zip_of_images


@dataclass(frozen=True)
class Address:
    name: str
    path: str
    arguments: frozenset[str]


@dataclass(frozen=True)
class Site:
    dataset: Dataset
    finished: Run
    reviewing: Run
    addresses: list[Address]


def routes(resolver, prefix=""):
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry, prefix + (f"{entry.namespace}:" if entry.namespace else ""))
        else:
            yield prefix + entry.name, list(entry.pattern.converters)


@pytest.fixture
def earlier_version(make_dataset, example):
    table = example.table.drop(columns="hyperlordosis").tail(40).assign(age=99)
    return make_dataset(table, labels=["hyperkyphosis"], id=example.id, features=example.features)


@pytest.fixture
def site(earlier_version, dataset, example, owner, colleague, experts, launch, answer, run_jobs):
    """A shared second version with images, explanations, a finished round and one that waits for experts."""
    dataset.name = "Confidential <cohort>"
    dataset.lineage, dataset.version = earlier_version.pk, 2
    dataset.save()
    dataset.shared_with.add(colleague)
    attach_images(dataset, owner, zip_of_images({f"{name}.png": 8 for name in example.table[example.id]}))
    run_jobs()
    piloted = answer(launch(dataset, method="paper", pilot=10), example.truth)
    end_pilot(piloted, owner, Briefing())
    finished = answer(piloted, example.truth)
    reviewing = start_next_round(finished, owner)
    study = start_study(dataset, owner, None, "hyperkyphosis", ["tree"], "")
    start(finished, Models(0))
    request_bundle(finished, owner)
    word_report(finished)
    row_index(finished)
    changes_of(dataset)
    run_jobs()
    ask_about_row(study, 1)
    run_jobs()
    reviewing.refresh_from_db()
    create_token(owner, "tests")
    chart = StoredFile.objects.filter(scope=finished.scope, name__endswith=".svg").first()
    values = {
        "dataset_id": dataset.pk,
        "run_id": finished.pk,
        "user_id": colleague.pk,
        "token_id": owner.api_tokens.get().pk,
        "assignment_id": Assignment.objects.get(survey=reviewing.survey_id, expert=experts[0]).pk,
        "study_id": study.pk,
        "analysis_id": study.pk,
        "survey_id": reviewing.survey_id,
        "item_id": 1,
        "row": 1,
        "position": 1,
        "number": 1,
        "name": "corrected.csv",
        "action": "cancel",
        "location": chart.scope.removeprefix(dataset.scope) + chart.name,
    }
    addresses = [
        Address(name, reverse(name, kwargs={key: values[key] for key in keys}), frozenset(keys))
        for name, keys in routes(get_resolver())
    ]
    return Site(dataset, finished, reviewing, addresses)


@pytest.fixture
def stored_rows():
    """Call it for all rows of all tables, except those that signing in changes."""

    def read():
        models = apps.get_models(include_auto_created=True)
        ignored = ("sessions", "accounts", "auth", "contenttypes")
        kept = [model for model in models if model._meta.app_label not in ignored]
        return {model._meta.label: list(model.objects.order_by("pk").values()) for model in kept}

    return read
