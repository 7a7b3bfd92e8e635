"""The Flags tab's forecast of what the survey will find and cost. Only workers import this: it draws."""

from collections.abc import Sequence

from labelaudit.audits.models import Run
from labelaudit.audits.runs import files
from labelaudit.audits.runs.review import kept_out, seconds_an_item
from labelaudit.audits.sections import section_files
from pipelines.audit.findings.cost import Pace, cost_section
from pipelines.audit.flags import Flags
from pipelines.audit.methods import method_of
from pipelines.audit.settings import Effort


def forecast_files(run: Run, flags: Sequence[Flags], controls: int) -> dict[str, bytes]:
    pace = Pace(seconds_an_item(run), run.repeat_percent / 100)
    effort, factors = Effort(run.budget, controls), method_of(run.settings).forecast_factors
    return section_files(
        "flags-cost", cost_section(files.load_labels(run), flags, kept_out(run), effort, pace, factors)
    )
