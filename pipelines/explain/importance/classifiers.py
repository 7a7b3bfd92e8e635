"""The study's classifiers. Each takes a design's matrix, in which a categorical column is one feature."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from pipelines.audit.settings import AuditSettings
from pipelines.audit.training import fit_predictor
from pipelines.explain.importance.design import Design
from pipelines.explain.importance.distance_models import Neighbours, SupportVectors

TREE_MODELS = {"forest": RandomForestClassifier, "tree": DecisionTreeClassifier}
DISTANCE_MODELS = {"svm": SupportVectors, "knn": Neighbours}
PAPER_SEED = 42  # with the default seed, the trees are those of the paper


class Classifier:
    def __init__(self, name: str, design: Design, seed: int) -> None:
        self.name = name
        categories = design.categories
        # The model's inputs: a number as it is, and an indicator for each category.
        self.feature_of_input = np.repeat(np.arange(len(categories)), np.maximum(categories, 1))
        self.category_of_input = np.concatenate([np.arange(n) if n else [-1] for n in categories])
        self.model: Any
        if name in TREE_MODELS:
            estimator = TREE_MODELS[name](random_state=PAPER_SEED + seed)
            self.model = estimator.fit(self.inputs(design.train), design.train_codes)
        elif name in DISTANCE_MODELS:
            self.model = DISTANCE_MODELS[name](self.inputs(design.train), design.train_codes)
        else:
            self.model = GaussianProcess(design, seed)

    def inputs(self, rows: np.ndarray) -> np.ndarray:
        if self.name == "gp" or self.category_of_input.max() < 0:
            return rows
        values = rows[:, self.feature_of_input]
        return np.where(self.category_of_input < 0, values, values == self.category_of_input)

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return self.model.predict_proba(self.inputs(rows))

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.model.predict(self.inputs(rows))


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
