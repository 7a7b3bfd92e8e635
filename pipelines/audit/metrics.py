"""A model's scores, from totals that can be shifted thousands of times at little cost.

Labels are a matrix with one column a class. A known label is a row with a single 1, and the
metrics then equal scikit-learn's. An unknown label is a row of chances.
"""

import numpy as np

DIAGNOSTIC_NAMES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "roc_auc": "ROC AUC"}
METRIC_NAMES = {"prauc": "PRAUC", "f1": "F1", "mcc": "MCC", "accuracy": "Accuracy"} | DIAGNOSTIC_NAMES
METRICS, DIAGNOSTICS = tuple(METRIC_NAMES), tuple(DIAGNOSTIC_NAMES)
MCC = METRICS.index("mcc")
LOWEST = np.where(np.arange(len(METRICS)) == MCC, -1, 0)
MOST_OVERSHOOT = 1.5  # of a class's score, which soars when a shift nearly empties the class
MOST_EXACT_CLASSES = 10  # with more, see `LinearScorer`


def one_hot(codes: np.ndarray, classes: int) -> np.ndarray:
    return np.eye(classes)[codes]


def for_classes(probabilities: np.ndarray, classes: int) -> np.ndarray:
    """With probability 0 for the last classes, if the experts were offered more than the model knew."""
    return np.pad(probabilities, [(0, 0), (0, classes - probabilities.shape[1])])


class Scorer:
    """One model's probabilities against one set of labels.

    `totals` has a column for each class and five rows: correct predictions, labels, predictions,
    the sum of the precisions at the class's rows (average precision times its labels), and the sum of
    their ranks, counted from the middle one (which gives ROC AUC, as in Mann and Whitney's test).
    """

    def __init__(self, probabilities: np.ndarray, labels: np.ndarray, positive: int | None) -> None:
        self.labels, self.positive = labels, positive
        self.predicted = one_hot(probabilities.argmax(axis=1), labels.shape[1])
        self._precision, self._gain, self._dilution, self._ranks, self._lift = np.zeros((5, *labels.shape))
        for code in range(labels.shape[1]) if positive is None else [positive]:
            self._rank(probabilities[:, code], code)
        parts = (
            labels * self.predicted,
            labels,
            self.predicted,
            labels * self._precision,
            labels * self._ranks,
        )
        self.totals = np.array([np.einsum("ij->j", part) for part in parts])  # quicker than sum

    def _rank(self, scores: np.ndarray, code: int) -> None:
        labels = self.labels[:, code]
        _, step, tied = np.unique(-scores, return_inverse=True, return_counts=True)
        retrieved, found_at = np.cumsum(tied), np.bincount(step, labels)
        found = np.cumsum(found_at)
        self._precision[:, code] = (found[step] - labels + 1) / retrieved[step]
        # A row also takes part in the precision at every row ranked below it.
        self._gain[:, code] = np.cumsum((found_at / retrieved)[::-1])[::-1][step]
        self._dilution[:, code] = np.cumsum((found_at * found / retrieved**2)[::-1])[::-1][step]
        self._ranks[:, code] = ((len(scores) + tied) / 2 - retrieved)[step]
        # Counting a row once more moves the class's rows above it up, and those below it down.
        self._lift[:, code] = (found - (found_at + found[-1]) / 2)[step]

    def relabelling(self, rows: np.ndarray, change: np.ndarray) -> np.ndarray:
        """What adding `change` to the labels of each of `rows` adds to the totals."""
        precisions = change * (self._precision[rows] + self._gain[rows])
        hits, ranks = change * self.predicted[rows], change * self._ranks[rows]
        return np.stack([hits, change, 0 * change, precisions, ranks], axis=-2)

    def reweighting(self, blocks: np.ndarray) -> np.ndarray:
        """What counting each block of rows once more adds to the totals, to first order."""
        precisions = self.labels * (self._precision + self._gain) - self._dilution
        ranks = self.labels * self._ranks + self._lift
        parts = (self.labels * self.predicted, self.labels, self.predicted, precisions, ranks)
        sums = np.array([[np.bincount(blocks, column) for column in part.T] for part in parts])
        return np.moveaxis(sums, -1, 0)

    def scores(self, shift: np.ndarray | float = 0) -> np.ndarray:
        """The METRICS along the last axis, after adding `shift` (or each of many) to the totals.

        A class may overshoot. Cutting each off at its best would keep only the errors that lower a score.
        """
        hits, actual, predicted, precisions, _ = np.moveaxis(self.totals + shift, -2, 0)
        rows = predicted.sum(axis=-1)
        actual = np.clip(actual, 0, rows[..., None])
        covariance = hits.sum(axis=-1) * rows - (actual * predicted).sum(axis=-1)
        spreads = [np.maximum(rows**2 - (counts**2).sum(axis=-1), 0) for counts in (actual, predicted)]
        scores = [
            self._average(np.clip(_ratio(precisions, actual), 0, MOST_OVERSHOOT), actual > 0),
            self._average(_ratio(2 * hits, actual + predicted), actual + predicted > 0),
            _ratio(covariance, np.sqrt(spreads[0] * spreads[1])),
            hits.sum(axis=-1) / rows,
            *(self._defined_average(each) for each in self.diagnostics(shift)),
        ]
        return np.clip(np.stack(scores, axis=-1), LOWEST, 1)

    def diagnostics(self, shift: np.ndarray | float = 0) -> np.ndarray:
        """The DIAGNOSTICS along the first axis, and each class against the rest along the last.

        NaN where the labels have no row of the class, or of the rest, that the score could be a share of.
        """
        hits, actual, predicted, _, ranks = np.moveaxis(self.totals + shift, -2, 0)
        rest = predicted.sum(axis=-1, keepdims=True) - actual
        has_own, has_rest = self.totals[1] > 0, self.totals[1] < self.totals[1].sum()
        scores = [
            np.where(has_own, _ratio(hits, actual), np.nan),
            np.where(has_rest, _ratio(rest - predicted + hits, rest), np.nan),
            np.where(has_own & has_rest, 0.5 + _ratio(ranks, actual * rest), np.nan),
        ]
        return np.clip(scores, 0, MOST_OVERSHOOT)

    def _defined_average(self, by_class: np.ndarray) -> np.ndarray:
        if self.positive is not None:
            return by_class[..., self.positive]
        return by_class[..., self.totals[1] > 0].mean(axis=-1)

    def _average(self, by_class: np.ndarray, present: np.ndarray) -> np.ndarray:
        if self.positive is not None:
            return by_class[..., self.positive]
        return (by_class * present).sum(axis=-1) / present.sum(axis=-1)


