"""Briefing and steering a run's panel."""

import json
from dataclasses import replace

from ninja import Body, Field, File, Router, Schema, UploadedFile

from labelaudit.accounts.access import SignedInRequest
from labelaudit.accounts.models import User
from labelaudit.api import schemas
from labelaudit.api.runs import show_run
from labelaudit.audits.access import get_dataset, get_run
from labelaudit.audits.datasets.examples import add_examples, example_names
from labelaudit.audits.runs import actions
from labelaudit.audits.runs.briefing import Briefing
from labelaudit.audits.runs.panel import is_known, original_raters
from labelaudit.audits.runs.status import consensus_of
from pipelines.errors import InputError
from surveys import api as surveys

router = Router(tags=["Panels"])


class Recorder(Schema):
    model_config = {"extra": "forbid"}

    recorder: str = ""


class Replacement(Schema):
    model_config = {"extra": "forbid"}

    absent: str
    newcomer: str
    invite: bool = False
    raters: list[str] | None = Field(
        None, description="The newcomer's names among the original raters. Required if there are raters."
    )


class PilotItem(Schema):
    row: int = Field(description="1 is the first data row.")
    differs: bool
    answers: list[surveys.PilotAnswer]


class Consensus(Schema):
    recorder: str | None = None
    waiting: int = Field(0, description="Unresolved items without a record.")
    recorded: int = 0
    barred: int = Field(0, description="Of those waiting: the recorder gave their label, so cannot see them.")


@router.post("/datasets/{dataset_id}/examples", response=list[str])
def upload_examples(request: SignedInRequest, dataset_id: int, file: File[list[UploadedFile]]) -> list[str]:
    """Images for instructions to show. The reply has the names by which they can."""
    dataset = get_dataset(request, dataset_id)
    add_examples(dataset, request.user, file)
    return example_names(dataset)


@router.get("/runs/{run_id}/pilot", response=list[PilotItem])
def show_pilot(request: SignedInRequest, run_id: int) -> list[dict[str, object]]:
    """Empty if the run has no pilot, or until that opens."""
    from labelaudit.audits.runs.files import load_pilot_rows  # it needs pandas

    run = get_run(request, run_id)
    if not (run.survey_id and run.pilot):
        return []
    rows = load_pilot_rows(run)
    return [vars(one) | {"row": rows[one.item] + 1} for one in surveys.pilot_items(run.survey_id)]


@router.post("/runs/{run_id}/end-pilot", response=schemas.RunStatus)
def end_pilot(request: SignedInRequest, run_id: int, briefing: Body[Briefing]) -> schemas.RunStatus:
    """Open the survey proper. Instructions that you leave out stay, and classes are added to the earlier."""
    run = get_run(request, run_id)
    if json.loads(request.body or "{}").get("instructions") is None:
        briefing = replace(briefing, instructions=run.instructions)
    actions.end_pilot(run, request.user, briefing)
    return show_run(request, run_id)


@router.get("/runs/{run_id}/consensus", response=Consensus)
def show_consensus(request: SignedInRequest, run_id: int) -> object:
    return consensus_of(get_run(request, run_id).reviewed_run) or {}


@router.put("/runs/{run_id}/consensus", response=Consensus)
def name_recorder(request: SignedInRequest, run_id: int, body: Body[Recorder]) -> object:
    """Name the member of the panel who records its consensus in the browser, or with null nobody."""
    actions.name_recorder(get_run(request, run_id).reviewed_run, request.user, body.recorder)
    return show_consensus(request, run_id)


@router.post("/runs/{run_id}/remind", response=list[str])
def remind(request: SignedInRequest, run_id: int) -> list[str]:
    """Mail those who have items waiting, at most once an hour. The reply names those who can be reached."""
    return [person.username for person in actions.remind(get_run(request, run_id), request.user)]


@router.post("/runs/{run_id}/replace", response=schemas.RunStatus)
def replace_expert(request: SignedInRequest, run_id: int, body: Body[Replacement]) -> schemas.RunStatus:
    """It cannot be undone, so a `newcomer` without an account needs `invite`."""
    run = get_run(request, run_id)
    absent, raters = User.objects.named(body.absent), original_raters(run.dataset, run.roles)
    if absent is None or absent not in run.panel():
        raise InputError(f"{body.absent} is not on this panel.")
    if not (body.invite or is_known(run.dataset, request.user, body.newcomer)):
        raise InputError(f"You have no expert {body.newcomer}. Check the name, or invite them.", "invite")
    if (raters and body.raters is None) or set(body.raters or ()) - set(raters):
        raise InputError("List the original raters who are the newcomer, or send an empty list.", "raters")
    actions.replace_expert(run, request.user, absent, body.newcomer, body.raters or ())
    return show_run(request, run_id)
