"""Make an export. For workers: each one loads the whole table."""

import numpy as np
import pandas as pd

from labelaudit.audits.datasets.files import load_table
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.results.trace import CANNOT_ASSESS, sent_as, trace_columns
from labelaudit.audits.runs import files, review
from labelaudit.jobs.queue import Outcome
from pipelines.audit.lines import flag_lines
from pipelines.progress import Progress, silent
from pipelines.tables.csv_writer import frame_to_csv
from pipelines.tables.excel import table_to_xlsx
from pipelines.tables.export import table_to_csv, with_columns, with_labels

ANSWER_COLUMNS = [
    *("round", "row", "label_column", "sent_as", "expert", "seat", "answer", "note"),
    *("seconds", "given_at", "hidden_repeat", "current"),
]


def store_export(progress: Progress, *, analysis_id: int) -> Outcome:
    name, run = Analysis.objects.get(pk=analysis_id).request.name, Run.objects.get(analyses=analysis_id)
    return Outcome({name: build_export(run, name, progress)})


def build_export(run: Run, name: str, progress: Progress = silent) -> bytes:
    """`name` is one of `EXPORTS`. Earlier rounds are always included."""
    run = run.reviewed_run
    if name == "answers.csv":
        return frame_to_csv(_answers(run))
    if name == "rows.csv":
        data = files.load_data(run, with_features=False)
        folds = [files.load_folds(run, position) for position in range(len(data.labels))]
        return frame_to_csv(flag_lines(data, folds, files.load_flags(run), files.load_selection(run)))
    given = load_table(run.dataset)
    table = with_labels(given, review.corrected_labels(run))
    if name.startswith("traced"):
        table = with_columns(table, trace_columns(run, given))
    if name.endswith(".csv"):
        return table_to_csv(table)
    roles = run.roles
    codes = {*roles.labels, *roles.categorical, roles.id or "", roles.group or "", roles.rater or ""}
    return table_to_xlsx(table, codes, progress)


def _answers(run: Run) -> pd.DataFrame:
    """One line for each answer and label column, changed answers and hidden repeats included."""
    lines = []
    for one in run.rounds():
        labels, selection = files.load_labels(one), files.load_selection(one)
        for row, answer in review.load_answers(one):
            for position, (label, choice) in enumerate(zip(labels, answer.choices, strict=True)):
                lines.append(
                    (
                        one.round,
                        row + 1,
                        label.name,
                        sent_as(selection, position, row),
                        answer.expert,
                        "tiebreaker" if answer.is_tiebreak else "expert",
                        CANNOT_ASSESS if choice is None else label.classes[choice],
                        answer.note,
                        np.nan if answer.seconds is None else round(answer.seconds, 1),
                        answer.given_at.isoformat(timespec="seconds"),
                        int(answer.is_repeat),
                        int(answer.is_current),
                    )
                )
    answers = pd.DataFrame(lines, columns=ANSWER_COLUMNS)
    ids = files.load_text_column(run, "ids")
    if ids is not None:
        name = f"{ids.name} (id)" if ids.name in ANSWER_COLUMNS else ids.name
        answers.insert(2, name, ids.iloc[answers["row"].astype(int) - 1].to_numpy())
    return answers