class LinearScorer(Scorer):
    """For many classes. Its shifts are of the METRICS themselves, to first order, and not of the totals.

    A control there can stand for much of its class. Added to that class's totals it could empty
    them, and the estimate would miss most of the wrong labels that the controls reveal.
    """

    def __init__(self, probabilities: np.ndarray, labels: np.ndarray) -> None:
        super().__init__(probabilities, labels, None)
        self._base = super().scores()
        hits, actual, predicted, precisions, ranks = self.totals
        rows, mcc, accuracy = predicted.sum(), *self._base[MCC : MCC + 2]
        spreads = [max(rows**2 - counts @ counts, 1) for counts in (actual, predicted)]
        root, sizes, both = np.sqrt(np.prod(spreads)), actual.clip(1), (actual + predicted).clip(1)
        zero, one = np.zeros(len(hits)), np.ones(len(hits))
        by_actual = -predicted / root + mcc * actual / spreads[0]
        by_predicted = (hits.sum() - actual) / root + mcc * (
            (predicted - rows) / spreads[1] - rows / spreads[0]
        )
        rest, share = (rows - actual).clip(1), (actual > 0) / np.count_nonzero(actual)
        false_alarms, by_ranks = (predicted - hits) / rest, share / (sizes * rest)
        by_rows = share @ (false_alarms / rest), -by_ranks @ (ranks / rest)
        # For each metric, its slope in each of the totals.
        self._slopes = np.array(
            [
                np.array([zero, -precisions / sizes, zero, one, zero]) / sizes / np.count_nonzero(actual),
                np.array([one, -hits / both, -hits / both, zero, zero])
                * 2
                / both
                / np.count_nonzero(actual + predicted),
                [one * rows / root, by_actual, by_predicted, zero, zero],
                [one / rows, zero, -one * accuracy / rows, zero, zero],
                [share / sizes, -share * hits / sizes**2, zero, zero, zero],
                [share / rest, -share * false_alarms / rest, by_rows[0] - share / rest, zero, zero],
                [zero, by_ranks * ranks * (1 / rest - 1 / sizes), one * by_rows[1], zero, by_ranks],
            ]
        )

    def relabelling(self, rows: np.ndarray, change: np.ndarray) -> np.ndarray:
        return self._of_metrics(super().relabelling(rows, change))

    def reweighting(self, blocks: np.ndarray) -> np.ndarray:
        return self._of_metrics(super().reweighting(blocks))

    def scores(self, shift: np.ndarray | float = 0) -> np.ndarray:
        return np.clip(self._base + np.atleast_2d(shift)[..., 0, :], LOWEST, 1)

    def _of_metrics(self, shifts: np.ndarray) -> np.ndarray:
        return np.tensordot(shifts, self._slopes, ((-2, -1), (1, 2)))[..., None, :]


def shiftable_scorer(probabilities: np.ndarray, labels: np.ndarray, positive: int | None) -> Scorer:
    if positive is None and labels.shape[1] > MOST_EXACT_CLASSES:
        return LinearScorer(probabilities, labels)
    return Scorer(probabilities, labels, positive)


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """0 where nothing is below the line, as in scikit-learn."""
    return np.divide(above, below, out=np.zeros(np.shape(above)), where=below > 0)
