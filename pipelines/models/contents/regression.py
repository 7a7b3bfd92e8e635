"""Class scores from one view: Gaussian process regression on class indicators, and a vote of neighbours.

Training rows get scores too, each from a fit without the row's unit, so that a later step can learn how far
to trust them.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from pipelines.models.contents.views import Similarity

NEIGHBOURS = 30
INNER_FOLDS = 3
COLUMNS_AT_ONCE = 24
MOST_STEPS, TOLERANCE = 40, 0.03
BATCH_ROWS = 200


@dataclass(frozen=True, eq=False)
class Task:
    train: np.ndarray  # rows of the table; those of one unit are adjacent
    targets: np.ndarray  # their class indicators
    units: np.ndarray  # their units, counting up
    first_scored: int  # training rows from this place on get scores; a unit starts here
    test: np.ndarray


def exact_scores(similarity: Similarity, task: Task) -> list[np.ndarray]:
    """Each array has a line for each scored training row, then one for each test row."""
    size, first, shares = len(task.train), task.first_scored, task.targets.mean(axis=0)
    between = similarity.among(np.r_[task.train, task.test], size)
    corner = between[first:size, first:]
    corner[:] = np.where(np.tri(len(corner), dtype=bool), corner, corner.T)
    votes = _votes(between[first:], task)
    np.fill_diagonal(between[:size], 1 + similarity.noise)
    upper = lapack.spotrf(between[:size].T, overwrite_a=True, clean=False)[0]
    coefficients = lapack.spotrs(upper, task.targets - shares)[0]
    # Leaving out a unit has a closed form. For the last rows it needs only the last corner of the factor.
    inverse = lapack.strtri(np.triu(upper[first:, first:]))[0].T
    residuals = coefficients[first:] / np.einsum("ij,ij->j", inverse, inverse)[:, None]
    _, starts, sizes = np.unique(task.units[first:], return_index=True, return_counts=True)
    for start, end in zip(starts[sizes > 1], (starts + sizes)[sizes > 1], strict=True):
        block = inverse[start:, start:end]
        residuals[start:end] = np.linalg.solve(block.T @ block, coefficients[first + start : first + end])
    means = np.vstack([task.targets[first:] - residuals, between[size:] @ coefficients + shares])
    return [*_links(means), np.log(votes + 0.02)]


def iterated_scores(similarity: Similarity, task: Task, table_rows: int) -> list[np.ndarray]:
    """The same in time that grows linearly: by conjugate gradients, in inner folds, without the vote."""
    classes, shares = task.targets.shape[1], task.targets.mean(axis=0)
    inner = task.units % INNER_FOLDS
    means = np.zeros((table_rows, classes), np.float32)
    problems = [(fold, code) for fold in range(INNER_FOLDS) for code in range(classes)]
    for start in range(0, len(problems), COLUMNS_AT_ONCE):
        folds, codes = np.array(problems[start : start + COLUMNS_AT_ONCE]).T
        used, targets = np.zeros((2, table_rows, len(folds)), np.float32)
        used[task.train] = inner[:, None] != folds
        targets[task.train] = task.targets[:, codes] - shares[codes]
        fitted = similarity.times(_solve(similarity, used, used * targets))
        fitted[task.train] *= 1 - used[task.train]
        fitted[task.test] /= INNER_FOLDS
        means += fitted @ np.eye(classes, dtype=np.float32)[codes]
    return _links(means[np.r_[task.train[task.first_scored :], task.test]] + shares)


def _links(means: np.ndarray) -> list[np.ndarray]:
    """The root tells a class that is unlikely from one that is out of the question."""
    return [means, np.sqrt(means.clip(0) + 0.002)]


def _votes(between: np.ndarray, task: Task) -> np.ndarray:
    units = np.r_[task.units[task.first_scored :], np.full(len(task.test), -1)]
    count, votes = min(NEIGHBOURS, len(task.train)), []
    for start in range(0, len(between), BATCH_ROWS):
        rows = slice(start, start + BATCH_ROWS)
        others = between[rows] * (units[rows, None] != task.units)
        # All rows that tie with the last neighbour vote, as repeated phrases do.
        least = np.partition(others, -count)[:, -count, None].clip(1e-9)
        near = np.unravel_index(np.flatnonzero(others >= least), others.shape)
        votes.append(sparse.csr_array((others[near] ** 2, near), others.shape) @ task.targets)
    total = np.vstack(votes) + 1e-6 * task.targets.mean(axis=0)
    return total / total.sum(axis=1, keepdims=True)


def _solve(similarity: Similarity, used: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """One system for each column, on the rows that it has `used`. SciPy's solver takes one at a time."""
    solution, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
    at_first = squares = (residual**2).sum(axis=0)
    for _ in range(MOST_STEPS):
        if (squares <= TOLERANCE**2 * at_first).all():
            break
        product = used * similarity.times(direction) + similarity.noise * direction
        step = squares / ((direction * product).sum(axis=0) + 1e-20)
        solution += step * direction
        residual -= step * product
        before, squares = squares, (residual**2).sum(axis=0)
        direction = residual + squares / (before + 1e-20) * direction
    return solution
