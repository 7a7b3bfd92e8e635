"""The search for counterfactuals: a bounded number of rounds, each a few model calls for many subjects."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pipelines.explain.counterfactuals import moves
from pipelines.explain.counterfactuals.cohort import Cohort
from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.counterfactuals.neighbours import RealSubjects, typical_values
from pipelines.explain.counterfactuals.pool import Pool
from pipelines.explain.counterfactuals.selection import implausibility, select
from pipelines.explain.counterfactuals.space import changed

QUANTILES = (0.02, 0.2, 0.5, 0.8, 0.98)  # of the desired class: the values tried first
FURTHER_ROUNDS = 6
SURPLUS = 1.3  # candidates for each one wanted, below which a second round is worth its time
DONORS = 16
PRUNING_ROUNDS = 4
NEIGHBOURS = 10
IMITATED_NEIGHBOURS = [0, 4, 8]  # by rank: the very nearest are too alike
FEATURES_PER_ROUND = 128  # of a wider table, the most telling get the first turn
CELLS_PER_BATCH = 500_000

Predict = Callable[[np.ndarray], np.ndarray]  # points to class probabilities


@dataclass(frozen=True, eq=False)
class Found:
    """One subject's counterfactuals, the smallest change first. Probabilities have a column a class."""

    subject: np.ndarray
    subject_probabilities: np.ndarray
    points: np.ndarray
    probabilities: np.ndarray
    needed: bool  # false if the subject meets the goal as it is
    exhaustive: bool  # every allowed combination was tried, so no others exist


