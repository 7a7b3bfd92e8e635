"""A finished survey's decisions, joined back to the table's rows."""

from dataclasses import replace

import numpy as np

from labelaudit.audits.models import Run
from labelaudit.audits.runs import files
from pipelines.audit.review import CANNOT_ASSESS, NO_VOTE, Review
from pipelines.labelled import NO_LABEL, LabelColumn, LabelledData
from surveys import api as surveys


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
    for label, decided in zip(files.load_labels(run), decisions or load_decisions(run), strict=True):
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
    return tuple(replace(review.label, codes=review.corrected) for review in load_reviews(run))


def corrected_data(run: Run) -> LabelledData:
    return replace(files.load_data(run), labels=corrected_labels(run))


def settled_before(run: Run) -> np.ndarray:
    """The rows that the panel finished with in earlier rounds: each label decided or unresolved."""
    if run.previous is None:
        return np.zeros(len(files.load_folds(run, 0)), bool)
    reviews = load_reviews(run.previous)
    left_open = np.any([review.unreviewed for review in reviews], axis=0)
    return (reviews[0].sent | reviews[0].earlier) & ~left_open
