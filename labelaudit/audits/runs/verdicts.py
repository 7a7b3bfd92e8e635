"""What the admin has decided about the things that the leak screen found."""

from collections.abc import Mapping
from dataclasses import replace

from labelaudit.accounts.models import User
from labelaudit.audits.journal import record
from labelaudit.audits.models import Dataset, Run
from labelaudit.audits.records import Screening, Verdict
from pipelines.errors import InputError
from pipelines.roles.leak_record import VISITS, Leak, title_of
from pipelines.roles.record import Roles

# Whether to show each column and, under None and VISITS, the images and other visits.
Choices = Mapping[str | None, bool]


def still_shown(run: Run) -> tuple[str, ...]:
    """A column hidden since the launch stays hidden, unless the dataset is now set up for other labels."""
    now = run.dataset.roles
    assert now
    same_audit = set(run.label_names) <= set(now.labels)
    return tuple(name for name in run.roles.shown if name in now.shown or not same_audit)


def verdict_on(dataset: Dataset, screening: Screening, leak: Leak) -> bool | None:
    """Whether to show it. A column that was hidden and has been ticked again needs a new decision."""
    subject = (leak.column, _images_of(screening, leak))
    for verdict in reversed(dataset.verdicts):
        if (verdict.column, verdict.images) == subject and verdict.covers(screening.labels):
            if leak in screening.withheld:
                return False
            if verdict.show and leak.in_visits and not verdict.in_visits:
                return None  # it was allowed for what it tells of its own row
            return verdict.show if verdict.show or not leak.column else None
    return None


def undecided(dataset: Dataset, screening: Screening) -> list[Leak]:
    return [leak for leak in screening.found if verdict_on(dataset, screening, leak) is None]


def held_by(run: Run) -> list[Leak]:
    """What keeps the survey shut, apart from anything that was hidden or replaced since it was found."""
    if run.screening is None or run.state != Run.State.APPROVAL:
        return []
    present = {*still_shown(run), *[None] * (run.screening.images == run.dataset.newest_matching)}
    present |= {VISITS, *(leak.column for leak in run.screening.withheld)}
    return [leak for leak in undecided(run.dataset, run.screening) if leak.column in present]


def decide(dataset: Dataset, admin: User, screening: Screening, choices: Choices) -> None:
    """Call it while holding the dataset's lock. Only what `screening` found can be decided."""
    leaks = {leak.column: leak for leak in screening.found}
    for column, show in choices.items():
        if column not in leaks:
            raise InputError(f"There is nothing to decide about {title_of(column)}.")
        leak = leaks[column]
        if verdict_on(dataset, screening, leak) != show:
            images = _images_of(screening, leak)
            dataset.verdicts.append(Verdict(column, images, screening.labels, show, leak.in_visits))
            verb = "show" if show else "hide"
            what = replace(leak, question="").title  # the log names each column
            record(dataset, admin, f"decided to {verb} {what}, from which “{leak.label}” can be told")
    if dataset.roles and set(screening.labels) <= set(dataset.roles.labels):
        dataset.roles = as_chosen(dataset.roles, choices)
    dataset.save(update_fields=["verdicts", "roles"])


def as_chosen(roles: Roles, choices: Choices) -> Roles:
    names = dict.fromkeys([*roles.shown, *filter(None, choices)])
    return replace(roles, shown=tuple(name for name in names if choices.get(name, True)))


def _images_of(screening: Screening, leak: Leak) -> str:
    return screening.images if leak.column is None else ""
