"""What follows when votes become final: a decision, or a tiebreak. Call these with the survey locked."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from random import Random

from django.db.models import QuerySet

from surveys.allocation import share_tiebreaks
from surveys.ballots import Ballot, read_ballots
from surveys.bulk import insert_rows
from surveys.models import Assignment, Decision, Item, Seat, Survey
from surveys.records import Outcome
from surveys.seating import Place, assign
from surveys.voting import TIEBREAK

IDS_A_QUERY = 500
Rule = Callable[[Ballot, int, Sequence[int]], tuple[int | None, Outcome]]


def settle(survey: Survey, seats: QuerySet[Seat]) -> None:
    """Deal with the items of these seats, as far as their votes are final."""
    items = Item.objects.filter(pk__in=seats.values("item"), decisions__isnull=True)
    ballots = read_ballots(Seat.objects.filter(item__in=items))
    final = {item: ballot for item, ballot in ballots.items() if ballot.is_final}
    questions = range(len(survey.questions))
    if disputed := {item for item, ballot in final.items() if any(map(ballot.lacks_tiebreak, questions))}:
        barred = items.values_list("id", "barred")
        asked = _assign_tiebreaks(
            survey, {item: final[item].seen_by.union(users) for item, users in barred if item in disputed}
        )
        final = {item: ballot for item, ballot in final.items() if item not in asked}
    _store(survey, final, Ballot.decision)


def decide_the_rest(survey: Survey) -> None:
    """When the survey ends. Saved answers vote, handed in or not."""
    items = survey.items.filter(is_pilot=False, decisions__isnull=True)
    ballots = read_ballots(Seat.objects.filter(item__in=items))
    _store(survey, {item: ballots[item] for item in items.values_list("id", flat=True)}, Ballot.if_closed)


def _assign_tiebreaks(survey: Survey, barred: Mapping[int, set[int]]) -> Mapping[int, int]:
    """The tiebreaker is asked every question of a disputed item, so cannot tell which was disputed."""
    panel = survey.assignments.values_list("expert", flat=True)
    replaced = set(panel.filter(state=Assignment.State.REPLACED))
    experts = sorted(set(panel) - replaced)  # with any newcomer who took over only tiebreaks
    chosen = share_tiebreaks(barred, experts, survey.tiebreaker_id, Random())
    shares = defaultdict(list)
    for item, expert in chosen.items():
        shares[expert].append(Place(item, TIEBREAK))
    for expert, places in shares.items():
        assign(survey, expert, places, is_tiebreak=True)
    return chosen


def _store(survey: Survey, ballots: Mapping[int, Ballot], rule: Rule) -> None:
    rows, unresolved = [], []
    for item, ballot in ballots.items():
        decided = [rule(ballot, question, order) for question, order in enumerate(survey.orders)]
        rows += [(item, number, choice, outcome.value) for number, (choice, outcome) in enumerate(decided)]
        outcomes = {outcome for _, outcome in decided}
        # An item that is short of a vote may be asked again in a later round, so its votes stay secret.
        if Outcome.UNRESOLVED in outcomes and Outcome.UNANSWERED not in outcomes:
            unresolved.append(item)
    insert_rows(Decision, ["item_id", "question", "choice", "outcome"], rows)
    left = iter(unresolved)
    while some := list(islice(left, IDS_A_QUERY)):
        Item.objects.filter(pk__in=some).update(is_unresolved=True)
