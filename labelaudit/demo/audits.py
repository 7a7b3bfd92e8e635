"""The demo's audits, computed by the real workers. An interrupted set-up carries on where it stopped."""

import time
from collections.abc import Callable
from typing import Any
from uuid import UUID

import numpy as np

from labelaudit.accounts.models import User
from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.datasets.columns import ColumnChange
from labelaudit.audits.datasets.confirmation import confirm_columns
from labelaudit.audits.models import Dataset, Run
from labelaudit.audits.runs import files
from labelaudit.audits.runs.launch import launch
from labelaudit.audits.runs.options import Launch
from labelaudit.demo.people import panel
from pipelines.errors import InputError
from pipelines.example_notes import intake_notes
from pipelines.examples import Example, breast_cancer_table, posture_table
from surveys import api as surveys

SIMULATED_ACCURACY = 0.93
DISPLAY = {
    "age": ColumnChange(name="Age", unit="years"),
    "sex": ColumnChange(name="Sex"),
    "KI%": ColumnChange(name="Kyphosis index", unit="%", help="As a share of the trunk's length"),
    "FC%": ColumnChange(name="Flèche cervicale", unit="%", help="Depth of the neck's curve"),
    "FL%": ColumnChange(name="Flèche lombaire", unit="%", help="Depth of the lumbar curve"),
}


def add_example_audits(admin: User, experts: list[User]) -> None:
    posture, cancer, notes = posture_table(), breast_cancer_table(), intake_notes()
    simulated = panel(admin, "simulated-expert")
    finished = _audit(
        posture,
        admin,
        simulated,
        name="Posture (synthetic data, simulated experts)",
        questions={label: f"Does this subject have {label}?" for label in posture.labels},
    )
    # Few enough items to answer as all three experts within minutes.
    waiting = _audit(
        cancer,
        admin,
        experts,
        name=cancer.name,
        questions={"diagnosis": "Is this sample benign or malignant?"},
        budget=10,
        controls=10,
    )
    texts = _audit(
        notes,
        admin,
        experts,
        name=notes.name,
        questions={"injury": "Which tissue is most likely injured?"},
        budget=8,
        controls=8,
    )
    _wait_until_trained(finished)
    _answer_as_simulated_experts(finished, posture, simulated)
    _wait(lambda: Run.objects.filter(pk=finished.pk, state__in=Run.ENDED).exists())
    _wait_until_trained(waiting)
    _wait_until_trained(texts)


def _audit(example: Example, admin: User, people: list[User], *, name: str, **settings: Any) -> Run:
    dataset = admin.datasets.filter(name=name).first() or create_dataset(
        admin, f"{example.name}.csv", example.table.to_csv(index=False).encode(), name
    )
    if run := dataset.runs.last():
        return run
    _wait(lambda: Dataset.objects.get(pk=dataset.pk).state != "reading")
    dataset.refresh_from_db()
    unused = set(example.table) - {example.id, *example.labels, *example.features}
    changes = dict.fromkeys(unused, ColumnChange("ignored")) | {example.id: ColumnChange("id")}
    changes |= {column: change for column, change in DISPLAY.items() if column in example.features}
    confirm_columns(dataset, admin, example.labels, changes, None)
    *experts, tiebreaker = (person.username for person in people)
    return launch(
        dataset,
        admin,
        Launch(experts=experts, tiebreaker=tiebreaker, instructions=example.description, **settings),
    )


def _answer_as_simulated_experts(run: Run, example: Example, people: list[User]) -> None:
    """Each gives the true label, but for independent slips."""
    assert run.survey_id
    rows = files.load_item_rows(run)
    truth = np.column_stack(
        [example.truth[label.name].map(label.classes.index) for label in files.load_labels(run)]
    )
    for seed, person in enumerate(people):
        answers = truth ^ (np.random.default_rng(seed).random(truth.shape) > SIMULATED_ACCURACY)

        def choose(item: UUID, answers: np.ndarray = answers) -> list[int]:
            return answers[rows[item]].tolist()

        surveys.simulate_answers(run.survey_id, person.pk, choose)


def _wait_until_trained(run: Run) -> None:
    _wait(lambda: not Run.objects.filter(pk=run.pk, state=Run.State.TRAINING).exists())
    run.refresh_from_db()
    if run.error:
        raise InputError(f"The example audit failed. {run.error}")


def _wait(condition: Callable[[], bool]) -> None:
    while not condition():
        time.sleep(0.1)
