"""The current votes on items, read in one query."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import F, Q, QuerySet

from surveys.models import Assignment, Seat
from surveys.records import Outcome
from surveys.voting import TIEBREAK, Votes, decide, needs_tiebreak

# The seats whose answer can still be given or changed.
STILL_OPEN = Q(assignment__state__in=Assignment.UNFINISHED, position__gt=F("assignment__handed_in"))


@dataclass(slots=True)
class Ballot:
    """Who sits on one item and what they chose, by role."""

    experts: dict[int, int] = field(default_factory=dict)
    choices: dict[int, list[int | None]] = field(default_factory=dict)
    seen_by: set[int] = field(default_factory=set)  # replaced experts too
    is_final: bool = True  # nobody can still give or change one of its votes

    @property
    def still_asked(self) -> bool:
        return len(self.choices) < len(self.experts)

    def votes(self, question: int) -> Votes:
        return {role: choices[question] for role, choices in self.choices.items()}

    def lacks_tiebreak(self, question: int) -> bool:
        return TIEBREAK not in self.choices and needs_tiebreak(self.votes(question))

    def decision(self, question: int, order: Sequence[int]) -> tuple[int | None, Outcome]:
        return decide(self.votes(question), order, still_asked=False)

    def if_closed(self, question: int, order: Sequence[int]) -> tuple[int | None, Outcome]:
        """The decision if no further vote comes."""
        still_asked = not self.experts or self.still_asked or self.lacks_tiebreak(question)
        return decide(self.votes(question), order, still_asked=still_asked)


def read_ballots(seats: QuerySet[Seat]) -> dict[int, Ballot]:
    """By item. `seats` holds all the seats of the items wanted."""
    ballots: dict[int, Ballot] = defaultdict(Ballot)
    assignment = ("assignment__expert", "assignment__state", "assignment__handed_in")
    voting = seats.filter(role__lte=TIEBREAK).values_list("item", "role", "choices", "position", *assignment)
    for item, role, choices, position, expert, state, handed_in in voting:
        ballot = ballots[item]
        ballot.seen_by.add(expert)
        if position > handed_in and state in Assignment.UNFINISHED:
            ballot.is_final = False
        # A replaced expert's empty seat stays beside their successor's.
        if role not in ballot.choices:
            ballot.experts[role] = expert
            if choices is not None:
                ballot.choices[role] = choices
    return ballots
