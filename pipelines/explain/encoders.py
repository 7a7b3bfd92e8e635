"""Compare encoders as the paper does: by the accuracy of the classifier that does worst."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipelines.explain.importance.classifiers import Classifier
from pipelines.explain.importance.design import make_designs
from pipelines.explain.importance.settings import CLASSIFIERS, StudySettings
from pipelines.explain.importance.split import hold_out
from pipelines.inputs.sensors.kind import REDUCERS, SensorWindows
from pipelines.labelled import LabelColumn, LabelledData
from pipelines.models.threads import single_threaded
from pipelines.progress import Progress, silent
from pipelines.sections import Listing, Section

JUDGES = ("forest", "svm", "knn")


def score_encoders(
    data: LabelledData,
    label: LabelColumn,
    encoders: Sequence[SensorWindows],
    parts: pd.Series | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> pd.DataFrame:
    """One line an encoder, best first."""
    split = hold_out(data, label, StudySettings(seed=seed), parts, for_choosing=True)
    lines = []
    for done, encoder in enumerate(encoders):
        progress(done / len(encoders), encoder.describe())
        with single_threaded():
            design = make_designs(data, label, None, split, StudySettings(seed=seed, input=encoder))["given"]
            predictions = {name: Classifier(name, design, seed).predict(design.test) for name in JUDGES}
        accuracy = {name: float(np.mean(codes == design.test_codes)) for name, codes in predictions.items()}
        named = {"reducer": encoder.reducer, "size": encoder.size, "spectrum": encoder.spectrum}
        lines.append(named | accuracy | {"worst": min(accuracy.values())})
    return pd.DataFrame(lines).sort_values("worst", ascending=False, kind="stable", ignore_index=True)


def comparison_section(scores: pd.DataFrame, label: str, is_fitted_elsewhere: bool) -> Section:
    accuracies = {"worst": "Worst"} | {name: CLASSIFIERS[name] for name in JUDGES}
    shown = pd.DataFrame(
        {
            "Encoder": scores["reducer"].map(REDUCERS),
            "Features": scores["size"],
            "Spectrum": scores["spectrum"],
        }
        | {title: scores[name].map("{:.3f}".format) for name, title in accuracies.items()}
    )
    caption = (
        f"Each encoder was fitted on {'other datasets' if is_fitted_elsewhere else 'the training rows'}. "
        "These figures come from one split, so differences of about 0.02 can be chance."
    )
    return Section(
        "Encoders compared", [Listing("encoders", f"Held-out accuracy for {label}", shown, caption, scores)]
    )
