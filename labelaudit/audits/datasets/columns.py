"""A dataset's columns as the admin sees and changes them, on the page and in the API."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from labelaudit.audits.models import Dataset
from pipelines.errors import InputError
from pipelines.inputs.kinds import Input, recognise
from pipelines.options import Options, option
from pipelines.roles.facts import ColumnFacts
from pipelines.roles.grades import FEWEST_GRADES, MOST_GRADES, find_grading
from pipelines.roles.record import NAMING_ROLES, SINGLE_ROLES, Roles
from pipelines.tables.dictionary.record import DISPLAY_LENGTHS, Display

ROLES = {
    "number": "Feature: numbers",
    "category": "Feature: categories",
    "text": "Feature: text",
    "label": "Label to audit",
    "id": "Row id",
    "group": "Subject group",
    "rater": "Original rater",
    "split": "Split: audit all rows",
    "test_split": "Split: audit the test rows",
    "probability": "Model's probability",
    "ignored": "Ignored",
}
UNDECIDED = "undecided"  # the role of a column in doubt, until the admin chooses one
FEATURES = ("number", "category", "text")


@dataclass(frozen=True)
class ColumnChange(Options):
    """Whatever is left out stays."""

    role: (
        Literal[
            "number",
            "category",
            "text",
            "id",
            "group",
            "rater",
            "split",
            "test_split",
            "probability",
            "ignored",
        ]
        | None
    ) = None
    probability_of: str | None = option(None, "Class", "Of a probability. If empty, the name has to tell it.")
    subject: bool | None = option(
        None, "Subject group too", "Of one of an id's several columns: whether it names the subject."
    )
    shown: bool | None = option(None, "Shown", "Whether experts see the column.")
    positive: str | None = option(None, "Positive class", "Of a label with two classes.")
    ordered: bool | Sequence[str] | None = option(
        None, "Ordered", "Whether a label's classes are grades or stages, or those from lowest to highest."
    )
    name: str | None = option(None, "Name", "What experts see in place of the column's name.")
    unit: str | None = None
    help: str | None = None


@dataclass(frozen=True)
class ColumnChoice:
    """One line of the page: a column, or a bundle of them such as a sensor channel."""

    title: str
    names: list[str]
    about: ColumnFacts  # of the first
    role: str
    shown: bool
    positive: str
    display: Display
    reason: str = ""  # why it is proposed as no feature
    question: str = ""
    is_opinion: bool = False  # unless it is made a feature
    gives_away: bool = False
    error: str = ""
    probability_of: str = ""
    subject: bool = False  # counts for one of several id columns
    is_ordered: bool = False
    scale: tuple[str, ...] = ()  # offered on the page even while it is not ordered

    @property
    def can_be_ordered(self) -> bool:
        return self.is_ordered or FEWEST_GRADES <= len(self.about.classes) <= MOST_GRADES

    @property
    def scale_lines(self) -> str:
        return "\n".join(self.scale)

    @property
    def off_scale(self) -> list[str]:
        return [name for name in self.about.class_names if name not in self.scale] if self.scale else []

    @property
    def is_subject(self) -> bool:
        return self.role == "group" or (self.role == "id" and self.subject)

    @property
    def single_role(self) -> str:
        return _single(self.role)

    @property
    def is_bundle(self) -> bool:
        return len(self.names) > 1

    @property
    def offered_roles(self) -> list[tuple[str, str]]:
        roles = [(role, ROLES[role]) for role in (("number", "ignored") if self.is_bundle else ROLES)]
        if self.about.is_identifier:
            return [each for each in roles if each[0] in ("id", "group", "ignored")]
        if self.about.kind != "number":
            roles = [each for each in roles if each[0] != "probability" or self.role == "probability"]
        return [(UNDECIDED, "Choose…"), *roles] if self.role == UNDECIDED else roles

    @property
    def decision(self) -> str:
        """Why it is no feature, if the admin has not made it one."""
        if not self.reason or self.single_role not in ("ignored", *NAMING_ROLES):
            return ""
        return f"{'Left out' if self.role == 'ignored' else 'No feature,'} because it {self.reason}."


def offered_input(dataset: Dataset) -> Input:
    """The kind of input that the admin can have in place of plain columns, if it has an `offer`."""
    assert dataset.preview
    return dataset.input if dataset.input.offer else recognise(dataset.preview.names)


def learns_from_images(dataset: Dataset) -> bool:
    """As confirmed, or else if a row id is all that the table has beside its labels."""
    assert dataset.proposal
    if dataset.roles:
        return dataset.roles.images
    return bool(
        dataset.proposal.roles.id and not (dataset.proposal.roles.features or dataset.proposal.doubts)
    )


def column_choices(dataset: Dataset, roles: Roles | None = None) -> list[ColumnChoice]:
    """Under these roles, or else the confirmed ones, or else the proposed ones."""
    assert dataset.preview and dataset.proposal
    proposed = dataset.proposal.roles
    roles = roles or dataset.roles or proposed
    bundles = offered_input(dataset).bundles(dataset.preview.names)
    bundle_of = {name: (title, names) for title, names in bundles.items() for name in names}
    doubts = dataset.proposal.doubts if roles is proposed else ()
    questions = {name: doubt.text for doubt in doubts for name in doubt.columns}
    choices = []
    for about in dataset.preview.columns:
        name = about.name
        title, names = bundle_of.get(name, (name, [name]))
        if name == names[0]:
            choices.append(
                ColumnChoice(
                    title,
                    names,
                    about,
                    role=UNDECIDED if name in questions else _role(about, roles),
                    shown=name in roles.shown,
                    positive=roles.positive.get(name, about.positive),
                    display=dataset.display.get(
                        name, about.display if dataset.roles else about.proposed_display
                    ),
                    reason=dataset.proposal.reasons.get(name, ""),
                    question=questions.get(name, ""),
                    probability_of=roles.probabilities.get(name, ""),
                    is_ordered=name in roles.ordered if name in roles.labels else about.is_graded,
                    scale=roles.ordered.get(name, tuple(about.scale)),
                    subject=name == roles.group,
                    is_opinion=name in dataset.proposal.opinions,
                    error=about.problems["label"] if name in roles.labels else "",
                    gives_away=name in (*proposed.features, *dataset.proposal.giveaways)
                    and name not in proposed.shown
                    and about.kind != "empty",
                )
            )
    return choices


def changed(
    choices: list[ColumnChoice], labels: Collection[str], changes: Mapping[str, ColumnChange]
) -> list[ColumnChoice]:
    """The choices with exactly these labels and with these changes, each with what is wrong with it."""
    if unknown := {*labels, *changes} - {choice.title for choice in choices}:
        raise InputError(f"The table has no column {min(unknown)!r}.")
    changes = _keeping_id(choices, changes)
    taken = {_single(change.role or "") for change in changes.values()} & set(NAMING_ROLES)
    taken |= {"group" for change in changes.values() if change.subject}
    after: list[ColumnChoice] = []
    for choice in choices:
        change = changes.get(choice.title, ColumnChange())
        if choice.title in labels and change.role:
            raise InputError(f"Column {choice.title!r} cannot be a label and have another role.")
        subject = choice.subject and "group" not in taken if change.subject is None else change.subject
        left = "group" if choice.role == "id" and subject else "ignored"
        role = change.role or (left if choice.single_role in ("label", *taken) else choice.role)
        role = "label" if choice.title in labels else role
        texts = {key: text.strip() for key in DISPLAY_LENGTHS if (text := getattr(change, key)) is not None}
        shown = choice.shown and role in (choice.role, *FEATURES) if change.shown is None else change.shown
        choice = replace(
            choice,
            role=role,
            subject=subject,
            shown=shown and role != "probability",
            probability_of=choice.probability_of
            if change.probability_of is None
            else change.probability_of.strip(),
            positive=change.positive or choice.positive,
            display=replace(choice.display, **texts),
        )
        after.append(choice)
    ids = [one for one in after if one.role == "id"]
    if len(ids) == 1 and ids[0].about.problems["id"] and "id" not in taken:  # the rest of its id has gone
        rest = replace(ids[0], role="group" if ids[0].subject else "ignored")
        after = [rest if one is ids[0] else one for one in after]
    after = [replace(one, error=_error(one, after[:place], len(ids))) for place, one in enumerate(after)]
    orders = {title: change.ordered for title, change in changes.items()}
    return [
        _with_order(one, orders.get(one.title)) if one.role == "label" and not one.error else one
        for one in after
    ]


def _keeping_id(choices: list[ColumnChoice], changes: Mapping[str, ColumnChange]) -> dict[str, ColumnChange]:
    """To name a part of the id as the subject group does not take the id apart."""
    parts = {one.title for one in choices if one.role == "id"}
    stays = len(parts) > 1 and not any(change.role == "id" for change in changes.values())
    return {
        title: replace(change, role=None, subject=True)
        if stays and title in parts and change.role == "group"
        else change
        for title, change in changes.items()
    }


def roles_of(choices: list[ColumnChoice]) -> Roles:
    if errors := [choice.error for choice in choices if choice.error]:
        raise InputError(errors[0])

    def having(*roles: str) -> tuple[str, ...]:
        return tuple(
            name
            for choice in choices
            if {choice.role, choice.single_role} & {*roles}
            for name in choice.names
        )

    rater, split = (next(iter(having(role)), None) for role in ("rater", "split"))
    return Roles(
        labels=having("label"),
        features=having(*FEATURES),
        id=having("id"),
        group=next((one.title for one in choices if one.is_subject), None),
        rater=rater,
        split=split,
        test_only=bool(split and having("test_split", "probability")),
        probabilities={one.title: one.probability_of for one in choices if one.role == "probability"},
        opinions=tuple(one.title for one in choices if one.is_opinion and one.role == "ignored"),
        categorical=having("category"),
        numeric=having("number"),
        text=having("text"),
        positive={one.title: one.positive for one in choices if one.role == "label" and one.about.positive},
        ordered={one.title: one.scale for one in choices if one.role == "label" and one.is_ordered},
        shown=tuple(name for one in choices if one.shown and one.role != "label" for name in one.names),
    )


def _with_order(choice: ColumnChoice, said: bool | Sequence[str] | None) -> ColumnChoice:
    from pipelines.roles.order import settle_scale  # needs pandas, which most pages can do without

    if said is None or not (classes := choice.about.class_names):
        return choice
    told = choice.scale or find_grading(choice.title, classes).scale  # an older preview has none
    try:
        scale = settle_scale(choice.title, classes, told, said)
    except InputError as error:
        return replace(
            choice, is_ordered=True, scale=() if said is True else (*(said or ()),), error=error.text
        )
    return replace(choice, is_ordered=bool(scale), scale=scale or choice.scale)


def _single(role: str) -> str:
    return "split" if role == "test_split" else role


def _role(about: ColumnFacts, roles: Roles) -> str:
    if about.name in roles.labels:
        return "label"
    if about.name in roles.probabilities:
        return "probability"
    if about.name == roles.split and roles.test_only:
        return "test_split"
    if about.name in roles.text_features:
        return "text"
    if about.name in roles.features:
        return "category" if roles.is_categorical(about.name, about.kind) else "number"
    if about.name in roles.id:
        return "id"
    return next((role for role in SINGLE_ROLES if getattr(roles, role) == about.name), "ignored")


def _error(choice: ColumnChoice, earlier: list[ColumnChoice], id_columns: int) -> str:
    if choice.about.is_identifier and (choice.shown or choice.role not in dict(choice.offered_roles)):
        return choice.about.problems["label"]
    if choice.role not in dict(choice.offered_roles):
        return f"Choose a role for “{choice.title}”."
    is_part = choice.role == "id" and id_columns > 1
    if not is_part and (problem := choice.about.problems.get(choice.single_role)):
        return problem
    if choice.is_subject and any(other.is_subject for other in earlier):
        return f"Only one column can be the subject group. Give “{choice.title}” another role."
    if choice.single_role in SINGLE_ROLES and any(
        other.single_role == choice.single_role for other in earlier
    ):
        role = ROLES[choice.role].lower().partition(":")[0]
        return f"Only one column can be the {role}. Give “{choice.title}” another role."
    if choice.role == "label" and choice.about.positive and choice.positive not in choice.about.class_names:
        return f"Choose the positive class of “{choice.title}”."
    for key, text in asdict(choice.display).items():
        if len(text) > DISPLAY_LENGTHS[key]:
            return f"The {key} of “{choice.title}” may have at most {DISPLAY_LENGTHS[key]} characters."
    return ""
