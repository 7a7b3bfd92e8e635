"""What is true of each corrected file of a run, for the page, the API and the bundle."""

from dataclasses import dataclass

from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.requests import Export, WrittenFile
from labelaudit.audits.results.actions import export_names, is_patch

TITLES = {
    **{"xlsx": "Excel", "xlsm": "Excel with macros", "sav": "SPSS", "zsav": "SPSS", "dta": "Stata"},
    **{"parquet": "Parquet", "jsonl": "JSON lines", "ndjson": "JSON lines", "txt": "Text"},
}
PATCHED = "Your own file. The decided labels have changed, and the other cells are as you uploaded them."
CONVERTED = "A conversion of your table, with the decided labels changed."
FROM_FIRST_RELEASE = (
    "A conversion that version 0.1.0 wrote, with the decided labels changed. Quotes, the encoding and cells "
    "that start with a sign may differ from your file."
)
VALUE_LABELS = "Value labels replace the codes, and declared missing values are blank."
LOST = {
    "workbook": "It has the values of one sheet, without formulas or formatting.",
    "SPSS": VALUE_LABELS,
    "Stata": VALUE_LABELS,
    "SAS": "SAS files cannot be written, so formats and variable labels are left out.",
}


@dataclass(frozen=True)
class Download:
    name: str
    notes: list[str]
    is_pending: bool  # a worker is patching it, and may have more to say
    is_outdated: bool

    @property
    def title(self) -> str:
        ending = self.name.split(".")[1]
        return TITLES.get(ending, ending.upper()) + ", gzipped" * self.name.endswith(".gz")


def corrected_downloads(run: Run) -> list[Download]:
    """The user's own format first. Asking starts no work."""
    run, downloads = run.reviewed_run, []
    asked = {analysis.key: analysis for analysis in run.analyses.filter(kind=Export.kind)}
    for name in export_names(run):
        if name.startswith("corrected."):
            analysis, patch = asked.get(name), is_patch(run, name)
            written = analysis.result if analysis and analysis.is_done else WrittenFile(patch, [])
            is_running = analysis is not None and analysis.state == Analysis.State.RUNNING
            notes = export_notes(run, name, written)
            downloads.append(Download(name, notes, patch and is_running, is_outdated=written is None))
    return downloads


def export_notes(run: Run, name: str, written: WrittenFile | None) -> list[str]:
    assert run.dataset.preview
    further = written.notes if written else []
    if not name.startswith("corrected."):
        return further
    if written and written.is_patched:
        return [PATCHED, *further]
    lost = LOST.get(run.dataset.preview.format)
    return [CONVERTED if written else FROM_FIRST_RELEASE, *([lost] if lost else []), *further]
