"""Choosing, from each subject's valid candidates, a set that is plausible, close, sparse and diverse."""

import numpy as np

from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.counterfactuals.neighbours import RealSubjects
from pipelines.explain.counterfactuals.pool import FRAGILE_MARGIN, Pool, first_occurrence
from pipelines.explain.counterfactuals.space import changed

# Weights beside that of proximity, when the admin leaves proximity and diversity at 1.
SPARSITY = 0.45
PLAUSIBILITY = 1.4
FRAGILITY = 0.2
DIVERSITY = 0.35
REPETITION = 0.12  # for each earlier pick that changes the same features
WIDENING = 3.0
REACH = 1.55  # how much more than similar real subjects the set should vary
LAST_RESORT = 1e6  # outweighs all else


def select(
    pool: Pool, real: RealSubjects, excess: np.ndarray, neighbours: np.ndarray, goal: Goal
) -> list[np.ndarray]:
    """Each subject's counterfactuals, cheapest first.

    They are picked one by one, the plausible ones before any other. The later picks also widen the set,
    in proportion to the variety of the subject's `neighbours`, real subjects of the desired class.
    `excess` is their `implausibility`.
    """
    kept = max(pool.counts.max(), 1)
    space, points, valid = pool.space, pool.points[:, :kept], np.isfinite(pool.costs[:, :kept])
    each = np.arange(len(points))
    distances = space.distance(pool.subjects[:, None], points)
    # Lengths count relative to the subject's typical candidate, so that the weights suit any table.
    unit = np.maximum((distances * valid).sum(axis=1) / np.maximum(valid.sum(axis=1), 1), 1e-9)[:, None]
    strangeness = np.zeros(valid.shape)
    strangeness[valid] = real.distance_from(points[valid])
    penalty = (goal.proximity * distances + PLAUSIBILITY * strangeness) / unit
    changes = changed(pool.subjects[:, None], points)
    penalty += SPARSITY * changes.sum(axis=2) + FRAGILITY * (pool.margins[:, :kept] < FRAGILE_MARGIN)
    routes = first_occurrence(changes)  # equal where the same features change
    penalty += excess[:, :kept]
    # Coarse features are left out: two of their values differ enough by being two.
    variety = space.gaps(neighbours[:, :, None], neighbours[:, None]).mean(axis=(1, 2)) @ ~space.coarse
    natural = REACH * variety[:, None] / unit

    chosen = np.zeros(valid.shape, dtype=bool)
    total, nearest = np.zeros(valid.shape), np.full(valid.shape, np.inf)  # distances to the chosen ones
    pick = excess.argmin(axis=1)  # the smallest plausible change is always worth knowing
    for count in range(1, goal.count + 1):
        chosen[each, pick] = True
        penalty += goal.diversity * REPETITION * (routes == routes[each, pick][:, None])
        apart = space.distance(points[each, pick][:, None], points) / unit
        total, nearest = total + apart, np.minimum(nearest, apart)
        # The mean distance spreads the set out; the nearest keeps near-copies out of it.
        novelty = DIVERSITY * (total / count + np.sqrt(nearest))
        if count >= goal.count / 2:
            lacking = natural * count * (count + 1) / 2 - (total * chosen).sum(axis=1, keepdims=True) / 2
            novelty += WIDENING * np.minimum(total, lacking) / count
        pick = np.where(chosen, np.inf, penalty - goal.diversity * novelty).argmin(axis=1)
    return [candidates[keep] for candidates, keep in zip(points, chosen & valid, strict=True)]


def implausibility(pool: Pool, rows: np.ndarray, everybody: RealSubjects) -> np.ndarray:
    """For each place in the pool: 0 unless it is more isolated than its subject and ordinary real ones."""
    subjects, places = np.nonzero(np.isfinite(pool.costs[rows]))
    isolation = np.full(pool.costs[rows].shape, np.inf)
    isolation[subjects, places] = everybody.distance_from(pool.points[rows[subjects], places])
    allowed = np.maximum(everybody.isolation(pool.subjects[rows]), everybody.ordinary_isolation)[:, None]
    return np.where(isolation > allowed, LAST_RESORT * (1 + isolation - allowed), 0)
