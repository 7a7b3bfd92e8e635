"""Ways to propose candidates. Each one offers them to the pool, for many subjects at once.

Random draws are shared by all subjects, so that nobody's result depends on who else is in the batch.
"""

import numpy as np

from pipelines.explain.counterfactuals.pool import CHANGE_COST, VALID_MARGIN, Pool, first_occurrence
from pipelines.explain.counterfactuals.space import changed

AIM = 0.2  # log-odds past the goal (55% for 50%): a counterfactual on the very boundary is fragile
COMBINATIONS = 24
UNSHORTENED = 8  # combinations that go all the way to typical values, for the sake of variety
FAR = 3  # in spreads
IMITATED = 3
APPROACHES = (0.75, 1.0)  # shares of the way
VARIED = 4
TIGHTENED = 5
TIGHTENING_STEPS = 2
PRUNED, PRUNINGS = 6, 4
LARGEST_ENUMERATION = 5000


def change_singly(
    pool: Pool, rows: np.ndarray, start: np.ndarray, values: np.ndarray, movable: np.ndarray
) -> np.ndarray:
    """Try `values` (subject, value, feature) of the `movable` features one at a time, for their margins."""
    candidates = np.tile(start[:, None, None], (1, values.shape[1], len(movable), 1))
    candidates[:, :, np.arange(len(movable)), movable] = values[:, :, movable]
    margins = np.full(values.shape, -np.inf)
    offered = pool.offer_snapped(rows, candidates.reshape(len(rows), -1, start.shape[1]))
    margins[:, :, movable] = offered.reshape(candidates.shape[:3])
    return margins


def combine(
    pool: Pool,
    rows: np.ndarray,
    start: np.ndarray,
    shortfall: np.ndarray,
    values: np.ndarray,
    gains: np.ndarray,
    random: np.random.Generator,
) -> None:
    """Join helpful single changes until their gains, taken as additive, make up the shortfall."""
    space, features = pool.space, start.shape[1]
    helpful = gains > 0.1 * np.maximum(gains.max(axis=(1, 2), keepdims=True), 0) + 1e-4
    lengths = np.where(space.categorical, 1, np.abs(values - start[:, None]) / space.spread)
    needed = np.maximum(shortfall, 0)[:, None, None] + AIM
    worth = np.log(np.where(helpful, np.minimum(gains, needed) / (lengths + CHANGE_COST), 1e-30))

    # Each combination draws one value of every feature, and an order of the features, favouring worth.
    boldness = np.linspace(0.1, 0.8, COMBINATIONS)[:, None, None]
    noisy = worth[:, None] + boldness * random.gumbel(size=(COMBINATIONS, *values.shape[1:]))
    drawn = np.arange(len(rows))[:, None, None], noisy.argmax(axis=2), np.arange(features)
    gain = np.where(helpful, gains, 0)[drawn]
    order = np.argsort(-noisy.max(axis=2), axis=2)
    ranked = np.take_along_axis(gain, order, axis=2)
    needed = needed * random.uniform(1.1, 1.8, (COMBINATIONS, 1))
    joins = (ranked.cumsum(axis=2) - ranked < needed) | (np.arange(features) < 2)
    used = np.empty_like(joins)
    np.put_along_axis(used, order, joins & (ranked > 0), axis=2)

    # Numbers go only as far as needed; categories cannot go part of the way.
    whole = (gain * used * space.categorical).sum(axis=2, keepdims=True)
    partial = (gain * used).sum(axis=2, keepdims=True) - whole
    share = np.clip((needed - whole) / np.maximum(partial, 1e-9), 0, 1)
    share[:, -UNSHORTENED:] = 1
    pool.offer(rows, np.where(used, _part_way(pool, start[:, None], values[drawn], share), start[:, None]))


def imitate(pool: Pool, rows: np.ndarray, neighbours: np.ndarray) -> None:
    """Where a subject is far from similar real subjects of the desired class, take on their values.

    This moves features together that belong together, such as a diameter and a volume.
    """
    subjects = pool.subjects[rows, None]
    gaps = pool.space.gaps(subjects, neighbours)
    ranks = np.where(gaps > FAR, np.argsort(np.argsort(-gaps, kind="stable")), IMITATED)
    if (outlying := (gaps > FAR).any(axis=(1, 2))).any():
        taken = ranks[:, :, None] < np.arange(1, IMITATED + 1)[:, None]
        starts = np.stack([subjects, pool.points[rows, :1]], axis=1)[:, :, None]
        candidates = np.where(taken[:, None], neighbours[:, None, :, None], starts)
        pool.offer_snapped(rows[outlying], candidates.reshape(len(rows), -1, subjects.shape[2])[outlying])


