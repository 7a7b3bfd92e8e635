"""How labels go wrong, and from that, each row's chance of each true class.

A scheme is a matrix: the chance that a row of true class j is given label k. Labels may slip evenly, or
run one way, as missed diagnoses do. Where classes overlap the data cannot settle on one scheme, so the
answer is averaged over all of them, each weighted by how well it explains the given labels.
As in `blend`, arrays have classes first and rows last.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from pipelines.tables.limits import FEW_CLASSES

EVEN_RATES = np.array([0.002, 0.007, 0.02, 0.05, 0.08, 0.11, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6])
ONE_WAY_RATES = np.array([0.07, 0.13, 0.2, 0.3, 0.4])
RETURN_RATES = (0.005, 0.02, 0.05)  # out of the class that the errors run into
ONE_WAY_PRIOR = 0.15
SINK_PRIORS = (0.8, 0.15, 0.05)  # errors mostly run into the commonest class, such as "healthy"
NEGLIGIBLE_WEIGHT = 0.005


@dataclass(frozen=True, eq=False)
class Scheme:
    matrix: np.ndarray
    prior: float


def true_class_chances(odds: np.ndarray, codes: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Given each row's held-out log-odds and its given label. Schemes are weighed on the `sample` rows."""
    schemes = _schemes(np.bincount(codes, minlength=len(odds)))
    sampled = odds.take(sample, axis=1)
    fits: list[tuple[float, np.ndarray]] = []
    for scheme in schemes:
        # With hundreds of classes a fit is slow, and quicker from where the one before ended.
        start = fits[-1][1] if fits and len(odds) > FEW_CLASSES else np.zeros(len(odds) + 1)
        fits.append(_fit(sampled, scheme.matrix.take(codes[sample], axis=1), start))
    weights = softmax(
        [evidence + np.log(scheme.prior) for scheme, (evidence, _) in zip(schemes, fits, strict=True)]
    )
    weights[weights < NEGLIGIBLE_WEIGHT] = 0
    chances = np.zeros(odds.shape)
    for index in np.flatnonzero(weights):
        joint = _before_label(odds, fits[index][1]) * schemes[index].matrix.take(codes, axis=1)
        chances += joint * (weights[index] / weights.sum() / joint.sum(axis=0))
    return chances


def _schemes(counts: np.ndarray) -> list[Scheme]:
    classes = len(counts)

    def even(rate: float) -> np.ndarray:
        return np.where(np.eye(classes, dtype=bool), 1 - rate, rate / (classes - 1))

    def one_way(sink: int, rate: float, back: float) -> np.ndarray:
        matrix = np.full((classes, classes), 0.25 * back / (classes - 1))
        matrix[:, sink], matrix[sink] = rate, back / (classes - 1)
        np.fill_diagonal(matrix, 0)
        return matrix + np.diag(1 - matrix.sum(axis=1))

    def plausibility(rate: float, typical: float, spread: float) -> float:
        return 1 / (1 + (np.log(rate / typical) / spread) ** 2) ** 1.5

    families = {
        1 - ONE_WAY_PRIOR: [
            Scheme(even(rate), plausibility(rate, 0.1, 1.0))
            for rate in EVEN_RATES
            if rate < 0.9 * (1 - 1 / classes)
        ],
        ONE_WAY_PRIOR: [
            Scheme(one_way(sink, rate, back), prior * plausibility(rate, 0.2, 1.0))
            for sink, prior in zip(np.argsort(-counts, kind="stable"), SINK_PRIORS, strict=False)
            for rate in ONE_WAY_RATES
            for back in RETURN_RATES
            if back < rate / 3
        ],
    }
    return [
        Scheme(scheme.matrix, share * scheme.prior / sum(each.prior for each in family))
        for share, family in families.items()
        for scheme in family
    ]


def _before_label(odds: np.ndarray, values: np.ndarray) -> np.ndarray:
    return softmax(np.exp(values[0]) * odds + values[1:, None], axis=0)


def _fit(odds: np.ndarray, label_chances: np.ndarray, start: np.ndarray) -> tuple[float, np.ndarray]:
    """The log-likelihood of a scheme, after rescaling and shifting the odds to suit it, and those values."""

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        before = _before_label(odds, values)
        joint = before * label_chances
        likelihood = joint.sum(axis=0)
        excess = before - joint / likelihood
        gradient = np.r_[np.exp(values[0]) * np.vdot(excess, odds), excess.sum(axis=1)]
        return (0.05 * values @ values - np.log(likelihood).sum()) / scale, (gradient + 0.1 * values) / scale

    scale = odds.shape[1] / 10  # makes the first step of L-BFGS about the right length
    bounds = [(-5, 3)] + [(-20, 20)] * len(odds)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-5})
    return -best.fun * scale, best.x
