"""How labels go wrong, and from that, each label's chance of having slipped.

A scheme is a matrix: the chance that a row of true class j is given label k. Labels may slip both ways, or
run one way, as missed diagnoses do. Each scheme is weighted by how well it explains the given labels.
As in `blend`, arrays have classes first and rows last.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax

from pipelines.labelled import OFF_SCALE, LabelColumn

RATES = (0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.45)
ONE_WAY_RATES = (0.1, 0.2, 0.35)
RETURN_RATES = (0.01, 0.04)  # against the run of one-way errors
STRAY_RATE = 0.03  # no scheme rules a label out
# Overlapping classes can pass for one-way errors, and a ranking that wrongly assumes them loses much. So they
# count for half at a log Bayes factor of this times the expected error rate, and soon for nothing below it.
ONE_WAY_EVIDENCE = 6.0
ONE_WAY_STEEPNESS = 3.0


class Explanation(NamedTuple):
    evidence: float  # the log-likelihood of the given labels
    slipped: np.ndarray


class Slips(NamedTuple):
    """Each row's chance of a wrong label under either kind of error."""

    two_way: np.ndarray
    one_way: np.ndarray
    one_way_weight: float


def weigh_slips(odds: np.ndarray, label: LabelColumn, sample: np.ndarray) -> Slips:
    """`odds` are each row's held-out log-odds. Schemes are weighed on the `sample` rows."""
    classes = len(odds)
    commonest = int(np.bincount(label.codes).argmax())
    others = 1 - np.eye(classes)
    true = softmax(odds.take(sample, axis=1), axis=0)
    if label.order:
        near, inward = _neighbours(label, commonest)
    else:
        near, inward = others * (true @ true.T), others * (np.arange(classes) == commonest)

    def explain(schemes: list[np.ndarray]) -> Explanation:
        return _average([_explain(odds, label.codes, sample, scheme) for scheme in schemes])

    even = explain([rate * _shares(others) for rate in RATES])
    nearby = explain([rate * _shares(near) for rate in RATES]) if classes > 2 else even
    back = _shares(near if label.order else others)
    one_way = explain([rate * inward + other * back for rate in ONE_WAY_RATES for other in RETURN_RATES])
    two_way = _average([even, nearby])
    needed = ONE_WAY_EVIDENCE * (1 - true.max(axis=0).mean())
    weight = expit(ONE_WAY_STEEPNESS * (one_way.evidence - two_way.evidence - needed))
    # Without an order, nearness is a guess: good enough to doubt one-way errors, but not to rank by.
    return Slips((two_way if label.order else even).slipped, one_way.slipped, float(weight))


def _neighbours(label: LabelColumn, commonest: int) -> tuple[np.ndarray, np.ndarray]:
    """The slips by one grade, and those of them that lead towards the commonest class."""
    places = np.full(len(label.classes), OFF_SCALE)
    places[list(label.order or ())] = np.arange(len(label.order or ()))
    steps, graded = places - places[:, None], (places != OFF_SCALE) & (places != OFF_SCALE)[:, None]
    near = np.where(graded, np.abs(steps) == 1, ~np.eye(len(places), dtype=bool) / len(places))
    inward = graded & (steps == np.sign(steps[:, [commonest]])) & (steps != 0)
    return near, np.where(graded[:, [commonest]], inward, np.arange(len(places)) == commonest)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / (weights.sum(axis=1, keepdims=True) + 1e-12)


def _average(explanations: Sequence[Explanation]) -> Explanation:
    evidence, slipped = map(np.array, zip(*explanations, strict=True))
    return Explanation(logsumexp(evidence) - np.log(len(evidence)), softmax(evidence) @ slipped)


def _explain(odds: np.ndarray, codes: np.ndarray, sample: np.ndarray, slips: np.ndarray) -> Explanation:
    """`slips` is a scheme without its diagonal. The odds are rescaled and shifted to suit it."""
    scheme = np.where(np.eye(len(odds), dtype=bool), 0, np.maximum(slips, STRAY_RATE / len(odds)))
    scheme += np.diag(1 - scheme.sum(axis=1))
    sampled, label_chances = odds.take(sample, axis=1), scheme.take(codes[sample], axis=1)

    def before_label(odds: np.ndarray, values: np.ndarray) -> np.ndarray:
        return softmax(np.exp(values[0]) * odds + values[1:, None], axis=0)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        before = before_label(sampled, values)
        joint = before * label_chances
        likelihood = joint.sum(axis=0)
        excess = before - joint / likelihood
        gradient = np.r_[np.exp(values[0]) * np.vdot(excess, sampled), excess.sum(axis=1)]
        return (0.05 * values @ values - np.log(likelihood).sum()) / scale, (gradient + 0.1 * values) / scale

    scale = len(sample) / 10  # makes the first step of L-BFGS about the right length
    bounds = [(-5, 3)] + [(-20, 20)] * len(odds)
    start = np.zeros(len(odds) + 1)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-5})
    joint = before_label(odds, best.x) * scheme.take(codes, axis=1)
    return Explanation(-best.fun * scale, 1 - joint[codes, np.arange(len(codes))] / joint.sum(axis=0))
