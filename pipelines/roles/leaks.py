"""The one leak screen: from which of the things that experts would see could they tell a given label?"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pandas as pd

from pipelines.inputs.images.summary import Picture
from pipelines.roles.clues import OF_PREDICTED, OPINION
from pipelines.roles.leak_record import Example, Leak
from pipelines.roles.leak_rules import BEYOND_CHANCE, Given, Rule, lookups, ranges, recoding
from pipelines.roles.leak_words import naming_rows, word_rules, words_in
from pipelines.roles.record import Roles
from pipelines.roles.trace_names import trace_names
from pipelines.roles.units import units_of
from pipelines.roles.words import words_of
from pipelines.tables.columns import FEW_CODES
from pipelines.tables.limits import FEW_CLASSES
from pipelines.tables.numerals import MISSING_MARKS
from pipelines.tables.readable import NONE_TICKED, readable
from pipelines.tables.spellings import cut_out, fold, tidy
from pipelines.tables.table import Table
from pipelines.tables.values import read_classes

# The strength at which a rule is a leak. Good measurements reach 0.8; codes and gaps seldom do by right.
CODE, MEASUREMENT = 0.7, 0.85
# The share of a class that is enough, where a rule never picks another: for a mere presence or a word, and
# for the values of a category.
SOME, HALF = 0.2, 0.5
PRESENCE_BEYOND_CHANCE = 11  # p < 0.001, as it is one rule and not the best of many
SCORE_SKILL = 0.3  # of a number that is taken, just as it stands, for a probability
FEW_LEVELS = 3
MOST_ROWS, MOST_TEXTS, EXAMPLES = 10_000, 3_000, 4

Evidence = Iterator[tuple[str, np.ndarray]]  # a reason, with the rows that show it


def safe_to_show(table: Table, names: Sequence[str], roles: Roles) -> tuple[str, ...]:
    telling = {leak.column for leak in screen_columns(table, names, roles)}
    return tuple(name for name in names if name not in telling)


def screen_columns(table: Table, names: Sequence[str], roles: Roles) -> list[Leak]:
    """Each column is judged alone, and on the table's sample, so pages and workers find the same."""
    sample = table.sample()
    subjects = _subjects(sample, roles)
    leaks: dict[str, Leak] = {}
    for label in roles.labels:
        rows, given = labelled_sample(sample, label, subjects, MOST_ROWS)
        leaks |= column_leaks(
            sample, [name for name in names if name not in leaks], rows, label, given, roles
        )
    return [_numbered(leaks[name], table.sampled_rows()) for name in names if name in leaks]


def _numbered(leak: Leak, sampled: np.ndarray) -> Leak:
    """With its examples' rows in the whole table, and not in the sample."""
    rows = [replace(one, row=one.row and int(sampled[one.row - 1]) + 1) for one in leak.examples]
    return replace(leak, examples=rows)


def column_leaks(
    table: Table, names: Sequence[str], rows: np.ndarray, label: str, given: Given, roles: Roles
) -> dict[str, Leak]:
    """The columns whose cells in these rows tell the `given` labels."""
    if not len(rows):
        return {}
    branched = [name for name in names if label in table.about(name).follows]
    leaks = dict(_branch_leaks(table, branched, rows, label, given))
    for name in (name for name in names if name not in branched):
        for reason, shown_by in islice(
            _column_evidence(table, name, rows, label, given, name in roles.text), 1
        ):
            cell = table.text(name).iloc[rows].iat.__getitem__
            leaks[name] = Leak(name, label, reason, examples(cell, shown_by, given, rows))
    boxes = [name for name in names if name not in leaks and table.about(name).box]
    return leaks | dict(_line_leaks(table, boxes, rows, label, given))


def screen_images(table: Table, pictures: Sequence[Sequence[Picture]], roles: Roles) -> Leak | None:
    """`pictures` has those of each row. What they depict is for the experts to judge."""
    subjects = _subjects(table, roles)
    for label in roles.labels:
        rows, given = labelled_sample(table, label, subjects, len(table))
        own = [pictures[row] for row in rows]
        for reason, shown_by in _image_evidence(own, given):
            seen = [_pictures_in_words(each) for each in own]
            return Leak(None, label, reason, examples(seen.__getitem__, shown_by, given, rows))
    return None


