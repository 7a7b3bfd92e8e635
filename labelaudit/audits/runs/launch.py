"""The three ways in which a run begins: a first audit, another round, and a comparison."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Max

from labelaudit.accounts.models import User
from labelaudit.audits.datasets.files import SAMPLE, load_table
from labelaudit.audits.journal import record
from labelaudit.audits.models import Dataset, Run
from labelaudit.audits.records import Screening
from labelaudit.audits.runs.briefing import Briefing, checked_briefing, has_class
from labelaudit.audits.runs.lifecycle import advance
from labelaudit.audits.runs.options import Launch, default_question, offers_visits
from labelaudit.audits.runs.panel import find_or_invite, rater_accounts
from labelaudit.audits.runs.succession import check_turn
from labelaudit.audits.runs.verdicts import Choices, decide
from pipelines.audit.settings import FOLDS, check_class_sizes, check_subject_count
from pipelines.errors import InputError
from pipelines.roles.record import Roles
from surveys import api as surveys

CHOSEN_SETTINGS = ("method", "seed", "budget", "controls", "repeat_percent", "other_visits")
KEPT_SETTINGS = (
    *CHOSEN_SETTINGS,
    *Briefing.names(),
    "roles",
    "input",
    "classifier",
    "questions",
    "rater_experts",
)


def inherited_settings(dataset: Dataset) -> dict[str, Any]:
    """The `Launch` fields of an earlier version's last audit that fit this one."""
    assert dataset.roles
    last = dataset.audits_so_far().exclude(dataset=dataset).first()
    if last is None:
        return {}
    labels = dataset.roles.labels
    extra = {
        label: [name for name in names if not has_class(dataset, label, name)]
        for label, names in last.extra_classes.items()
        if label in labels
    }
    return {name: getattr(last, name) for name in (*CHOSEN_SETTINGS, "instructions")} | {
        "experts": [person.username for person in last.experts.order_by("pk")],
        "tiebreaker": last.tiebreaker.username if last.tiebreaker else "",
        "questions": {label: text for label, text in last.questions.items() if label in labels},
        "extra_classes": extra,
    }


@transaction.atomic  # a refused launch invites nobody
def launch(
    dataset: Dataset,
    admin: User,
    options: Launch,
    seen: Screening | None = None,
    choices: Choices | None = None,
) -> Run:
    """`choices` decide on leaks that the admin has `seen`. Any other leak will hold the run."""
    dataset = dataset.locked()
    if seen and choices:
        decide(dataset, admin, seen, choices)
    if dataset.roles is None:
        raise InputError("Confirm the roles of the columns before launching a run.")
    if dataset.roles.images and not dataset.usable_images().exists():
        raise InputError("The model is to learn from images. Attach them to the dataset before you launch.")
    dataset.roles.for_method(options.method)  # refuses what the method cannot take
    if options.other_visits and not offers_visits(dataset):
        raise InputError(
            "To show other visits, choose a subject group and show the experts some columns.", "other_visits"
        )
    if unknown := set(options.questions) - set(dataset.roles.labels):
        raise InputError(f"The dataset has no label column {min(unknown)!r}.")
    assert dataset.preview
    for column in dataset.preview.columns:
        if column.name in dataset.roles.labels:
            check_class_sizes(column.name, (rows for _, rows in column.classes))
    _check_subjects(dataset, dataset.roles)
    briefing = checked_briefing(dataset, dataset.roles.labels, options)
    experts = [find_or_invite(dataset, admin, name) for name in options.experts]
    tiebreaker = find_or_invite(dataset, admin, options.tiebreaker) if options.tiebreaker else None
    try:
        surveys.check_panel([expert.pk for expert in experts], tiebreaker.pk if tiebreaker else None)
    except surveys.SurveyError as error:
        raise InputError(str(error)) from error
    settings = {name: getattr(options, name) for name in CHOSEN_SETTINGS} | {
        **vars(briefing),
        "pilot": options.pilot,
        "roles": dataset.roles,
        "input": dataset.input,
        "questions": {
            label: options.questions.get(label, default_question(dataset, label))
            for label in dataset.roles.labels
        },
        "rater_experts": rater_accounts(dataset, admin, options.raters),
        "tiebreaker": tiebreaker,
        "approved": not options.ask_first,
    }
    return _start(dataset, admin, "launched an audit", experts, settings)


