"""Whatever models the voting on a scale must end where the surveys' own rule does."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from benchmarks.panels import Panel
from pipelines.audit.open_items import VoteModel
from pipelines.audit.review import CANNOT_ASSESS, NO_VOTE
from pipelines.audit.scenarios import random_answers
from pipelines.audit.selection import select_rows
from pipelines.audit.settings import Effort
from pipelines.roles.order import on_scale
from surveys.voting import decide
from tests.support.reviews import world


@pytest.fixture(scope="module")
def graded():
    made = world(rows=200, classes=5)
    return replace(made, label=on_scale(made.label, ["d", "a", "gap", "e", "b"]))  # c is no grade


def decided(votes, label, given):
    cast = {role: None if vote == CANNOT_ASSESS else vote for role, vote in enumerate(votes)}
    choice, _ = decide(cast, label.order, still_asked=False)
    return given if choice is None else choice


def test_random_answers_and_simulated_panels(graded):
    review, votes = graded.review(), np.array(list(product(range(5), repeat=3)))
    row = np.flatnonzero(review.answered)[0]
    given = graded.label.codes[row]
    outcomes = [decided(each, graded.label, given) for each in votes]
    assert random_answers(review)[row] == pytest.approx(np.bincount(outcomes) / len(votes))
    panel = Panel(replace(graded.label, codes=np.full(len(votes), given)), votes.T, np.zeros(len(votes)))
    assert panel.labels.tolist() == outcomes


def test_open_items_end_as_the_missing_votes_would_decide(graded):
    label, random = graded.label, np.random.default_rng(0)
    selection = select_rows([label], [graded.flags], Effort(30, 30), 0)
    panel = Panel.independent(label, graded.truth, 0.4, random)
    panel.votes[0, ::7] = CANNOT_ASSESS
    both = selection.sent & (random.random(200) < 0.6)
    review = panel.review(selection, selection.sent, both, np.zeros(200, bool))
    model = VoteModel(review, graded.flags.probabilities)
    (truth, (accuracy, _)), changes = model._fit(False), model.changes(skipped=False)
    chances = model.assessing * np.where(np.eye(5), accuracy, (1 - accuracy) / 4 * model.nearness)
    assert chances.sum(axis=1) == pytest.approx(model.assessing)
    chances = np.column_stack([chances, 1 - chances.sum(axis=1)])
    for place, row in enumerate(np.flatnonzero(review.heard)):
        cast, expected = [vote for vote in review.votes[:, row] if vote != NO_VOTE], np.zeros(5)
        for rest in product([*range(5), CANNOT_ASSESS], repeat=3 - len(cast)):
            chance = truth[place] @ chances[:, rest].prod(axis=1)
            expected[decided([*cast, *rest], label, label.codes[row])] += chance
        expected[label.codes[row]] = 0
        assert review.answered[row] or changes[place] == pytest.approx(expected)
