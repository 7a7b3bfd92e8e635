"""Class probabilities from texts and images: the scores of every view, weighted by how well they predict."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from pipelines.labelled import Contents
from pipelines.models.contents.regression import Task, exact_scores, iterated_scores
from pipelines.models.contents.views import views_of
from pipelines.models.rows import TrainingRows

MOST_EXACT_ROWS = 8000  # of the table
WEIGHING_ROWS = 1500  # enough to fit a few weights
WEIGHING_CELLS = 1_000_000
FEW_CLASSES = 12  # with more, there are too many pairs to learn which lie between which
PAIR_PRECISION = 3.0


class Scored(NamedTuple):
    """Probabilities, with a column for every class of the label."""

    training: np.ndarray  # each from a fit without the row's unit; only if asked for
    held_out: np.ndarray


def classify(
    contents: Contents,
    rows: TrainingRows,
    train: np.ndarray,
    test: np.ndarray,
    seed: int,
    *,
    score_training: bool,
) -> Scored:
    """`train` has the places of the `rows` in the table, and `test` those of the rows to predict."""
    table_rows = len(contents.texts)
    own_units = np.unique(train if rows.groups is None else rows.groups, return_inverse=True)[1]
    shuffled = np.random.default_rng(seed).permutation(own_units.max() + 1)[own_units]
    order = np.argsort(shuffled, kind="stable")
    train, shuffled = train[order], shuffled[order]
    trained, own_codes = np.unique(rows.codes[order], return_inverse=True)
    is_exact = table_rows <= MOST_EXACT_ROWS
    first = 0
    if is_exact and not score_training:
        first = int(np.searchsorted(shuffled, shuffled[-min(WEIGHING_ROWS, len(train))]))
    task = Task(train, np.eye(len(trained), dtype=np.float32)[own_codes], shuffled, first, test)
    scores: list[np.ndarray] = []
    for view in views_of(contents):
        similarity = view.fit(train)
        scores += (
            exact_scores(similarity, task) if is_exact else iterated_scores(similarity, task, table_rows)
        )
    probabilities = np.zeros((len(scores[0]), rows.n_classes))
    known = task.targets[first:][: WEIGHING_CELLS // len(trained)]
    probabilities[:, trained] = _pool(np.array(scores, np.float32), known, task.targets.mean(axis=0))
    training, held_out = np.split(probabilities, [len(train) - first])
    return Scored(training[np.argsort(order)] if score_training else training[:0], held_out)


def describe_contents(table_rows: int) -> str:
    """For the Methods of a report."""
    if table_rows <= MOST_EXACT_ROWS:
        scores = "and from a vote of the most similar rows, weighted by leave-one-out predictions"
    else:
        scores = "with a linear kernel, weighted by an inner cross-validation"
    return (
        "Near-duplicates were held out together. For each input other than numbers and categories, class "
        f"scores came from Gaussian process regression on class indicators {scores}. All weights were "
        "learned from training rows only."
    )


def _pool(scores: np.ndarray, targets: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """`targets` belong to the first rows of each array of scores."""
    known, classes = targets.shape
    scores -= scores[:, :known].mean(axis=1, keepdims=True)
    scores /= scores[:, :known].std(axis=(1, 2), keepdims=True) + 0.01
    # No weight is negative: leaving a row out lowers the scores of its own class, which is no evidence.
    start = np.full(len(scores), 1 / len(scores))
    weights, shifts = _fit(np.ascontiguousarray(scores[:, :known]), np.log(shares), targets, start, 1, 0)
    odds = np.tensordot(weights, scores, 1)
    if 2 < classes <= FEW_CLASSES:
        # Each class learns from the others' scores too, so that a middle grade can lie between two others.
        pairs = np.einsum("ri,jk->ijrk", odds[:known], np.eye(classes)).reshape(-1, known, classes)
        start = np.eye(classes).ravel()
        mixing, shifts = _fit(pairs, shifts, targets, start, PAIR_PRECISION, None)
        odds = odds @ mixing.reshape(classes, classes)
    return np.exp(log_softmax(odds + shifts, axis=1))


def _fit(
    terms: np.ndarray,
    shifts: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    precision: float,
    least: float | None,
) -> tuple[np.ndarray, np.ndarray]:
    """The weight of each term and the shift of each class, drawn towards those that are given."""
    prior, count = np.r_[weights, shifts].astype(float), len(terms)
    flat = terms.reshape(count, -1)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        own = values.astype(flat.dtype)
        logs = log_softmax((own[:count] @ flat).reshape(targets.shape) + own[count:], axis=1)
        excess, away = np.exp(logs) - targets, values - prior
        value = 0.5 * precision * away @ away - (targets * logs).sum(dtype=float)
        gradient = np.r_[flat @ excess.ravel(), excess.sum(axis=0)] + precision * away
        return value / len(targets), gradient / len(targets)

    bounds = [(least, None)] * count + [(None, None)] * len(shifts)
    best = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-5}).x
    return best[:count], best[count:]
