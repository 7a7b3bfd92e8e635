"""What each column is for: what the user says of it, and what is settled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pipelines.errors import InputError
from pipelines.options import Options, option

SINGLE_ROLES = ("id", "group", "rater")


@dataclass(frozen=True)
class RoleOptions(Options):
    """Whatever is left out is proposed. False says that no column has the role."""

    label: Sequence[str] = option((), "Label", "The column(s) of given labels.", metavar="COL")
    id: str | Literal[False] | None = option(
        None, "Row id", "Names each row; copied to the result.", metavar="COL"
    )
    group: str | Literal[False] | None = option(
        None, "Subject group", "The subject, whose rows stay in one fold.", metavar="COL"
    )
    rater: str | Literal[False] | None = option(None, "Original rater", "Who gave each label.", metavar="COL")
    features: Sequence[str] | None = option(None, "Features", "Use only these.", metavar="COL")
    ignore: Sequence[str] = option((), "Ignored", "Leave these out.", metavar="COL")
    categorical: Sequence[str] = option(
        (), "Categories", "Read as categories, such as integer codes.", metavar="COL"
    )
    numeric: Sequence[str] = option(
        (), "Numbers", "Read as numbers; other cells count as missing.", metavar="COL"
    )
    positive: str | Mapping[str, str] | None = option(
        None, "Positive class", "Of two classes, the one that PRAUC and F1 are for.", metavar="CLASS"
    )


@dataclass(frozen=True)
class Roles:
    """Columns by their exact names. A column without a role is ignored."""

    labels: tuple[str, ...]
    features: tuple[str, ...]
    id: str | None = None
    group: str | None = None
    rater: str | None = None
    categorical: tuple[str, ...] = ()  # read as categories, whatever they look like
    numeric: tuple[str, ...] = ()  # read as numbers, whatever they look like
    positive: dict[str, str] = field(default_factory=dict)  # for each label column with two classes
    shown: tuple[str, ...] = ()  # what experts see

    def check(self) -> None:
        """A proposal may fall short of this; an audit may not."""
        if not self.labels:
            raise InputError("Choose at least one label column.")
        others = {"a feature": self.features, "the id": [self.id], "the group": [self.group]}
        others |= {"the rater": [self.rater], "shown to experts": self.shown}
        for name in self.labels:
            for role, names in others.items():
                if name in names:
                    raise InputError(f"Column {name!r} cannot be both a label and {role}.")
        if self.id in self.features:
            raise InputError(f"Column {self.id!r} cannot be both the id and a feature.")
        if both := set(self.categorical) & set(self.numeric):
            raise InputError(f"Column {both.pop()!r} cannot be both categorical and numeric.")
        if not self.features:
            raise InputError("No feature column is left. The model needs a column of numbers or categories.")

    def is_categorical(self, name: str, kind: str) -> bool:
        """`kind` is what the column looks like."""
        return name in self.categorical or (name not in self.numeric and kind == "category")


@dataclass(frozen=True)
class Proposal:
    roles: Roles
    reasons: dict[str, str]  # why a column that the user did not mention is left out
