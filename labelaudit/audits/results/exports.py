"""Make an export. For workers: each one loads the whole table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from labelaudit.audits.analyses.actions import keep_result
from labelaudit.audits.datasets.files import UPLOAD, load_table
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.requests import WrittenFile
from labelaudit.audits.results.actions import EXPORTS, is_patch
from labelaudit.audits.results.trace import trace_columns
from labelaudit.audits.runs import files, review
from labelaudit.audits.runs.carried import uploaded_labels
from labelaudit.audits.runs.trail import CANNOT_ASSESS, sent_as
from labelaudit.jobs.files import load
from labelaudit.jobs.queue import Outcome
from pipelines.audit.lines import flag_lines, scoring_columns
from pipelines.progress import Progress, silent
from pipelines.tables.conversions import table_to_csv, with_changes, with_columns
from pipelines.tables.corrections import find_changes, patch_upload
from pipelines.tables.csv_writer import frame_to_csv
from pipelines.tables.excel import table_to_xlsx
from pipelines.tables.formats.changes import Change, NotPatchableError
from pipelines.tables.table import Table

CHANGE_COLUMNS = ["row", "line", "label_column", "old_value", "new_value", "source", "votes"]
ANSWER_COLUMNS = [
    *("round", "row", "label_column", "sent_as", "expert", "seat", "answer", "note"),
    *("seconds", "given_at", "hidden_repeat", "current"),
]


def store_export(progress: Progress, *, analysis_id: int) -> Outcome:
    analysis, run = Analysis.objects.get(pk=analysis_id), Run.objects.get(analyses=analysis_id)
    content, written = build_export(run, analysis.request.name, progress)
    return Outcome({analysis.request.name: content}, keep_result(analysis, written))


def build_export(run: Run, name: str, progress: Progress = silent) -> tuple[bytes, WrittenFile]:
    """`name` is one of the run's `export_names`. Earlier rounds are always included."""
    run = run.reviewed_run
    if lines := {"answers.csv": _answers, "rows.csv": _rows, "changes.csv": _changes}.get(name):
        return frame_to_csv(lines(run)), WrittenFile(False, [])
    given = load_table(run.dataset)
    changes = _find_changes(run, given)
    if is_patch(run, name):
        try:
            patched = patch_upload(
                load(run.dataset.scope, UPLOAD), given, changes, gzipped=name.endswith(".gz")
            )
            return patched.content, WrittenFile(True, patched.notes)
        except NotPatchableError:
            if name not in EXPORTS:  # those can be converted, and then say so
                raise
    table = with_changes(given, changes)
    if name.startswith("traced"):
        table = with_columns(
            table, trace_columns(run, given), in_place_of=run.roles.trace_columns_in(given.names)
        )
    if name.endswith(".csv"):
        converted = table_to_csv(table)
        return converted.content, WrittenFile(False, converted.notes)
    roles = run.roles
    codes = {*roles.labels, *roles.categorical, *roles.id, roles.group or "", roles.rater or ""}
    return table_to_xlsx(table, codes, progress), WrittenFile(False, [])


def _find_changes(run: Run, table: Table) -> Sequence[Change]:
    """Against the labels that the first round froze, which a later release might read otherwise."""
    return find_changes(table, uploaded_labels(run), review.corrected_labels(run))


def _changes(run: Run) -> pd.DataFrame:
    table = load_table(run.dataset)
    traces = trace_columns(run, table)
    lines = [
        (
            *(one.row + 1, table.lines[one.row], one.column, one.old.strip(), one.new),
            *(traces[one.column][f"{one.column} ({key})"][one.row] for key in ("source", "votes")),
        )
        for one in _find_changes(run, table)
    ]
    return _with_ids(pd.DataFrame(lines, columns=CHANGE_COLUMNS), run)


def _rows(run: Run) -> pd.DataFrame:
    data, folds, scoring = files.load_data(run, with_features=False), [], []
    for position, reviewed in enumerate(review.load_reviews(run)):
        folds.append(files.load_folds(run, position))
        scoring.append(scoring_columns(reviewed, files.load_scored(run, position), data.groups))
    return flag_lines(data, folds, files.load_flags(run), files.load_selection(run), scoring)


def _answers(run: Run) -> pd.DataFrame:
    """One line for each answer and label column, changed answers and hidden repeats included."""
    lines = []
    for one in run.rounds():
        labels, selection = review.offered_labels(one), files.load_selection(one)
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
    return _with_ids(pd.DataFrame(lines, columns=ANSWER_COLUMNS), run)


def _with_ids(lines: pd.DataFrame, run: Run) -> pd.DataFrame:
    columns = files.load_id_columns(run)
    for _, ids in [] if columns is None else reversed(list(columns.items())):
        name = f"{ids.name} (id)" if ids.name in lines else ids.name
        lines.insert(list(lines).index("row") + 1, name, ids.iloc[lines["row"].astype(int) - 1].to_numpy())
    return lines
