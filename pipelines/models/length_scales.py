"""Learn a Matérn kernel with one length scale a column.

The marginal likelihood of regression on one-hot labels stands in for that of classification: it has a
closed form and ranks columns alike. Summing it over blocks of rows makes the cost linear in the rows.
"""

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from pipelines.models.kernels import Kernel, matern_parts, squared_distances

BLOCK_ROWS = 400
MIN_BLOCK_ROWS = 60
STEPS = 20
SPREAD = 1.0  # prior standard deviation of a log length scale around their common value
AMPLITUDE_RANGE = (0.05, 100.0)


def learn_kernel(rows: np.ndarray, indicators: np.ndarray, blocks: list[np.ndarray]) -> Kernel:
    """`indicators` say what each row's class is. `blocks` holds the row numbers of each block."""
    used = np.concatenate(blocks)
    observed = indicators[used]
    variance = max(float(observed.var(axis=0).mean()), 1e-3)
    targets = (observed - observed.mean(axis=0)) / np.float32(np.sqrt(variance))
    sample = rows[used].astype(np.float32)
    sample -= sample.mean(axis=0)
    ends = np.cumsum([len(block) for block in blocks])[:-1]
    parts = list(zip(np.split(sample, ends), np.split(targets, ends), strict=True))
    typical = -0.5 * np.log(max(float(sample.var(axis=0).sum()), 1e-6))

    def unpack(values: np.ndarray) -> tuple[np.ndarray, float, float]:
        values = values.clip(-6, 5)  # a line search can try anything
        return np.exp(typical + values[2] + values[3:]), np.exp(values[0]), np.exp(values[1])

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        precision = np.r_[0.5, 2.0, 0.5, np.full(rows.shape[1], SPREAD**-2)]
        total, gradient = 0.5 * precision @ values**2, precision * values
        for block_rows, block_targets in parts:
            value, slope = _negative_evidence(block_rows, block_targets, *unpack(values))
            total += value
            gradient += np.r_[slope[:2], slope[2:].sum(), slope[2:]]
        return total, gradient

    # L-BFGS starts with equal steps in all directions, but the three shared values are far more sensitive.
    units = np.r_[0.5, 0.15, 0.3, np.ones(rows.shape[1])]

    def scaled_loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = loss(values * units)
        return total, gradient * units

    start = np.r_[-0.5, -0.5, np.zeros(rows.shape[1] + 1)] / units
    options = {"maxfun": STEPS, "maxiter": STEPS, "ftol": 1e-4}
    best = minimize(scaled_loss, start, jac=True, method="L-BFGS-B", options=options)
    relevance, signal, noise = unpack(best.x * units)
    # A logistic likelihood acts like regression with noise 1 / p(1 - p): keep the ratio of signal to noise.
    amplitude = np.clip(signal / (noise**2 * variance), *AMPLITUDE_RANGE)
    return Kernel("matern", relevance, float(amplitude))


def _negative_evidence(
    rows: np.ndarray, targets: np.ndarray, relevance: np.ndarray, signal: float, noise: float
) -> tuple[float, np.ndarray]:
    """The value, and its gradient by the logarithms of signal, noise and each relevance."""
    stretched = np.multiply(rows, relevance, dtype=np.float32)
    distance, decay = matern_parts(squared_distances(stretched, stretched))
    decay *= np.float32(signal)
    covariance = (1 + distance) * decay
    covariance.flat[:: len(rows) + 1] = signal + noise
    factor, failed = lapack.spotrf(covariance.T, lower=True, overwrite_a=True)
    if failed:
        return 1e10, np.zeros(len(relevance) + 2)
    outputs = targets.shape[1]
    value = outputs * float(np.log(factor.diagonal()).sum())
    inverse_factor = lapack.strtri(factor, lower=True, overwrite_c=True)[0]
    inverse = inverse_factor.T @ inverse_factor
    solved = inverse @ targets
    fit = float((solved * targets).sum())
    sensitivity = outputs * inverse - np.dot(solved, solved.T)
    by_noise = 0.5 * noise * float(sensitivity.trace())
    by_signal = 0.5 * (outputs * len(rows) - fit) - by_noise
    sensitivity *= decay
    pulled = sensitivity @ stretched - sensitivity.sum(axis=1)[:, None] * stretched
    return value + 0.5 * fit, np.r_[by_signal, by_noise, (stretched * pulled).sum(axis=0)]


def deal_blocks(units: np.ndarray, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Up to `count` random blocks of rows, which keep the rows of one unit apart as far as possible.

    Rows of one subject resemble each other; side by side they would teach the kernel to recognise subjects.
    """
    chosen = rng.permutation(len(units))[: count * BLOCK_ROWS]
    chosen = chosen[np.argsort(units[chosen], kind="stable")]
    repeats = len(chosen) / len(np.unique(units[chosen]))
    count = int(max(np.ceil(len(chosen) / BLOCK_ROWS), min(round(repeats), len(chosen) // MIN_BLOCK_ROWS)))
    return [chosen[start::count] for start in range(count)]
