"""The modules that these call need pandas, which most requests can do without."""

from typing import TYPE_CHECKING, Any, Literal

from django.http import HttpResponse
from ninja import Field, Query, Router, Schema, Status
from ninja.errors import HttpError
from pydantic import create_model

from labelaudit.accounts.access import SignedInRequest
from labelaudit.audits.access import get_run
from labelaudit.audits.analyses.actions import retry
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.rows.actions import row_index
from labelaudit.audits.rows.records import RowCounterfactuals, RowDetail, RowList, RowQuery
from labelaudit.declarations import Declared, declared

if TYPE_CHECKING:
    from labelaudit.audits.rows.ledger import Ledger

router = Router(tags=["Rows"])


def _parameter(one: Declared) -> Any:
    values = Literal[*one.rules["choices"]] if "choices" in one.rules else one.type
    return values | None, Field(one.default, title=one.rules["title"], description=one.rules["description"])


Asked = create_model("RowQuery", __base__=Schema, **{one.name: _parameter(one) for one in declared(RowQuery)})


@router.get("/runs/{run_id}/rows", response=RowList)
def list_rows(request: SignedInRequest, run_id: int, query: Query[Asked]) -> RowList:  # type: ignore[valid-type]
    """Fifty rows a page. The first request has the rows prepared, and gets 409 until they are.
    A proxy may log the `search`."""
    from labelaudit.audits.rows import listing

    ledger = _ledger(get_run(request, run_id))
    return listing.list_rows(ledger, RowQuery.pick(dict(query)))


@router.post("/runs/{run_id}/rows", response={202: None})
def prepare_rows(request: SignedInRequest, run_id: int) -> Status:
    """Have them prepared again, after that failed or was cancelled."""
    retry(_index(get_run(request, run_id)))
    return Status(202, None)


@router.get("/runs/{run_id}/rows/{row}", response=RowDetail)
def show_row(request: SignedInRequest, run_id: int, row: int) -> RowDetail:
    """Row 1 is the first data row. Votes and notes come only once they are final."""
    from labelaudit.audits.rows.detail import describe_row

    ledger = _ledger(get_run(request, run_id))
    return describe_row(ledger, ledger.check_row(row))


@router.get("/runs/{run_id}/rows/{row}/images/{number}", response=bytes)
def download_row_image(request: SignedInRequest, run_id: int, row: int, number: int) -> HttpResponse:
    """As WebP. They are numbered from 1 to the row's `images`."""
    from labelaudit.audits.rows.images import row_image

    ledger = _ledger(get_run(request, run_id))
    return HttpResponse(row_image(ledger, ledger.check_row(row), number), content_type="image/webp")


@router.get("/runs/{run_id}/rows/{row}/counterfactuals", response=RowCounterfactuals)
def show_counterfactuals(
    request: SignedInRequest, run_id: int, row: int, label_column: str = ""
) -> RowCounterfactuals:
    """Of the first label column, unless you name another. The first request has the models prepared."""
    from labelaudit.audits.counterfactuals.files import Store
    from labelaudit.audits.rows.counterfactuals import counterfactuals_of

    run = get_run(request, run_id)
    if run.no_counterfactuals or run.state != Run.State.DONE:
        raise HttpError(
            409, f"There are no counterfactuals. {run.no_counterfactuals or 'The run is not done.'}"
        )
    ledger = _ledger(run)
    store, place = Store(run, ledger.position_of(label_column) if label_column else 0), ledger.check_row(row)
    _require(store.models, "models", "Try again on the page Counterfactuals.")
    return counterfactuals_of(store, place)


def _index(run: Run) -> Analysis:
    if run.reviewed_run.flags is None:
        raise HttpError(409, f"The rows come with the flags, and the run's state is {run.state}.")
    return row_index(run)


def _ledger(run: Run) -> "Ledger":
    from labelaudit.audits.rows.ledger import Ledger

    _require(index := _index(run), "rows", f"POST to /api/runs/{run.pk}/rows to try again.")
    return Ledger(run, index.scope)


def _require(analysis: Analysis, what: str, remedy: str) -> None:
    if analysis.state == Analysis.State.RUNNING:
        raise HttpError(409, f"A worker is preparing the {what}. Ask again in a moment.")
    if not analysis.is_done:
        raise HttpError(
            409, f"The {what} could not be prepared. {analysis.error or 'It was cancelled.'} {remedy}"
        )
