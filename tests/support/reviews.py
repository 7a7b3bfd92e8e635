"""Synthetic predictions and reviews, for testing the statistics without training a model."""

from dataclasses import dataclass

import numpy as np

from benchmarks.panels import Panel
from pipelines.audit.flags import Flags
from pipelines.audit.metrics import Scorer, one_hot
from pipelines.audit.review import NO_VOTE, Review, Votes
from pipelines.audit.scenarios import Scenarios
from pipelines.audit.selection import select_rows
from pipelines.audit.settings import Effort
from pipelines.labelled import LabelColumn


@dataclass(frozen=True)
class World:
    label: LabelColumn
    truth: np.ndarray
    flags: Flags

    def review(self, controls=100, seed=0, answered_share=1.0):
        """By a panel that knows the truth."""
        selection = select_rows([self.label], [self.flags], Effort(None, controls), seed)
        sent = selection.sent
        answered = sent & (np.random.default_rng([seed, 9]).random(len(sent)) < answered_share)
        corrected = np.where(answered, self.truth, self.label.codes)
        return Review(self.label, selection, corrected, answered)

    def scenarios(self, review, groups=None):
        held_out = self.flags.probabilities
        folds = np.where(review.labelled, np.arange(len(self.truth)) % 5, -1)
        return Scenarios(review, folds, {"plain": held_out, "confident": held_out}, held_out, 0, groups)

    def votes(self, review):
        votes, flagged = np.where(review.answered, review.corrected, NO_VOTE), self.flags.flagged
        return Votes(flagged, review.sent & ~flagged, votes, votes.copy(), np.zeros_like(flagged))

    def true_scores(self):
        labels = one_hot(self.truth, len(self.label.classes))
        return Scorer(self.flags.probabilities, labels, self.label.positive).scores()


def panel_of(made, seed, accuracy=0.85):
    return Panel.independent(made.label, made.truth, accuracy, np.random.default_rng([seed, 2]))


def world(rows=800, classes=2, wrong=0.15, seed=0):
    random = np.random.default_rng(seed)
    probabilities = random.dirichlet(np.full(classes, 0.5), rows)
    truth = random.multinomial(1, probabilities).argmax(axis=1)
    given = (truth + random.integers(1, classes, rows) * (random.random(rows) < wrong)) % classes
    suspicion = 1 - probabilities[np.arange(rows), given]
    label = LabelColumn("finding", tuple("abcdefghijkl"[:classes]), given, 1 if classes == 2 else None)
    return World(
        label, truth, Flags(suspicion, suspicion > 0.85, probabilities.argmax(axis=1), probabilities)
    )
