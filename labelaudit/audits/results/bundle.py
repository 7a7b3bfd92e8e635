"""The bundle: report, exports, figures and log in one zip file."""

import io
import zipfile
from collections.abc import Iterator

import pandas as pd

from labelaudit.audits.analyses.actions import asked_of
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.requests import Export
from labelaudit.audits.results.actions import BUNDLE, WORD_REPORT, export_names
from labelaudit.audits.results.downloads import export_notes
from labelaudit.audits.results.exports import build_export
from labelaudit.audits.results.report import chapters, figures, render_report
from labelaudit.audits.results.word import to_word
from labelaudit.jobs import files
from labelaudit.jobs.queue import Outcome
from pipelines.errors import InputError
from pipelines.progress import Progress
from pipelines.tables.csv_writer import frame_to_csv


def build_bundle(progress: Progress, *, analysis_id: int) -> Outcome:
    run, packed = Run.objects.get(analyses=analysis_id), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("report.html", report := render_report(run))
        archive.writestr(WORD_REPORT, to_word(report))
        for section, block, kind, content in figures(chapters(run)):
            archive.writestr(f"figures/{section['name']}/{block['name']}.{kind}", content)
        archive.writestr("log.csv", _log(run))
        for name, content in _exports(run, progress):
            archive.writestr(f"exports/{name}", content)
    return Outcome({BUNDLE: packed.getvalue()})


def _exports(run: Run, progress: Progress) -> Iterator[tuple[str, bytes]]:
    names, notes = export_names(run), {}
    for done, name in enumerate(names):
        progress(done / len(names), f"Adding {name}")
        made = asked_of(run, Export, name).filter(state=Analysis.State.DONE).first()
        try:
            content, written = (
                (files.load(made.scope, name), made.result) if made else build_export(run, name)
            )
        except InputError as error:  # such as more rows than a sheet holds
            notes[name] = ["Left out.", error.text]
        else:
            notes[name] = export_notes(run, name, written)
            yield name, content
    yield "notes.txt", "".join(f"{name}: {' '.join(said)}\n" for name, said in notes.items() if said).encode()


def _log(run: Run) -> bytes:
    """The whole dataset's log. What each expert answered, and when, is in answers.csv."""
    events = run.dataset.events.values_list("time", "actor", "run__number", "action")
    lines = [
        (time.isoformat(timespec="seconds"), actor, number or "", action)
        for time, actor, number, action in events
    ]
    return frame_to_csv(pd.DataFrame(lines, columns=["time", "who", "run", "what"], dtype="str"))
