"""A logistic regression's coefficients, as odds ratios between two values of each feature.

The model sees numbers on a scale of its own, which need not be straight. So its slopes are not read
off: each fold's model is asked about two rows that differ in one feature.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from pipelines.audit.findings.wording import MOST_LISTED, NO_VALUE, span
from pipelines.audit.methods import method_of
from pipelines.audit.settings import AuditSettings
from pipelines.explain.features.variables import (
    MOST_CLASS_COLUMNS,
    MOST_SHOWN,
    Variable,
    level_text,
    listed_levels,
    number_style,
)
from pipelines.labelled import NO_LABEL, LabelColumn, LabelledData
from pipelines.models.predictor import Predictor
from pipelines.sections import Listing
from pipelines.tables.readable import is_ticked


def fold_log_odds(data: LabelledData, label: LabelColumn, predictor: Predictor) -> dict[str, np.ndarray]:
    """`contrasts` has lines of a feature's place, a reference value and another; they suit every fold.

    `log_odds` has what each adds to every class's log-probability, up to a constant.
    """
    is_encoded = list(predictor.columns.names) != list(data.features)
    if is_encoded or len(label.classes) > MOST_LISTED:
        return {}
    rows = label.all_codes != NO_LABEL
    subjects = None if data.groups is None else data.groups[rows]
    found = [
        (place, *pair)
        for place, (_, values) in enumerate(data.features.items())
        for pair in _contrasts(values[rows], subjects)
    ]
    contrasts = np.array(found, float).reshape(-1, 3)
    places = contrasts[:, 0].astype(int)
    usual = np.full(data.features.shape[1], np.nan)
    usual[places] = contrasts[:, 1]
    changed = np.tile(usual, (len(contrasts) + 1, 1))
    changed[np.arange(len(contrasts)), places] = contrasts[:, 2]
    chances = predictor.predict_matrix(changed)
    logs = np.log(np.where(chances > 0, chances, np.nan))  # a fold may have had no row of a class
    return {"contrasts": contrasts, "log_odds": logs[:-1] - logs[-1]}


def _contrasts(values: pd.Series, subjects: np.ndarray | None) -> list[tuple[float, float]]:
    """Categories go by their codes."""
    levels = listed_levels(values, subjects)
    if levels is None:
        low, high = values.quantile([0.25, 0.75], interpolation="nearest")
        if low == high:
            high = values[values != low].quantile(0.5, interpolation="nearest")
        return [(min(low, high), max(low, high))]
    codes = np.array(levels, float) if values.dtype == float else values.cat.categories.get_indexer(levels)
    reference = values.value_counts()[levels].argmax() if len(levels) > 2 else 0
    return [(codes[reference], code) for code in codes if code != codes[reference]]


def odds_ratio_blocks(
    outputs: Sequence[Mapping[str, np.ndarray]],
    features: pd.DataFrame,
    variables: Sequence[Variable],
    label: LabelColumn,
    settings: AuditSettings,
) -> list[str | Listing]:
    """`outputs` are those of each fold's plain training."""
    if not all("log_odds" in each for each in outputs):
        return [
            "No coefficients are listed. They are given for a model of numbers and categories alone, with up "
            f"to {MOST_LISTED} classes."
        ]
    reference, others = _compared_classes(label)
    data = pd.DataFrame(_lines(outputs, features, variables, label, reference, others))
    if data.empty:
        return []
    kept = data
    strength = np.log(data["odds_ratio"]).abs().groupby(data["contrast"]).max()
    caption = (
        "Odds ratios with the other features held equal. Numbers compare the third quartile with the first "
        "or, where those are the same, that value with the median of the others. The CSV adds the "
        "coefficients (log odds ratios) and the average odds ratio per unit between the two values."
    )
    if len(outputs) > 1:
        caption += (
            f" Each is the geometric mean over {len(outputs)} folds, with the lowest and highest in "
            "brackets. That is no confidence interval: the folds share most of their training rows."
        )
    if len(strength) > MOST_SHOWN:
        kept = data[data["contrast"].isin(strength.nlargest(MOST_SHOWN).index)]
        caption += f" These are the {MOST_SHOWN} furthest from 1 of {len(strength):,}; the CSV has all."
    if len(others) > MOST_CLASS_COLUMNS:
        caption += f" Only the first {MOST_CLASS_COLUMNS} classes are shown; the CSV has all."
    compared = "each class" if len(others) > 1 else f"“{label.classes[others[0]]}”"
    title = f"Odds ratios for {label.name}: {compared} against “{label.classes[reference]}”"
    shown = _shown(kept, is_single=len(others) == 1, has_folds=len(outputs) > 1)
    return [_caution(settings), Listing("odds-ratios", title, shown, caption, data.drop(columns="contrast"))]


