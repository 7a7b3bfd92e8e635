"""How often the 95% intervals hold the full review's scores on synthetic tables with many classes.

Usage: python -m benchmarks.many_class_intervals CLASSES ROWS. Simulated experts are always right.
"""

import sys
import time

import numpy as np
from scipy.special import softmax

from pipelines.audit.estimates import FullReview
from pipelines.audit.flags import Flags
from pipelines.audit.methods.tuned import Tuned
from pipelines.audit.metrics import METRICS, Scorer, one_hot
from pipelines.audit.review import Review
from pipelines.audit.selection import select_rows
from pipelines.audit.settings import AuditSettings, Effort
from pipelines.labelled import LabelColumn

AUDITS = 20
SPREAD = 0.8


def main(classes: int, rows: int) -> None:
    random = np.random.default_rng(0)
    truth, centres = random.integers(classes, size=rows), random.normal(size=(classes, 20))
    points = centres[truth] + random.normal(0, SPREAD, (rows, 20))
    chances = softmax((points @ centres.T - (centres**2).sum(axis=1) / 2) / SPREAD**2, axis=1)
    given = (truth + (random.random(rows) < 0.08) * random.integers(1, classes, rows)) % classes
    label, started = LabelColumn("kind", tuple(map(str, range(classes))), given), time.process_time()
    verdicts = Tuned(AuditSettings()).judge(label, [chances], np.zeros(rows), True, np.ones(classes, bool))
    flags, wrong = Flags(*verdicts[:3], chances), given != truth
    print(
        f"{time.process_time() - started:.0f} CPU seconds: {flags.flagged.sum()} flags hold "
        f"{wrong[flags.flagged].sum()} of {wrong.sum()} wrong labels"
    )
    full = Scorer(chances, one_hot(truth, classes), None).scores()
    for budget in (None, int(wrong.sum() // 2)):
        found = []
        for seed in range(AUDITS):
            selection = select_rows([label], [flags], Effort(budget), seed)
            review = Review(label, selection, np.where(selection.sent, truth, given), selection.sent)
            estimate = FullReview.of(review, chances, seed)
            assert estimate
            scores = estimate.scores(chances)
            found.append(
                [(scores.low <= full) & (full <= scores.high), scores.value - full, scores.high - scores.low]
            )
        for metric, (held, bias, width) in zip(METRICS, np.mean(found, axis=0).T, strict=True):
            print(f"budget {budget}, {metric}: held {held:.0%}, bias {bias:+.3f}, width {width:.3f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
