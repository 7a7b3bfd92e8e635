import json
from dataclasses import replace
from typing import Literal

from django.http import HttpResponse, HttpResponseBase
from ninja import Body, Router, Status
from ninja.errors import HttpError

from labelaudit.accounts.access import SignedInRequest
from labelaudit.api import schemas
from labelaudit.api.schemas import LabelResult
from labelaudit.audits.access import get_dataset, get_run
from labelaudit.audits.analyses import actions as analyses
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.results import actions as results
from labelaudit.audits.results.downloads import corrected_downloads
from labelaudit.audits.results.files import changed_since_upload
from labelaudit.audits.results.report import render_report
from labelaudit.audits.runs import actions, launch
from labelaudit.audits.runs.status import is_decided, run_status
from labelaudit.audits.runs.verdicts import held_by
from pipelines.audit.settings import Effort

router = Router(tags=["Runs"])

STEERING = {
    "cancel": actions.cancel,
    "retry": actions.retry,
    "stop": actions.stop,
    "close": actions.close_early,
}


@router.post("/datasets/{dataset_id}/runs", response={201: schemas.RunStatus})
def launch_run(request: SignedInRequest, dataset_id: int, options: Body[schemas.LaunchBody]) -> Status:
    """Train, flag and open the survey. Scoring follows by itself after the last answer.
    An unknown username invites a new expert.
    While a run with the same settings is under way, you get that one, so the request is safe to repeat."""
    dataset = get_dataset(request, dataset_id)
    if dataset.roles is None:
        raise HttpError(409, "Confirm the dataset's columns first.")
    said = set(json.loads(request.body))
    said |= {"tiebreaker"} if "experts" in said else set()  # a panel is given whole
    options = replace(
        options, **{key: each for key, each in launch.inherited_settings(dataset).items() if key not in said}
    )
    return Status(201, _status(request, launch.launch(dataset, request.user, options)))


@router.get("/runs/{run_id}", response=schemas.RunStatus)
def show_run(request: SignedInRequest, run_id: int) -> schemas.RunStatus:
    return _status(request, get_run(request, run_id))


@router.get("/runs/{run_id}/flags", response=schemas.RunFlags)
def show_flags(request: SignedInRequest, run_id: int) -> dict[str, object]:
    """Keep them from the experts."""
    from labelaudit.audits.runs import files, review  # they need pandas, which most requests can do without
    from pipelines.audit.findings.ranked_flags import ID_PART, ranked_flags

    run = get_run(request, run_id).reviewed_run
    if run.flags is None:
        raise HttpError(409, f"There are no flags yet: the run's state is {run.state}.")
    data = files.load_data(run, with_features=False)
    ranked = ranked_flags(data, files.load_flags(run), review.kept_out(run))
    controls = (files.load_selection(run).control.nonzero()[0] + 1).tolist() if run.sent else None
    flags = ranked.to_dict("records")
    for flag in flags:
        flag["id_columns"] = {name: flag.get(ID_PART + name, flag["id"]) for name in run.roles.id}
    return vars(run.flags) | {"flags": flags, "controls": controls}


@router.post("/runs/{run_id}/approve", response=schemas.RunStatus)
def approve_run(request: SignedInRequest, run_id: int, body: Body[schemas.Approval]) -> schemas.RunStatus:
    """Open the survey of a run that waits in `approval`. What you leave out stays as it was launched,
    but `show`, `show_images` and `show_visits` must decide for everything that the run lists as `held`."""
    run = get_run(request, run_id)
    said = json.loads(request.body or "{}").items()  # a null budget lifts the limit
    changes = {key: getattr(body, key, None) for key, value in said if value is not None or key == "budget"}
    actions.approve(run, request.user, Effort.pick(vars(run) | changes), body.choices)
    return show_run(request, run_id)


@router.get("/runs/{run_id}/results", response=list[LabelResult])
def show_results(request: SignedInRequest, run_id: int) -> list[LabelResult]:
    """One entry for each label column, once the run is `done`."""
    run = _done(get_run(request, run_id))
    return [
        LabelResult(**vars(summary), changed_since_upload=changed)
        for summary, changed in zip(run.summaries, changed_since_upload(run), strict=True)
    ]


@router.get("/runs/{run_id}/report", response=str)
def download_report(request: SignedInRequest, run_id: int) -> HttpResponse:
    """One self-contained HTML file."""
    return HttpResponse(render_report(_done(get_run(request, run_id).reviewed_run)))


@router.get("/runs/{run_id}/report.docx", response=bytes)
def download_word_report(request: SignedInRequest, run_id: int) -> HttpResponseBase:
    """The report as it is now, for Word. The first request has it made."""
    run = _done(get_run(request, run_id).reviewed_run)
    return _file(request, results.word_report(run), results.WORD_REPORT)


