"""The workers' part: the models, the global analysis and the scores of an uploaded table."""

import json
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from labelaudit.audits.analyses.actions import UPLOAD, keep_result
from labelaudit.audits.counterfactuals.files import (
    COUNTERFACTUALS,
    FINAL,
    PREDICTIONS,
    Store,
    block_files,
    load_row,
)
from labelaudit.audits.counterfactuals.presentation import find_held_out
from labelaudit.audits.datasets.files import load_dictionary
from labelaudit.audits.models import Analysis
from labelaudit.audits.requests import ExampleRows, ScoredTable
from labelaudit.audits.runs.files import load_folds, load_labels, load_probabilities
from labelaudit.audits.runs.review import corrected_data, corrected_labels
from labelaudit.audits.sections import section_files
from labelaudit.jobs import files
from labelaudit.jobs.queue import Outcome
from pipelines.audit.settings import FOLDS
from pipelines.errors import InputError
from pipelines.explain.counterfactuals import held_out
from pipelines.explain.counterfactuals.analysis import analyse_globally
from pipelines.explain.counterfactuals.cohort import Cohort
from pipelines.explain.counterfactuals.examples import Example, examples_section, typical_rows
from pipelines.explain.counterfactuals.groups import affected_rows
from pipelines.explain.counterfactuals.lines import counterfactual_lines, prediction_lines
from pipelines.explain.counterfactuals.method import method_paragraphs
from pipelines.explain.counterfactuals.section import GLOBAL_METHOD, global_section
from pipelines.labelled import LabelledData
from pipelines.progress import Progress, stretch
from pipelines.roles.record import Roles
from pipelines.sections import Section
from pipelines.tables.alignment import new_rows
from pipelines.tables.csv_writer import frame_to_csv
from pipelines.tables.dictionary.record import other_names
from pipelines.tables.reader import read_table
from pipelines.tables.spellings import matching_names
from pipelines.tables.table import Table
from pipelines.tables.times import read_times

MOST_NEW_ROWS = 20_000
SHOWN_CHARACTERS = 60
METHOD_TITLE = "Methods for the counterfactuals"


def fit_models(progress: Progress, *, analysis_id: int) -> Outcome:
    """The folds' models again, from the given labels, and the final model from the corrected ones."""
    analysis = Analysis.objects.get(pk=analysis_id)
    store = Store.of(analysis)
    run, position = store.run, store.position
    data, settings = corrected_data(run), run.settings
    given, corrected = load_labels(run)[position], data.labels[position]
    folds = load_folds(run, position)
    predictors = held_out.fit_folds(data, given, folds, settings, stretch(progress, 0, 0.8))
    progress(0.8, "training the final model on the corrected labels")
    models = [*enumerate(predictors), (FINAL, held_out.fit_final(data, corrected, settings))]

    cohort = Cohort.of(data, corrected, run.seed)
    points = cohort.space.columns.to_matrix(data.features)
    ids = [] if data.ids is None else data.ids.tolist()
    rows = {
        "points": points,
        "fold": held_out.model_of_rows(folds),
        "given": given.codes,
        "corrected": corrected.codes,
        "id": np.array(ids or [""] * len(points), f"U{SHOWN_CHARACTERS}"),
    }
    stored = {f"model-{fold}": files.pack_arrays(model.to_arrays()) for fold, model in models}
    stored |= {"cohort": files.pack_arrays(cohort.to_arrays()), "ids": json.dumps(ids).encode()}
    stored |= block_files(rows)
    predicted = held_out.predict_held_out(predictors, folds, points).argmax(axis=1)
    # For each desired class, a row to open the page on.
    examples = [
        int(min(affected_rows(corrected, code, predicted), default=0)) for code in range(len(given.classes))
    ]
    return Outcome(stored, keep_result(analysis, ExampleRows(examples)))


def analyse(progress: Progress, *, analysis_id: int) -> Outcome:
    analysis = Analysis.objects.get(pk=analysis_id)
    store = Store.of(analysis)
    data, search = corrected_data(store.run), store.search(analysis.request.goal)
    label, folds = data.labels[store.position], load_folds(store.run, store.position)
    predictors = [store.predictor(fold) for fold in range(FOLDS)]
    result = analyse_globally(data, label, search, predictors, folds, stretch(progress, 0, 0.9))
    progress(0.9, "drawing the charts")
    lines = counterfactual_lines(search, result.found, data.id_parts)
    *general, settings = method_paragraphs(search, store.subject, store.display_names)
    stored = section_files(
        analysis.request.section, global_section(data, label, search, result, store.display_names)
    )
    stored |= section_files(
        analysis.request.method,
        Section(METHOD_TITLE, [*general, GLOBAL_METHOD, settings]),
    )
    return Outcome(stored | {COUNTERFACTUALS: frame_to_csv(lines)})