def _branch_leaks(
    table: Table, names: Sequence[str], rows: np.ndarray, label: str, given: Given
) -> Iterator[tuple[str, Leak]]:
    """These need no statistics: one filled cell can be enough."""
    reason = "the data dictionary asks or calculates it according to the label"
    for line in readable(table, names, rows):
        filled = ~np.isin(np.array(line.texts, object), ["", NONE_TICKED])
        seen = examples(line.texts.__getitem__, filled, given, rows)
        question = line.name * line.is_checkboxes
        yield from ((name, Leak(name, label, reason, seen, question=question)) for name in line.columns)


def _line_leaks(
    table: Table, boxes: Sequence[str], rows: np.ndarray, label: str, given: Given
) -> Iterator[tuple[str, Leak]]:
    """Checkboxes are read as one line, which can tell what none of them does alone."""
    for line in readable(table, boxes, rows):
        texts = np.array(line.texts, object)
        evidence = chain(
            presence("whether any box is ticked", ~np.isin(texts, ["", NONE_TICKED]), given, HALF),
            _code_evidence("the choice of boxes", pd.factorize(texts)[0], given),
        )
        for reason, shown_by in islice(evidence, len(line.columns) > 1):
            seen = examples(texts.__getitem__, shown_by, given, rows)
            yield from ((name, Leak(name, label, reason, seen, question=line.name)) for name in line.columns)


def _subjects(table: Table, roles: Roles) -> np.ndarray:
    measured = [name for name in roles.plain_features if name not in roles.categorical]
    return units_of(table, roles.group, measured, roles.near_copies)


def labelled_sample(
    table: Table, label: str, subjects: np.ndarray, most: int, among: np.ndarray | bool = True
) -> tuple[np.ndarray, Given]:
    classes = read_classes(table, label)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(among & (classes.codes >= 0)))[:most]
    return rows, Given(classes.names, classes.codes[rows], subjects[rows])


def _column_evidence(
    table: Table, name: str, rows: np.ndarray, label: str, given: Given, is_read: bool
) -> Evidence:
    """`is_read`: it is a text that the model learns from, so its words are expected to bear on the label."""
    if name in trace_names(table.names):
        yield "it comes from an earlier audit", np.ones(len(rows), bool)
    column, distinct = table.column(name), table.distinct(name)
    keys, used = pd.factorize(distinct.indices[rows])
    if len(used) < 2:
        return
    if column.kind == "number":
        numbers = column.numbers[rows]
        yield from presence("whether it is filled in", ~np.isnan(numbers), given)
        yield from _number_evidence(numbers, keys, given)
        texts = distinct.cells.take(used).to_pylist() if len(used) <= len(given.classes) + 1 else []
    else:
        texts = [fold(text) for text in distinct.cells.take(used).to_pylist()]
        marks = {*MISSING_MARKS, *map(fold, table.options.missing)}
        yield from presence(
            "whether it is filled in", ~np.isin(np.array(texts, object), [*marks])[keys], given
        )
    if texts:
        codes = table.about(label).codes
        yield from _text_evidence(texts, keys, given, column.kind, HALF if is_read else SOME, codes)
    is_prediction = OPINION.search(words_of(name)) and not OF_PREDICTED.search(name)
    own, labels = ([words_of(each), words_of(table.about(each).display.name)] for each in (name, label))
    if is_prediction or any(f" {words} " in f" {each} " for words in filter(None, labels) for each in own):
        rules = ranges(column.numbers[rows], given) if column.kind == "number" else lookups(keys, given)
        for rule in rules:
            if rule.surprise >= BEYOND_CHANCE:
                yield "it is named like the label or a prediction, and goes with the label", rule.hits


