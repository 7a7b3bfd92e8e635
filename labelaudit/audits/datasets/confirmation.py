"""Save the column roles, without letting a stale default steer the audit or show the experts a label."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from django.db import transaction

from labelaudit.accounts.models import User
from labelaudit.audits.datasets.actions import match_images_again
from labelaudit.audits.datasets.columns import (
    FEATURES,
    ROLES,
    UNDECIDED,
    ColumnChange,
    ColumnChoice,
    changed,
    column_choices,
    offered_input,
    roles_of,
)
from labelaudit.audits.datasets.files import SAMPLE, load_table
from labelaudit.audits.journal import record
from labelaudit.audits.models import Dataset
from labelaudit.audits.records import Verdict
from pipelines.errors import InputError
from pipelines.inputs.kind import PlainColumns
from pipelines.inputs.kinds import Input
from pipelines.roles.record import NAMING_ROLES, NEAR_COPIES, SINGLE_ROLES, RoleOptions, Roles


class UndecidedError(InputError):
    """Some of these choices are in doubt. `unticked` are those that the proposal has hidden."""

    def __init__(self, choices: list[ColumnChoice], unticked: set[str]) -> None:
        asked = [choice for choice in choices if choice.role == UNDECIDED]
        questions = " ".join(dict.fromkeys(choice.question for choice in asked))
        super().__init__(f"{questions} Choose a role for {', '.join(f'“{one.title}”' for one in asked)}.")
        self.choices, self.unticked = choices, unticked


def confirm_columns(
    dataset: Dataset,
    admin: User,
    labels: Sequence[str],
    changes: Mapping[str, ColumnChange],
    as_offered: bool | None,
    near_copies: bool | None = None,
    images: bool | None = None,
    unticked: Collection[str] = (),
) -> list[str]:
    """Returns what the admin should know. `as_offered` accepts or declines the offered kind of input, and
    `near_copies` the holding out together of any that are found. `images` says whether the model learns from
    them; left open, it does so if it did before, or if there is nothing else. `unticked` comes from an
    `UndecidedError` that these changes answer."""
    assert dataset.proposal
    _list_classes(dataset, labels)
    before, were_found = column_choices(dataset), dataset.proposal.roles.near_copies
    if near_copies is None:
        near_copies = not (were_found and dataset.roles and not dataset.roles.near_copies)
    kind = dataset.input if as_offered is None else offered_input(dataset) if as_offered else PlainColumns()
    asked = changed(before, labels, changes)
    wanted = roles_of(asked)
    if not wanted.labels:
        raise InputError("Choose at least one label column.")
    current, notices = _proposed_anew(dataset, before, wanted, changes, kind)
    after, on_opinions = _without_opinions(changed(current, labels, changes), dataset.proposal.roles)
    if any(choice.role == UNDECIDED for choice in after):
        raise UndecidedError(
            after, {old.title for old, new in zip(asked, after, strict=True) if old.shown and not new.shown}
        )
    chosen = roles_of(after)
    if images is None:
        images = bool(chosen.id and (not chosen.features or (dataset.roles and dataset.roles.images)))
        images &= not chosen.probabilities  # nothing is trained
    replace(chosen, images=images).check()
    _check_id(dataset, chosen)
    if images and not dataset.images:
        notices.append("The model will learn from images. Attach them before you launch.")
    roles, on_hiding = _without_stale_ticks(dataset, before, after, images)
    roles, on_model = _with_classes(dataset, roles)
    roles = replace(roles, near_copies=near_copies and dataset.proposal.roles.near_copies, images=images)
    if roles.near_copies and not (were_found or roles.probabilities):
        notices.append(NEAR_COPIES)
    dataset.roles, dataset.input = roles, kind
    dataset.display = {choice.title: choice.display for choice in after if choice.display}
    with transaction.atomic():
        stored = dataset.locked()
        if stored.reading != dataset.reading:
            raise InputError("The file has been read again meanwhile. Check the columns once more.")
        by_admin = {title: change for title, change in changes.items() if title not in unticked}
        dataset.verdicts = stored.verdicts + _hidden_by_name(before, by_admin, roles)
        dataset.save(update_fields=["preview", "proposal", "roles", "display", "input", "verdicts"])
        record(dataset, admin, "confirmed the column roles")
        notices += match_images_again(dataset)
    return notices + on_model + on_opinions + on_hiding


def _check_id(dataset: Dataset, roles: Roles) -> None:
    """The preview knows only whether each column names the rows alone."""
    from pipelines.tables.values import read_ids

    if len(roles.id) > 1:
        read_ids(load_table(dataset), roles.id)


def _list_classes(dataset: Dataset, labels: Sequence[str]) -> None:
    """Of any label for which the preview has none."""
    from pipelines.roles.preview import list_classes

    assert dataset.preview
    for about in dataset.preview.columns:
        if about.name in labels and not (about.classes or about.problems["label"]):
            list_classes(load_table(dataset), about)


def _with_classes(dataset: Dataset, roles: Roles) -> tuple[Roles, list[str]]:
    """Settle the class of each probability."""
    from pipelines.roles.account import classes_read
    from pipelines.roles.probabilities import match_classes

    if not roles.probabilities:
        return roles, []
    roles = replace(roles, probabilities=match_classes(load_table(dataset), roles))
    notices = [classes_read(roles.probabilities)]
    if roles.test_only:
        notices.append(f"Only the rows that “{roles.split}” marks as test are audited.")
    return roles, notices


def _proposed_anew(
    dataset: Dataset,
    before: list[ColumnChoice],
    wanted: Roles,
    changes: Mapping[str, ColumnChange],
    kind: Input,
) -> tuple[list[ColumnChoice], list[str]]:
    """Where a role changes, the columns that the admin has left alone follow the proposal that a command
    would make with the same choices."""
    assert dataset.proposal
    earlier = dataset.proposal
    was = dataset.roles or earlier.roles
    chosen = {title for title, change in changes.items() if change.role or change.subject is not None}
    if kind == dataset.input and set(wanted.labels) == set(was.labels) and not chosen:
        return before, []
    from pipelines.roles.proposal import propose_for_experts  # needs pandas, which most pages can do without

    decided = {
        name
        for choice, proposed in zip(before, column_choices(dataset, earlier.roles), strict=True)
        if choice.role != proposed.role
        or (choice.role == "label" and dataset.roles)
        or choice.title in chosen
        for name in choice.names
    } | set(earlier.decided)
    single = {
        role: getattr(wanted, role) or False
        for role in SINGLE_ROLES
        if {getattr(wanted, role), getattr(was, role)} & decided
    }
    has_id = bool({*wanted.id, *was.id} & decided)
    if any(change.subject is False for change in changes.values()) or (
        has_id and dataset.roles and len(was.id) > 1 and wanted.id == was.id
    ):
        single["group"] = wanted.group or False
    used = {*wanted.labels, *wanted.features, *wanted.id, *single.values(), *wanted.probabilities}
    said = RoleOptions(
        label=wanted.labels,
        id=wanted.id if has_id else None,
        ignore=sorted(decided - used),
        categorical=[name for name in wanted.categorical if name in decided],
        numeric=[name for name in wanted.numeric if name in decided],
        probabilities=[f"{name}={each}" for name, each in wanted.probabilities.items()],
        text=[name for name in wanted.text if name in decided],
        **single,  # type: ignore[arg-type]
    )
    proposal = propose_for_experts(load_table(dataset), said, kind)
    reasons = {name: why for name, why in earlier.reasons.items() if name in decided} | proposal.reasons
    # Naming the split is not enough here, where the admin has two roles for it to choose from.
    proposal = replace(proposal, roles=replace(proposal.roles, test_only=False))
    dataset.proposal = replace(proposal, reasons=reasons, decided=tuple(sorted(decided)))
    current, notices = [], []
    for choice, new in zip(before, column_choices(dataset, dataset.proposal.roles), strict=True):
        if choice.names[0] not in decided and new.role not in (choice.role, "label"):
            if new.role != UNDECIDED:
                because = f", because it {new.reason}" if new.reason else ""
                notices.append(f"“{choice.title}” now has the role “{ROLES[new.role]}”{because}.")
            choice = replace(choice, role=new.role, shown=choice.shown and new.role in FEATURES)
        if new.is_opinion and not choice.is_opinion:
            choice = replace(choice, shown=False)
        choice = replace(choice, subject=new.subject)
        question = new.question or choice.question
        current.append(replace(choice, reason=new.reason, question=question, is_opinion=new.is_opinion))
    return current, notices


def _hidden_by_name(
    before: list[ColumnChoice], changes: Mapping[str, ColumnChange], roles: Roles
) -> list[Verdict]:
    """Taking a tick away is a decision. A box that stays empty beside a new role is not."""
    return [
        Verdict(choice.title, "", roles.labels, show=False)
        for choice in before
        if (change := changes.get(choice.title))
        if change.shown is False and (choice.shown or change.role in (None, choice.role))
    ]


def _without_opinions(choices: list[ColumnChoice], proposed: Roles) -> tuple[list[ColumnChoice], list[str]]:
    used = [one for one in choices if one.title in proposed.opinions and (one.shown or one.role in FEATURES)]
    notices = [
        f"“{one.title}” is kept from the model and the experts, because it {one.reason}. If it is a "
        "measurement, go back to the columns and make it a feature."
        for one in used
    ]
    return [replace(one, role="ignored", shown=False) if one in used else one for one in choices], notices


def _without_stale_ticks(
    dataset: Dataset, before: list[ColumnChoice], after: list[ColumnChoice], images: bool
) -> tuple[Roles, list[str]]:
    from pipelines.roles.leaks import safe_to_show

    roles = roles_of(after)
    safe = set(safe_to_show(load_table(dataset, SAMPLE), roles.shown, roles))
    new_labels = set(roles.labels) - {choice.title for choice in before if choice.role == "label"}
    allowed = {one.column: one.show for one in dataset.verdicts if one.covers(roles.labels)}
    hidden, risky = [], []
    for old, new in zip(before, after, strict=True):
        if new.is_bundle or new.title not in roles.shown:
            continue
        # A tick that was set for other roles is not a decision to show the column now.
        outdated = old.shown and (new_labels or old.role != new.role)
        if outdated and (new.title not in safe or (new.single_role in NAMING_ROLES and old.role != new.role)):
            hidden.append(new.title)
        elif new.title not in safe and not allowed.get(new.title):
            risky.append(new.title)
    roles = replace(roles, shown=tuple(name for name in roles.shown if name not in hidden))

    notices = []
    if hidden:
        notices.append(f"Hidden from the experts, who could tell a label from it: {', '.join(hidden)}.")
    if risky:
        notices.append(
            f"Experts could tell a label from these, so a survey needs your decision: {', '.join(risky)}."
        )
    if unread := [name for name in roles.text_features if name not in (*roles.shown, *hidden)]:
        notices.append(f"The experts will not see these texts unless you show them: {', '.join(unread)}.")
    if not (roles.shown or images):
        notices.append("The experts will see no column. Attach images, or go back and show them some.")
    return roles, notices
