"""Weigh what the cells say of the columns that the user has left open."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pipelines.errors import InputError
from pipelines.roles import clues, splits
from pipelines.roles.codes import Codes
from pipelines.roles.giveaways import find_giveaways
from pipelines.roles.identifiers import IDENTIFIER
from pipelines.roles.ids import counts_within, has_many_repeats, id_flaws, is_id
from pipelines.roles.occasions import find_occasions, occasion_rank
from pipelines.roles.opinions import find_opinions
from pipelines.roles.record import Doubt
from pipelines.roles.subjects import FEWEST_SUBJECTS, Comparison, find_subjects, names_too_few
from pipelines.roles.trace_names import trace_names
from pipelines.tables.spellings import shorten, some
from pipelines.tables.table import Table
from pipelines.tables.values import read_categories, read_classes

SUBJECT = "gathers the rows of one subject"
OCCASION = "says which of a subject's visits a row is"
FREE_TEXT = "holds free text or ids"


@dataclass
class Evidence:
    """Each step takes the columns that it can account for out of `free`."""

    table: Table
    labels: Sequence[str]
    free: list[str]
    single: dict[str, str | None]  # by role; None where the user has declined it
    id: tuple[str, ...] | None = None  # empty where the user has declined it
    reasons: dict[str, str] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    opinions: list[str] = field(default_factory=list)
    giveaways: list[str] = field(default_factory=list)
    _flawed_ids: list[str] = field(default_factory=list)
    _codes: dict[str, Codes | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.sample = self.table.sample()
        self.given = [read_classes(self.table, label).codes for label in self.labels]

    def take(self, name: str, reason: str, role: str = "") -> None:
        """The column gets the role, if that is still open, and is otherwise left out."""
        self.reasons[name] = reason
        if role:
            self.single.setdefault(role, name)
        if name in self.free:
            self.free.remove(name)

    def ask(self, names: Sequence[str], role: str, text: str) -> None:
        self.doubts.append(Doubt(tuple(names), role, text))
        self.free = [name for name in self.free if name not in names]

    def find_described(self) -> None:
        """The record's own field stays for now, as it may gather a subject's rows."""
        for name in list(self.free):
            about = self.table.about(name)
            if about.is_identifier and not about.is_record:
                self.take(name, IDENTIFIER)
            elif about.left_out:
                self.take(name, about.left_out)
            elif label := next((label for label in self.labels if label in about.follows), None):
                self.take(name, f"is asked or calculated according to the label {shorten(label)}")
                self.giveaways += [name] * (len(self.table.distinct(name).cells) > 1)

    def drop_identifiers(self, *, is_id_named: bool) -> None:
        """Results carry the id, so only the user can make an identifier part of it."""
        if not is_id_named and any(self.table.about(name).is_identifier for name in self.id or ()):
            self.id = ()
        for name in self.table.names:
            if self.table.about(name).is_identifier and name != self.single.get("group"):
                self.take(name, IDENTIFIER)

    def drop_traces(self) -> list[str]:
        """Before all else, since their votes would pass for a rater's and raise a question."""
        found = trace_names(self.table.names)
        traces = [name for name in self.free if name in found]
        for name in traces:
            self.take(name, "comes from an earlier audit")
        return traces

    def find_opinions(self, names: Sequence[str], ask: bool) -> None:
        for label in self.labels:
            sure, doubtful = find_opinions(self.sample, names, label)
            for name, share in sure.items():
                agreement = f" (it agrees on {share:.0%} of rows)" if share else ""
                self.take(name, f"looks like another opinion on {shorten(label)}{agreement}")
            self.opinions += [name for name in sure if name not in self.opinions]
            if ask and (asked := [name for name in doubtful if name in self.free]):
                self.ask(
                    asked,
                    "ignored",
                    f"{some(asked)} and the label {shorten(label)} agree on at least "
                    f"{int(100 * min(map(doubtful.__getitem__, asked)))}% of rows. Another opinion would "
                    "hide wrong labels, but a symptom or test result helps to find them.",
                )

    def find_plain_cases(self) -> None:
        table = self.table
        for name in list(self.free):
            unnamed = not table.heading(name).strip() and table.header_line is not None
            if self._is_constant(name):
                self.take(name, "is empty" if table.column(name).kind == "empty" else "never varies")
            elif splits.is_split(self.sample, name):
                self.take(name, "says which rows are for training and which for testing", "split")
            elif splits.numbers_folds(self.sample, name):
                self.take(name, "numbers the folds of another cross-validation")
            elif clues.is_rater(name):
                self.take(name, "is named like the original rater", "rater")
            elif table.column(name).kind == "date":
                self.take(name, "holds dates")
            elif unnamed and 2 * (table.text(name).str.strip() != "").sum() < len(table):
                self.take(name, "has no name and few values")

    def find_ids(self, ask: bool) -> None:
        for codes in sorted(self._coded(), key=lambda codes: not codes.has_id_name):
            verdict = is_id(codes, self.given)
            if verdict == "perhaps" and ask:
                self.ask(
                    [codes.name],
                    "ignored",
                    f"The table is sorted by {shorten(codes.name)}, whose whole numbers hardly ever repeat. "
                    "An id could hide wrong labels, but a measurement helps to find them.",
                )
            elif verdict is True and has_many_repeats(codes):
                self.take(codes.name, SUBJECT, "group")
            elif verdict is True and (flaws := id_flaws(codes)):
                self.take(codes.name, f"looks like an id, but {flaws}")
                self._flawed_ids.append(codes.name)
            elif verdict is True:
                self.take(codes.name, "looks like an id")
                self.id = (codes.name,) if self.id is None else self.id

    def find_visits(self) -> None:
        """Where no column names the rows, the subject and the visit may do so together."""
        if self.id is not None:
            return
        unused = [name for name in self.reasons if name not in (*self.single.values(), *self.opinions)]
        names = [name for name in self.table.names if name in (*self.free, *unused)]
        names = [name for name in names if not self.table.about(name).is_identifier]
        for subject in filter(None, [self.single["group"]] if "group" in self.single else self._flawed_ids):
            # An id that comes twice with two dates may be a slip, which the user should hear of.
            unfit = ("empty",) if "group" in self.single else ("empty", "date")
            others = [name for name in names if name != subject and self.table.column(name).kind not in unfit]
            if occasions := find_occasions(self.table, subject, others):
                self.id = tuple(name for name in self.table.names if name in (subject, *occasions))
                for name in occasions:
                    self.take(name, OCCASION)
                if "group" not in self.single:  # few subjects have come twice so far
                    self.take(subject, SUBJECT, "group")
                return

    def find_subjects(self, features: Sequence[str], needs_one: bool) -> None:
        """`features` are those already settled. Where a kind of input `needs_one`, any candidate is asked."""
        comparison = Comparison(self.table, [*features, *self.free], self.given)
        parts = self._id_parts()
        found = find_subjects([*self._coded(), *parts], comparison)
        for name in filter(None, [found.group, *found.others]):
            self.take(name, SUBJECT, "group")
        # What is left of an id without its visit is the subject.
        likely = [one for one in parts if len(parts) == 1 or one.name in found.doubtful]
        if "group" not in self.single and likely and len(likely[0].sizes) >= FEWEST_SUBJECTS:
            self.take(likely[0].name, SUBJECT, "group")
        # One patient may have several records, which only a hospital number ties together.
        if "group" not in self.single and (known := find_subjects(self._identifiers(), comparison).group):
            self.take(known, SUBJECT, "group")
        if "group" in self.single:
            return
        if found.doubtful:
            self.ask(
                found.doubtful,
                "group",
                f"Rows with the same {' or '.join(map(shorten, found.doubtful))} seem to belong together. "
                "If they are one subject's, they must stay in one fold.",
            )
        elif names := [one.name for one in self._coded() if names_too_few(one)]:
            self.ask(
                names,
                "ignored",
                f"{some(names)} seems to name the subject, but it takes {FEWEST_SUBJECTS} subjects to hold "
                "each one out. If you go on, flags and scores say nothing of how the model does on others.",
            )
        elif needs_one and (names := [one.name for one in self._coded() if _has_groups(one)]):
            text = f"One person's rows must be held out together, and {some(names)} could name the person."
            self.ask(names, "group", text)

    def find_giveaways(self, alone: bool) -> None:
        """`alone`: no feature is settled, so that the last column has to stay."""
        for codes in self._coded():
            if any(counts_within(codes, label) for label in self.given):
                self.take(codes.name, "numbers the rows of each class")
        for name in list(self.free):
            if self.table.column(name).kind == "text":
                self.take(name, FREE_TEXT)
        for label in self.labels:
            if len(self.free) <= alone:
                return
            names = [name for name in self.free if _is_readable(self.sample, name)]
            sure, doubtful = find_giveaways(self.sample, names, label, self.single.get("group"))
            for name in sure[: len(self.free) - alone]:
                self.take(name, f"fixes the label {shorten(label)}, and would hide every wrong one")
                self.giveaways.append(name)
            if doubtful:
                self.ask(
                    doubtful,
                    "ignored",
                    f"The label {shorten(label)} can be read off {some(doubtful)} almost without exception. "
                    "Something recorded after the label would hide every wrong one, but it may also be the "
                    "measurement to judge by.",
                )

    def take_back_texts(self) -> list[str]:
        """Notes often state the label, so they are features only where nothing else is."""
        texts = [name for name, reason in self.reasons.items() if reason == FREE_TEXT]
        self.reasons = {name: reason for name, reason in self.reasons.items() if name not in texts}
        return texts

    def drop_unreadable(self) -> None:
        """A column that will be no feature must not raise a question about its decimal marks."""
        self.free = [name for name in self.free if _is_readable(self.table, name)]

    def _coded(self) -> list[Codes]:
        self._codes |= {name: Codes.of(self.table, name) for name in self.free if name not in self._codes}
        return [codes for name in self.free if (codes := self._codes[name]) and codes.filled]

    def _identifiers(self) -> list[Codes]:
        names = [name for name, reason in self.reasons.items() if reason == IDENTIFIER]
        found = (Codes.of(self.table, name) for name in names if _is_readable(self.table, name))
        return [codes for codes in found if codes and codes.filled]

    def _id_parts(self) -> list[Codes]:
        """The columns of a named id that could be the subject."""
        names = [name for name in self.id or () if _is_readable(self.table, name)]
        if len(names) < 2:
            return []
        parts = (Codes.of(self.table, name) for name in names if occasion_rank(self.table, name) is None)
        return [codes for codes in parts if codes and codes.repeats]

    def _is_constant(self, name: str) -> bool:
        """One value beside empty cells is not constant: it may be a ticked box."""
        column = self.table.column(name)
        if column.kind == "category":
            few = len(self.table.distinct(name).cells) <= splits.MOST_SPELLINGS
            return few and not np.ptp(read_categories(self.table, name).spelling_codes)
        return column.kind == "empty" or bool((column.numbers == column.numbers[0]).all())


def _is_readable(table: Table, name: str) -> bool:
    try:
        table.column(name)
    except InputError:
        return False
    return True


def _has_groups(codes: Codes) -> bool:
    return FEWEST_SUBJECTS <= len(codes.sizes) <= codes.filled / 3 and codes.filled > len(codes.table) / 2
