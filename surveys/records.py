"""The plain values that cross the boundary of this app. A choice is an index into `Question.choices`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from uuid import UUID


class SurveyError(ValueError):
    """A request that the survey cannot honour. The message can be shown to whoever made it."""


class Outcome(StrEnum):
    AGREED = "agreed"  # both experts gave the same vote
    TIEBREAK = "tiebreak"  # the tiebreaker matched one of them
    MEDIAN = "median"  # three different grades, of which the middle one decides
    CONSENSUS = "consensus"  # the votes did not decide, and the panel decided after seeing them
    UNRESOLVED = "unresolved"  # no two votes match, and they have no median
    UNANSWERED = "unanswered"  # the survey was closed before the votes were in


@dataclass(frozen=True)
class Question:
    text: str
    choices: Sequence[str]
    order: Sequence[int] = ()  # of the choices that are grades, from lowest to highest
    listing: Sequence[int] = ()  # the order in which the other choices are shown, if not their own


@dataclass(frozen=True)
class Column:
    """A column that experts may see."""

    name: str
    unit: str = ""
    help: str = ""
    percentiles: Sequence[float] = ()  # 0th to 100th over the whole table; empty unless numeric


@dataclass(frozen=True)
class Visits:
    """Consecutive visits of the item's subject, its own among them. They are numbered from 1."""

    values: Sequence[Sequence[str]]  # for each visit, as in NewItem
    numbers: Sequence[Sequence[float]]
    first: int
    rated: int
    total: int  # that the subject has


@dataclass(frozen=True)
class NewItem:
    id: UUID  # random: the only link to what the experts must not know
    values: Sequence[str] = ()  # cell text, one for each column; "" where missing
    numbers: Sequence[float | None] = ()  # the same cells as numbers; None or NaN where there is none
    signals: Mapping[str, Mapping[str, Sequence[float]]] | None = None  # plot > line > samples
    barred: Collection[int] = ()  # ids of the users who must not see this item
    part: int = 0  # parts are asked in rising order
    visits: Visits | None = None


@dataclass(frozen=True, slots=True)
class Vote:
    expert_id: int
    expert: str
    choice: int | None  # None: cannot assess


@dataclass(frozen=True, slots=True)
class ConsensusRecord:
    expert: str  # who recorded it
    choice: int | None  # None: the panel left it unresolved
    reason: str
    given_at: datetime


@dataclass(frozen=True, slots=True)
class DecisionRecord:
    item: UUID
    question: int
    choice: int | None  # None: the row keeps its label
    outcome: Outcome
    first: Vote | None  # None: not answered. Of the item's two experts, the earlier in the panel is first
    second: Vote | None
    tiebreak: Vote | None  # only where this question was disputed
    consensus: ConsensusRecord | None = None  # the latest
    is_withdrawn: bool = False  # unanswered, as the survey was stopped before anyone began its part


@dataclass(frozen=True, slots=True)
class AnswerRecord:
    item: UUID
    expert_id: int
    expert: str
    choices: tuple[int | None, ...]  # one for each question; None: cannot assess
    note: str
    seconds: float | None  # time that the item was on screen; None if the browser did not say
    given_at: datetime
    is_tiebreak: bool
    is_repeat: bool  # a hidden second showing, which does not vote
    is_current: bool  # False once the expert has changed it


@dataclass(frozen=True)
class ExpertProgress:
    """One assignment. An expert of a larger panel has a second one for their tiebreaks."""

    expert_id: int
    expert: str
    is_tiebreak: bool
    state: str  # waiting, open, handed_in, replaced or closed
    answered: int
    total: int  # hidden repeats included
    last_answer_at: datetime | None
    handed_in: int  # of the answers
    parts_done: int
    parts: int  # 0 for tiebreaks


@dataclass(frozen=True)
class SurveyProgress:
    state: str  # rating, finished or cancelled
    in_pilot: bool  # `experts` then describes the pilot
    closed_early: bool  # while it is still rating: the experts are finishing the parts begun
    items: int
    experts: tuple[ExpertProgress, ...]


@dataclass(frozen=True)
class ConsensusProgress:
    """Counts of items whose votes left a question unresolved."""

    recorder_id: int | None
    recorder: str | None
    waiting: int
    recorded: int
    barred: int  # of those waiting: the recorder gave their label, so cannot see them


@dataclass(frozen=True)
class PilotAnswer:
    expert: str
    choices: list[str]  # in words, one for each question
    note: str


@dataclass(frozen=True)
class PilotItem:
    item: UUID
    answers: list[PilotAnswer]  # those handed in
    differs: bool
