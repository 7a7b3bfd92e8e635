"""The study's classifiers. Each takes a design's matrix, in which a categorical column is one feature."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from pipelines.audit.settings import AuditSettings
from pipelines.audit.training import fit_predictor
from pipelines.explain.importance.design import Design
from pipelines.explain.importance.support_vectors import SupportVectors

TREE_MODELS = ("forest", "tree")
TREES = 100
NEIGHBOURS = 5
PAPER_SEED = 42  # with the default seed, the trees are those of the paper


class Classifier:
    def __init__(self, name: str, design: Design, seed: int, trees: int = TREES) -> None:
        self.name = name
        categories = design.categories
        # The model's inputs: a number as it is, and an indicator for each category.
        self.feature_of_input = np.repeat(np.arange(len(categories)), np.maximum(categories, 1))
        self.category_of_input = np.concatenate([np.arange(n) if n else [-1] for n in categories])
        self.model: Any
        if name == "gp":
            self.model = GaussianProcess(design, seed)
        elif name == "svm":
            self.model = SupportVectors(self.inputs(design.train), design.train_codes)
        else:
            neighbours = min(NEIGHBOURS, len(design.train))
            estimators = {
                "forest": RandomForestClassifier(trees, random_state=PAPER_SEED + seed),
                "tree": DecisionTreeClassifier(random_state=PAPER_SEED + seed),
                "knn": KNeighborsClassifier(neighbours, weights=_nearer_wins_ties, algorithm="brute"),
            }
            self.model = estimators[name].fit(self.inputs(design.train), design.train_codes)

    def inputs(self, rows: np.ndarray) -> np.ndarray:
        if self.name == "gp" or self.category_of_input.max() < 0:
            return rows
        values = rows[:, self.feature_of_input]
        return np.where(self.category_of_input < 0, values, values == self.category_of_input)

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return self.model.predict_proba(self.inputs(rows))

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.model.predict(self.inputs(rows))


def _nearer_wins_ties(distances: np.ndarray) -> np.ndarray:
    """All but equal votes. With equal ones, the names of the classes would decide a tie."""
    return np.ones(distances.shape) + 1e-12 * 0.5 ** np.arange(distances.shape[1])


class GaussianProcess:
    """The model that an audit's folds train."""

    def __init__(self, design: Design, seed: int) -> None:
        columns = {
            name: pd.Categorical.from_codes(values.astype(int), list(map(str, range(count))))
            if count
            else values
            for name, count, values in zip(design.features, design.categories, design.train.T, strict=True)
        }
        settings = AuditSettings(seed=seed)
        self.predictor = fit_predictor(
            pd.DataFrame(columns), design.train_codes, design.trained_classes, settings, design.train_groups
        )

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        return self.predictor.predict_matrix(rows)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.predict_proba(rows).argmax(axis=1)
