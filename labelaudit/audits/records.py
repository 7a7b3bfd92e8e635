"""What datasets and runs store as JSON, beside the records of `pipelines`."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pipelines.audit.summary import Yield
from pipelines.roles.leak_record import Leak


@dataclass(frozen=True)
class Problem:
    """Why a file is unread. With `choices` it is a question, answered by setting the reading `option`."""

    text: str
    option: str = ""
    choices: list[tuple[str, str]] = field(default_factory=list)  # PostgreSQL would reorder a dict


@dataclass(frozen=True)
class FlagCounts:
    rows: int
    labels: int
    warnings: list[str]


@dataclass(frozen=True)
class Screening:
    """What the leak screen found in what experts would get. Once a survey is open, in what they got."""

    labels: tuple[str, ...]
    leaks: list[Leak]
    images: str = ""  # the `ImageSet.matching` that was screened, if any
    withheld: list[Leak] = field(default_factory=list)  # found in what experts do not get
    items_with_images: int = 0
    visits_by: list[str] | None = None  # if items show other visits: the columns that gave their order

    @property
    def found(self) -> list[Leak]:
        return self.leaks + self.withheld


@dataclass(frozen=True)
class Verdict:
    """The admin's decision to show or hide a column or the images, for every audit of these labels."""

    column: str | None
    images: str  # for no column, the `ImageSet.matching`
    labels: tuple[str, ...]
    show: bool
    in_visits: bool = False  # the admin knew that it tells the label from another visit

    def covers(self, labels: Iterable[str]) -> bool:
        return set(labels) <= set(self.labels)


@dataclass(frozen=True)
class SentCounts:
    flagged: int
    controls: int


@dataclass(frozen=True)
class LiveYield:
    as_of: str  # how far the survey had come: see `steps.live_yield`
    found: Yield
