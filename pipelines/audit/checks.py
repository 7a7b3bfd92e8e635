"""Reasons to doubt an audit, each as a sentence for the admin."""

from collections.abc import Iterator

import numpy as np

from pipelines.audit.settings import FOLDS, OWN, AuditSettings
from pipelines.inputs.texts.mentions import share_naming_own_class
from pipelines.labelled import NO_FOLD, NO_LABEL, TRAINING_ONLY, LabelColumn, LabelledData
from pipelines.models.identical import identical_rows
from pipelines.tables.spellings import first_few

# Held-out predictions share training rows, so the score varies about 1.4 times as much as a normal one.
CHANCE_SCORE = 3.5
NAMED = 5
STATES_LABEL = 0.5


def learned_classes(label: LabelColumn, folds: np.ndarray, settings: AuditSettings) -> np.ndarray:
    """No model learns a class from a handful of rows, so its doubts about them say nothing."""
    if settings.classifier == OWN:  # it may have learned from any number
        return np.ones(len(label.classes), bool)
    taught = folds != NO_FOLD if label.aside is None else folds == TRAINING_ONLY
    return np.bincount(label.all_codes[taught], minlength=len(label.classes)) >= FOLDS


def table_warnings(
    data: LabelledData, label: LabelColumn, learned: np.ndarray, settings: AuditSettings
) -> Iterator[str]:
    if settings.classifier == OWN:
        yield from data.cautions
        return
    partners = conflicting_partners(data, label)
    if len(rows := np.flatnonzero(partners >= 0)):
        like = "have the same features as" if data.copies is None else "are near-duplicates of"
        listed = "" if data.copies is None else " The column conflicting_row of the flags pairs them up."
        yield (
            f"{len(rows):,} rows {like} another row but {'' if data.copies is None else 'have '}a different "
            f"{label.name!r}, for example rows {rows[0] + 1} and {partners[rows[0]] + 1}. Either a label is "
            f"wrong, or the features cannot tell them apart.{listed}"
        )
    if data.contents and (lacking := np.flatnonzero(data.contents.lacking & (label.codes != NO_LABEL))).size:
        basis = "their other features" if data.features.shape[1] else "how common their class is"
        yield (
            f"Rows without any text or image ({len(lacking):,}, the first being row {lacking[0] + 1}) "
            f"are judged only by {basis}."
        )
    for name, texts in data.contents.texts.items() if data.contents else ():
        if (share := share_naming_own_class(texts, label)) >= STATES_LABEL:
            yield (
                f"The text in {name!r} names the row's own {label.name!r} in {share:.0%} of rows. If it was "
                "written with the label in mind, the model reads the label off it and misses wrong ones."
            )
    counts = np.bincount(label.codes[label.codes != NO_LABEL], minlength=len(label.classes))
    if rare := [repr(label.classes[code]) for code in np.flatnonzero((counts > 0) & ~learned)]:
        which = "rows" if label.aside is None else "training rows"
        yield (
            f"{label.name!r} has fewer than {FOLDS} {which} of {first_few(rare, NAMED)}, too few for a "
            "model to judge. Check those rows yourself, or merge the class with another."
        )


def conflicting_partners(data: LabelledData, label: LabelColumn) -> np.ndarray:
    """For each row, the first one that is like it but has another label, or -1."""
    rows = np.flatnonzero(label.codes != NO_LABEL)
    patterns = identical_rows(data.features) if data.copies is None else data.copies
    first, dissenter, partners = np.full((3, len(label.codes)), -1)
    first[patterns[rows[::-1]]] = rows[::-1]
    differs = label.codes[rows] != label.codes[first[patterns[rows]]]
    dissenter[patterns[rows[differs][::-1]]] = rows[differs][::-1]
    partners[rows] = np.where(differs, first[patterns[rows]], dissenter[patterns[rows]])
    return partners


def beats_chance(codes: np.ndarray, probabilities: np.ndarray, folds: np.ndarray) -> bool:
    """A permutation test, in its normal approximation: do rows score higher on their own class?

    It works within folds, since a fold that is rich in one class leaves its model poor in that class.
    """
    total = variance = 0.0
    for fold in np.unique(folds):
        inside = folds == fold
        if inside.sum() > 1:
            given = np.eye(probabilities.shape[1])[codes[inside]]
            given -= given.mean(axis=0)
            predicted = probabilities[inside] - probabilities[inside].mean(axis=0)
            total += (given * predicted).sum()
            variance += ((given.T @ given) * (predicted.T @ predicted)).sum() / (inside.sum() - 1)
    return bool(total > CHANCE_SCORE * np.sqrt(variance) + 1e-12)


def has_collapsed(probabilities: np.ndarray) -> bool:
    """Whether nine rows in ten get nearly the same probability for every class."""
    relative_range = np.ptp(probabilities, axis=1) * probabilities.shape[1]
    return bool(np.quantile(relative_range, 0.9) < 0.2)
