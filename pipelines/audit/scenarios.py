"""Rescore stored held-out probabilities: the four scenarios, and the estimate for a full review."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pipelines.audit.estimates import FullReview, Interval
from pipelines.audit.metrics import DIAGNOSTICS, METRICS, Scorer, for_classes, one_hot
from pipelines.audit.review import Review
from pipelines.audit.settings import OWN
from pipelines.labelled import LabelColumn


def estimate_lines(estimates: Mapping[str, Interval]) -> pd.DataFrame:
    """The estimate for each training, laid out as `Scenarios.by_fold`, with `_low` and `_high` columns."""
    lines = pd.DataFrame(
        {"training": training, "test_labels": "estimated", "fold": "all"}
        | dict(zip(METRICS, estimate.value, strict=True))
        | {
            f"{metric}_{side}": limits[position]
            for position, metric in enumerate(METRICS)
            for side, limits in (("low", estimate.low), ("high", estimate.high))
        }
        for training, estimate in estimates.items()
    )
    return diagnostics_last(lines)


def diagnostics_last(lines: pd.DataFrame) -> pd.DataFrame:
    """So that a program which reads the other columns by their place finds them there."""
    return lines[sorted(lines.columns, key=lambda name: name.startswith(DIAGNOSTICS))]


def random_answers(review: Review) -> np.ndarray:
    """The labels to expect had all three experts answered at random on the same items."""
    classes = len(review.label.classes)
    decided = np.full(classes, (3 * classes - 2) / classes**3)  # by two matching votes
    below = review.label.below
    decided += 6 * below.sum(axis=0) * below.sum(axis=1) / classes**3  # as the median of three grades
    labels = one_hot(review.label.codes, classes)
    labels[review.answered] = decided + (1 - decided.sum()) * labels[review.answered]  # else the label stays
    return labels


@dataclass(frozen=True, eq=False)
class Scenarios:
    """One label column's frozen predictions and its review."""

    review: Review
    folds: np.ndarray
    probabilities: Mapping[str, np.ndarray]  # by training
    flagging_probabilities: np.ndarray  # those of the model that flagged: they help to estimate labels
    seed: int
    groups: np.ndarray | None = None

    def __post_init__(self) -> None:
        classes = len(self.label.classes)
        padded = {name: for_classes(each, classes) for name, each in self.probabilities.items()}
        object.__setattr__(self, "probabilities", padded)

    @property
    def label(self) -> LabelColumn:
        return self.review.label

    @property
    def main(self) -> str:
        """The training that stands for the model."""
        return OWN if OWN in self.probabilities else "plain"

    @property
    def has_folds(self) -> bool:
        return bool(self.folds.max() > 0)

    @cached_property
    def test_labels(self) -> dict[str, np.ndarray]:
        classes = len(self.label.classes)
        return {
            "given": one_hot(self.label.codes, classes),
            "corrected": one_hot(self.review.corrected, classes),
            "random": random_answers(self.review),
        }

    @cached_property
    def by_fold(self) -> pd.DataFrame:
        """One line for each training, set of test labels and fold (from 1, or "all" if single)."""
        lines = []
        for training, held_out in self.probabilities.items():
            for name, labels in self.test_labels.items():
                for fold in np.unique(self.folds[self.folds >= 0]):
                    rows = self.folds == fold
                    scores = Scorer(held_out[rows], labels[rows], self.label.positive).scores()
                    lines.append((training, name, int(fold) + 1 if self.has_folds else "all", *scores))
        return pd.DataFrame(lines, columns=["training", "test_labels", "fold", *METRICS])

    @cached_property
    def means(self) -> pd.DataFrame:
        """Means over the folds, indexed by training and test labels."""
        return self.by_fold.groupby(["training", "test_labels"])[list(METRICS)].mean()

    @cached_property
    def full_review(self) -> FullReview | None:
        return FullReview.of(self.review, self.flagging_probabilities, self.seed)

    @cached_property
    def estimates(self) -> dict[str, Interval]:
        """By training; empty when there is no estimate."""
        if self.full_review is None:
            return {}
        return {name: self.full_review.scores(held_out) for name, held_out in self.probabilities.items()}
