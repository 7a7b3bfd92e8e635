"""The jobs that make windows and compare encoders."""

from pathlib import PurePath

from labelaudit.accounts.models import User
from labelaudit.audits.analyses.actions import keep_result
from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.datasets.files import load_other_table, load_table
from labelaudit.audits.journal import record
from labelaudit.audits.models import LONGEST_NAME, Analysis
from labelaudit.audits.requests import Encoders, MadeWindows
from labelaudit.audits.sections import section_files
from labelaudit.jobs.queue import Outcome
from pipelines.explain.encoders import comparison_section, score_encoders
from pipelines.inputs.sensors.kind import SensorWindows
from pipelines.inputs.sensors.recordings.windows import make_windows
from pipelines.progress import Progress
from pipelines.roles.data import prepare
from pipelines.roles.splits import read_parts
from pipelines.tables.csv_writer import frame_to_csv


def make_dataset_of_windows(progress: Progress, *, analysis_id: int) -> Outcome:
    analysis = Analysis.objects.get(pk=analysis_id)
    source, admin, settings = (
        analysis.dataset,
        User.objects.get(pk=analysis.request.admin),
        analysis.request.settings,
    )
    made = make_windows(load_table(source), settings, progress)
    content = frame_to_csv(made.table)

    def add_dataset() -> None:
        file_name, ending = f"{PurePath(source.file_name).stem}-windows.csv", ", windows"
        name = source.name[: LONGEST_NAME - len(ending)] + ending
        dataset = create_dataset(admin, file_name, content, name, SensorWindows(rate=settings.rate))
        filtering = "gravity kept" if settings.keep_gravity else "gravity removed"
        how = f"{settings.seconds:g} s at {settings.rate:g} Hz, {filtering}"
        record(dataset, admin, f"made these windows ({how}) from the recordings with SHA-256 {source.sha256}")
        keep_result(analysis, MadeWindows(dataset.pk, made.notes))()

    return Outcome(apply=add_dataset)


def compare_encoders(progress: Progress, *, analysis_id: int) -> Outcome:
    analysis = Analysis.objects.get(pk=analysis_id)
    request: Encoders = analysis.request
    table, encoder = load_table(analysis.dataset), request.input.with_sources(load_other_table)
    data, parts = prepare(table, request.roles), read_parts(table, request.split) if request.split else None
    candidates = encoder.variants(request.reducers, request.sizes, request.spectra)
    scores = score_encoders(data, data.label(request.label), candidates, parts, progress=progress)
    return Outcome(section_files("encoders", comparison_section(scores, request.label, bool(encoder.fit_on))))
