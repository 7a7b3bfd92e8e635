"""What a survey established about one label column. Arrays have one entry a row, in table order."""

from dataclasses import dataclass

import numpy as np

from pipelines.audit.parts import NO_PART, heard_chances
from pipelines.audit.selection import Selection
from pipelines.labelled import NO_LABEL, LabelColumn

CANNOT_ASSESS, NO_VOTE = -1, -2


@dataclass(frozen=True, eq=False)
class Review:
    label: LabelColumn  # the given labels; its classes end with any that the experts were offered besides
    selection: Selection
    corrected: np.ndarray  # the decided label, else the given one
    answered: np.ndarray  # sent, and the panel finished with it: decided or unresolved
    # A line each for the first, second and tiebreak vote: a class code, CANNOT_ASSESS or NO_VOTE.
    votes: np.ndarray | None = None

    @property
    def sent(self) -> np.ndarray:
        return self.selection.sent

    @property
    def earlier(self) -> np.ndarray:
        return self.selection.earlier

    @property
    def labelled(self) -> np.ndarray:
        return self.label.codes != NO_LABEL

    @property
    def certain(self) -> np.ndarray:
        """Sent by rule and not by chance: flagged, in this label column or another."""
        return self.labelled & self.sent & (self.selection.inclusion_probability >= 1)

    @property
    def changed(self) -> np.ndarray:
        return self.labelled & self.answered & (self.corrected != self.label.codes)

    @property
    def unreviewed(self) -> np.ndarray:
        return self.labelled & ~self.answered & ~self.earlier

    @property
    def heard(self) -> np.ndarray:
        """Answered, or with a vote at least. Unlike being answered, it does not depend on what was voted."""
        voted = self.answered if self.votes is None else (self.votes != NO_VOTE).any(axis=0)
        return self.labelled & (self.answered | voted)

    @property
    def open(self) -> np.ndarray:
        """Waiting for its second vote or its tiebreak."""
        return self.heard & ~self.answered

    def weights(self) -> np.ndarray | None:
        """How many rows each heard row stands for, or None if some rows have no stand-in.

        Flags stand for the flags without a vote, and controls for all other rows.
        """
        selection, heard, certain = self.selection, self.heard, self.certain
        part, due = (np.where(self.labelled, each, NO_PART) for each in (selection.part, selection.due))
        weights = np.zeros(len(heard))
        weights[heard] = 1 / (selection.inclusion_probability * heard_chances(part, due, heard))[heard]
        others = self.labelled & ~certain & ~self.earlier
        if any(pool.any() and not (pool & heard).any() for pool in (certain, others)):
            return None
        if others.any():
            weights[others & heard] *= others.sum() / weights[others].sum()
        if certain.any():
            # A flag whose part is done stands for itself alone, unless no other is left to stand in.
            extra = weights[certain & heard] - 1
            shares = extra / extra.sum() if extra.any() else 1 / len(extra)
            weights[certain & heard] = 1 + shares * (certain & ~heard).sum()
        return np.maximum(weights, heard)


@dataclass(frozen=True, eq=False)
class Votes:
    """How the survey went, beyond its outcome."""

    flagged: np.ndarray  # sent because of this label column
    control: np.ndarray
    first: np.ndarray  # a class code, CANNOT_ASSESS or NO_VOTE
    second: np.ndarray
    unresolved: np.ndarray
    withdrawn: np.ndarray | None = None  # selected, but the survey was stopped before their part

    @property
    def both_voted(self) -> np.ndarray:
        return (self.first != NO_VOTE) & (self.second != NO_VOTE)

    @property
    def disputed(self) -> np.ndarray:
        return self.both_voted & (self.first != self.second)

    def kinds(self, review: Review) -> dict[str, np.ndarray]:
        """The rows selected, by the reason for it."""
        sent = review.sent & review.labelled
        kinds = {"Flags": sent & self.flagged, "Controls": sent & self.control}
        others = sent & ~self.flagged & ~self.control
        return kinds | ({"Flagged for another column": others} if others.any() else {})
