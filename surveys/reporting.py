"""Reading a survey: progress, decisions and answers."""

from statistics import median
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from surveys.ballots import Ballot, read_ballots
from surveys.models import Answer, Assignment, Consensus, Decision, Item, Seat, Survey
from surveys.records import (
    AnswerRecord,
    ConsensusRecord,
    DecisionRecord,
    ExpertProgress,
    Outcome,
    SurveyProgress,
    Vote,
)
from surveys.voting import FIRST, SECOND, TIEBREAK, needs_tiebreak

RECENT_ANSWERS = 1000
FEWEST_TIMED_ANSWERS = 20


def progress(survey_id: UUID) -> SurveyProgress:
    survey = Survey.objects.only("state", "in_pilot", "closed_early", "size", "tiebreaker").get(pk=survey_id)
    assignments = survey.assignments.filter(is_pilot=survey.in_pilot).select_related("expert")
    experts = tuple(
        ExpertProgress(
            expert_id=one.expert_id,
            expert=str(one.expert),
            is_tiebreak=one.is_tiebreak or (one.is_pilot and one.expert_id == survey.tiebreaker_id),
            state=one.state,
            answered=one.answered,
            total=one.size,
            last_answer_at=one.last_answer_at,
            handed_in=one.handed_in,
            parts_done=one.parts_done,
            parts=one.parts,
        )
        for one in assignments.order_by("is_tiebreak", "created_at")
    )
    return SurveyProgress(survey.state, survey.in_pilot, survey.closed_early, survey.size, experts)


def decisions(survey_id: UUID) -> list[DecisionRecord]:
    """One for each item and question. Of an open survey: as if it were closed now, if anyone has answered."""
    survey = Survey.objects.get(pk=survey_id)
    items = survey.items.filter(is_pilot=False)
    if survey.state != Survey.State.FINISHED:
        answered = Seat.objects.filter(assignment__survey=survey, choices__isnull=False)
        items = items.filter(pk__in=answered.values("item"))
    return decisions_on(survey, items)


def consensus_decisions(survey_id: UUID) -> list[DecisionRecord]:
    """Those of `decisions` for which a consensus was recorded, though it may have been taken back."""
    survey = Survey.objects.get(pk=survey_id)
    return [one for one in decisions_on(survey, survey.items.filter(is_unresolved=True)) if one.consensus]


def decisions_on(survey: Survey, items: QuerySet[Item]) -> list[DecisionRecord]:
    keys = list(items.order_by("pk").values_list("pk", "key"))
    made = Decision.objects.filter(item__in=items).values_list("item", "question", "choice", "outcome")
    stored = {(item, question): (choice, Outcome(outcome)) for item, question, choice, outcome in made}
    ballots, names = read_ballots(Seat.objects.filter(item__in=items)), expert_names(survey.pk)
    history = Consensus.objects.filter(decision__item__survey=survey).select_related("decision")
    consensus = {
        (one.decision.item_id, one.decision.question): ConsensusRecord(
            names[one.expert_id], one.choice, one.reason, one.given_at
        )
        for one in history.order_by("pk")
    }

    def vote(ballot: Ballot, role: int, question: int) -> Vote | None:
        if role not in ballot.choices:
            return None
        return Vote(ballot.experts[role], names[ballot.experts[role]], ballot.choices[role][question])

    records = []
    for item, key in keys:
        is_withdrawn, ballot = item not in ballots, ballots[item]  # it has no seats
        for question, order in enumerate(survey.orders):
            choice, outcome = stored.get((item, question)) or ballot.if_closed(question, order)
            first, second = vote(ballot, FIRST, question), vote(ballot, SECOND, question)
            tiebreak = vote(ballot, TIEBREAK, question) if needs_tiebreak(ballot.votes(question)) else None
            agreed = consensus.get((item, question))
            records.append(
                DecisionRecord(key, question, choice, outcome, first, second, tiebreak, agreed, is_withdrawn)
            )
    return records


def answers(survey_id: UUID) -> list[AnswerRecord]:
    """Every answer, oldest first, with changed answers and hidden repeats. The pilot's are not among them."""
    names = expert_names(survey_id)
    later = Answer.objects.filter(seat=OuterRef("seat"), pk__gt=OuterRef("pk"))
    stored = Answer.objects.filter(seat__assignment__survey=survey_id, seat__assignment__is_pilot=False)
    rows = (
        stored.annotate(is_current=~Exists(later))
        .order_by("pk")
        .values_list(
            "seat__item__key",
            "seat__assignment__expert",
            "choices",
            "note",
            "seconds",
            "given_at",
            "seat__role",
            "is_current",
        )
    )
    return [
        AnswerRecord(
            item=key,
            expert_id=expert,
            expert=names[expert],
            choices=tuple(choices),
            note=note,
            seconds=seconds,
            given_at=given_at,
            is_tiebreak=role == TIEBREAK,
            is_repeat=role == Seat.Role.REPEAT,
            is_current=is_current,
        )
        for key, expert, choices, note, seconds, given_at, role, is_current in rows
    ]


def typical_seconds(survey_id: UUID | None = None) -> float | None:
    """The median time of recent answers in this survey, or in any; None until enough are timed."""
    timed = Answer.objects.filter(seconds__isnull=False)
    if survey_id:
        timed = timed.filter(seat__assignment__survey=survey_id)
    seconds = [s for s in timed.order_by("-pk").values_list("seconds", flat=True)[:RECENT_ANSWERS] if s]
    return median(seconds) if len(seconds) >= FEWEST_TIMED_ANSWERS else None


def expert_names(survey_id: UUID) -> dict[int, str]:
    assignments = Assignment.objects.filter(survey=survey_id).select_related("expert")
    return {assignment.expert_id: str(assignment.expert) for assignment in assignments}


def survey_of(assignment_id: UUID) -> UUID | None:
    return Assignment.objects.filter(pk=assignment_id).values_list("survey", flat=True).first()
