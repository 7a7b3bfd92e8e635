"""The one scheduler: which of an owner's steps are finished, with jobs queued for the others."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from labelaudit.jobs import files
from labelaudit.jobs.models import Job
from labelaudit.jobs.queue import enqueue


class StepFailedError(Exception):
    def __init__(self, job: Job) -> None:
        self.job = job


@dataclass(frozen=True)
class Step:
    kind: str
    title: str
    key: str = ""  # tells steps of one kind apart
    params: Mapping[str, int | str] = field(default_factory=dict)
    small: bool = False
    makes: str = ""  # the file that shows it finished once its job is pruned; a last step needs none

    @property
    def job_key(self) -> str:
        return self.key or self.kind


class Schedule:
    """A view of one scope. Use it while holding the lock of the scope's owner, whom `params` name."""

    def __init__(self, scope: str, **params: int) -> None:
        self.scope, self.params = scope, params
        self.jobs = {job.key: job for job in Job.objects.filter(scope=scope)}
        self.files = set(files.names(scope))

    def start(self, steps: Iterable[Step]) -> list[Job]:
        return [
            self.jobs.get(step.job_key)
            or enqueue(
                self.scope,
                step.kind,
                step.job_key,
                {**self.params, **step.params},
                step.title,
                small=step.small,
            )
            for step in steps
            if step.makes not in self.files
        ]

    def forget_done(self, steps: Iterable[Step]) -> None:
        """So that they can be taken once more."""
        for key in (step.job_key for step in steps):
            if key in self.jobs and self.jobs[key].state == Job.State.DONE:
                self.jobs.pop(key).delete()

    def finished(self, steps: Iterable[Step]) -> bool:
        jobs = self.start(steps)
        for job in jobs:
            if job.state == Job.State.FAILED:
                raise StepFailedError(job)
        return all(job.state == Job.State.DONE for job in jobs)
