"""Where a run stands, for its page and the JSON API. The number of queries does not depend on its size."""

from dataclasses import dataclass

from labelaudit.accounts.models import User
from labelaudit.audits.models import Dataset, Run
from labelaudit.audits.runs.steps import fold_key
from labelaudit.jobs.models import Job
from labelaudit.jobs.progress import lacks_worker
from labelaudit.jobs.schedule import Schedule
from pipelines.audit.summary import Yield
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
    in_pilot: bool
    is_stopping: bool  # the experts are finishing the parts that they had begun
    live_yield: Yield | None

    @property
    def phase(self) -> str:
        """Within the run's state."""
        if self.in_pilot:
            at_work = any(line.progress and line.progress.state == "open" for line in self.panel)
            return "pilot" if at_work else "piloted"
        return "stopping" if self.is_stopping else ""


def run_status(run: Run) -> Status:
    schedule = Schedule(run.scope)
    pending = [job for job in schedule.jobs.values() if job.is_pending]

    def state(key: str) -> str:
        return "done" if f"{key}.npz" in schedule.files else getattr(schedule.jobs.get(key), "state", "")

    folds = [
        FoldLine(label, training, [state(fold_key(n, training, fold)) for fold in range(run.fold_count)])
        for training in run.trainings
        for n, label in enumerate(run.label_titles)
    ]
    progress = surveys.progress(run.survey_id) if run.survey_id else None
    is_open = run.state == Run.State.REVIEWING
    return Status(
        fold_lines=folds,
        other_steps=[job for job in pending if job.kind not in ("fold", "yield")],
        no_worker=lacks_worker(pending),
        panel=_panel(run, progress),
        in_pilot=bool(is_open and progress and progress.in_pilot),
        is_stopping=bool(is_open and progress and progress.closed_early),
        live_yield=yield_so_far(run),
    )


def yield_so_far(run: Run) -> Yield | None:
    """While the survey is open, and from the first hand-in."""
    return run.live_yield.found if run.live_yield and run.state == Run.State.REVIEWING else None


def consensus_of(run: Run) -> surveys.ConsensusProgress | None:
    return surveys.consensus_progress(run.survey_id) if run.survey_id else None


def is_decided(run: Run) -> bool:
    """Decisions are final once the survey ends, even if scoring then fails."""
    run = run.reviewed_run
    if run.state in (Run.State.SCORING, Run.State.DONE):
        return True
    return run.survey_id is not None and surveys.progress(run.survey_id).state == "finished"


def decided_audits(dataset: Dataset) -> list[Run]:
    """Of each of its audits the last round whose survey has ended, oldest first."""
    decided = [run for run in dataset.runs.filter(compared_with=None).order_by("pk") if is_decided(run)]
    followed = {run.previous_id for run in decided}
    return [run for run in decided if run.pk not in followed]


def _panel(run: Run, progress: surveys.SurveyProgress | None) -> list[PanelLine]:
    if progress is None:
        return [PanelLine(person, person == run.tiebreaker, None) for person in run.panel()]
    lines = progress.experts
    accounts = User.objects.in_bulk([line.expert_id for line in lines])
    return [PanelLine(accounts[line.expert_id], line.is_tiebreak, line) for line in lines]
