"""What is asked of a run's rows, and what the pages and the JSON API say of them. Row 1 is the first."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pipelines.errors import InputError
from pipelines.options import LARGEST_COUNT, Options, option

SHOWN = {
    "all": "All",
    "flagged": "Flagged",
    "control": "Controls",
    "changed": "Changed",
    "confirmed": "Confirmed",
    "unresolved": "Unresolved",
    "unanswered": "Unanswered",
    "consensus": "By consensus",
    "waiting": "With the experts",
    "notes": "With notes",
}
ORDERS = {"row": "As in the table", "suspicion": "Most suspicious first"}
LONGEST_SEARCH = 200

Status = Literal[
    "not reviewed",
    "no label",
    "not audited",
    "in the pilot",
    "with the experts",
    "unanswered",
    "unresolved",
    "confirmed",
    "changed",
]


@dataclass(frozen=True)
class RowQuery(Options):
    search: str = option("", "Search", "An id, row number, value or note.")
    show: str = option("all", "Kind of rows", choices=SHOWN)
    label_column: str = option("", "Label column", "Left out: any.")
    given: str = option("", "Given label", "Only rows that were uploaded with this class.")
    corrected: str = option("", "Corrected label", "Only rows that have this class now.")
    subject_of: int | None = option(
        None, "Subject of row", "Only the rows of this row's subject.", least=1, most=LARGEST_COUNT
    )
    order: str = option("row", "Order", choices=ORDERS)
    page: int = option(1, "Page", "Past the end, you get the last.", least=1, most=LARGEST_COUNT)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.search) > LONGEST_SEARCH:
            raise InputError(f"Search for at most {LONGEST_SEARCH} characters.", "search")


@dataclass(frozen=True)
class RowLabel:
    """The given label is the uploaded one, and the flag is this round's. The rest covers all its rounds."""

    label_column: str
    given_label: str | None
    suggested_label: str | None
    suspicion: float | None
    flagged: bool
    status: Status
    corrected_label: str | None


@dataclass(frozen=True)
class Excerpt:
    source: str
    text: str


@dataclass(frozen=True)
class RowLine:
    row: int
    id: str | None
    control: bool
    labels: list[RowLabel]
    notes: int
    excerpt: Excerpt | None  # what the search found, or else the start of the row's text


@dataclass(frozen=True)
class RowList:
    total: int
    counts: dict[str, int]  # what `total` would be for each value of `show`
    page: int
    pages: int
    rows: list[RowLine]


@dataclass(frozen=True)
class RowValue:
    name: str
    text: str
    number: float | None
    unit: str
    help: str
    columns: list[str]
    shown_to_experts: bool


@dataclass(frozen=True)
class RowPrediction:
    """Held out, so the model never saw the row. The user's own probabilities are as they were uploaded."""

    label_column: str
    run: int
    model: str
    probabilities: dict[str, float]  # likeliest first


@dataclass(frozen=True)
class RowVote:
    expert: str
    is_tiebreak: bool
    answer: str | None  # None: cannot assess


@dataclass(frozen=True)
class RowConsensus:
    recorded_by: str
    recorded_at: datetime
    answer: str | None  # None: left unresolved
    reason: str


@dataclass(frozen=True)
class RowDecision:
    label_column: str
    votes: list[RowVote]
    outcome: str  # empty in a pilot, which decides nothing
    decided_label: str | None
    consensus: RowConsensus | None


@dataclass(frozen=True)
class RowNote:
    expert: str
    text: str


@dataclass(frozen=True)
class RowRound:
    """It has decisions and notes only once nobody can change a vote."""

    round: int
    run: int
    sent_as: Literal["flag", "control", "pilot"]
    decisions: list[RowDecision]
    notes: list[RowNote]


@dataclass(frozen=True)
class RowCarried:
    """A decision from an earlier version or a traced file, in the words of a traced table."""

    label_column: str
    source: str
    sent_as: str
    votes: str
    consensus: str


@dataclass(frozen=True)
class RowDetail:
    row: int
    id: str | None
    control: bool
    labels: list[RowLabel]
    values: list[RowValue]
    signals: dict[str, dict[str, list[float]]]  # plot, line, samples
    images: int
    predictions: list[RowPrediction]
    carried: list[RowCarried]
    rounds: list[RowRound]
    similar: list[RowLine]
    subject_rows: list[RowLine]  # the nearest in the table of the subject's other rows
    subject_total: int  # with this row


@dataclass(frozen=True)
class Counterfactual:
    changes: dict[str, str]  # each column's new value
    probability: float


@dataclass(frozen=True)
class RowCounterfactuals:
    """The probabilities are those of the desired class."""

    desired_class: str
    probability: float
    counterfactuals: list[Counterfactual]
