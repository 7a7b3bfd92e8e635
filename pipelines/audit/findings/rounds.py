"""Whether another round would repay the experts' time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipelines.audit.findings.wording import NO_VALUE, counted, share_with_limits
from pipelines.audit.live_yield import WORTHWHILE_YIELD, advice
from pipelines.audit.review import Votes
from pipelines.audit.scenarios import Scenarios
from pipelines.audit.summary import LabelSummary
from pipelines.sections import Listing, Section

NEGLIGIBLE_SHARE = 0.01
FEWEST_FLAGS = 10


def another_round(scenarios: Scenarios, votes: Votes, suspicion: np.ndarray) -> tuple[bool, str]:
    """The advice and its reason. The next flags will resemble the least suspicious of this round's."""
    review = scenarios.review
    if not review.unreviewed.any():
        return False, "No: every row has been reviewed."
    if unanswered := (review.sent & review.unreviewed).sum():
        if scenarios.full_review and not advice([review]).worthwhile:
            return False, "Probably not: the items that the survey left would mend few labels for their time."
        return (
            True,
            f"Yes, if the experts have time: the survey ended with {counted(unanswered, 'item')} to go.",
        )
    if (votes.unresolved & review.labelled).sum() > (review.answered & review.labelled).sum() / 2:
        return (
            False,
            "Not like this: most items stayed unresolved. Show the experts more, or clearer criteria.",
        )
    if scenarios.full_review is None:
        return True, "Yes, with controls: without them nobody can tell how many wrong labels are left."
    left = float(scenarios.full_review.wrong_labels_left().value)
    background = left / review.unreviewed.sum()
    if left < NEGLIGIBLE_SHARE * review.labelled.sum():
        return (
            False,
            f"Probably not: the controls suggest that under {NEGLIGIBLE_SHARE:.0%} of labels are still "
            "wrong.",
        )
    flags = np.flatnonzero(votes.flagged & review.answered)
    weakest = flags[np.argsort(suspicion[flags])][: max(len(flags) // 3, FEWEST_FLAGS)]
    changed = review.changed[weakest].sum()
    evidence = (
        f"the panel changed {changed} of the {counted(len(weakest), 'least suspicious flag')}"
        if len(weakest)
        else "the model flagged nothing"
    )
    evidence += f", and would change about {background:.0%} of the unreviewed labels"
    if len(weakest) and changed / len(weakest) >= max(WORTHWHILE_YIELD, 1.5 * background):
        return True, f"Probably yes: {evidence}. Flags still find wrong labels much faster than chance."
    if background >= WORTHWHILE_YIELD:
        return (
            False,
            f"Review all rows instead: {evidence}. Many labels are wrong, but flags do not single them out.",
        )
    return (
        False,
        f"Probably not: {evidence}. Further flags would find few wrong labels for the time they take.",
    )


def rounds_section(summaries: Sequence[LabelSummary]) -> Section:
    """`summaries` holds one label column's summary from each round so far."""
    title, reason = "Is another round worth it?", summaries[-1].another_round.reason
    if len(summaries) == 1:
        return Section(title, [reason])
    lines = []
    for number, summary in enumerate(summaries, 1):
        flags, left = summary.counts["flags"], summary.wrong_labels_left
        lines.append(
            {
                "Round": number,
                "Flags answered": flags.reviewed,
                "Flags changed": share_with_limits(flags.changed, flags.reviewed),
                "All labels changed": summary.counts["all"].changed,
                "Unresolved": summary.counts["all"].unresolved,
                "Wrong labels left": f"{left.value:,.0f} ({left.low:,.0f} to {left.high:,.0f})"
                if left
                else NO_VALUE,
            }
        )
    caption = "Each round audits the corrected labels of the one before. Brackets hold 95% intervals."
    return Section(title, [reason, Listing("rounds", "Yield of each round", pd.DataFrame(lines), caption)])