@transaction.atomic
def start_next_round(run: Run, admin: User, *, offer_controls: bool = False) -> Run:
    """Audit the corrected labels with the same settings and panel. A second click finds the first's run.

    With `offer_controls`, a run without any waits for approval, where the admin can add them.
    The panel is not checked here: someone who has left since can be replaced only on the new run.
    """
    from labelaudit.audits.runs.review import rows_left  # needs pandas, which most requests do without

    dataset = run.dataset.locked()
    if run.state != Run.State.DONE or run.compared_with_id:
        raise InputError("Another round follows a finished audit.")
    if started := Run.objects.filter(previous=run).first():
        return started
    if not rows_left(run).any():
        raise InputError("The panel has seen every labelled row, so another round would have nothing to ask.")
    settings = {name: getattr(run, name) for name in (*KEPT_SETTINGS, "tiebreaker")}
    settings |= {"previous": run, "round": run.round + 1}
    settings["approved"] = run.controls > 0 or not offer_controls
    return _start(dataset, admin, f"started round {run.round + 1}", list(run.experts.all()), settings)


@transaction.atomic
def start_comparison(run: Run, admin: User, features: Sequence[str], classifier: str) -> Run:
    """Score other features or another classifier on the folds and corrected labels of a finished audit."""
    dataset, run = run.dataset.locked(), run.reviewed_run
    if run.state != Run.State.DONE:
        raise InputError("A comparison needs the corrected labels of a finished audit.")
    if not run.trainings:
        raise InputError("A run on your own probabilities trains nothing, so it takes no comparison.")
    settings = {name: getattr(run, name) for name in (*KEPT_SETTINGS, "round")}
    settings |= {"roles": replace(run.roles, features=tuple(features)), "classifier": classifier}
    return _start(dataset, admin, f"started a comparison with {run}", [], settings | {"compared_with": run})


def _check_subjects(dataset: Dataset, roles: Roles) -> None:
    if not roles.group or roles.probabilities or roles.test_only:  # the last two make no folds
        return
    from pipelines.roles.data import count_subjects  # needs pandas, which most requests do without

    sample = load_table(dataset, SAMPLE)
    for label in roles.labels:
        if count_subjects(sample, roles.group, label) < FOLDS:  # the whole table may have more
            check_subject_count(label, count_subjects(load_table(dataset), roles.group, label))


def _start(
    dataset: Dataset, admin: User, action: str, experts: Sequence[User], settings: dict[str, Any]
) -> Run:
    """A double click or a retried request finds the run that the first one started."""
    wanted = Run(**settings)
    for run in dataset.runs.exclude(state__in=Run.ENDED):
        if _is_twin(run, wanted, experts):
            return run
    if not wanted.compared_with:
        check_turn(dataset)
    number = dataset.runs.aggregate(last=Max("number", default=0))["last"] + 1
    run = Run(dataset=dataset, number=number, launched_by=admin, **settings)
    run.save()
    run.experts.set(experts)
    record(run, admin, action)
    advance(run.pk)
    run.refresh_from_db()
    return run


def _is_twin(run: Run, wanted: Run, experts: Sequence[User]) -> bool:
    names = (*KEPT_SETTINGS, "pilot", "tiebreaker_id", "previous_id", "compared_with_id")
    same_settings = all(getattr(run, name) == getattr(wanted, name) for name in names)
    if not same_settings or set(run.experts.all()) != set(experts):
        return False
    return not (run.sent and run.screening) or run.screening.images == run.dataset.newest_matching
