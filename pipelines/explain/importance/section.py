"""A study, and a row's local explanation, as sections for the page, the report and the command line."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from pipelines.charts import COLOURS
from pipelines.explain.importance import figures, wording
from pipelines.explain.importance.agreement import correlations, verdict
from pipelines.explain.importance.settings import CLASSIFIERS, METHODS
from pipelines.explain.importance.steps import is_exact
from pipelines.explain.importance.study import Study
from pipelines.sections import Chart, Listing, Section

SHARE = "Share of global importance"


def study_section(study: Study, titles: Mapping[str, str]) -> Section:
    """`titles` name features in what is read. Downloads keep the columns' own names."""
    blocks: list[str | Listing | Chart] = [
        wording.can_it_be_trusted(study, name, titles) for name in study.classifiers
    ]
    blocks.append(_agreement(study))
    if len(study.consensus):
        blocks.append(_consensus(study.consensus, titles))
    if study.moved is not None:
        blocks.append(_moved(study, study.moved, titles))
    for classifier in study.classifiers:
        blocks += _charts(study, classifier, titles)
    blocks += [
        wording.set_up(study),
        "Importance is the mean absolute weight for the predicted class within each label's rows, summed "
        "over the labels and scaled to add up to 100%. It shows what a model relies on, not causes.",
        wording.methods(study),
    ]
    return Section(f"LIME beside SHAP: {study.design.label}", blocks)


def _agreement(study: Study) -> Listing:
    shown = [
        {
            "Classifier": CLASSIFIERS[line.classifier],
            "Accuracy": f"{line.accuracy:.3f}",
            "Verdict": line.verdict if line.beats_chance else "not clearly above chance",
            "Pearson": _coefficient(line.pearson),
            "Spearman": _coefficient(line.spearman),
            "Kendall": _coefficient(line.kendall),
            "LIME with itself": _coefficient(line.lime_across_seeds),
            "SHAP with itself": "exact"
            if is_exact(line.classifier, "shap")
            else _coefficient(line.shap_across_seeds),
        }
        for line in study.agreement.itertuples()
    ]
    caption = (
        f"Always guessing the commonest class scores {_baseline(study):.3f}. The verdict follows Spearman: "
        "very strong from 0.9, strong from 0.7, moderate from 0.4. The last two columns are Spearman between "
        "two seeds of one method; the two methods can hardly agree better than that."
    )
    return Listing("agreement", "Do the two methods agree?", pd.DataFrame(shown), caption, study.agreement)


def _consensus(consensus: pd.DataFrame, titles: Mapping[str, str]) -> Listing:
    top = _titled(consensus.head(figures.SHOWN_FEATURES), titles)
    shown = {
        "Rank": top["rank"],
        "Feature": top["feature"],
        "Importance": top["importance"].map("{:.1%}".format),
        "Best rank": top["best_rank"],
        "Worst rank": top["worst_rank"],
    }
    caption = (
        "The mean over both methods and every classifier that beats chance. A feature whose worst rank is "
        "near the top matters whichever of them you ask. The download has all features."
    )
    return Listing("consensus", "Consensus ranking", pd.DataFrame(shown), caption, consensus)


def _moved(study: Study, moved: pd.DataFrame, titles: Mapping[str, str]) -> Listing:
    shown = []
    for classifier, lines in _titled(moved, titles).groupby("classifier", sort=False):
        largest = lines.loc[lines["change"].abs().idxmax()]
        change = f"{largest['feature']}: {largest['given']:.1%} to {largest['corrected']:.1%}"
        shown.append(
            {
                "Classifier": CLASSIFIERS[classifier],
                "Accuracy, given": f"{study.accuracy('given', classifier):.3f}",
                "Accuracy, corrected": f"{study.accuracy('corrected', classifier):.3f}",
                "Spearman": _coefficient(correlations(lines["given"], lines["corrected"])["spearman"]),
                "Largest move": change
                if abs(largest["change"]) > lines["seed_gap"].max()
                else "within noise",
            }
        )
    caption = (
        "Each classifier was trained and tested on the same rows with either set of labels; Spearman "
        "compares the two consensus rankings. Only rechecked rows were corrected, mostly those that a model "
        "disputed, so accuracy on corrected labels is flattering: publish the audit's estimate instead. "
        "A single decision tree moves with almost any change of labels."
    )
    return Listing("moved", "What correcting the labels changed", pd.DataFrame(shown), caption, moved)


def _charts(study: Study, classifier: str, titles: Mapping[str, str]) -> Iterator[Chart]:
    def own(frame: pd.DataFrame) -> pd.DataFrame:
        return frame[frame["classifier"] == classifier]

    name, shares, curves = CLASSIFIERS[classifier], own(study.importance), own(study.removal)
    svg = figures.paired_bars(_titled(shares, titles), METHODS, SHARE)
    yield Chart(
        f"importance-{classifier}",
        f"{name}: importance",
        svg,
        shares,
        "Bars of like length mean that the two methods weigh a feature alike.",
    )
    yield Chart(
        f"removal-{classifier}",
        f"{name}: retrained with fewer features",
        figures.removal_curves(curves, _baseline(study)),
        curves,
        f"{wording.effect_of_removal(study, classifier)} Dashed curves that stay high mean that other "
        "features carry the same information. The dotted line is always guessing the commonest class.",
    )
    if study.moved is not None:
        moved = own(study.moved).sort_values("corrected_rank", kind="stable")
        series = {"given": "Given labels", "corrected": "Corrected labels"}
        svg = figures.paired_bars(_titled(moved, titles), series, SHARE, (COLOURS[-1], COLOURS[2]))
        yield Chart(
            f"moved-{classifier}",
            f"{name}: before and after correction",
            svg,
            moved,
            "The mean of both methods. Unequal bars mark features that the corrections moved.",
        )


def row_section(local: pd.DataFrame, titles: Mapping[str, str]) -> Section:
    row, row_id, label = local[["row", "id", "label"]].iloc[0]
    blocks: list[str | Listing | Chart] = [
        "This row has no label." if pd.isna(label) else f"This row is labelled {label!r}.",
        "Bars to the right speak for the predicted class. SHAP shows how far this row's values move that "
        "class's probability from the average. So does LIME for a category, but for a number it shows what a "
        "rise of one standard deviation would do, so the two signs can differ.",
    ]
    if local["trained_on"].iloc[0]:
        blocks.append("The classifiers were trained on this row, so they may simply remember its label.")
    for classifier, lines in local.groupby("classifier", sort=False):
        sizes = lines[list(METHODS)].abs()
        spearman = correlations(sizes["lime"], sizes["shap"])["spearman"]
        lines = lines.loc[(sizes / sizes.sum()).sum(axis=1).sort_values(ascending=False, kind="stable").index]
        predicted, probability = lines[["predicted", "probability"]].iloc[0]
        blocks.append(
            Chart(
                f"row-{row}-{classifier}",
                f"{CLASSIFIERS[classifier]} predicts {predicted!r} ({probability:.0%})",
                figures.local_bars(_titled(lines, titles)),
                lines,
                f"Sizes of the weights: {verdict(spearman, len(lines))} (Spearman {_coefficient(spearman)}).",
            )
        )
    return Section(f"Row {row}" if pd.isna(row_id) else f"Row {row} ({row_id})", blocks)


def _titled(lines: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    return lines.assign(feature=[titles.get(name, name) for name in lines["feature"]])


def _baseline(study: Study) -> float:
    return float(np.mean(study.design.test_codes == np.bincount(study.design.train_codes).argmax()))


def _coefficient(value: float) -> str:
    return "–" if np.isnan(value) else f"{value:.2f}"
