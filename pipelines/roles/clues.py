"""What a column's name hints at. A hint lowers the evidence that a role needs."""

import re

from pipelines.errors import InputError
from pipelines.roles.words import words_of
from pipelines.tables.limits import FEW_CLASSES
from pipelines.tables.spellings import Categories
from pipelines.tables.table import Table
from pipelines.tables.values import SPELLINGS_A_CLASS, read_classes

ID = re.compile(r"(.* )?(id|uuid|nr|key)|id .*|index|row|no|case|record|sample|mrn|unnamed 0")
LABEL = re.compile(
    r"\b(labels?|class|classes|classification|target|outcome|diagn[oó][sz]\w*|klasse|befund|gold|truth"
    r"|classe|clase|etiqueta|étiquette|диагноз|класс|诊断|診断|标签)\b"
)
OCCASION = re.compile(r"(visit|session|trial|repeat|wave|time ?point|day|week|month|year)( nr| no| number)?")
OPINION = re.compile(r"\b(gold|truth|predicted|prediction|pred|probability|consensus|suggested)\b")
OF_PREDICTED = re.compile(r"(?i)(%|percent|pct)[\W_]*(of[\W_]*)?pred")  # as lung function is reported
VERSION = re.compile(r"(true|given|corrected|original|old|noisy|clean) (label|class|diagnosis)")
RATERS = (
    r"rater|annotator|labell?er|reader|reviewer|grader|observer|examiner|assessor|expert|radiologist"
    r"|pathologist|bewerter|untersucher|befunder|[ée]valuateur|evaluador|avaliador|valutatore|beoordelaar"
)
RATER = re.compile(rf"(original )?({RATERS}|(rated|labell?ed|read|graded) by)( id| name| initials)?")
VOTE = re.compile(rf"\b({RATERS}|vote|opinion)(\b|\d)")


def is_rater(name: str) -> bool:
    return bool(RATER.fullmatch(words_of(name)))


def is_opinion(name: str) -> bool:
    words = words_of(name)
    return bool(OPINION.search(words) or VERSION.fullmatch(words) or VOTE.search(words))


def is_label(name: str) -> bool:
    return bool(LABEL.search(words_of(name)))


def classes_if_few(table: Table, name: str, fewest: int = 2, most: int = FEW_CLASSES) -> Categories | None:
    """The column's classes, if it could be a label column."""
    if len(table.distinct(name).cells) > SPELLINGS_A_CLASS * most:
        return None
    try:
        classes = read_classes(table, name)
    except InputError:
        return None
    return classes if fewest <= len(classes.names) <= most else None
