"""What each column is for: what the user says of it, and what is settled."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from pipelines.errors import InputError
from pipelines.inputs.images.kind import Images
from pipelines.inputs.kind import InputKind
from pipelines.inputs.texts.kind import Texts
from pipelines.options import Options, option
from pipelines.roles.trace_names import AS_WRITTEN

SINGLE_ROLES = ("group", "rater", "split")
NAMING_ROLES = ("id", *SINGLE_ROLES)  # those that can be declined
NEAR_COPIES = "Some rows are near-copies of each other, so each such set stays in one fold."
Ordered = Sequence[str] | Mapping[str, bool | Sequence[str]] | Literal[False] | None


@dataclass(frozen=True)
class RoleOptions(Options):
    """Whatever is left out is proposed. False says that no column has the role."""

    label: Sequence[str] = option((), "Label", "The column(s) of given labels.", metavar="COL")
    id: Sequence[str] | Literal[False] | None = option(
        None,
        "Row id",
        "Name each row, as record and visit do; copied to the result.",
        metavar="COL",
    )
    group: str | Literal[False] | None = option(
        None, "Subject group", "The subject, whose rows stay in one fold.", metavar="COL"
    )
    rater: str | Literal[False] | None = option(None, "Original rater", "Who gave each label.", metavar="COL")
    split: str | Literal[False] | None = option(
        None,
        "Train/test split",
        "Says train or test. The model learns from the training rows, and is judged on the test rows.",
        metavar="COL",
    )
    features: Sequence[str] | None = option(None, "Features", "Use only these.", metavar="COL")
    ignore: Sequence[str] = option((), "Ignored", "Leave these out.", metavar="COL")
    keep: Sequence[str] = option((), "Kept", "Use these as features, whatever they look like.", metavar="COL")
    categorical: Sequence[str] = option(
        (), "Categories", "Read as categories, such as integer codes.", metavar="COL"
    )
    numeric: Sequence[str] = option(
        (), "Numbers", "Read as numbers; other cells count as missing.", metavar="COL"
    )
    text: Sequence[str] = option(
        (),
        "Text",
        "Learn from the words in these. Unnamed, text is used only if nothing else is.",
        metavar="COL",
    )
    positive: str | Mapping[str, str] | None = option(
        None, "Positive class", "Of two classes, the one that the model should detect.", metavar="CLASS"
    )
    ordered: Ordered = option(  # noqa: RUF009
        None,
        "Ordered label",
        "Labels whose classes are grades or stages. Write COL=none,mild,severe to give the order from lowest "
        "to highest, or COL=no for none.",
        metavar="COL",
    )
    probabilities: Sequence[str] = option(
        (),
        "Your model's probabilities",
        "Audit your own model: a column for each class, or one for the positive class. Write COL=CLASS "
        "where a name does not tell the class; 'p_*' takes all that start alike.",
        metavar="COL",
    )


@dataclass(frozen=True)
class Roles:
    """Columns by their exact names. A column without a role is ignored."""

    labels: tuple[str, ...]
    features: tuple[str, ...]
    id: tuple[str, ...] = ()  # in table order; together they name each row, and one may be the group too
    group: str | None = None
    rater: str | None = None
    categorical: tuple[str, ...] = ()  # read as categories, whatever they look like
    numeric: tuple[str, ...] = ()  # read as numbers, whatever they look like
    positive: dict[str, str] = field(default_factory=dict)  # for each label column with two classes
    shown: tuple[str, ...] = ()  # what experts see
    split: str | None = None
    opinions: tuple[str, ...] = ()  # others' labels for the same rows: never features, never shown
    near_copies: bool = False  # whether they are held out together, in place of a group column
    test_only: bool = False  # whether the audit is of the split's test rows
    probabilities: dict[str, str] = field(default_factory=dict)  # the user's model: each column's class
    text: tuple[str, ...] = ()  # read as free text, whatever they look like
    images: bool = False  # whether the model learns from each row's images
    ordered: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by label, its grades from the lowest

    def check(self, *, needs_features: bool = True) -> None:
        """A proposal may fall short of this; an audit may not."""
        if not self.labels:
            raise InputError("Choose at least one label column.")
        others = {"a feature": self.features, "the id": self.id, "the group": [self.group]}
        others |= {"the rater": [self.rater], "the split": [self.split], "shown to experts": self.shown}
        others["a text to learn from"] = self.text
        for name in self.probabilities:
            for role, names in (others | {"a label": self.labels}).items():
                if name in names:
                    raise InputError(f"Column {name!r} holds a model's probabilities, so cannot be {role}.")
        for name in self.labels:
            for role, names in others.items():
                if name in names:
                    raise InputError(f"Column {name!r} cannot be both a label and {role}.")
        if traced := self.trace_columns_in([*self.features, *self.shown]):
            raise InputError(
                f"Column {traced[0]!r} comes from an earlier audit of the label, so neither the model nor "
                "the experts may see it."
            )
        if used := [name for name in self.opinions if name in (*self.features, *self.shown)]:
            raise InputError(
                f"Column {used[0]!r} is another opinion on a label, so neither the model nor the experts may "
                "see it. If it is a measurement, make it a feature on the dataset's columns."
            )
        if both := set(self.id) & set(self.features):
            raise InputError(f"Column {both.pop()!r} cannot be both the id and a feature.")
        if both := set(self.categorical) & set(self.numeric):
            raise InputError(f"Column {both.pop()!r} cannot be both categorical and numeric.")
        if both := set(self.text) & {*self.categorical, *self.numeric}:
            raise InputError(f"Column {both.pop()!r} cannot be both text and numbers or categories.")
        if self.images and self.probabilities:
            raise InputError(
                "Your own probabilities replace the training, so no model can learn from images. Leave that "
                "choice out. Experts still see any images that you attach."
            )
        if self.images and not self.id:
            raise InputError("Images are matched to rows by their id, so the table needs a row id.", "id")
        if needs_features and not (self.features or self.images or self.probabilities):
            raise InputError(
                "No feature column is left. The model needs numbers, categories, text or images."
            )

    @property
    def text_features(self) -> tuple[str, ...]:
        return tuple(name for name in self.features if name in self.text)

    @property
    def plain_features(self) -> tuple[str, ...]:
        return tuple(name for name in self.features if name not in self.text)

    @property
    def contents(self) -> list[InputKind]:
        """The kinds of input that the model gets beside the numbers and categories."""
        if self.probabilities:
            return []
        return [*[Texts(self.text_features)] * bool(self.text_features), *[Images()] * self.images]

    def listed(self, kind: InputKind) -> list[str]:
        """The shown columns that an item lists by value. The others are plotted."""
        plotted = kind.bundled(self.features)
        return [name for name in self.shown if name not in plotted]

    def trace_columns_in(self, names: Iterable[str]) -> list[str]:
        """Those that a traced export has put beside these labels."""
        labels = {label.casefold() for label in self.labels}
        found = filter(None, map(AS_WRITTEN.fullmatch, names))
        return [each[0] for each in found if each[1].casefold() in labels]

    def for_method(self, method: str) -> "Roles":
        """The posture study's recipe holds out together only what a column names."""
        if method == "paper" and self.contents:
            raise InputError("The posture study's recipe takes only numbers and categories.", "method")
        return replace(self, near_copies=self.near_copies and method != "paper")

    def is_categorical(self, name: str, kind: str) -> bool:
        """`kind` is what the column looks like."""
        return name in self.categorical or (name not in self.numeric and kind == "category")


@dataclass(frozen=True)
class Doubt:
    """Columns that are either features or have this `role`. The audits would differ, so the user must say."""

    columns: tuple[str, ...]
    role: str  # "group" or "ignored"
    text: str


@dataclass(frozen=True)
class Proposal:
    roles: Roles  # a column in doubt has none
    reasons: dict[str, str]  # why a column that the user did not mention is no feature
    doubts: tuple[Doubt, ...] = ()
    opinions: tuple[str, ...] = ()  # with those that the user keeps as features
    giveaways: tuple[str, ...] = ()  # no features, as they fix a label; experts may yet need to see them
    decided: tuple[str, ...] = ()  # the columns whose role an admin has chosen
