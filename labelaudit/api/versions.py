from django.http import HttpResponseBase
from ninja import File, Router, Status, UploadedFile
from ninja.errors import HttpError

from labelaudit.accounts.access import SignedInRequest
from labelaudit.api import schemas
from labelaudit.api.datasets import show_dataset
from labelaudit.audits.access import get_dataset
from labelaudit.audits.datasets.changes import changes_of
from labelaudit.audits.runs.succession import why_not_now
from labelaudit.audits.versions import actions, files
from pipelines.errors import InputError

router = Router(tags=["Versions"])


@router.post("/datasets/{dataset_id}/versions", response={201: schemas.DatasetDetail})
def upload_version(
    request: SignedInRequest,
    dataset_id: int,
    file: File[UploadedFile],
    dictionary: File[UploadedFile | None] = None,
) -> Status:
    """The whole table as it is now. It becomes a dataset of its own, after the newest version of this one.
    Once read it is `confirmed`, unless the roles do not fit: then `remarks` says why."""
    dataset = get_dataset(request, dataset_id)
    if not file.size:
        raise InputError("The file is empty.")
    added = actions.add_version(dataset, request.user, str(file.name), file.chunks(), dictionary)
    return Status(201, show_dataset(request, added.pk))


@router.get("/datasets/{dataset_id}/changes", response=schemas.Changes)
def show_changes(request: SignedInRequest, dataset_id: int) -> schemas.Changes:
    """What is new since the version before, and which decisions carry over, also from a traced table.
    Ask until the state is no longer `running`."""
    dataset = get_dataset(request, dataset_id)
    if dataset.roles is None:
        raise HttpError(409, "The dataset's columns are not confirmed yet. Ask for the dataset to see why.")
    if not dataset.has_history:
        return schemas.Changes(state="done", obstacle="")
    comparison = changes_of(dataset)
    found = files.changes_for(comparison, request.user)
    known = vars(found) if found else {}
    return schemas.Changes(
        state=comparison.state, error=comparison.error, obstacle=why_not_now(dataset), **known
    )


@router.get("/datasets/{dataset_id}/changes/rows.csv", response=str)
def download_changed_rows(request: SignedInRequest, dataset_id: int) -> HttpResponseBase:
    """A line for each row that is new, changed or gone, or has lost a decision."""
    if response := files.changed_rows(get_dataset(request, dataset_id), request.user):
        return response
    raise HttpError(
        409, "There is no such list. It needs a finished comparison with a version that you can see."
    )
