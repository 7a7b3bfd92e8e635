"""What a study's explanations would cost with a library in place of each part that is our own."""

import argparse
import time
from unittest.mock import patch

import numpy as np
import shap
from lime.lime_tabular import LimeTabularExplainer
from sklearn import config_context
from sklearn.svm import SVC

from benchmarks.explain_versions import posture
from labelaudit.library.explain import load_one_label
from pipelines.explain.importance import support_vectors
from pipelines.explain.importance.agreement import correlations
from pipelines.explain.importance.classifiers import Classifier
from pipelines.explain.importance.design import Design, make_designs
from pipelines.explain.importance.settings import CLASSIFIERS, StudySettings
from pipelines.explain.importance.shap_values import MODEL_CALLS
from pipelines.explain.importance.split import hold_out
from pipelines.explain.importance.steps import EXPLAINERS, explain_classifier, importance_by_seed
from pipelines.models.threads import single_threaded

LIME_SHARE = 20  # the package takes the same time for each row, so one row in so many is timed
COALITIONS_PER_FEATURE = 4


def stock_svm(design: Design) -> None:
    for machine in (support_vectors.BatchedSVC, SVC):
        with patch.object(support_vectors, "BatchedSVC", machine):
            start = time.process_time()
            explain_classifier("svm", design, 0)
            print(f"explaining {machine.__name__}: {time.process_time() - start:.1f} CPU s")


def stock_lime(design: Design) -> None:
    rows, ours, theirs = design.test[design.explained], 0.0, 0.0
    categories = np.flatnonzero(design.categories).tolist()
    lime = LimeTabularExplainer(
        design.train, categorical_features=categories, discretize_continuous=False, feature_selection="none"
    )
    for name in CLASSIFIERS:
        classifier = Classifier(name, design, 0)
        targets = classifier.probabilities(rows).argmax(axis=1)
        start = time.process_time()
        EXPLAINERS["lime"](classifier, design, rows, targets, 0)
        middle = time.process_time()
        for row in rows[::LIME_SHARE]:
            lime.explain_instance(row, classifier.probabilities)
        ours, theirs = ours + middle - start, theirs + LIME_SHARE * (time.process_time() - middle)
    print(f"LIME, scaled to two seeds: shared samples {2 * ours:.1f} CPU s, the package's {2 * theirs:.1f}")


def kernel_shap(
    classifier: Classifier, design: Design, rows: np.ndarray, targets: np.ndarray, seed: int
) -> np.ndarray:
    """With as many calls of the model as ours, and a background of each row's own."""
    coalitions, random = COALITIONS_PER_FEATURE * rows.shape[1], np.random.default_rng(seed)
    size = max(2, round(MODEL_CALLS[classifier.name] / coalitions))
    np.random.seed(seed)
    explainers = (
        shap.KernelExplainer(
            lambda drawn, target=target: classifier.probabilities(drawn)[:, target],
            random.choice(design.train, size, replace=False),
        )
        for target in targets
    )
    pairs = zip(explainers, rows, strict=True)
    return np.array([each.shap_values(row, nsamples=coalitions, l1_reg=False) for each, row in pairs])


def stock_shap(design: Design) -> None:
    rows = design.test[design.explained]
    for name in MODEL_CALLS:
        classifier = Classifier(name, design, 0)
        targets = classifier.probabilities(rows).argmax(axis=1)
        for explain in (EXPLAINERS["shap"], kernel_shap):
            start = time.process_time()
            weights = np.array([explain(classifier, design, rows, targets, seed) for seed in (0, 1)])
            seconds = time.process_time() - start
            steadiness = correlations(*importance_by_seed(design, weights))["spearman"]
            print(f"{name}, {explain.__name__}: {seconds:.1f} CPU s, {steadiness:.3f} between two seeds")


def main() -> None:
    parts = {"svm": stock_svm, "lime": stock_lime, "shap": stock_shap}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", help="a CSV file with the column `label`. Default: the posture table")
    parser.add_argument("--part", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    data, _ = load_one_label(args.table or posture(1149), None, {"label": "label", "notify": print})
    label, settings = data.labels[0], StudySettings()
    design = make_designs(data, label, None, hold_out(data, label, settings, data.parts), settings)["given"]
    with single_threaded(), config_context(assume_finite=True, skip_parameter_validation=True):
        for part in args.part:
            parts[part](design)


if __name__ == "__main__":
    main()