def _number_evidence(numbers: np.ndarray, keys: np.ndarray, given: Given) -> Evidence:
    variety, by_range = keys.max() + 1, list(ranges(numbers, given))
    if variety > 2:
        yield from presence("whether it is 0", numbers != 0, given, HALF)
    # That a small class lies at one end of a measurement is ordinary: the largest beans are of one variety.
    large = [rule for rule in by_range if len(given.classes) == 2 or rule.members.mean() >= SOME]
    yield from telling("the range of its value", large, given, MEASUREMENT)
    if variety == 2:
        yield from _code_evidence("its value", keys, given, HALF)
    elif variety <= len(keys) / 3:
        # Values that tell far more than their order does are codes; so are a few levels, such as doses.
        best = max(rule.strength for rule in by_range)
        for rule in filter(None, [*lookups(keys, given), recoding(keys, given)]):
            if rule.strength > best + 0.2 or len(np.unique(keys[rule.picked])) <= FEW_LEVELS:
                yield from telling(
                    "its value", [rule], given, CODE if rule.strength > best + 0.2 else MEASUREMENT
                )
    if variety > FEW_CODES and np.nanmin(numbers) >= 0 and (top := np.nanmax(numbers)) <= 100:
        known = ~np.isnan(numbers)
        scores = numbers[known] / (1 if top <= 1 else 100)
        for code, name in enumerate(given.classes):
            members = given.codes[known] == code
            if np.mean((scores - members) ** 2) < (1 - SCORE_SKILL) * members.var():
                rule = Rule(known & (numbers > top / 2), given.codes == code)
                if rule.surprise >= BEYOND_CHANCE:
                    yield f"it reads like a model's probability of “{name}”", _shown_by(rule)


