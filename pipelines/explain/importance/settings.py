"""What a study of LIME and SHAP is asked to do. Free of numeric imports, for forms and `--help`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from pipelines.errors import InputError
from pipelines.inputs.kind import InputKind, PlainColumns
from pipelines.options import LARGEST_COUNT, Options, option, seed_option

CLASSIFIERS = {
    "forest": "Random forest",
    "svm": "SVM",
    "knn": "k-nearest neighbours",
    "tree": "Decision tree",
    "gp": "Gaussian process",
}
METHODS = {"lime": "LIME", "shap": "SHAP"}
ENDS = ("most", "least")  # a removal curve drops the most or the least important features first
SCALINGS = ("auto", "yes", "no")
COUNT: dict[str, Any] = {"least": 1, "most": LARGEST_COUNT, "metavar": "N"}


@dataclass(frozen=True)
class StudySettings(Options):
    classifiers: tuple[str, ...] = tuple(CLASSIFIERS)
    seed: int = seed_option("The same seed gives the same result.", most=LARGEST_COUNT)
    explained_rows: int = option(200, "Explained rows", "The most held-out rows to explain.", **COUNT)
    removal_steps: int = option(6, "Removal steps", "The most retrainings for one removal curve.", **COUNT)
    scale: str = option(
        "auto", "Scale", "Standardise the numbers; auto spares an embedding (f0, f1, ...).", choices=SCALINGS
    )
    input: InputKind = field(default_factory=PlainColumns)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.classifiers or not set(self.classifiers) <= set(CLASSIFIERS):
            raise InputError(f"Choose one or more classifiers from {', '.join(CLASSIFIERS)}.")

    def steps(self, label_sets: Sequence[str]) -> list["Step"]:
        """Removal curves are drawn for the last of the label sets only."""
        choices = product(reversed(label_sets), dict.fromkeys(self.classifiers))
        return [Step(labels, name, labels == label_sets[-1]) for labels, name in choices]


class Step(NamedTuple):
    """One classifier on one set of labels: the unit of work that goes to a worker."""

    labels: str  # "given" or "corrected"
    classifier: str
    with_removal: bool

    @property
    def key(self) -> tuple[str, str]:
        return self.labels, self.classifier

    def __str__(self) -> str:
        return f"{CLASSIFIERS[self.classifier]}, {self.labels} labels"
