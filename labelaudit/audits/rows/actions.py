from labelaudit.audits.analyses import actions as analyses
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.requests import RowIndex


def row_index(run: Run) -> Analysis:
    """The first use asks for it. It holds no decision, so all rounds and comparisons share the first's."""
    first, images = run.rounds()[0], run.dataset.images
    return analyses.find_or_start(first, RowIndex(run.dataset.display, images.matching if images else ""))
