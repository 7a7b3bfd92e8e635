"""The choices that decide an audit's result. Free of numeric imports, for forms and `--help`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pipelines.errors import InputError
from pipelines.inputs.kind import InputKind, PlainColumns
from pipelines.options import LARGEST_COUNT, Options, option, seed_option

FOLDS = 5
METHODS = {"tuned": "Tuned (recommended)", "paper": "The posture study's recipe"}
CLASSIFIERS = {"gp": "Gaussian process", "logistic": "logistic regression"}
TRAININGS = ("plain", "confident")
OWN = "own"  # in place of a classifier and a training: the user has brought probabilities


def check_class_sizes(label: str, sizes: Iterable[int]) -> None:
    if sum(size >= FOLDS for size in sizes) < 2:
        raise InputError(
            f"The label column {label!r} needs at least two classes of {FOLDS} or more rows each. "
            "Add rows, or merge rare classes."
        )


def check_subject_count(label: str, subjects: int) -> None:
    if subjects < FOLDS:
        raise InputError(
            f"The rows labelled in {label!r} come from fewer than {FOLDS} subjects, and each fold needs "
            "its own. Add subjects, or choose no group column."
        )


@dataclass(frozen=True)
class MethodOptions(Options):
    method: str = option(
        "tuned",
        "Method",
        "The posture study's recipe (paper) finds fewer wrong labels and suits only small, narrow tables.",
        choices=METHODS,
    )
    seed: int = seed_option("The same seed gives the same folds, flags and controls.")


@dataclass(frozen=True)
class AuditSettings(MethodOptions):
    classifier: Any = "gp"  # one of CLASSIFIERS, OWN, or a scikit-learn classifier
    input: InputKind = field(default_factory=PlainColumns)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.classifier not in (*CLASSIFIERS, OWN) and not hasattr(self.classifier, "predict_proba"):
            raise InputError(
                "The classifier must be 'gp', 'logistic' or a scikit-learn classifier with predict_proba."
            )


@dataclass(frozen=True)
class Effort(Options):
    """How many rows the experts get."""

    budget: int | None = option(
        None,
        "Most flagged rows to review",
        "All of them, if left empty. With a limit, the most suspicious go to the experts.",
        least=0,
        most=LARGEST_COUNT,
        metavar="N",
    )
    controls: int = option(
        100,
        "Controls",
        "Unflagged rows, mixed in at random. They keep the experts blind and make an honest score possible. "
        "With 0, only flags are rechecked, which flatters the model.",
        least=0,
        most=LARGEST_COUNT,
        metavar="N",
    )
