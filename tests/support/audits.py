"""A small synthetic audit at each of its stages."""

import pytest

from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.datasets.files import load_table
from labelaudit.audits.runs import files
from labelaudit.audits.runs.launch import launch as launch_run
from labelaudit.audits.runs.options import Launch
from labelaudit.audits.runs.review import offered_labels
from pipelines.examples import posture_table
from pipelines.roles.proposal import propose_for_experts
from pipelines.roles.record import RoleOptions
from surveys import api as surveys


@pytest.fixture(scope="session")
def example():
    """Its `table` has the given labels and its `truth` the right ones."""
    return posture_table(subjects=150)


@pytest.fixture
def make_dataset(owner, run_jobs):
    """`make_dataset(frame, labels=[...], id=...)` uploads a frame and confirms its roles."""

    def make(frame, labels, **roles):
        dataset = create_dataset(owner, "table.csv", frame.to_csv(index=False).encode())
        run_jobs()
        dataset.refresh_from_db()
        dataset.roles = propose_for_experts(
            load_table(dataset), RoleOptions(labels, **roles), dataset.input
        ).roles
        dataset.save()
        return dataset

    return make


@pytest.fixture
def dataset(make_dataset, example):
    table = example.table.drop(columns="hyperlordosis")
    return make_dataset(table, labels=["hyperkyphosis"], id=example.id, features=example.features)


@pytest.fixture
def launch(owner, experts, run_jobs, monkeypatch):
    """`launch(dataset, budget=5)` gives a run that has gone as far as it can without people."""
    monkeypatch.setattr("pipelines.charts.PRINT_DPI", 30)  # every bundle draws all figures for Word

    def launch(dataset, **settings):
        *panel, tiebreaker = (person.username for person in experts)
        run = launch_run(
            dataset, owner, Launch(experts=panel, tiebreaker=tiebreaker, **{"controls": 20} | settings)
        )
        run_jobs()
        run.refresh_from_db()
        return run

    return launch


@pytest.fixture
def answer(experts, run_jobs):
    """`answer(run, truth)` has simulated experts give the labels in that frame and hand in."""

    def answer(run, truth, people=experts, **options):
        rows, labels = files.load_item_rows(run) | files.load_pilot_rows(run), offered_labels(run)

        def choose(item):
            return [label.classes.index(str(truth[label.name].iloc[rows[item]])) for label in labels]

        for person in people:
            surveys.simulate_answers(run.survey_id, person.pk, choose, **options)
        run_jobs()
        run.refresh_from_db()
        return run

    return answer


@pytest.fixture
def reviewing_run(launch, dataset):
    return launch(dataset)


@pytest.fixture
def finished_run(reviewing_run, answer, example):
    return answer(reviewing_run, example.truth)
