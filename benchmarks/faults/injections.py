"""The faults. Those that hit training launch the run themselves, and say whether they struck in time."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

from django.db import connection, transaction

from benchmarks.installation import Installation
from labelaudit.audits.models import Run
from labelaudit.audits.runs.steps import train
from labelaudit.jobs.broker import wake
from labelaudit.jobs.models import Job
from labelaudit.jobs.schedule import Schedule
from tests.support.processes import wait_for


@dataclass
class Faults:
    site: Installation
    random: Random
    launch: Callable[[], Run]

    def during_training(self) -> dict[str, Callable[[], tuple[Run, bool]]]:
        everywhere = {
            "a worker's child is killed mid-fold": self.kill_child,
            "a whole worker is killed mid-fold": self.kill_worker,
            "a task is delivered twice, and runs twice": self.deliver_twice,
            "a fold keeps dying, fails the run, and is retried": self.keep_dying,
        }
        with_services = {
            "Redis is killed and emptied mid-fold": lambda: self.mid_fold(self.restart_broker),
            "the database crashes mid-fold": lambda: self.mid_fold(self.restart_database),
            "a run is launched while Redis is down": self.launch_without_broker,
        }
        return everywhere | (with_services if self.site.database else {})

    def during_answers(self) -> dict[str, Callable[[], None]]:
        with_services = {"the database crashes mid-answer": self.restart_database}
        return {"the web server is killed mid-answer": self.restart_web} | (
            with_services if self.site.database else {}
        )

    def kill_child(self) -> tuple[Run, bool]:
        run = self.launch()
        with self.caught_fold(run) as fold:
            if fold:
                os.kill(fold.process_id, signal.SIGKILL)
        return run, bool(fold)

    def kill_worker(self) -> tuple[Run, bool]:
        run = self.launch()
        with self.caught_fold(run) as fold:
            if not fold:
                return run, False
            lane = os.getpgid(fold.process_id)
            worker = int(_about_process(lane, "ppid"))
            os.kill(worker, signal.SIGKILL)
            os.killpg(lane, signal.SIGKILL)
        for command in self.site.workers:  # `serve` replaces its own worker
            if command.process.pid == worker:
                command.process.wait()
                command.start()
        return run, True

    def deliver_twice(self) -> tuple[Run, bool]:
        """Repeat the message, and freeze the first process until another has done the same fold."""
        run = self.launch()
        with self.caught_fold(run) as fold:
            if not fold:
                return run, False
            os.kill(fold.process_id, signal.SIGSTOP)
            # Until it has stopped, it could still take SQLite's one write lock and keep it.
            wait_for(lambda: _about_process(fold.process_id, "stat").startswith("T"), "the process to stop")
        try:
            for _ in range(3):
                wake(fold.lane)
            wait_for(Job.objects.filter(pk=fold.pk, state="done", attempts__gt=1).exists, "a second attempt")
        finally:
            os.kill(fold.process_id, signal.SIGCONT)
        return run, True

    def keep_dying(self) -> tuple[Run, bool]:
        run = self.launch()
        step = self.random.choice(train(run, "plain"))
        Schedule(run.scope, run_id=run.pk).start([step])
        if not Job.objects.filter(scope=run.scope, key=step.key, state="waiting").update(kind="deadly-fold"):
            return run, False
        failed = wait_for(Run.objects.filter(pk=run.pk, state="failed").first, "the run to fail")
        assert step.title in failed.error and "died each time" in failed.error, failed.error
        self.site.api("POST", f"runs/{run.pk}/retry")
        return run, True

    def launch_without_broker(self) -> tuple[Run, bool]:
        self.site.broker.kill()
        run = self.launch()
        self.pause()
        self.site.broker.start()
        return run, True

    def mid_fold(self, strike: Callable[[], None]) -> tuple[Run, bool]:
        run = self.launch()
        with self.caught_fold(run) as fold:
            pass
        if fold:
            strike()
        return run, bool(fold)

    def restart_broker(self) -> None:
        self.site.broker.kill()
        self.pause()
        self.site.broker.start()

    def restart_database(self) -> None:
        self.site.database.kill()
        connection.close()
        self.pause()
        self.site.database.start()

    def restart_web(self) -> None:
        self.site.web.process.kill()
        self.site.web.process.wait()
        self.site.web.start()

    def pause(self) -> None:
        time.sleep(self.random.uniform(0, 2))

    @contextmanager
    def caught_fold(self, run: Run) -> Iterator[Job | None]:
        """A running fold, locked so that it cannot finish. None if the last one got away."""
        folds = Job.objects.filter(scope=run.scope, kind="fold")
        done, running = folds.filter(state="done"), folds.filter(state="running")
        let_pass, total = self.random.randrange(7), 2 * len(train(run, "plain"))
        wait_for(lambda: done.count() >= let_pass, "the first folds")
        while wait_for(lambda: running.exists() or done.count() == total, "a running fold"):
            with transaction.atomic():
                fold = running.select_for_update().first()
                if fold or done.count() == total:
                    yield fold
                    return


def _about_process(process_id: int, fact: str) -> str:
    return subprocess.check_output(["ps", "-o", f"{fact}=", "-p", str(process_id)], text=True).strip()
