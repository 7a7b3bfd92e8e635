from labelaudit.audits.analyses import actions as analyses
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.requests import RowIndex


def row_index(run: Run) -> Analysis:
    """The first use asks for it. It holds no decision, so all rounds and comparisons share the first's."""
    first, images = run.rounds()[0], run.dataset.images
    request = RowIndex(run.dataset.display, images.matching if images else "")
    made = analyses.asked_of(first, RowIndex).first()
    return made if made and made.request == request else analyses.start(first, request)
