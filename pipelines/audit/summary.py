"""A label column's results as plain values, for pages, later rounds and the JSON API."""

from dataclasses import dataclass, field

from pipelines.audit.settings import OWN


@dataclass(frozen=True)
class Limits:
    """With a 95% interval. Here and below, None stands for a value that is undefined."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class FoldMean:
    mean: float | None
    sd: float | None


@dataclass(frozen=True)
class Counts:
    """Confirmed, changed, unresolved and unanswered add up to sent; disputed cuts across them."""

    sent: int
    disputed: int
    confirmed: int
    changed: int
    unresolved: int
    unanswered: int
    withdrawn: int = 0  # selected, but never sent: the survey was stopped before their part

    @property
    def reviewed(self) -> int:
        return self.sent - self.unanswered


@dataclass(frozen=True)
class Advice:
    worthwhile: bool
    reason: str

    @property
    def in_brief(self) -> str:
        """Such as "Probably not": the reason opens with it."""
        return self.reason.partition(":")[0]


@dataclass(frozen=True)
class Changes:
    changed: int
    answered: int  # decided or unresolved

    @property
    def rate(self) -> float | None:
        return self.changed / self.answered if self.answered else None


@dataclass(frozen=True)
class ByGrades:
    one: int
    two: int
    more: int


@dataclass(frozen=True)
class ChangeSizes:
    """The changed labels of an ordered label column. `off_scale` came from or went to no grade."""

    up: ByGrades
    down: ByGrades
    off_scale: int


@dataclass(frozen=True)
class LabelYield:
    label: str
    changed: int  # also on rows that were flagged for another label column
    flags: Changes
    controls: Changes
    wrong_labels_left: Limits | None  # None until a flag and a control have a vote


@dataclass(frozen=True)
class Yield:
    """What a survey has found so far, and whether the rest is `worthwhile`."""

    labels: list[LabelYield]
    items_left: int  # without a decision on some label
    ties_open: int  # of those, the ones that wait only for a tiebreak
    seconds_left: float  # of all experts together, with hidden repeats and the tiebreaks to expect
    go_on: Advice


@dataclass(frozen=True)
class LabelSummary:
    """`counts` has flags, controls and all. `scores` go by training, test labels and metric.

    A comparison also has `differences` from its audit, by test labels and metric.
    """

    label: str
    classes: list[str]
    positive: str | None
    labelled_rows: int
    counts: dict[str, Counts]
    scores: dict[str, dict[str, dict[str, FoldMean | Limits]]]
    wrong_labels_left: Limits | None
    another_round: Advice
    differences: dict[str, dict[str, Limits]] = field(default_factory=dict)
    scale: list[str] | None = None  # of an ordered label, from lowest to highest
    change_sizes: ChangeSizes | None = None

    @property
    def main_scores(self) -> dict[str, dict[str, FoldMean | Limits]]:
        return self.scores[OWN if OWN in self.scores else "plain"]
