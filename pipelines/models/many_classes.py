"""A Gaussian process for hundreds of classes: regression on one-hot labels, where all share one solve.

The Laplace approximation needs Newton steps for each class, which at 500 classes takes minutes a fit.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from pipelines.models.kernels import Kernel
from pipelines.models.laplace import JITTER

NOISE = 0.3  # of the kernel's amplitude
STEEPNESS = 20.0  # a regression value of 0 becomes minus this in log-odds, and 1 becomes even odds
INDUCING_POINTS = 1536
KERNEL_CLASSES = 30
BATCH_ROWS = 4096


def kernel_rows(codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Those of a few classes. A block drawn from all would hardly hold two rows of one class."""
    counts = np.bincount(codes)
    chosen = np.argsort(-counts.clip(max=10) + rng.random(len(counts)))[:KERNEL_CLASSES]
    return np.flatnonzero(np.isin(codes, chosen))


def regression_modes(
    kernel: Kernel, rows: np.ndarray, points: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Coefficients as points x fits x classes, with a fit for each column of `weights`."""
    noise, covariance = NOISE * kernel.amplitude, kernel.between(points, points)
    modes = np.zeros((len(points), weights.shape[1], targets.shape[1]), np.float32)
    if points is rows:
        for fit, weight in enumerate(weights.T):
            kept = np.flatnonzero(weight)
            noisy = covariance[np.ix_(kept, kept)]
            noisy.flat[:: len(kept) + 1] += noise / weight[kept]
            modes[kept, fit] = cho_solve(cho_factor(noisy, overwrite_a=True), targets[kept])
        return STEEPNESS * modes
    covariance.flat[:: len(points) + 1] *= 1 + 10 * JITTER  # points may coincide
    factor = cholesky(covariance.astype(float)).astype(np.float32)
    products = np.tile(noise * np.eye(len(points), dtype=np.float32), (weights.shape[1], 1, 1))
    for start in range(0, len(rows), BATCH_ROWS):
        batch = slice(start, start + BATCH_ROWS)
        features = solve_triangular(factor, kernel.between(points, rows[batch]), trans="T").T
        for fit, root in enumerate(np.sqrt(weights[batch].T, dtype=np.float32)[..., None]):
            scaled = features * root
            products[fit] += scaled.T @ scaled
            modes[:, fit] += scaled.T @ (targets[batch] * root)
    for fit, product in enumerate(products):
        modes[:, fit] = solve_triangular(factor, cho_solve(cho_factor(product.astype(float)), modes[:, fit]))
    return STEEPNESS * modes
