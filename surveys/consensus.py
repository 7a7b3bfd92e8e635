"""Unresolved items, once their votes are final: who may see them, and the panel's decision on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from surveys.announcements import announce
from surveys.ballots import STILL_OPEN
from surveys.creation import check_experts
from surveys.lifecycle import lock
from surveys.models import Assignment, Consensus, Decision, Item, Seat, Survey
from surveys.records import ConsensusProgress, Outcome, SurveyError

UNDECIDED_BY_VOTES = (Outcome.UNRESOLVED.value, Outcome.CONSENSUS.value)


@dataclass(frozen=True)
class Case:
    survey: UUID
    item: int
    is_recorded: bool


def cases_for(expert_id: int, **conditions: object) -> list[Case]:
    """The unresolved items that this expert may see, of those that meet the conditions."""
    own = Assignment.objects.filter(expert=expert_id)
    surveys = (
        Survey.objects.filter(pk__in=own.values("survey"), recorder__isnull=False)
        .exclude(pk__in=own.filter(state=Assignment.State.REPLACED).values("survey"))
        .exclude(state=Survey.State.CANCELLED)
    )
    # A hidden repeat, answered or not, can still be made to match until it is handed in.
    repeats = Seat.objects.filter(STILL_OPEN, item=OuterRef("pk"), assignment__expert=expert_id)
    items = _unresolved(Item.objects.filter(~Exists(repeats), survey__in=surveys, **conditions))
    return [case for case, barred in items if expert_id not in barred]


@transaction.atomic
def record_consensus(
    survey_id: UUID, expert_id: int, item: int, choices: Mapping[int, int | None], reason: str
) -> None:
    """`choices` go by question. None leaves one unresolved, or takes an earlier consensus back."""
    survey = lock(survey_id)
    if survey.recorder_id != expert_id or not cases_for(expert_id, survey=survey_id, pk=item):
        raise SurveyError("You are not the one who records the consensus on this item.")
    before = survey.consensus_count
    for decision in Decision.objects.filter(item=item, outcome__in=UNDECIDED_BY_VOTES):
        choice = choices[decision.question]
        if decision.consensuses.values_list("choice", "reason").order_by("pk").last() == (choice, reason):
            continue
        decision.consensuses.create(expert_id=expert_id, choice=choice, reason=reason)
        decision.choice = choice
        decision.outcome = (Outcome.UNRESOLVED if choice is None else Outcome.CONSENSUS).value
        decision.save(update_fields=["choice", "outcome"])
        survey.consensus_count += 1
    if survey.consensus_count != before:
        survey.save(update_fields=["consensus_count"])
        announce(survey)


@transaction.atomic
def name_recorder(survey_id: UUID, expert_id: int | None) -> None:
    """With None the panel no longer sees unresolved items. What was recorded stays."""
    survey = lock(survey_id)
    if expert_id is not None:
        check_experts([expert_id])
        states = set(survey.assignments.filter(expert=expert_id).values_list("state", flat=True))
        if not states or Assignment.State.REPLACED in states:
            raise SurveyError("Name someone who is on the panel.")
    survey.recorder_id = expert_id
    survey.save(update_fields=["recorder"])


def consensus_progress(survey_id: UUID) -> ConsensusProgress:
    recorder = Survey.objects.select_related("recorder").only("recorder").get(pk=survey_id).recorder
    items = _unresolved(Item.objects.filter(survey=survey_id))
    waiting = [barred for case, barred in items if not case.is_recorded]
    return ConsensusProgress(
        recorder_id=recorder.pk if recorder else None,
        recorder=str(recorder) if recorder else None,
        waiting=len(waiting),
        recorded=len(items) - len(waiting),
        barred=sum(recorder.pk in barred for barred in waiting) if recorder else 0,
    )


def consensus_counts() -> dict[UUID, int]:
    """For each survey that has any, a count that rises with every consensus recorded or changed."""
    return dict(Survey.objects.filter(consensus_count__gt=0).values_list("pk", "consensus_count"))


def last_recorder(survey_id: UUID) -> str:
    return str(Consensus.objects.filter(decision__item__survey=survey_id).latest("pk").expert)


def _unresolved(items: QuerySet[Item]) -> list[tuple[Case, list[int]]]:
    recorded = Exists(Consensus.objects.filter(decision__item=OuterRef("pk")))
    rows = items.filter(is_unresolved=True).values_list("survey", "pk", recorded, "barred")
    return sorted(((Case(*case), barred) for *case, barred in rows), key=lambda pair: pair[0].item)