def _compared_classes(label: LabelColumn) -> tuple[int, list[int]]:
    if label.positive is not None:
        return 1 - label.positive, [label.positive]
    sizes = np.bincount(label.all_codes[label.all_codes != NO_LABEL], minlength=len(label.classes))
    present = [code for code in label.listing if sizes[code]]
    reference = present[0] if label.order else int(sizes.argmax())
    return reference, [code for code in present if code != reference]


def _lines(
    outputs: Sequence[Mapping[str, np.ndarray]],
    features: pd.DataFrame,
    variables: Sequence[Variable],
    label: LabelColumn,
    reference: int,
    others: Sequence[int],
) -> Iterator[dict[str, object]]:
    by_column = {each.column: each for each in variables}
    log_odds = np.array([each["log_odds"] for each in outputs])
    for contrast, (place, start, end) in enumerate(outputs[0]["contrasts"]):
        values = features.iloc[:, int(place)]
        if (variable := by_column.get(str(values.name))) is None:
            continue
        (before, after), sign = _value_texts(values, start, end), 1
        if variable.question:
            before, after, sign = "not ticked", "ticked", 1 if is_ticked(after) else -1
        for code in others:
            folds = sign * pd.Series(log_odds[:, contrast, code] - log_odds[:, contrast, reference])
            yield {
                "contrast": contrast,
                "feature": variable.title,
                "value": after,
                "reference_value": before,
                "class": label.classes[code],
                "reference_class": label.classes[reference],
                "odds_ratio": np.exp(folds.mean()),
                "lowest": np.exp(folds.min()),
                "highest": np.exp(folds.max()),
                "odds_ratio_per_unit": _per_unit(folds.mean(), end - start, values, variable),
                **{f"coefficient_fold_{fold}": each for fold, each in enumerate(folds, 1)},
            }


def _per_unit(log_odds: float, step: float, values: pd.Series, variable: Variable) -> float:
    if values.dtype != float or variable.question:
        return np.nan
    with np.errstate(over="ignore"):  # a unit may be far more than the feature's range
        return np.exp(log_odds / step)


def _value_texts(values: pd.Series, start: float, end: float) -> list[str]:
    if values.dtype == float:
        return [format(each, number_style([start, end])) for each in (start, end)]
    return [level_text(values.cat.categories[int(each)]) for each in (start, end)]


def _shown(data: pd.DataFrame, *, is_single: bool, has_folds: bool) -> pd.DataFrame:
    def cell(line: pd.Series) -> str:
        if np.isnan(line["odds_ratio"]):
            return NO_VALUE
        mean, low, high = (_ratio_text(line[key]) for key in ("odds_ratio", "lowest", "highest"))
        return mean + f" ({span(low, high)})" * has_folds

    classes = data["class"].unique()[:MOST_CLASS_COLUMNS]
    lines = [
        [
            lines["feature"].iloc[0],
            f"{lines['value'].iloc[0]} against {lines['reference_value'].iloc[0]}",
            *(cell(line) for _, line in lines[: len(classes)].iterrows()),
        ]
        for _, lines in data.groupby("contrast")
    ]
    headings = ["Odds ratio" + " (range over folds)" * has_folds] if is_single else classes
    return pd.DataFrame(lines, columns=["Feature", "Compared", *headings])


def _ratio_text(ratio: float) -> str:
    return format(
        ratio, ",.0f" if ratio >= 100 else ".1f" if ratio >= 10 else ".2f" if ratio >= 0.1 else ".2g"
    )


def _caution(settings: AuditSettings) -> str:
    return (
        "The odds ratios below describe this prediction model, under plain training on the given labels. "
        f"{method_of(settings).preparation} came before the fit, and a ridge penalty (C = 1) pulled the "
        "ratios towards 1. Correlated features share their weight. To estimate effects with confidence "
        "intervals, fit an unpenalised model to the corrected file."
    )