@router.post("/runs/{run_id}/report.docx", response={202: None})
def make_word_report(request: SignedInRequest, run_id: int) -> Status:
    """Have it made, also after it failed or was cancelled."""
    analyses.retry(results.word_report(_done(get_run(request, run_id).reviewed_run)))
    return Status(202, None)


@router.get("/runs/{run_id}/exports/{name}", response=bytes)
def download_export(request: SignedInRequest, run_id: int, name: str) -> HttpResponseBase:
    """One of the files that the run lists under `exports`."""
    return _file(request, results.export(_offering(get_run(request, run_id), name), name), name)


@router.post("/runs/{run_id}/exports/{name}", response={202: None})
def make_export(request: SignedInRequest, run_id: int, name: str) -> Status:
    """Have it written afresh: after it failed or was cancelled, or in place of one that 0.1.0 wrote."""
    results.rewrite_export(_offering(get_run(request, run_id), name), name)
    return Status(202, None)


@router.get("/runs/{run_id}/bundle", response=bytes)
def download_bundle(request: SignedInRequest, run_id: int) -> HttpResponseBase:
    """The latest zip of the report, exports, figures and log. The first request has it made."""
    run = _done(get_run(request, run_id).reviewed_run)
    return _file(
        request, results.latest_bundle(run) or results.request_bundle(run, request.user), results.BUNDLE
    )


@router.post("/runs/{run_id}/bundle", response={202: None})
def make_bundle(request: SignedInRequest, run_id: int) -> Status:
    """Have it made afresh, with any later comparisons, explanations and log entries."""
    results.request_bundle(_done(get_run(request, run_id).reviewed_run), request.user)
    return Status(202, None)


@router.post("/runs/{run_id}/next-round", response={201: schemas.RunStatus})
def start_next_round(request: SignedInRequest, run_id: int) -> Status:
    """Audit the corrected labels of a finished run with the same settings and panel."""
    return Status(201, _status(request, launch.start_next_round(get_run(request, run_id), request.user)))


@router.post("/runs/{run_id}/{action}", response=schemas.RunStatus)
def steer_run(
    request: SignedInRequest, run_id: int, action: Literal["cancel", "retry", "stop", "close"]
) -> schemas.RunStatus:
    """`stop` ends the survey after the parts begun, and `close` now. Undecided rows keep their label."""
    STEERING[action](get_run(request, run_id), request.user)
    return show_run(request, run_id)


def _done(run: Run) -> Run:
    if run.state != Run.State.DONE:
        raise HttpError(409, f"There are no results yet: the run's state is {run.state}.")
    return run


def _offering(run: Run, name: str) -> Run:
    if name not in (names := results.export_names(run)):
        raise HttpError(404, f"The exports are {', '.join(names)}.")
    if not is_decided(run):
        raise HttpError(409, "The experts have not finished yet.")
    return run


def _file(request: SignedInRequest, analysis: Analysis, name: str) -> HttpResponseBase:
    if analysis.state == Analysis.State.RUNNING:
        # Not 202, whose body a script would save as the file.
        raise HttpError(409, "A worker is writing the file. Ask again in a moment.")
    if not analysis.is_done:
        cause = analysis.error or "It was cancelled."
        raise HttpError(409, f"The file could not be made. {cause} POST to this address to try again.")
    return results.hand_out(analysis, name, request.user)


def _status(request: SignedInRequest, run: Run) -> schemas.RunStatus:
    status, decided = run_status(run), is_decided(run)
    folds = [state for line in status.fold_lines for state in line.states]
    return schemas.RunStatus(
        **{name: getattr(run, name) for name in ("id", "number", "round", "state", "error")},
        dataset=run.dataset_id,
        carried=run.rounds()[0].carried,
        url=request.build_absolute_uri(run.get_absolute_url()),
        folds_done=folds.count("done"),
        folds=len(folds),
        held=held_by(run),
        no_worker=status.no_worker,
        in_pilot=status.in_pilot,
        is_stopping=status.is_stopping,
        live_yield=status.live_yield,
        panel=[
            schemas.Seat(
                expert=line.person.username,
                is_tiebreak=line.is_tiebreak,
                is_invited=line.person.is_invited,
                state=line.progress.state if line.progress else "waiting",
                answered=line.progress.answered if line.progress else 0,
                total=line.progress.total if line.progress else 0,
                parts=line.progress.parts if line.progress else 0,
                parts_done=line.progress.parts_done if line.progress else 0,
            )
            for line in status.panel
        ],
        exports=results.export_names(run) if decided else [],
        export_notes={one.name: one.notes for one in corrected_downloads(run)} if decided else {},
    )