def approach(pool: Pool, rows: np.ndarray, neighbours: np.ndarray) -> None:
    """Go towards similar real subjects in the features that differ most, for some plausible candidates."""
    subjects = pool.subjects[rows, None]
    ranks = np.argsort(np.argsort(-pool.space.gaps(subjects, neighbours), kind="stable"))
    ends = np.where(ranks < IMITATED, neighbours, subjects)
    steps = [_part_way(pool, subjects, ends, np.array(share)) for share in APPROACHES]
    pool.offer(rows, np.concatenate(steps, axis=1))


def vary(pool: Pool, rows: np.ndarray, values: np.ndarray) -> None:
    """Try other `values` (value, feature) of coarse features on the cheapest candidates.

    Only where those change nothing finer: they cannot be tightened, and close alternatives are scarce.
    """
    coarse = pool.space.coarse
    rows = rows[~(changed(pool.subjects[rows], pool.points[rows, 0]) & ~coarse).any(axis=1)]
    places, features = np.nonzero(~np.isnan(values) & coarse & ~np.isnan(pool.low[rows]).all(axis=0))
    if len(features):
        candidates = np.repeat(pool.points[rows, :VARIED, None], len(features), axis=2)
        candidates[:, :, np.arange(len(features)), features] = values[places, features]
        pool.offer(rows, candidates.reshape(len(rows), -1, values.shape[1]))


def prune(pool: Pool, rows: np.ndarray, random: np.random.Generator) -> None:
    """Undo some changes of the cheapest candidates, in case they were not needed."""
    points, subjects = pool.points[rows, :PRUNED, None], pool.subjects[rows, None, None]
    changes = changed(subjects, points)
    draws = np.where(changes, random.random((PRUNED, PRUNINGS, points.shape[3])), np.inf)
    undone = (draws == draws.min(axis=3, keepdims=True)) | (draws < np.linspace(0, 0.4, PRUNINGS)[:, None])
    pool.offer_snapped(rows, np.where(undone, subjects, points).reshape(len(rows), -1, points.shape[3]))


def tighten(pool: Pool, rows: np.ndarray) -> None:
    """Pull the cheapest candidate of each set of changed features back towards the subject."""
    subjects = pool.subjects[rows, None]
    kept = max(pool.counts.max(), TIGHTENED)
    repeated = first_occurrence(changed(subjects, pool.points[rows, :kept])) != np.arange(kept)
    chosen = (
        rows[:, None],
        np.argsort(repeated | np.isinf(pool.costs[rows, :kept]), kind="stable")[:, :TIGHTENED],
    )
    ends, far_margin = pool.points[chosen], pool.margins[chosen]
    near, far, near_margin = (
        np.zeros(far_margin.shape),
        np.ones(far_margin.shape),
        pool.subject_margins[rows, None],
    )
    for _ in range(TIGHTENING_STEPS):
        slack = far_margin > 1.5 * AIM
        secant = (AIM - near_margin) / np.maximum(far_margin - near_margin, 1e-9)
        share = np.where(slack, near + (far - near) * np.clip(secant, 0.1, 0.9), far)
        margin = pool.offer(rows, _part_way(pool, subjects, ends, share[:, :, None]))
        valid = margin >= VALID_MARGIN
        far, far_margin = np.where(valid, share, far), np.where(valid, margin, far_margin)
        near, near_margin = np.where(valid, near, share), np.where(valid, near_margin, margin)


def enumerate_all(pool: Pool, row: int) -> bool:
    """Try every allowed combination for one subject, if there are few enough. Returns whether it did."""
    space, subject = pool.space, pool.subjects[row]
    movable = np.flatnonzero(~np.isnan(pool.low[row]))
    low, high = np.rint(space.to_steps(np.array([pool.low[row], pool.high[row]])))
    outside = ~((pool.low[row] <= subject) & (subject <= pool.high[row]))  # staying put is one more choice
    sizes = (high - low + 1 + outside)[movable]
    if np.log(sizes).sum() > np.log(LARGEST_ENUMERATION):
        return False
    if len(movable):
        steps = np.full((int(sizes.prod()), len(subject)), np.nan)
        steps[:, movable] = low[movable] + np.indices(sizes.astype(int)).reshape(len(movable), -1).T
        pool.offer(np.array([row]), space.from_steps(np.where(steps > high, np.nan, steps))[None])
    return True


def _part_way(pool: Pool, start: np.ndarray, end: np.ndarray, share: np.ndarray) -> np.ndarray:
    return np.where(pool.space.categorical, end, start + share * (end - start))
