"""A survey's decisions, joined back to the table's rows."""

from dataclasses import replace

import numpy as np

from labelaudit.audits.models import Run
from labelaudit.audits.runs import carried, files
from pipelines.audit.review import CANNOT_ASSESS, NO_VOTE, Review
from pipelines.labelled import NO_LABEL, LabelColumn, LabelledData
from pipelines.roles.order import with_classes, with_offered
from surveys import api as surveys

ASSUMED_SECONDS_A_QUESTION = 20  # until this installation has timed its own experts


def seconds_an_item(run: Run) -> float:
    measured = (run.survey_id and surveys.typical_seconds(run.survey_id)) or surveys.typical_seconds()
    return measured or ASSUMED_SECONDS_A_QUESTION * len(run.label_names)


def offered_labels(run: Run) -> list[LabelColumn]:
    """The frozen labels, with every class that the experts can choose."""
    run = run.reviewed_run
    return [with_offered(label, run.extra_classes.get(label.name, ())) for label in files.load_labels(run)]


def questions_of(run: Run) -> list[surveys.Question]:
    return [
        surveys.Question(run.questions[label.name], label.classes, label.order or (), label.listing)
        for label in offered_labels(run)
    ]


def given_labels(run: Run) -> list[LabelColumn]:
    """`offered_labels`, with any consensus on an earlier survey that came after they were frozen."""
    labels = offered_labels(run)
    for label, late in zip(labels, carried.load_arrays(run).get("late", ()), strict=False):
        np.copyto(label.codes, late, where=late != NO_LABEL)
    for earlier in run.rounds()[:-1]:
        if earlier.survey_id and (agreed := surveys.consensus_decisions(earlier.survey_id)):
            rows, before = files.load_item_rows(earlier), files.load_labels(earlier)
            for decision in agreed:
                row, codes = rows[decision.item], labels[decision.question].codes
                if codes[row] != NO_LABEL:
                    taken_back = before[decision.question].codes[row]
                    codes[row] = taken_back if decision.choice is None else decision.choice
    return labels


def load_decisions(run: Run) -> list[dict[int, surveys.DecisionRecord]]:
    """For each label column, the decisions by table row (from 0). A choice is a class's code."""
    run = run.reviewed_run
    decisions: list[dict[int, surveys.DecisionRecord]] = [{} for _ in run.label_names]
    if run.survey_id:
        rows = files.load_item_rows(run)
        for decision in surveys.decisions(run.survey_id):
            decisions[decision.question][rows[decision.item]] = decision
    return decisions


def load_answers(run: Run) -> list[tuple[int, surveys.AnswerRecord]]:
    """Every answer, oldest first, with its table row (from 0)."""
    run = run.reviewed_run
    if not run.survey_id:
        return []
    rows = files.load_item_rows(run)
    return [(rows[answer.item], answer) for answer in surveys.answers(run.survey_id)]


def load_reviews(run: Run, decisions: list[dict[int, surveys.DecisionRecord]] | None = None) -> list[Review]:
    """One for each label column. An empty label stays empty: it is not a wrong one."""
    selection = files.load_selection(run)
    reviews = []
    for label, decided in zip(given_labels(run), decisions or load_decisions(run), strict=True):
        corrected, answered = label.codes.copy(), np.zeros(len(label.codes), bool)
        votes = np.full((3, len(label.codes)), NO_VOTE)
        for row, decision in decided.items():
            cast = (decision.first, decision.second, decision.tiebreak)
            votes[:, row] = [vote_code(vote.choice) if vote else NO_VOTE for vote in cast]
            answered[row] = decision.outcome != surveys.Outcome.UNANSWERED
            if decision.choice is not None and corrected[row] != NO_LABEL:
                corrected[row] = decision.choice
        reviews.append(Review(label, selection, corrected, answered, votes))
    return reviews


def vote_code(choice: int | None) -> int:
    return CANNOT_ASSESS if choice is None else choice


def corrected_labels(run: Run) -> tuple[LabelColumn, ...]:
    """Without the last of the extra classes, if no row got them."""
    return tuple(
        with_classes(
            replace(frozen, codes=review.corrected),
            review.label.classes[: max(len(frozen.classes), review.corrected.max() + 1)],
        )
        for frozen, review in zip(files.load_labels(run), load_reviews(run), strict=True)
    )


def corrected_data(run: Run) -> LabelledData:
    """In the classes that the run's models know: a row that got another one has no label here."""
    data = files.load_data(run)
    labels = (
        replace(frozen, codes=np.where(label.codes < len(frozen.classes), label.codes, NO_LABEL))
        for frozen, label in zip(data.labels, corrected_labels(run), strict=True)
    )
    return replace(data, labels=tuple(labels))


def settled_before(run: Run) -> np.ndarray:
    """The rows that the panel finished with before this round: each label decided or unresolved."""
    return _settled(load_reviews(run.previous)) if run.previous else _carried_rows(run, "settled")


def discussed_before(run: Run) -> np.ndarray:
    """The rows of earlier rounds' pilots, on which the panel can no longer vote independently."""
    discussed = _carried_rows(run, "discussed")
    for earlier in run.rounds()[:-1]:
        discussed[list(files.load_pilot_rows(earlier).values())] = True
    return discussed


def kept_out(run: Run) -> np.ndarray:
    return settled_before(run) | discussed_before(run)


def rows_left(run: Run) -> np.ndarray:
    """Those that a round after this one could ask about."""
    reviews = load_reviews(run)
    left = np.any([review.labelled for review in reviews], axis=0) & ~_settled(reviews)
    left[list(files.load_pilot_rows(run).values())] = False
    return left & ~discussed_before(run)


def _settled(reviews: list[Review]) -> np.ndarray:
    left_open = np.any([review.unreviewed for review in reviews], axis=0)
    return (reviews[0].sent | reviews[0].earlier) & ~left_open


def _carried_rows(run: Run, which: str) -> np.ndarray:
    stored = carried.load_arrays(run)
    return stored[which] if stored else np.zeros(len(files.load_folds(run, 0)), bool)