class Search:
    """One goal on one table, to be put to any model of that table."""

    def __init__(self, cohort: Cohort, goal: Goal, seed: int = 0) -> None:
        goal.check(cohort)
        self.cohort, self.space, self.goal, self.seed = cohort, cohort.space, goal, seed
        self.plausible = cohort.plausible.within(goal)
        self.desired = cohort.label.classes.index(goal.desired)
        self._recorded = cohort.points[cohort.label.codes == self.desired]  # as the model knows them
        self.real = self.plausible.measured(self._recorded)
        self.first_values = typical_values(self.space, self.real, QUANTILES)
        self.free = [
            place
            for place in cohort.telling_features(self.desired)
            if self.space.names[place] not in goal.fixed
        ]

    def run(self, predict: Predict, subjects: np.ndarray) -> Iterator[Found]:
        # A wrongly labelled subject would make anything near it look plausible.
        agreed = predict(self._recorded).argmax(axis=1) == self.desired
        real = RealSubjects(self.space, self._recorded[agreed] if agreed.any() else self._recorded)
        features = subjects.shape[1]
        size = max(CELLS_PER_BATCH // (features * (len(QUANTILES) * len(self._movable(0)) + 150)), 1)
        for start in range(0, len(subjects), size):
            yield from self._run_batch(predict, real, subjects[start : start + size])

    def margins(self, probabilities: np.ndarray) -> np.ndarray:
        """By how much, in log-odds, each prediction passes the goal. Negative if it falls short."""
        probabilities = np.clip(probabilities.astype(float), 1e-9, 1 - 1e-9)
        desired = probabilities[:, self.desired]
        margins = np.log(desired / np.delete(probabilities, self.desired, axis=1).max(axis=1))
        if (least := self.goal.probability) is not None:
            margins = np.minimum(margins, np.log(desired / (1 - desired) * (1 - least) / least))
        return margins

    def _run_batch(self, predict: Predict, real: RealSubjects, subjects: np.ndarray) -> Iterator[Found]:
        pool = Pool(self.plausible, self.goal, subjects, lambda points: self.margins(predict(points)))
        needed = pool.subject_margins <= 0
        self._explore(pool, needed & ~np.isnan(pool.low).all(axis=1))
        exhaustive = np.zeros(len(subjects), dtype=bool)
        for row in np.flatnonzero(needed & (pool.counts < self.goal.count)).tolist():
            exhaustive[row] = moves.enumerate_all(pool, row)
        nearest = self.plausible.measured(real.nearest(subjects, NEIGHBOURS))
        neighbours = pool.snap(np.arange(len(subjects)), nearest)
        self._refine(pool, neighbours)

        chosen = select(pool, real, self._make_plausible(pool, neighbours), neighbours, self.goal)
        probabilities = predict(np.concatenate([subjects, *chosen]))
        ends = len(subjects) + np.cumsum([len(points) for points in chosen])
        for row, (points, end) in enumerate(zip(chosen, ends, strict=True)):
            after = probabilities[end - len(points) : end]
            yield Found(subjects[row], probabilities[row], points, after, needed[row], exhaustive[row])

    def _explore(self, pool: Pool, searching: np.ndarray) -> None:
        """Climb from the likeliest candidate so far, until each subject has some to choose from."""
        for round_ in range(1 + FURTHER_ROUNDS):
            enough = self.goal.count * (SURPLUS if round_ < 2 else 1)
            rows = np.flatnonzero(searching & (pool.counts < enough))
            if not len(rows):
                return
            random = np.random.default_rng([self.seed, round_])
            start, margins = pool.best[rows], pool.best_margins[rows]
            if round_ % 2:
                # Where the goal is within reach, more ways from the subject beat padding a known one.
                reached = pool.counts[rows] > 0
                start[reached] = pool.subjects[rows[reached]]
                margins[reached] = pool.subject_margins[rows[reached]]
            values = pool.snap(rows, self._values(pool, rows, round_, random))
            gains = (
                moves.change_singly(pool, rows, start, values, self._movable(round_)) - margins[:, None, None]
            )
            moves.combine(pool, rows, start, -margins, values, gains, random)
            if round_ > 1:
                # Far from all training rows the model is flat, and only a leap to a real subject gains.
                donors = random.choice(self.real, DONORS)
                pool.offer(rows, np.broadcast_to(donors, (len(rows), *donors.shape)))

    def usual_range(self, feature: int) -> tuple[float, float] | None:
        """The middle 80% of real subjects of the desired class, if any has a value."""
        real = self.real[~np.isnan(self.real[:, feature]), feature]
        return tuple(np.quantile(real, [0.1, 0.9], method="nearest")) if len(real) else None

    def _movable(self, round_: int) -> np.ndarray:
        return np.sort(np.roll(self.free, -(round_ // 2) * FEATURES_PER_ROUND)[:FEATURES_PER_ROUND])

    def _values(self, pool: Pool, rows: np.ndarray, round_: int, random: np.random.Generator) -> np.ndarray:
        """Values to try for each feature: typical ones first, then from all over the allowed range."""
        if round_ == 0:
            return np.broadcast_to(self.first_values, (len(rows), *self.first_values.shape))
        shares = (np.arange(4)[:, None] + random.random((4, len(self.space.names)))) / 4
        shares = np.vstack([shares, np.zeros_like(shares[0]), np.ones_like(shares[0])])
        return pool.low[rows, None] + shares * (pool.high - pool.low)[rows, None]

    def _refine(self, pool: Pool, neighbours: np.ndarray) -> None:
        for round_ in range(PRUNING_ROUNDS):
            changes = changed(pool.subjects[:, None], pool.points[:, : moves.PRUNED]).sum(axis=2)
            rows = np.flatnonzero((pool.counts > 0) & (changes.mean(axis=1) > 2 + round_))
            if len(rows):
                moves.prune(pool, rows, np.random.default_rng([self.seed, round_]))
        if len(rows := np.flatnonzero(pool.counts)):
            moves.tighten(pool, rows)
            moves.vary(pool, rows, self.first_values)
            moves.imitate(pool, rows, neighbours[rows][:, IMITATED_NEIGHBOURS])

    def _make_plausible(self, pool: Pool, neighbours: np.ndarray) -> np.ndarray:
        """Add candidates where too few are plausible. Returns the `implausibility` of all."""
        excess = implausibility(pool, np.arange(len(neighbours)), self.cohort.everybody)
        rows = np.flatnonzero((pool.counts > 0) & ((excess == 0).sum(axis=1) < self.goal.count))
        if len(rows):
            moves.approach(pool, rows, neighbours[rows])
            excess[rows] = implausibility(pool, rows, self.cohort.everybody)
        return excess
