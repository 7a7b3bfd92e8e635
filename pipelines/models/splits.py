"""Stratified folds that never split a unit (a subject, or a set of identical rows)."""

import numpy as np

PLACED_ONE_BY_ONE = 500


def split_units(codes: np.ndarray, units: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold. Unlike scikit-learn's StratifiedGroupKFold, it is quick on 700,000 units."""
    unit_of = np.unique(units, return_inverse=True)[1]
    sizes = np.bincount(unit_of)
    order = rng.permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]
    totals = np.bincount(codes)
    filled = np.zeros((count, len(totals)))
    fold_of = np.full(len(sizes), -1)

    largest = order[:PLACED_ONE_BY_ONE]
    place = np.full(len(sizes), -1)
    place[largest] = np.arange(len(largest))
    contents = np.zeros((len(largest), len(totals)))
    inside = place[unit_of] >= 0
    np.add.at(contents, (place[unit_of[inside]], codes[inside]), 1)
    for unit, content in zip(largest, contents, strict=True):
        crowding = filled @ (content / np.maximum(totals, 1))
        fold_of[unit] = np.lexsort((filled.sum(axis=1), crowding))[0]
        filled[fold_of[unit]] += content

    # The others are small. Each counts for one of its classes, and they fill what each fold still lacks.
    class_of = np.empty(len(sizes), int)
    class_of[unit_of] = codes
    rest = rng.permutation(order[PLACED_ONE_BY_ONE:])
    for code in np.unique(class_of[rest]):
        members = rest[class_of[rest] == code]
        lacking = np.cumsum(np.maximum(totals[code] / count - filled[:, code], 1e-9))
        middles = np.cumsum(sizes[members]) - sizes[members] / 2
        fold_of[members] = np.searchsorted(lacking / lacking[-1], middles / sizes[members].sum())
    return fold_of[unit_of]


def thin_classes(codes: np.ndarray, limit: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """About `limit` rows, and weights (mean 1) that restore the class shares. Rare classes stay whole."""
    if len(codes) <= limit:
        return np.arange(len(codes)), np.ones(len(codes))
    counts = np.bincount(codes)
    floor = limit / (4 * len(counts))
    kept_share = np.clip(floor / np.maximum(counts, 1), limit / len(codes), 1)
    rows = np.flatnonzero(rng.random(len(codes)) < kept_share[codes])
    weights = 1 / kept_share[codes[rows]]
    return rows, weights / weights.mean()
