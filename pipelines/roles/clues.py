"""What a column's name and cells suggest about its role."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from pipelines.errors import InputError
from pipelines.inputs.sensors.layout import SUBJECT_NAME
from pipelines.tables.columns import FEW_CODES
from pipelines.tables.limits import MAX_CLASSES
from pipelines.tables.spellings import PLAIN_NUMBER, Categories, fold
from pipelines.tables.table import Table
from pipelines.tables.values import read_classes

ID = re.compile(r"(.* )?(id|uuid|nr|key)|id .*|index|row|no|case|record|sample|mrn|unnamed 0|column 1")
LABEL = re.compile(
    r"\b(labels?|class|classes|classification|target|outcome|diagnosis|diagnose|klasse|befund|gold|truth)\b"
)
OPINION = re.compile(r"\b(gold|truth|predicted|prediction|pred|probability|consensus|suggested)\b")
VERSION = re.compile(r"(true|given|corrected|original|old|noisy|clean) (label|class|diagnosis)")
RATER = re.compile(r"(original )?(rater|annotator|labell?er|(rated|labell?ed) by|bewerter|untersucher)( id)?")
TRACE = re.compile(
    r".+ \((given|source|sent as|votes|after round \d+)\)( \(\d+\))?"
)  # added by the traced export
NEGATIVE = re.compile(
    r"(not?|non|nein|kein\w*|neg|negative?|normal|healthy|gesund|benign|control|absent)\b.*"
)
MAX_PROPOSED_LABELS = 3


def why_no_feature(table: Table, name: str, labels: Sequence[str]) -> str | None:
    """The reason to leave a column out unless the user asks for it."""
    if TRACE.fullmatch(name):
        return "comes from an earlier audit"
    if is_id(table, name):
        return "looks like an id"
    if is_subject(table, name):
        return "looks like a subject; make it the group to keep each subject's rows in one fold"
    column = table.column(name)
    if column.kind in ("date", "text"):
        return "holds dates" if column.kind == "date" else "holds free text or ids"
    unnamed = not table.header[table.positions[name]].strip() and table.header_line is not None
    if unnamed and 2 * (table.text(name).str.strip() != "").sum() < len(table):
        return "has no name and few values"
    version = OPINION.search(words_of(name)) or VERSION.fullmatch(words_of(name))
    if version and any(same_classes(table, name, label) for label in labels):
        return "looks like another version of the label"
    return None


def is_id(table: Table, name: str) -> bool:
    words = words_of(name)
    if not (ID.fullmatch(words) or SUBJECT_NAME.fullmatch(words)):
        return False
    cells = table.text(name).str.strip()
    if not cells.is_unique or (cells == "").any():
        return False
    numbers = table.column(name).numbers
    if words == "column 1" and not np.isnan(numbers).all():  # unnamed: only a running number is an id
        return bool((np.diff(numbers) == 1).all())
    return not (numbers % 1 > 0).any()


def is_subject(table: Table, name: str) -> bool:
    words = words_of(name)
    return bool(SUBJECT_NAME.fullmatch(words) or words == "id") and len(table.distinct(name).cells) >= 10


def is_rater(name: str) -> bool:
    return bool(RATER.fullmatch(words_of(name)))


def likely_labels(candidates: Mapping[str, Sequence[str]]) -> list[str]:
    """Among columns with few classes: those audited before or named like a label, else the last few alike."""
    if audited := [name for name in candidates if f"{name} (given)" in candidates]:
        return audited
    names = [name for name in candidates if not TRACE.fullmatch(name) and not is_rater(name)]
    names = [name for name in names if not OPINION.search(words_of(name))] or names
    if named := [name for name in names if LABEL.search(words_of(name))]:
        return named[-MAX_PROPOSED_LABELS:]
    if not names:
        return []
    classes = candidates[names[-1]]
    twins = [name for name in names if candidates[name] == classes]
    in_words = not all(PLAIN_NUMBER.fullmatch(name) for name in classes)
    return twins if in_words and twins == names[-len(twins) :][-MAX_PROPOSED_LABELS:] else names[-1:]


def likely_positive(classes: Sequence[str]) -> str:
    """Of two classes, the finding: `abnormal` although it sorts before `normal`."""
    first, second = (bool(NEGATIVE.fullmatch(words_of(name))) for name in classes)
    return classes[0] if second and not first else classes[1]


def classes_if_few(table: Table, name: str) -> Categories | None:
    """The column's classes, if it could be a label column."""
    try:
        classes = read_classes(table, name)
    except InputError:
        return None
    return classes if 2 <= len(classes.names) <= MAX_CLASSES else None


def is_discrete(table: Table, name: str) -> bool:
    """Words or a few whole numbers, unlike a measurement that happens to have few values."""
    column = table.column(name)
    if column.kind != "number":
        return column.kind == "category"
    return (
        len(table.distinct(name).cells) <= min(2 * FEW_CODES, len(table) / 2)
        and not (column.numbers % 1 > 0).any()
    )


def same_classes(table: Table, name: str, label: str) -> bool:
    classes = classes_if_few(table, name)
    return classes is not None and {*map(fold, classes.names)} == {
        *map(fold, read_classes(table, label).names)
    }


def words_of(name: str) -> str:
    """`PatientID` and `patient_id` as `patient id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
