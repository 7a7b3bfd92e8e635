"""The jobs of a study."""

from dataclasses import replace

import numpy as np

from labelaudit.audits import requests
from labelaudit.audits.analyses.actions import keep_result
from labelaudit.audits.datasets.files import load_other_table, load_table
from labelaudit.audits.models import Analysis
from labelaudit.audits.runs.carried import uploaded_labels
from labelaudit.audits.runs.files import load_data
from labelaudit.audits.runs.review import corrected_labels
from labelaudit.audits.sections import section_files
from labelaudit.jobs.files import load_arrays, pack_arrays
from labelaudit.jobs.queue import Outcome
from pipelines.explain.importance.design import Design, make_designs
from pipelines.explain.importance.local import explain_row
from pipelines.explain.importance.runner import run_steps
from pipelines.explain.importance.section import row_section, study_section
from pipelines.explain.importance.settings import StudySettings
from pipelines.explain.importance.split import Split, hold_out
from pipelines.explain.importance.study import Study
from pipelines.labelled import LabelColumn, LabelledData
from pipelines.progress import Progress
from pipelines.roles.data import prepare
from pipelines.roles.splits import read_parts


def prepare_study(progress: Progress, *, analysis_id: int) -> Outcome:
    designs = make_designs(*_inputs(Analysis.objects.get(pk=analysis_id)))
    return Outcome({f"{name}.npz": pack_arrays(design.to_arrays()) for name, design in designs.items()})


def run_study_step(progress: Progress, *, analysis_id: int, step: str) -> Outcome:
    study = Analysis.objects.get(pk=analysis_id)
    task = study.request.steps[step]
    outputs = run_steps([task], {task.labels: _design(study, task.labels)}, StudySettings(), 1, progress)
    return Outcome({f"{step}.npz": pack_arrays(outputs[task.key])})


def summarise_study(progress: Progress, *, analysis_id: int) -> Outcome:
    asked = Analysis.objects.get(pk=analysis_id)
    study = Study(
        {labels: _design(asked, labels) for labels in asked.request.label_sets},
        {step.key: load_arrays(asked.scope, f"{key}.npz") for key, step in asked.request.steps.items()},
    )
    example = requests.ExampleRows([int(study.design.test_rows[0])])
    return Outcome(
        section_files(requests.Study.section, study_section(study, asked.dataset.display_names)),
        keep_result(asked, example),
    )


def explain_one_row(progress: Progress, *, analysis_id: int) -> Outcome:
    request: requests.StudyRow = Analysis.objects.get(pk=analysis_id).request
    study = Analysis.objects.get(pk=request.study)
    local = explain_row(*_inputs(study), request.row, progress)
    return Outcome(section_files(f"row-{request.row}", row_section(local, study.dataset.display_names)))


def _inputs(study: Analysis) -> tuple[LabelledData, LabelColumn, np.ndarray | None, Split, StudySettings]:
    """With a run, the given labels are those before round 1, and the corrected ones those after the run."""
    request: requests.Study = study.request
    table, corrected = load_table(study.dataset), None
    if run := study.run:
        data = load_data(run.rounds()[0])
        label = corrected_labels(run)[run.label_names.index(request.label)]
        given = uploaded_labels(run)[run.label_names.index(label.name)]
        data = replace(
            data, labels=(replace(given, classes=label.classes, codes=given.all_codes, aside=None),)
        )
        corrected = label.all_codes
    else:
        data = prepare(table, request.roles)
    data = replace(data, features=data.features.drop(columns=request.split, errors="ignore"))
    given, parts = data.label(request.label), read_parts(table, request.split) if request.split else None
    settings = StudySettings(tuple(request.classifiers), input=request.input.with_sources(load_other_table))
    return data, given, corrected, hold_out(data, given, settings, parts), settings


def _design(study: Analysis, labels: str) -> Design:
    return Design.from_arrays(load_arrays(study.scope, f"{labels}.npz"))
