"""Pool several models' held-out probabilities, each weighted by how well it predicts the given labels.

Arrays here have classes first and rows last, which makes sums over classes several times faster.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from pipelines.tables.limits import FEW_CLASSES

SMALLEST_PROBABILITY = 0.005  # a forest's zero means "rare", not "impossible"
SMALLEST_OF_MANY = 1e-5  # among hundreds of classes, even a right one is often below the other floor
WEIGHT_PRECISION = 15.0
TYPICAL_NOISE = 0.08


def blend(
    members: Sequence[np.ndarray], codes: np.ndarray, sample: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Log-odds of the true class, and probabilities of the given label, fitted on the `sample` rows.

    Each class has a floor, its chance of being given at random, so that wrong labels do not flatten the
    weights. Only a handful of numbers are fitted: too few to memorise a row's own label.
    """
    smallest = SMALLEST_PROBABILITY if members[0].shape[1] <= FEW_CLASSES else SMALLEST_OF_MANY
    logs = np.log(np.array([member.T for member in members], np.float32, order="C") + smallest)
    count, classes, _ = logs.shape
    # On one scale, a timid but accurate model can earn as much weight as a bold one.
    logs -= logs.mean(axis=1, keepdims=True)
    spreads = logs.take(sample, axis=2).std(axis=(1, 2), keepdims=True) + 1e-3
    logs *= np.median(spreads) / spreads
    fitted, given = logs.take(sample, axis=2).astype(float), codes[sample]
    observed, rows = np.eye(classes).take(given, axis=1), np.arange(len(given))
    prior = np.r_[
        np.full(count, 1.2 / count),
        np.zeros(classes),
        np.full(classes, np.log(TYPICAL_NOISE / (classes - 1))),
    ]
    precision = np.r_[np.full(count, WEIGHT_PRECISION), np.ones(2 * classes)]

    def predict(values: np.ndarray, logs: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        weights, shifts, floors = np.split(values, [count, count + classes])
        shares = softmax(np.r_[floors, 0])
        return np.tensordot(weights, logs, 1) + shifts[:, None], shares[:-1], shares[-1]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        odds, floors, rest = predict(values, fitted)
        true = softmax(odds, axis=0)
        likelihood = floors[given] + rest * true[given, rows]
        earned = 1 - floors[given] / likelihood
        excess = (true - observed) * earned
        by_floors = len(given) * floors - np.bincount(given, 1 - earned, classes)
        gradient = np.r_[np.tensordot(fitted, excess, 2), excess.sum(axis=1), by_floors]
        away = values - prior
        return 0.5 * precision @ away**2 - np.log(likelihood).sum(), gradient + precision * away

    bounds = [(0, 10)] * count + [(-15, 15)] * (2 * classes)
    best = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6})
    odds, floors, rest = predict(best.x, logs)
    return odds - odds.mean(axis=0), floors[:, None] + rest * softmax(odds, axis=0)
