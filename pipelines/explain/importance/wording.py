"""A study's findings in sentences."""

from collections.abc import Mapping

import numpy as np

from pipelines.explain.importance.agreement import FEWEST_FEATURES, STRONG
from pipelines.explain.importance.classifiers import NEIGHBOURS, TREE_MODELS, TREES
from pipelines.explain.importance.lime_weights import SAMPLES
from pipelines.explain.importance.settings import CLASSIFIERS, METHODS
from pipelines.explain.importance.steps import RETRAINED_TREES
from pipelines.explain.importance.study import Study

MODELS = {
    "forest": f"The forest was scikit-learn's, with {TREES} trees, and {RETRAINED_TREES} when retrained.",
    "svm": "The SVM was scikit-learn's, with its sigmoid calibration of each class's smallest margin.",
    "knn": f"The {NEIGHBOURS} nearest neighbours were scikit-learn's, and the nearer one broke a tie.",
    "tree": "The decision tree was scikit-learn's.",
    "gp": "The Gaussian process was labelaudit's own, the model of an audit.",
}


def set_up(study: Study) -> str:
    design = study.design
    return " ".join(
        [
            f"The classifiers learned the {study.labels} labels of {design.label!r} from "
            f"{len(design.train):,} rows and {len(design.features)} features. Accuracy is measured on "
            f"{len(design.test):,} held-out rows, of which {len(design.explained):,} were explained.",
            *design.notes,
        ]
    )


def methods(study: Study) -> str:
    """Says whose implementation each part is, for a manuscript."""
    used = set(study.classifiers)
    sentences = [
        "LIME (Ribeiro et al., 2016) used the regression of the lime package, with every feature kept and "
        f"numbers not binned, on sets of {SAMPLES:,} Sobol samples that labelaudit drew and the rows shared.",
        "A category's weight was multiplied by the share of rows in other categories."
        * any(study.design.categories),
        "SHAP (Lundberg and Lee, 2017) of tree models was the shap package's exact TreeSHAP."
        * bool(used & set(TREE_MODELS)),
        "SHAP (Lundberg and Lee, 2017) of models other than trees came from labelaudit's own code, not from "
        "KernelSHAP: it sampled orders of the features in opposite pairs, each pair from a training row."
        * bool(used - set(TREE_MODELS)),
        *(MODELS[name] for name in study.classifiers),
    ]
    return " ".join(filter(None, sentences))


def can_it_be_trusted(study: Study, classifier: str, titles: Mapping[str, str]) -> str:
    line = study.agreement.set_index("classifier").loc[classifier]
    name = CLASSIFIERS[classifier]
    if not line["beats_chance"]:
        return (
            f"{name}: do not rely on this ranking. On the held-out rows the model is not clearly better "
            f"than chance (accuracy {line['accuracy']:.2f}), so both methods may be describing noise."
        )
    shares = study.importance[study.importance["classifier"] == classifier]
    if np.isnan(line["spearman"]) or len(shares) < FEWEST_FEATURES:
        return f"{name}: {line['verdict']}."
    top = min(5, len(shares) // 2)
    lime, shap = (shares.nlargest(top, method)["feature"].tolist() for method in METHODS)
    shared = [titles.get(feature, feature) for feature in lime if feature in shap]
    sentences = [
        f"{name}: {line['verdict']} between LIME and SHAP (Spearman {line['spearman']:.2f}).",
        f"Both put {', '.join(shared)} in their top {top}."
        if shared
        else f"Their top {top} have nothing in common.",
    ]
    if round(line["spearman"], 2) < STRONG:
        sentences.append("Report only what the two agree on, not the full order.")
    if unsteady := [METHODS[method] for method in METHODS if line[f"{method}_across_seeds"] < STRONG]:
        sentences.append(f"The order by {' and by '.join(unsteady)} also changes with the seed.")
    return " ".join(sentences)


def effect_of_removal(study: Study, classifier: str) -> str:
    curves = study.removal[study.removal["classifier"] == classifier]
    counts = np.unique(curves["removed"])[1:]
    count = counts[np.abs(counts - len(study.design.features) / 2).argmin()]
    accuracy = curves[curves["removed"] == count].set_index(["removing", "method"])["accuracy"]
    least, most = (
        " and ".join(f"{accuracy[end, method]:.2f} ({name})" for method, name in METHODS.items())
        for end in ("least", "most")
    )
    return (
        f"Accuracy is {curves['accuracy'].iloc[0]:.2f} with all features, {least} without the {count} least "
        f"important, and {most} without the {count} most important."
    )