def explain_examples(progress: Progress, *, analysis_id: int) -> Outcome:
    analysis = Analysis.objects.get(pk=analysis_id)
    store, request = Store.of(analysis), analysis.request
    search, rows = store.search(request.goal), request.rows
    if not rows:
        label = corrected_labels(store.run)[store.position]
        rows = typical_rows(label, search.desired, load_probabilities(store.run, store.position, "plain"))
    if not rows:
        raise InputError(
            "The model predicts no subject outside the desired class correctly. Choose the rows."
        )
    examples: list[Example] = []
    for row in rows:
        progress(len(examples) / len(rows), f"row {row + 1}")
        stored_row = load_row(store.models.scope, row)
        found = find_held_out(store, stored_row, request.goal)
        examples.append(Example(row, int(stored_row["corrected"]), *found))
    section = examples_section(examples, request.goal, store.display_names, are_typical=not request.rows)
    method = Section(METHOD_TITLE, [*method_paragraphs(search, store.subject, store.display_names)])
    stored = section_files(request.section, section) | section_files(request.method, method)
    return Outcome(stored, keep_result(analysis, ExampleRows(rows)))


def score_upload(progress: Progress, *, analysis_id: int) -> Outcome:
    analysis = Analysis.objects.get(pk=analysis_id)
    store = Store.of(analysis)
    search, predictor = store.search(analysis.request.goal), store.final_predictor
    options = store.run.dataset.read_options.for_another_file()
    table = read_table(
        files.load(analysis.scope, UPLOAD), options, load_dictionary(store.run.dataset), must_fit=False
    )
    if len(table) > MOST_NEW_ROWS:
        raise InputError(
            f"The table has {len(table):,} rows; this page takes {MOST_NEW_ROWS:,}. "
            "Split it, or use the command `labelaudit predict`."
        )
    columns, roles = search.space.columns, store.run.roles
    headings = other_names(store.run.dataset.display)
    new, remarks = new_rows(table, LabelledData(columns.to_frame(store.cohort.points), ()), headings)
    points = columns.to_matrix(new.features)
    subject = _column(table, analysis.request.subject, _subject_names(table, roles, headings))
    repeats = bool(subject) and table.text(subject).duplicated().any()
    time = _column(table, analysis.request.time, _date_columns(table) if repeats else [])
    ids = [_column(table, "", [name]) for name in roles.id if len(roles.id) > 1]
    copied = {name: table.text(name).str.strip().rename(name) for name in (subject, *ids, time) if name}

    probabilities = predictor.predict_matrix(points)
    rows = np.flatnonzero(probabilities.argmax(axis=1) != search.desired)
    found = held_out.search_held_out(search, [predictor], np.zeros(len(points), int), points, rows, progress)
    predictions = prediction_lines(store.cohort, points, probabilities, list(copied.values()))
    blank = pd.Series("", range(len(points)))
    subjects = copied.get(subject, blank)
    overview = {
        "subject": subjects.to_numpy(f"U{SHOWN_CHARACTERS}"),
        "subject_code": np.where(subjects == "", -1 - np.arange(len(points)), pd.factorize(subjects)[0]),
        "visit": copied.get(time, blank).to_numpy(f"U{SHOWN_CHARACTERS}"),
        "time": read_times(table, time) if time else np.arange(len(points)),
        "probabilities": probabilities,
        "doubtful": (np.isnan(search.plausible.measured(points)) | search.space.outside(points)).any(axis=1),
    }
    stored = {
        "overview": files.pack_arrays(overview),
        PREDICTIONS: frame_to_csv(predictions),
        COUNTERFACTUALS: frame_to_csv(counterfactual_lines(search, found, list(copied.values()))),
    }
    result = ScoredTable(len(points), subject, time, remarks)
    return Outcome(stored | block_files({"points": points}), keep_result(analysis, result))


def _column(table: Table, named: str, guesses: Sequence[str]) -> str:
    """The column that the admin named, or else the first of `guesses` that the table has."""
    if named:
        return table.find(named)
    return next((name for guess in guesses for name in matching_names(guess, table.names)), "")


def _subject_names(table: Table, roles: Roles, other_names: Mapping[str, Sequence[str]]) -> list[str]:
    """Results carry an identifier only if the admin has made it the id."""
    return [
        found
        for name in filter(None, (roles.group, *roles.id))
        for each in (name, *other_names.get(name, ()))
        for found in matching_names(each, table.names)
        if name in roles.id or not table.about(found).is_identifier
    ]


def _date_columns(table: Table) -> list[str]:
    """The most varied first: a date of birth is not the time of a measurement."""
    names = [name for name in table.names if not table.about(name).is_identifier]
    dates = [name for name in names if table.column(name).kind == "date"]
    return sorted(dates, key=lambda name: -table.text(name).nunique())
