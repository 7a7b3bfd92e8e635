"""The job that turns a run's frozen predictions and its survey into results."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from labelaudit.audits.models import Run
from labelaudit.audits.results.actions import prepare_exports
from labelaudit.audits.results.features import cohort, with_odds_ratios
from labelaudit.audits.results.files import METHODS, section_name
from labelaudit.audits.results.methods import describe_model, methods_section
from labelaudit.audits.runs import files
from labelaudit.audits.runs import review as survey
from labelaudit.audits.sections import section_files
from labelaudit.jobs.queue import Outcome
from pipelines.audit.differences import paired_differences
from pipelines.audit.findings.comparison import comparison_section
from pipelines.audit.findings.experts import agreement_section
from pipelines.audit.findings.flow import flow_section
from pipelines.audit.findings.headline import headline_section
from pipelines.audit.findings.rounds import rounds_section
from pipelines.audit.findings.scores import scenarios_section
from pipelines.audit.findings.summary import by_metric, summarise
from pipelines.audit.review import Review, Votes
from pipelines.audit.scenarios import Scenarios
from pipelines.audit.selection import Selection
from pipelines.progress import Progress
from surveys import api as surveys


def score_run(progress: Progress, *, run_id: int) -> Outcome:
    run = Run.objects.get(pk=run_id)
    decisions, answers = survey.load_decisions(run), survey.load_answers(run)
    selection, data = files.load_selection(run), files.load_data(run, with_features=False)
    earlier = [each.summaries for each in run.rounds()[:-1]]
    summaries, flags = [], files.load_flags(run)
    stored: dict[str, bytes] = {}
    for position, review in enumerate(survey.load_reviews(run, decisions)):
        progress(position / len(decisions), f"Scoring {review.label.name}")
        scenarios = _scenarios(run, position, review, data.groups)
        votes = _votes(selection, position, review, decisions[position])
        summary = summarise(scenarios, votes, flags[position].suspicion)
        if baseline_run := run.compared_with:
            baseline = _scenarios(baseline_run, position, review, data.groups)
            plain = (each.probabilities["plain"] for each in (scenarios, baseline))
            differences = paired_differences(baseline, *plain)
            summary = replace(
                summary, differences={name: by_metric(each) for name, each in differences.items()}
            )
            names, description = (str(run), str(baseline_run)), f"{run} used {describe_model(run)}."
            comparison = comparison_section(scenarios, baseline, differences, names, description)
            sections = {"comparison": with_odds_ratios(comparison, run, position)}
        else:
            sections = {
                "cohort": cohort(run, review, data.groups),
                "headline": headline_section(scenarios, votes),
                "scenarios": scenarios_section(scenarios),
                "review": flow_section(review, votes, data.raters),
                "agreement": agreement_section(review, votes, _answer_frame(answers, position)),
                "rounds": rounds_section([*(each[position] for each in earlier), summary]),
            }
        for part, section in sections.items():
            stored |= section_files(section_name(run, position, part), section)
        summaries.append(summary)
    if not run.compared_with:
        methods = methods_section(run, selection, [answer for _, answer in answers], summaries, decisions)
        stored |= section_files(METHODS, methods)

    def keep() -> None:
        if not run.compared_with:
            prepare_exports(run)  # first, as it locks the dataset
        Run.objects.filter(pk=run_id).update(summaries=summaries, is_outdated=False)

    return Outcome(stored, keep)


def _scenarios(run: Run, position: int, review: Review, groups: np.ndarray | None) -> Scenarios:
    probabilities = files.load_scored(run, position)
    # A comparison shares the estimate of the unreviewed labels, so that only the predictions differ.
    flagging = files.load_probabilities(run.reviewed_run, position, "plain")
    return Scenarios(
        review,
        files.load_folds(run, position),
        probabilities,
        flagging,
        run.reviewed_run.seed,
        groups,
    )


def _votes(
    selection: Selection, position: int, review: Review, decisions: dict[int, surveys.DecisionRecord]
) -> Votes:
    assert review.votes is not None
    unresolved = np.zeros(len(selection.control), bool)
    unresolved[[row for row, each in decisions.items() if each.outcome == surveys.Outcome.UNRESOLVED]] = True
    withdrawn = np.isin(
        np.arange(len(unresolved)), [row for row, each in decisions.items() if each.is_withdrawn]
    )
    first, second = review.votes[:2]
    return Votes(selection.flagged[position], selection.control, first, second, unresolved, withdrawn)


def _answer_frame(answers: list[tuple[int, surveys.AnswerRecord]], position: int) -> pd.DataFrame:
    lines: list[Any] = [
        (answer.expert, row, survey.vote_code(answer.choices[position]), answer.is_repeat, answer.seconds)
        for row, answer in answers
        if answer.is_current
    ]
    frame = pd.DataFrame(lines, columns=["expert", "row", "choice", "is_repeat", "seconds"])
    return frame.astype({"seconds": float})
