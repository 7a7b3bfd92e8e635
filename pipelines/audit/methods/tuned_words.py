"""The method `tuned` for a manuscript: only what it did with these label columns."""

from collections.abc import Iterator, Sequence

import numpy as np

from pipelines.audit.checks import CHANCE_SCORE
from pipelines.audit.methods.suspicion import (
    ALWAYS_REVIEW,
    MISJUDGED_AT_MOST,
    MISJUDGED_POWER,
    WORTH_REVIEW,
)
from pipelines.labelled import NO_LABEL, LabelColumn
from pipelines.models.left_out import BLOCK_ROWS, LARGE_TABLE, can_leave_out
from pipelines.tables.limits import FEW_CLASSES


def process_sentences(labels: Sequence[LabelColumn], most_rows: int) -> Iterator[str]:
    yield (
        "The Gaussian process (Rasmussen and Williams, 2006) had a Matérn 3/2 kernel with a length scale for "
        "each feature, learned by marginal likelihood, and a logistic likelihood, one class against the "
        "rest. It was fitted by the Laplace approximation, through inducing points above 3,000 training "
        "rows, and calibrated on training rows."
    )
    if max(map(_rows, labels)) > most_rows:
        yield f"It learned from at most about {most_rows:,} rows, drawn at random within classes."
    if any(label.order for label in labels):
        yield "For ordered labels, the length scales were learned from whether a row exceeded each grade."
    if any(len(label.classes) > FEW_CLASSES for label in labels):
        yield (
            f"Where it was trained on over {FEW_CLASSES} classes, regression on one-hot labels took the "
            "place of the Laplace approximation, and there was no oversampling."
        )


def flag_sentences(labels: Sequence[LabelColumn], blends: bool) -> Iterator[str]:
    if blends:
        yield from _member_sentences(labels)
    yield (
        "Each label's chance of being wrong, its suspicion, came from a model of the label noise, fitted to "
        f"the {'blend' if blends else 'probabilities'} and the given labels. It weighed errors that run both "
        "ways, at several rates, against errors that run into the commonest class, by their likelihood."
    )
    if any(label.order for label in labels):
        yield (
            "For ordered labels, it was averaged with a second one, which had errors of one grade, in either "
            "direction or towards the commonest grade, and a logistic regression on the expected grade."
        )
    yield (
        f"As far as errors ran both ways, a further chance of {MISJUDGED_AT_MOST} × "
        f"(1 − p)^{MISJUDGED_POWER} allowed for misjudged borderline cases, where p is the probability of "
        "the given label, adjusted for small differences in class size. A label was flagged if cleanlab's "
        "confident learning (Northcutt et al., 2021) disputed it and its suspicion exceeded "
        f"{WORTH_REVIEW}, or if the noise model alone gave it a chance above {ALWAYS_REVIEW}. Flags "
        f"required predictions {CHANCE_SCORE} standard errors better than chance."
    )


def _member_sentences(labels: Sequence[LabelColumn]) -> Iterator[str]:
    companions = " or, depending on the label column, ".join(dict.fromkeys(map(_companion, labels)))
    yield (
        "For flagging only, the Gaussian process's held-out probabilities were blended with those of "
        f"{companions}, trained on the same rows with less weight on the labels that it doubted."
    )
    if any(map(can_leave_out, labels)):
        is_cut = max(map(_rows, labels)) > BLOCK_ROWS
        blocks = f", within random blocks of up to about {BLOCK_ROWS:,} rows" * is_cut
        yield (
            "The blend also had a leave-one-out kernel regression on the numbers and categories, which left "
            f"out a subject's rows and identical rows together{blocks}, and was repeated with less weight on "
            "doubtful labels."
        )
    yield "Each model's weight was fitted to the given labels, with a prior that pulls towards equal weights."


def _companion(label: LabelColumn) -> str:
    if len(label.classes) > FEW_CLASSES:
        return "linear discriminant analysis"
    if _rows(label) > LARGE_TABLE:
        return "gradient-boosted trees (Friedman, 2001)"
    return "extremely randomised trees (Geurts et al., 2006)"


def _rows(label: LabelColumn) -> int:
    return int(np.count_nonzero(label.all_codes != NO_LABEL))
