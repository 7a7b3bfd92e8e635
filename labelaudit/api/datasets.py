from django.db.models import QuerySet
from ninja import Body, File, Form, Router, Status, UploadedFile
from ninja.errors import HttpError

from labelaudit.accounts.access import SignedInRequest
from labelaudit.accounts.models import User
from labelaudit.api import schemas
from labelaudit.audits.access import get_dataset, get_owned_dataset, visible_datasets
from labelaudit.audits.datasets import actions, confirmation
from labelaudit.audits.datasets.columns import column_choices
from labelaudit.audits.models import Dataset
from labelaudit.audits.versions.actions import delete_version
from pipelines.errors import InputError
from pipelines.tables.options import ReadOptions

router = Router(tags=["Datasets"])


@router.get("/datasets", response=list[schemas.DatasetSummary])
def list_datasets(request: SignedInRequest) -> QuerySet[Dataset]:
    """Those that you own or that are shared with you, newest first."""
    return visible_datasets(request.user).only(*schemas.DatasetSummary.model_fields)


@router.post("/datasets", response={201: schemas.DatasetDetail})
def upload_table(
    request: SignedInRequest,
    file: File[UploadedFile],
    name: Form[str] = "",
    dictionary: File[UploadedFile | None] = None,
) -> Status:
    """A worker reads the file. Ask for the dataset until its state is no longer `reading`."""
    if not file.size:
        raise InputError("The file is empty.")
    made = actions.create_dataset(request.user, str(file.name), file.chunks(), name, dictionary=dictionary)
    return Status(201, _detail(made, request.user))


@router.get("/datasets/{dataset_id}", response=schemas.DatasetDetail)
def show_dataset(request: SignedInRequest, dataset_id: int) -> schemas.DatasetDetail:
    return _detail(get_dataset(request, dataset_id), request.user)


@router.delete("/datasets/{dataset_id}", response={204: None})
def remove_dataset(request: SignedInRequest, dataset_id: int) -> Status:
    """Deletes the table with all its runs, answers and results. Only the owner can.
    Other versions stay, and later ones keep the decisions on their rows."""
    delete_version(get_owned_dataset(request, dataset_id))
    return Status(204, None)


@router.put("/datasets/{dataset_id}/reading", response=schemas.DatasetDetail)
def read_again(
    request: SignedInRequest, dataset_id: int, options: Body[ReadOptions]
) -> schemas.DatasetDetail:
    """Read the file with these options in place of the earlier ones. Possible until the first run."""
    actions.read_again(get_dataset(request, dataset_id), request.user, options)
    return show_dataset(request, dataset_id)


@router.post("/datasets/{dataset_id}/dictionary", response=schemas.DatasetDetail)
def set_dictionary(
    request: SignedInRequest, dataset_id: int, file: File[UploadedFile]
) -> schemas.DatasetDetail:
    """Add or replace REDCap's data dictionary, and read the table again. Possible until the first run."""
    actions.set_dictionary(get_dataset(request, dataset_id), request.user, file)
    return show_dataset(request, dataset_id)


@router.delete("/datasets/{dataset_id}/dictionary", response=schemas.DatasetDetail)
def remove_dictionary(request: SignedInRequest, dataset_id: int) -> schemas.DatasetDetail:
    actions.set_dictionary(get_dataset(request, dataset_id), request.user, None)
    return show_dataset(request, dataset_id)


@router.put("/datasets/{dataset_id}/columns", response=schemas.Confirmation)
def confirm_columns(request: SignedInRequest, dataset_id: int, body: schemas.Columns) -> schemas.Confirmation:
    """Columns that you do not mention keep the role that you gave them earlier, or else get the one that is
    proposed for these labels. A label that you confirmed earlier and now leave out becomes `ignored`.
    While a column is `undecided`, the reply is 422 with the question: send a role for it."""
    dataset = get_dataset(request, dataset_id)
    if dataset.preview is None:
        raise HttpError(409, "The file has not been read yet. Ask for the dataset to see why.")
    notices = confirmation.confirm_columns(
        dataset, request.user, body.labels, body.columns, body.sensor, body.near_copies, body.images
    )
    return schemas.Confirmation(notices=notices, columns=_columns(dataset))


@router.post("/datasets/{dataset_id}/images", response={202: schemas.Images})
def upload_images(request: SignedInRequest, dataset_id: int, file: File[UploadedFile]) -> Status:
    """A zip of images that are named after the row id. Ask for them until they are no longer `checking`."""
    actions.attach_images(get_dataset(request, dataset_id), request.user, file)
    return Status(202, show_images(request, dataset_id))


@router.get("/datasets/{dataset_id}/images", response=schemas.Images)
def show_images(request: SignedInRequest, dataset_id: int) -> schemas.Images:
    dataset = get_dataset(request, dataset_id)
    newest, in_use = dataset.image_sets.last(), dataset.images
    state = (
        "none" if not newest else "checking" if newest.is_pending else "failed" if newest.error else "ready"
    )
    summary = vars(in_use.summary) if in_use else {}
    return schemas.Images.model_validate({"state": state, "error": newest.error if newest else "", **summary})


@router.delete("/datasets/{dataset_id}/images", response={204: None})
def remove_images(request: SignedInRequest, dataset_id: int) -> Status:
    actions.remove_images(get_dataset(request, dataset_id), request.user)
    return Status(204, None)


def _detail(dataset: Dataset, user: User) -> schemas.DatasetDetail:
    problem, state = dataset.problem, dataset.state
    roles = dataset.roles or (dataset.proposal.roles if dataset.proposal else None)
    question = problem and problem.choices and vars(problem) | {"choices": dict(problem.choices)}
    return schemas.DatasetDetail(
        **schemas.DatasetSummary.from_orm(dataset).dict(),
        state=state,  # type: ignore[arg-type]
        error=str(InputError(problem.text, problem.option)) if problem and not question else "",
        dictionary=dataset.dictionary_name or None,
        question=question or None,  # type: ignore[arg-type]
        remarks=dataset.preview.remarks if dataset.preview else [],
        columns=_columns(dataset) if dataset.preview else [],
        near_copies=bool(roles and roles.near_copies),
        versions=list(dataset.versions().filter(pk__in=visible_datasets(user)).values_list("pk", flat=True)),
        runs=list(dataset.runs.values_list("pk", flat=True)),
    )


def _columns(dataset: Dataset) -> list[schemas.Column]:
    return [
        schemas.Column(
            name=choice.title,
            display=choice.display,
            is_identifier=choice.about.is_identifier,
            kind=choice.about.kind,
            role=choice.role,
            subject=choice.is_subject,
            shown=choice.shown,
            classes=dict(choice.about.classes),
            positive=choice.positive or None,
            ordered=list(choice.scale) if choice.is_ordered else None,
            probability_of=choice.probability_of or None,
            remarks=choice.about.label_remarks if choice.role == "label" else choice.about.remarks,
            reason=choice.error or choice.question or choice.decision,
        )
        for choice in column_choices(dataset)
    ]
