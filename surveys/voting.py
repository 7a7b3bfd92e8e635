"""The voting rule for one question on one item: two matching votes decide, or the median of three grades."""

from collections.abc import Mapping, Sequence

from surveys.records import Outcome

FIRST, SECOND, TIEBREAK = range(3)

# The votes given so far, by role. None is "cannot assess"; a role that has not answered is absent.
Votes = Mapping[int, int | None]


def needs_tiebreak(votes: Votes) -> bool:
    """Whether a third vote could decide. After two "cannot assess" it could not, so nobody is asked."""
    return votes.get(FIRST) != votes.get(SECOND)


def decide(votes: Votes, order: Sequence[int], *, still_asked: bool) -> tuple[int | None, Outcome]:
    """`order` is the question's. `still_asked` says that someone who got the item has not answered it."""
    first, second, tiebreak = votes.get(FIRST), votes.get(SECOND), votes.get(TIEBREAK)
    if first is not None and first == second:
        return first, Outcome.AGREED
    if tiebreak is not None and tiebreak in (first, second):
        return tiebreak, Outcome.TIEBREAK
    if len(grades := [choice for choice in order if choice in (first, second, tiebreak)]) == 3:
        return grades[1], Outcome.MEDIAN
    return None, Outcome.UNANSWERED if still_asked else Outcome.UNRESOLVED
