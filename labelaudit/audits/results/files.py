"""The sections that scoring and later analyses have left behind."""

from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.requests import GlobalAnalysis, Study
from labelaudit.audits.sections import Outline, load_section

PARTS = ("headline", "scenarios", "review", "agreement", "rounds")
METHODS = "methods"


def section_name(run: Run, position: int, part: str) -> str:
    """Unique across a run and its comparisons, which share a page and a bundle."""
    return f"run-{run.number}-label-{position + 1}-{part}"


def label_sections(run: Run, position: int) -> list[Outline]:
    parts = ("comparison",) if run.compared_with_id else PARTS
    return [load_section(run.scope, section_name(run, position, part)) for part in parts]


def further_sections(run: Run) -> list[Outline]:
    """The global analysis and the latest study of each label column."""
    found = {}
    for each in run.analyses.filter(state=Analysis.State.DONE).order_by("finished"):
        if isinstance(each.request, GlobalAnalysis):
            found[each.request.section] = each.scope, each.request.section
        elif isinstance(each.request, Study):
            found[f"report-lime-shap-{run.label_names.index(each.request.label)}"] = each.scope, Study.section
    return [load_section(*found[name]) | {"name": name} for name in sorted(found)]


def finished_comparisons(run: Run) -> list[Run]:
    return list(run.comparisons.filter(state=Run.State.DONE).order_by("number"))


def side_by_side(runs: list[Run], position: int) -> list[dict[str, object]]:
    return [{"run": run, "summary": run.summaries[position]} for run in runs]