def _text_evidence(
    texts: list[str], keys: np.ndarray, given: Given, kind: str, enough: float, codes: Mapping[str, str]
) -> Evidence:
    """A note may name a class by its words, or by its entry in `codes`."""
    # Keys count up in the order of the rows, which is random, so the first texts are a sample.
    few = slice(int(np.argmax(keys == MOST_TEXTS)) or None)
    cells = [words_in(text) for text in texts[:MOST_TEXTS]]
    part = Given(given.classes, given.codes[few], given.subjects[few])
    coded = [replace(part, classes=tuple(codes.get(name, name) for name in part.classes))]
    for spelled in [part, *coded * (bool(codes) and kind != "number")] * (kind != "date"):
        if (naming := naming_rows(cells, keys[few], spelled)).any():
            yield f"it names the row's own class in {naming.sum():,} of {len(naming):,} rows", naming
    if kind == "number":
        return
    yield from _code_evidence("its value", pd.factorize(np.array(texts, object))[0][keys], given, HALF)
    if kind == "date":
        for day_first in (True, False):
            dates = pd.to_datetime(texts, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
            seconds = np.asarray((dates - pd.Timestamp(0, tz="UTC")).total_seconds())[keys]
            yield from telling("its date", ranges(seconds, given), given, CODE)
            for period in (dates.year * 12 + dates.month, dates.day_of_week):
                yield from _code_evidence("its date", pd.factorize(period.fillna(-1))[0][keys], given)
    if len(texts) > FEW_CODES:
        for length in range(1, 7):
            for place, cut in (("start", slice(length)), ("end", slice(-length, None))):
                parts = pd.factorize(np.array([text[cut] for text in texts], object))[0]
                yield from _code_evidence(f"the {place} of its value", parts[keys], given)
        shapes = [re.sub(r"\d", "0", re.sub(r"[^\W\d]", "a", text[:40])) for text in texts]
        yield from _code_evidence("the form of its value", pd.factorize(np.array(shapes))[0][keys], given)
        order = np.argsort(np.argsort(np.array(texts, object)))[keys].astype(float)
        yield from telling("the order of its values", ranges(order, given), given, CODE)
    if (is_prose := max(map(len, cells)) > 3) or len(texts) > FEW_CODES:
        rules = word_rules(cells, keys[few], part)
        yield from telling("its wording", rules, part, CODE, enough if is_prose else HALF)


def _image_evidence(pictures: list[Sequence[Picture]], given: Given) -> Evidence:
    counts = np.array([len(each) for each in pictures])
    yield from presence("having an image", counts > 0, given, 0)
    having = np.flatnonzero(counts)
    if not len(having):
        return
    part = Given(given.classes, given.codes[having], given.subjects[having])
    width, height, is_grey = np.array([pictures[row][0][1:] for row in having], int).T
    for what, values in {
        "their number": counts[having],
        "their size": width * (height.max() + 1) + height,
        "their shape": np.round(100 * width / height),
        "whether they are in colour": is_grey,
    }.items():
        for reason, rows in (
            *_code_evidence(what, pd.factorize(values)[0], part, HALF),
            *telling(what, ranges(values.astype(float), part), part, CODE),
        ):
            yield reason, np.isin(np.arange(len(counts)), having[rows])


def presence(what: str, present: np.ndarray, given: Given, enough: float = SOME) -> Evidence:
    """A tumour has a size, a dose or a photograph only where there is one."""
    if present.any() and not present.all():
        rules = [
            Rule(side, given.codes == code) for side in (present, ~present) for code in np.unique(given.codes)
        ]
        yield from telling(what, rules, given, CODE, enough, PRESENCE_BEYOND_CHANCE)
        yield from telling(what, [recoding(present.astype(int), given)], given, CODE)


def _code_evidence(what: str, keys: np.ndarray, given: Given, enough: float | None = None) -> Evidence:
    if keys.any():
        yield from telling(what, [*lookups(keys, given), recoding(keys, given)], given, CODE)
        if enough:
            yield from telling(what, lookups(keys, given, only_pure=True), given, CODE, enough)


def telling(
    what: str,
    rules: Iterable[Rule | None],
    given: Given,
    strength: float,
    enough: float | None = None,
    surprise: float = BEYOND_CHANCE,
) -> Evidence:
    """The rules of that strength, and the pure ones that pick `enough` of their class."""
    if len(given.classes) > FEW_CLASSES:  # among hundreds of small classes, some fit a rule by chance
        surprise += 2 * np.log(len(given.classes))
    for rule in filter(None, rules):
        tells = rule.strength >= strength or (enough is not None and rule.coverage >= enough and rule.is_pure)
        if tells and rule.surprise >= surprise:
            classes = " or ".join(f"“{given.classes[code]}”" for code in np.unique(given.codes[rule.members]))
            counts = f"{rule.hits.sum():,} of {rule.members.sum():,} rows of {classes}"
            strays = f"{(rule.picked & ~rule.members).sum():,} of the {(~rule.members).sum():,} others"
            yield f"{what} picks out {counts}, and {strays}", _shown_by(rule)


def _shown_by(rule: Rule) -> np.ndarray:
    return np.asarray(rule.picked == rule.members)


def examples(
    seen: Callable[[int], object], shown_by: np.ndarray, given: Given, places: np.ndarray
) -> list[Example]:
    """The classes take turns. `places` has the table row that each is seen in."""
    rows = np.flatnonzero(shown_by)
    turn = pd.Series(rows).groupby(given.codes[rows]).cumcount().to_numpy()
    first = rows[np.argsort(turn, kind="stable")][: max(EXAMPLES, min(len(given.classes), 2 * EXAMPLES))]
    names = [
        (int(row), given.classes[given.codes[row]]) for row in sorted(first, key=given.codes.__getitem__)
    ]
    found = (Example(_excerpt(str(seen(row)), name), name, int(places[row]) + 1) for row, name in names)
    return list(dict.fromkeys(found))


def _excerpt(text: str, name: str, length: int = 160) -> str:
    """Of a long text, the part around the name of the class."""
    text = tidy(text)
    if len(text) <= length:
        return text
    mention = re.search(rf"(?i)(?<!\w)(?<!\d[.,]){re.escape(name)}(?![.,]?\d)", text)
    start = max(0, mention.start() - length // 2) if mention else 0
    return cut_out(text, start, length)


def _pictures_in_words(pictures: Sequence[Picture]) -> str:
    if not pictures:
        return "no image"
    _, width, height, is_grey = pictures[0]
    count = "1 image" if len(pictures) == 1 else f"{len(pictures)} images"
    return f"{count}, {width} by {height} pixels, {'grey' if is_grey else 'in colour'}"
