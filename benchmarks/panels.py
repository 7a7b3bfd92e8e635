"""Simulated panels: three votes on every row, and what is known of them when a survey stops.

perfect    gives the true label
85%        gives the true label 85% of the time, independently
hard       60% of the time on about a quarter of the rows, the same for all three experts, and else 95%
replayed   gives the vote of one of the row's real raters, drawn at random; triage has none
one-grade  is right 70% of the time. On an ordered label, it and `hard` slip by one grade
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pipelines.audit.review import NO_VOTE, Review
from pipelines.audit.selection import Selection
from pipelines.labelled import OFF_SCALE, LabelColumn

HARD_SHARE, HARD_ACCURACY, EASY_ACCURACY = 0.25, 0.6, 0.95


@dataclass(frozen=True)
class Panel:
    label: LabelColumn
    votes: np.ndarray  # a line each for the first expert, the second and the tiebreaker
    hard: np.ndarray  # the rows that an expert would skip

    @classmethod
    def independent(
        cls, label: LabelColumn, truth: np.ndarray, accuracy: float | np.ndarray, random: np.random.Generator
    ) -> "Panel":
        """Experts who give the true label with that chance, and else any other."""
        classes, size = len(label.classes), (3, len(truth))
        slips = random.integers(1, classes, size) * (random.random(size) >= accuracy)
        votes = (truth + slips) % classes
        return cls(label, votes, (votes[1] != truth) & (random.random(len(truth)) < 0.5))

    @classmethod
    def by_one_grade(
        cls, label: LabelColumn, truth: np.ndarray, accuracy: float | np.ndarray, random: np.random.Generator
    ) -> "Panel":
        """Experts who give the true grade with that chance, and else one next to it."""
        order, size = np.array(label.order), (3, len(truth))
        slips = random.choice([-1, 1], size) * (random.random(size) >= accuracy)
        places = np.argsort(order)[truth]
        slips[(places + slips < 0) | (places + slips == len(order))] *= -1
        votes = order[places + slips]
        return cls(label, votes, (votes[1] != truth) & (random.random(len(truth)) < 0.5))

    @classmethod
    def with_hard_items(cls, label: LabelColumn, truth: np.ndarray, random: np.random.Generator) -> "Panel":
        """All three struggle with the same rows, and more often with those that the first rater got wrong."""
        hard = random.random(len(truth)) < HARD_SHARE * np.where(truth == label.codes, 0.8, 1.6)
        experts = cls.by_one_grade if label.order else cls.independent
        return cls(
            label, experts(label, truth, np.where(hard, HARD_ACCURACY, EASY_ACCURACY), random).votes, hard
        )

    @classmethod
    def replayed(cls, label: LabelColumn, shares: np.ndarray, random: np.random.Generator) -> "Panel":
        """Each vote is that of one of the row's real raters, drawn at random."""
        votes = random.multinomial(1, shares, (3, len(shares))).argmax(axis=-1)
        return cls(label, votes, shares.max(axis=1) < 0.6)

    @property
    def labels(self) -> np.ndarray:
        """Those of a full review: two matching votes or the median of three grades, else the given label."""
        first, second, third = self.votes
        ranks = self.label.ranks[self.votes]
        median = np.take_along_axis(self.votes, ranks.argsort(axis=0), axis=0)[1]
        decides = [(first == second) | (first == third), second == third, (ranks != OFF_SCALE).all(axis=0)]
        return np.select(decides, [first, second, median], self.label.codes)

    def review(self, selection: Selection, first: np.ndarray, second: np.ndarray, ties: np.ndarray) -> Review:
        """With the rows that each expert has answered, and those whose tie would have been broken."""
        agreed = self.votes[0] == self.votes[1]
        cast = np.array([first, second, first & second & ties & ~agreed])
        answered = first & second & (agreed | ties)
        corrected = np.where(answered, self.labels, self.label.codes)
        return Review(self.label, selection, corrected, answered, np.where(cast, self.votes, NO_VOTE))


def vote_shares(data: Path, name: str, label: LabelColumn) -> np.ndarray | None:
    """Each class's share of each row's real votes, if the table has them."""
    path = data / "noisy" / f"{name}.votes.csv"
    if not path.exists():
        return None
    votes, table = (pd.read_csv(each, dtype=str) for each in (path, data / "noisy" / f"{name}.csv"))
    shares = pd.crosstab(votes["row_id"], votes["label"], normalize="index")
    return shares.reindex(index=table["row_id"], columns=list(label.classes), fill_value=0).to_numpy()
