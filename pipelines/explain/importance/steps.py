"""The work on one classifier: it takes a design and returns plain arrays."""

from itertools import product

import numpy as np

from pipelines.explain.importance.agreement import global_importance
from pipelines.explain.importance.classifiers import TREE_MODELS, Classifier
from pipelines.explain.importance.design import Design
from pipelines.explain.importance.lime_weights import lime_weights
from pipelines.explain.importance.settings import ENDS, METHODS
from pipelines.explain.importance.shap_values import shap_values

Arrays = dict[str, np.ndarray]
Columns = tuple[int, ...]

EXPLAINERS = {"lime": lime_weights, "shap": shap_values}
RETRAINED_TREES = 31  # a forest is retrained up to 24 times, and accuracy needs fewer than explaining


def is_exact(classifier_name: str, method: str) -> bool:
    return method == "shap" and classifier_name in TREE_MODELS


def explain_classifier(name: str, design: Design, seed: int) -> Arrays:
    """`predicted` for the test rows, and each method's weights as two seeds x explained rows x features."""
    classifier = Classifier(name, design, seed)
    output = {"predicted": classifier.predict(design.test)}
    task = (classifier, design, design.test[design.explained], output["predicted"][design.explained])
    for method, explain in EXPLAINERS.items():
        first = explain(*task, 2 * seed)
        second = first if is_exact(name, method) else explain(*task, 2 * seed + 1)
        # Rounding noise must not pass for a ranking when the model ignores every feature.
        output[method] = np.round([first, second], 10)
    return output


def importance_by_seed(design: Design, weights: np.ndarray) -> np.ndarray:
    codes = design.test_codes[design.explained]
    return np.array([global_importance(of_seed, codes) for of_seed in weights])


class Removal:
    """Held-out accuracy after retraining without more and more features, from either end of each ranking."""

    def __init__(self, design: Design, output: Arrays, removal_steps: int) -> None:
        self.design, self.predicted = design, output["predicted"]
        width = len(design.features)
        even_steps = np.linspace(0, width, min(width, removal_steps) + 1).round()
        self.removed = np.unique(even_steps.clip(max=width - 1)).astype(int)
        self.kept: dict[str, list[Columns]] = {}
        for method, end in product(METHODS, ENDS):
            best_first = np.argsort(-importance_by_seed(design, output[method]).mean(axis=0), kind="stable")
            order = best_first if end == "most" else best_first[::-1]
            self.kept[f"{method}-{end}"] = [tuple(sorted(order[count:])) for count in self.removed[1:]]

    @property
    def retrainings(self) -> list[Columns]:
        """Where the methods agree on what to keep, one serves both."""
        return sorted({columns for curve in self.kept.values() for columns in curve})

    def curves(self, predictions: dict[Columns, np.ndarray]) -> Arrays:
        return {"removed": self.removed} | {
            name: (self.design.test_codes == [self.predicted, *map(predictions.get, curve)]).mean(axis=1)
            for name, curve in self.kept.items()
        }


def retrain(name: str, design: Design, seed: int, columns: Columns) -> np.ndarray:
    rest = design.keeping(np.array(columns))
    return Classifier(name, rest, seed, RETRAINED_TREES).predict(rest.test)
