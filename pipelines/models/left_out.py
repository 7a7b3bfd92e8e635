"""Kernel regression that judges each row by all the others, where a fold's models have four fifths of them.

It has one length scale for all columns, so it sees signal that is spread thinly over many of them.
"""

import math

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from pipelines.labelled import NO_LABEL, LabelColumn
from pipelines.models.columns import Columns
from pipelines.models.encoding import robust_encoding
from pipelines.models.kernels import Kernel
from pipelines.models.splits import split_units

LARGE_TABLE = 25_000  # above this, boosted trees leave it nothing to add
BLOCK_ROWS = 3000  # the cost grows with the cube of the rows, so larger tables are cut into random blocks
LEAST_PROBABILITY = 0.01  # regression can give less than nothing
LEAST_TRUST = 0.1


def can_leave_out(label: LabelColumn) -> bool:
    """Whether each row may be judged by all the others. A split's test rows have its training rows alone."""
    return label.aside is None and int(np.sum(label.codes != NO_LABEL)) <= LARGE_TABLE


def left_out_probabilities(
    features: pd.DataFrame, codes: np.ndarray, n_classes: int, units: np.ndarray | None, seed: int
) -> np.ndarray:
    """Rows of one of the `units` are left out together. A second pass learns less from doubtful labels.

    A label has a say in which others are doubted, so this is no basis for a score, only for a ranking.
    """
    columns = Columns.of(features)
    matrix = columns.to_matrix(features)
    design = robust_encoding(matrix, columns.is_categorical).transform(matrix)
    kernel = Kernel("matern", np.full(design.shape[1], 1 / np.sqrt(design.var(axis=0).sum() + 1e-6)))
    points, targets = kernel.stretch(design - design.mean(axis=0)), np.eye(n_classes, dtype=np.float32)[codes]
    units = np.arange(len(codes)) if units is None else units
    blocks = split_units(codes, units, math.ceil(len(codes) / BLOCK_ROWS), np.random.default_rng(seed))
    probabilities = np.empty(targets.shape)
    for block in _positions(blocks):
        covariance = kernel.between(points[block], points[block])
        together = [rows for rows in _positions(units[block]) if len(rows) > 1]
        first = _regress(covariance, targets[block], np.ones(len(block)), together)
        probabilities[block] = _regress(covariance, targets[block], trust(first, codes[block]), together)
    return probabilities


def trust(probabilities: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Full weight until another class is twice as likely as the given label, then less and less."""
    standing = 2 * probabilities[np.arange(len(codes)), codes] / probabilities.max(axis=1)
    return LEAST_TRUST + (1 - LEAST_TRUST) * standing.clip(max=1) ** 2


def _regress(
    covariance: np.ndarray, targets: np.ndarray, weights: np.ndarray, together: list[np.ndarray]
) -> np.ndarray:
    """What leaving rows out would predict follows from one inverse (Rasmussen and Williams, 5.4.2)."""
    noisy = covariance.copy()
    noisy.flat[:: len(noisy) + 1] += 1 / weights
    factor = lapack.spotrf(noisy.T, lower=True, overwrite_a=True)[0]
    inverse_factor = lapack.strtri(factor, lower=True, overwrite_c=True)[0]
    solved = inverse_factor.T @ (inverse_factor @ (targets - targets.mean(axis=0)))
    residuals = solved / np.einsum("ij,ij->j", inverse_factor, inverse_factor)[:, None]
    for rows in together:
        residuals[rows] = np.linalg.solve(inverse_factor[:, rows].T @ inverse_factor[:, rows], solved[rows])
    predicted = (targets - residuals).clip(LEAST_PROBABILITY, 1)
    return predicted / predicted.sum(axis=1, keepdims=True)


def _positions(keys: np.ndarray) -> list[np.ndarray]:
    return list(pd.Series(keys).groupby(keys).indices.values())
