"""What the panel would have decided on items that have a vote or two but no decision.

They are not missing at random: a tie is open because the experts differed. So they stay in the sample,
with the chance of each outcome that their votes give.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from pipelines.audit.metrics import one_hot
from pipelines.audit.review import CANNOT_ASSESS, NO_VOTE, Review
from pipelines.labelled import OFF_SCALE

ROUNDS = 20
# What is assumed of the experts until their votes say otherwise, and how many votes that is worth.
USUAL_ACCURACY, USUAL_VOTES = 0.85, 6
USUAL_SLOPES = np.array([-0.5, 0.7, 0])  # the means of normal priors with variance 1
# How far off all the chances may be together, as a standard deviation of their log odds.
SHARED_DOUBT = 0.5
USUAL_FAR_SHARE = 0.25  # of the ties between grades, those that are more than one grade apart


@dataclass(frozen=True, eq=False)
class OpenItems:
    """Arrays have one entry an open item."""

    chance: np.ndarray  # that the panel changes the label
    change: np.ndarray  # what that would add to the one-hot label
    rivals: np.ndarray  # a line of chances for each other reading of the votes that the intervals allow for
    flagged: np.ndarray

    @classmethod
    def of(cls, review: Review, probabilities: np.ndarray) -> "OpenItems":
        if not review.open.any():
            return cls(np.zeros(0), np.zeros((0, len(review.label.classes))), np.zeros((0, 0)), np.zeros(0))
        model, is_open = VoteModel(review, probabilities), review.open[review.heard]
        wins = model.changes(skipped=False)[is_open]
        chance = wins.sum(axis=1)
        change = wins / np.maximum(chance, 1e-300)[:, None] - model.given[is_open]
        # Hard items may mislead all experts alike: ties are then a toss-up, and single votes stand.
        # Items with two votes show how often a single vote does, but nothing shows how open ties end.
        against = (model.counts * (1 - model.given)).sum(axis=1) / np.where(model.alone, 1, 2)
        unproven = np.where(model.alone, USUAL_VOTES / (USUAL_VOTES + (~model.alone).sum()), 1)
        rivals = [chance + unproven[is_open] * (against[is_open] - chance) * (chance > 0)]
        if model.alone.any():
            rivals.append(model.changes(skipped=True)[is_open].sum(axis=1))
        if model.in_use.sum() > 2 and not model.alone[is_open].all():
            # On a hard item the tiebreaker may also name a third class, and then the label stays,
            # unless the three have a median.
            rivals.append(model.changes(skipped=False, hard_ties=True)[is_open].sum(axis=1))
        return cls(chance, change, np.array(rivals), review.certain[review.open])

    def errors(self, weights: np.ndarray, draws: int, random: np.random.Generator) -> np.ndarray:
        """Sets of draws of how many more changes each item stands for than its chance says."""
        # Changes to flags and to controls move the scores in opposite directions, and must not cancel out.
        shared = random.normal(0, SHARED_DOUBT, (draws, 2))[:, self.flagged.astype(int)]
        own = random.standard_normal((draws, len(weights)))
        sets = [expit(logit(self.chance.clip(0, 1)) + shared), *self.rivals.clip(0, 1)]
        return np.array(
            [weights * (each - self.chance) + own * np.sqrt(weights * each * (1 - each)) for each in sets]
        )


class VoteModel:
    """Dawid and Skene's model of the heard rows: each has a true class, and experts slip independently.

    On a scale they slip to nearby grades more often than to distant ones.
    Before any vote, the chance that a given label is wrong is a logistic regression on the model's doubt.
    """

    def __init__(self, review: Review, probabilities: np.ndarray) -> None:
        assert review.votes is not None
        rows, classes = review.heard, len(review.label.classes)
        votes, probabilities = review.votes[:, rows], probabilities[rows]
        self.given = one_hot(review.label.codes[rows], classes)
        self.counts = (votes[..., None] == np.arange(classes)).sum(axis=0)
        self.alone = (votes != NO_VOTE).sum(axis=0) == 1
        self.assessing = 1 - (votes == CANNOT_ASSESS).sum() / ((votes != NO_VOTE).sum() + 1)
        self.in_use = self.counts.any(axis=0) | np.isin(np.arange(classes), review.label.codes)
        doubt = logit(np.clip(1 - (self.given * probabilities).sum(axis=1), 0.02, 0.98))
        self.predictors = np.column_stack([np.ones(len(doubt)), doubt, review.certain[rows]])
        others = (probabilities + 0.02) * self.in_use * (1 - self.given)
        self.others = others / others.sum(axis=1, keepdims=True)
        self.below = review.label.below
        self.nearness = _nearness(review.label.ranks, votes, self.in_use)
        self.by_distance = np.exp(self.counts @ np.log(self.nearness).T)

    def changes(self, *, skipped: bool, hard_ties: bool = False) -> np.ndarray:
        """For rows with one or two votes, the chance that the missing ones decide for each other class.

        `skipped` says that items with a single vote are harder than the rest, as the other expert left them.
        `hard_ties` says that the tiebreaker is right half the time, as the two who differed were at best.
        """
        truth, accuracies = self._fit(skipped)
        if hard_ties:
            accuracies = (0.5, accuracies[1])
        right, slips = np.eye(len(self.in_use)), self.in_use.sum() - 1
        paired, single = (
            self.assessing * self.in_use * np.where(right, each, (1 - each) / slips * self.nearness)
            for each in accuracies
        )
        voted = self.counts == 1
        after_one = np.where(voted, truth @ (1 - (1 - single) ** 2), truth @ single**2)
        third = truth @ paired
        after_two = voted * third
        if (below := self.below).any():
            # For each class, the votes so far that are lower or higher grades.
            lower, higher = voted @ below, voted @ below.T
            under, over = single @ below, single @ below.T
            after_one += 2 * voted * (truth @ (under * over))
            after_one += 2 * (lower * (truth @ (single * over)) + higher * (truth @ (single * under)))
            after_two += voted * (higher * (third @ below) + lower * (third @ below.T))
            after_two += lower * higher * third
        return (1 - self.given) * np.where(self.alone[:, None], after_one, after_two)

    def _fit(self, skipped: bool) -> tuple[np.ndarray, tuple[float, float]]:
        """By EM: each row's chances of its true class, and the accuracy of paired and of single votes."""
        given, counts, alone, predictors = self.given, self.counts, self.alone, self.predictors
        slopes, paired, single = USUAL_SLOPES, USUAL_ACCURACY, USUAL_ACCURACY
        for _ in range(ROUNDS):
            wrong, accuracy = expit(predictors @ slopes), np.where(alone, single, paired)[:, None]
            odds = accuracy * (self.in_use.sum() - 1) / (1 - accuracy)
            truth = (given + wrong[:, None] * (self.others - given)) * odds**counts * self.by_distance
            truth /= truth.sum(axis=1, keepdims=True)
            paired = _accuracy(truth[~alone], counts[~alone], USUAL_ACCURACY)
            single = _accuracy(truth[alone], counts[alone], paired) if skipped else paired
            gradient = predictors.T @ (1 - (truth * given).sum(axis=1) - wrong) + USUAL_SLOPES - slopes
            curvature = predictors.T * (wrong * (1 - wrong)) @ predictors + np.eye(len(slopes))
            slopes = slopes + np.linalg.solve(curvature, gradient)
        return truth, (paired, single)


def _nearness(ranks: np.ndarray, votes: np.ndarray, in_use: np.ndarray) -> np.ndarray:
    """How much likelier a slip from each class to each other is than if all were alike."""
    is_grade = ranks != OFF_SCALE
    if not is_grade.any():
        return np.ones((len(ranks), len(ranks)))
    pairs = ranks[votes[:2, (votes[:2] >= 0).all(axis=0)]]
    apart = np.abs(pairs[0] - pairs[1])[(pairs != OFF_SCALE).all(axis=0)]
    far = ((apart > 1).sum() + USUAL_FAR_SHARE * USUAL_VOTES) / ((apart > 0).sum() + USUAL_VOTES)
    steps = np.where(np.outer(is_grade, is_grade), np.abs(ranks[:, None] - ranks), 2)
    same = np.eye(len(ranks), dtype=bool)
    nearness = np.maximum(far ** (steps - 1), 1e-6)
    return np.where(same, 1, nearness / nearness.mean(axis=1, where=in_use & ~same, keepdims=True))


def _accuracy(truth: np.ndarray, counts: np.ndarray, usual: float) -> float:
    return ((truth * counts).sum() + usual * USUAL_VOTES) / (counts.sum() + USUAL_VOTES)
