"""How a run's flags were computed, in the words of the code that did it.

It is frozen with the flags, because the results may be written weeks later, by a newer release.
"""

import json
import platform
from dataclasses import asdict, dataclass
from importlib.metadata import version

from labelaudit.audits.models import Run
from labelaudit.audits.runs.files import load_labels, load_models
from labelaudit.jobs import files
from pipelines.audit.methods import method_of
from pipelines.models.contents.classifier import describe_contents

RECIPE, PREPARED_BY = "recipe.json", "prepared-by"
LIBRARIES = ("labelaudit", "numpy", "scipy", "pandas", "scikit-learn", "imbalanced-learn", "cleanlab")
# Version 0.1.0 stored no recipe. By method: its preparation, its Gaussian process and its flagging.
FIRST_RELEASE = {
    "paper": (
        "Median imputation, standardisation and SMOTENC oversampling to equal classes",
        "The Gaussian process had a fixed unit RBF kernel and used the Laplace approximation. ",
        "Within each fold, cleanlab's confident learning flagged labels from held-out probabilities.",
    ),
    "tuned": (
        "Imputation, robust scaling and SMOTENC oversampling, weighted to keep the class shares,",
        "The Gaussian process used the Laplace approximation, with inducing points on large tables. "
        "Its length scales and calibration were learned from training rows. For flagging only, its "
        "probabilities were blended with those of companion models. ",
        "Labels were flagged from held-out probabilities, with cleanlab's confident learning and a "
        "model of the label noise.",
    ),
}


@dataclass(frozen=True)
class Recipe:
    text: str  # a blank line starts a new paragraph
    release: str
    software: str


def software() -> str:
    libraries = (f"{name} {version(name)}" for name in LIBRARIES)
    return ", ".join([*libraries, f"Python {platform.python_version()}"])


def preparation_files() -> dict[str, bytes]:
    return {PREPARED_BY: version("labelaudit").encode()}


def recipe_files(run: Run) -> dict[str, bytes]:
    text, release = _describe(run), version("labelaudit")
    is_noted = files.exists(run.scope, PREPARED_BY)
    if run.trainings and not (is_noted and files.load(run.scope, PREPARED_BY).decode() == release):
        text += " An earlier release began the training, so some folds' models may differ from this."
    return {RECIPE: json.dumps(asdict(Recipe(text, release, software()))).encode()}


def load_recipe(run: Run) -> Recipe:
    if files.exists(run.scope, RECIPE):
        return Recipe(**json.loads(files.load(run.scope, RECIPE)))
    preparation, process, flagging = FIRST_RELEASE[run.method]
    text = f"{preparation} were fitted on training rows only. {process * (run.classifier == 'gp')}{flagging}"
    return Recipe(text, "0.1.0", "labelaudit 0.1.0")


def _describe(run: Run) -> str:
    method, labels = method_of(run.settings), load_labels(run)
    if not run.trainings:
        return method.describe_flags(labels)
    if not run.roles.contents:
        return method.describe(labels)
    contents = " ".join([*map(str, load_models(run)), describe_contents(run.dataset.rows)])
    if run.roles.plain_features or run.classifier != "gp":
        return f"{contents} Their log-odds were features of the classifier. {method.describe(labels)}"
    return f"{contents}\n\n{method.describe_flags(labels, has_columns=False)}"
