"""Where a run stands, for its page and the JSON API. The number of queries does not depend on its size."""

from dataclasses import dataclass

from labelaudit.accounts.models import User
from labelaudit.audits.models import Run
from labelaudit.audits.runs.steps import fold_key
from labelaudit.jobs.models import Job
from labelaudit.jobs.progress import lacks_worker
from labelaudit.jobs.schedule import Schedule
from pipelines.audit.settings import FOLDS, TRAININGS
from surveys import api as surveys


@dataclass(frozen=True)
class FoldLine:
    label: str
    training: str
    states: list[str]  # of each fold's job; empty until that is queued


@dataclass(frozen=True)
class PanelLine:
    person: User
    is_tiebreak: bool
    progress: surveys.ExpertProgress | None  # None until the survey opens


@dataclass(frozen=True)
class Status:
    fold_lines: list[FoldLine]
    other_steps: list[Job]
    no_worker: bool
    panel: list[PanelLine]


def run_status(run: Run) -> Status:
    schedule = Schedule(run.scope)
    pending = [job for job in schedule.jobs.values() if job.is_pending]

    def state(key: str) -> str:
        return "done" if f"{key}.npz" in schedule.files else getattr(schedule.jobs.get(key), "state", "")

    folds = [
        FoldLine(label, training, [state(fold_key(n, training, fold)) for fold in range(FOLDS)])
        for training in TRAININGS
        for n, label in enumerate(run.label_names)
    ]
    return Status(folds, [job for job in pending if job.kind != "fold"], lacks_worker(pending), _panel(run))


def is_decided(run: Run) -> bool:
    """Decisions are final once the survey ends, even if scoring then fails."""
    run = run.reviewed_run
    if run.state in (Run.State.SCORING, Run.State.DONE):
        return True
    return run.survey_id is not None and surveys.progress(run.survey_id).state == "finished"


def _panel(run: Run) -> list[PanelLine]:
    if run.survey_id is None:
        people = [*run.experts.all(), run.tiebreaker]
        return [PanelLine(person, person == run.tiebreaker, None) for person in people if person]
    lines = surveys.progress(run.survey_id).experts
    accounts = User.objects.in_bulk([line.expert_id for line in lines])
    return [PanelLine(accounts[line.expert_id], line.is_tiebreak, line) for line in lines]
