"""What datasets and runs store as JSON, beside the records of `pipelines`."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Problem:
    """Why a file is unread. With `choices` it is a question, answered by setting the reading `option`."""

    text: str
    option: str = ""
    choices: list[tuple[str, str]] = field(default_factory=list)  # PostgreSQL would reorder a dict


@dataclass(frozen=True)
class Display:
    """How experts see a column."""

    name: str = ""
    unit: str = ""
    help: str = ""

    def __bool__(self) -> bool:
        return bool(self.name or self.unit or self.help)


@dataclass(frozen=True)
class FlagCounts:
    rows: int
    labels: int
    warnings: list[str]


@dataclass(frozen=True)
class SentCounts:
    flagged: int
    controls: int
