"""The columns that tell one subject's rows apart: the event or visit, and a form's repetitions."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from pipelines.roles.codes import Codes
from pipelines.roles.words import plain
from pipelines.tables.table import Table

VISITS = (
    r"event|visit[ae]?|session|encounter|occasion|trial|wave|round|time ?point|follow ?up|ereignis|besuch"
    r"|termin|(mess)?zeitpunkt|sitzung|versuch|welle|evenement|seance|essai|evento|sesion|sessao|sessione"
    r"|bezoek|meetmoment|besok|wizyta|визит|访视"
)
REPETITION = re.compile(r"(\w+ )?(repeat|repetition|instance)( (instrument|instance|key|nr|no|number))?")
VISIT = re.compile(rf"(\w+ (?=\w+ name)|study )?({VISITS}|vis) ?(name|id|nr|no|num|number|nummer|code|seq)?")
SCHEDULE = re.compile(r"(study )?(day|week|month|year|tag|woche|monat|jour|semaine|mois|semana|mes)s?")
VISIT_VALUE = re.compile(
    rf"\b({VISITS}|baseline|screening|pre|post)(\b|\d)|^([tv]|fu|{SCHEDULE.pattern}) ?\d+$"
)
TIME = re.compile(rf"{SCHEDULE.pattern}|time|zeit|(days?|weeks?|months?|years?|time) (since|after|from) .+")
MOST_SCHEDULED = 30  # with more values, `day` measures time
MOST_COLUMNS, MOST_TRIED = 3, 6


def find_occasions(table: Table, subject: str, names: Sequence[str]) -> tuple[str, ...]:
    """The fewest of `names` that name each row together with the subject, or none."""
    subjects = _values(table, subject)
    if not (table.text(subject).str.strip() != "").all() or _name_rows([subjects]):
        return ()
    ranks = {name: rank for name in names if (rank := occasion_rank(table, name, subject)) is not None}
    # A date alone would do today, but is mended more often than the name of a visit.
    ranked = sorted(ranks, key=ranks.__getitem__)[:MOST_TRIED]
    values = {name: _values(table, name) for name in ranked}
    sets = [each for size in range(1, MOST_COLUMNS + 1) for each in combinations(ranked, size)]
    for chosen in sorted(sets, key=lambda each: max(map(ranks.__getitem__, each))):
        if _name_rows([subjects, *(values[name] for name in chosen)]):
            # A later export may repeat a second form, so a repetition comes with all its columns.
            return tuple(name for name in ranked if name in chosen or ranks[name] == 0)
    return ()


def occasion_rank(
    table: Table, name: str, subject: str | None = None, *, any_time: bool = False
) -> int | None:
    """The lower, the surer that it says which visit a row is. A side or a condition is a feature instead,
    and so is a measured time, unless `any_time` will do."""
    words, column = plain(name), table.column(name)
    if REPETITION.fullmatch(words) or (VISIT.fullmatch(words) and not _is_outcome(table, name)):
        return 0
    if column.kind == "date" or (any_time and column.kind == "number" and TIME.fullmatch(words)):
        return 2
    cells = table.distinct(name).cells
    if len(cells) <= MOST_SCHEDULED:
        told = [bool(VISIT_VALUE.search(plain(cell))) for cell in cells.to_pylist()]
        if SCHEDULE.fullmatch(words) or 2 * sum(told) > len(told):
            return 1
    return 1 if subject and column.kind == "number" and _counts_visits(table, name, subject) else None


def _is_outcome(table: Table, name: str) -> bool:
    """In a survival table, `event` says whether it happened."""
    column = table.column(name)
    return plain(name) == "event" and column.kind == "number" and np.nanmax(column.numbers) <= 1


def _counts_visits(table: Table, name: str, subject: str) -> bool:
    """1, 2, 3 within each subject. If all have equally many, it may as well be the level of a treatment."""
    numbers = table.column(name).numbers
    if np.nanmin(numbers) not in (0, 1) or not 2 < np.nanmax(numbers) < len(numbers) / 2:
        return False
    codes = Codes.of(table, subject)
    if codes is None or codes.is_regular:
        return False
    places = pd.Series(numbers).groupby(codes.rows).rank(method="first") - 1
    return bool((places == numbers - np.nanmin(numbers)).mean() > 0.8)


def _values(table: Table, name: str) -> np.ndarray:
    return pd.factorize(table.text(name).str.strip())[0]


def _name_rows(columns: Sequence[np.ndarray]) -> bool:
    return not pd.DataFrame(dict(enumerate(columns))).duplicated().any()
