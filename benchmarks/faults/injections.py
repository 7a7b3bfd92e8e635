"""The faults. Those that hit training launch the run themselves, and say whether they struck in time."""

import os
import shutil
import signal
import subprocess
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from random import Random
from urllib.error import HTTPError
from urllib.request import urlopen
from uuid import uuid4

from django.db import connection, transaction

from benchmarks.faults.experts import Panel
from benchmarks.installation import Installation
from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.models import Run
from labelaudit.audits.runs.steps import train
from labelaudit.jobs import files
from labelaudit.jobs.broker import wake
from labelaudit.jobs.models import Job
from labelaudit.jobs.schedule import Schedule
from labelaudit.jobs.sqlite import empty_log
from labelaudit.server.backups import open_checked
from tests.support.processes import Command, wait_for


@dataclass
class Faults:
    site: Installation
    random: Random
    launch: Callable[[], Run]
    may_fill_disk: bool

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
        if self.may_fill_disk:
            everywhere["the disk fills up mid-fold"] = lambda: self.mid_fold(self.fill_disk)
        return everywhere | (with_services if self.site.database else {})

    def during_answers(self) -> dict[str, Callable[[], None]]:
        """These count if they make an answer fail."""
        faults = {"the web server is killed mid-answer": self.restart_web}
        if self.site.database:
            faults["the database crashes mid-answer"] = self.restart_database
        if self.may_fill_disk:
            faults["the disk fills up mid-answer"] = self.fill_disk
        return faults

    def beside_answers(self) -> dict[str, Callable[[Panel], bool]]:
        """These must make no answer fail, and say whether answers came in while they struck."""
        return {
            "a job always crashes, inside its transaction": self.always_crash,
            "a dataset is deleted during a backup": self.delete_during_backup,
        }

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

    def fill_disk(self) -> None:
        while not empty_log():  # or SQLite would go on in the space that its log has already
            time.sleep(0.01)
        filler = self.site.folder / "filler"
        with filler.open("wb", buffering=0) as file:
            until = time.monotonic() + self.random.uniform(1, 3)
            while time.monotonic() < until:  # whatever is freed meanwhile goes too
                try:
                    file.write(bytes(2**22))
                except OSError:
                    time.sleep(0.02)
        try:
            urlopen(f"{self.site.web.url}/healthz")
        except HTTPError as error:
            assert (error.code, error.read()) == (503, b"disk full\n")
        else:
            assert shutil.disk_usage(filler).free, "the health check missed a full disk"
        filler.unlink()

    def always_crash(self, panel: Panel) -> bool:
        before, scope = len(panel.acknowledged), f"{panel.run.scope}crashing/"
        job = Job.objects.create(scope=scope, key="job", kind="deadly-store")
        failed = wait_for(Job.objects.filter(pk=job.pk, state="failed").first, "the job to be given up")
        assert "died each time" in failed.error and not files.names(scope), failed.error
        return len(panel.acknowledged) > before

    def delete_during_backup(self, panel: Panel) -> bool:
        """The backup is frozen half way, so that whatever waits for it waits for ever."""
        cell, path = uuid4().hex, self.site.folder / "backup.zip"
        content = b"\x89PNG\r\n\x1a\n" + cell.encode() + self.random.randbytes(2**23)  # slow to pack
        dataset = create_dataset(panel.run.launched_by, "unwanted.png", content)
        backup = Command("backup", str(path), log=path.with_suffix(".log"))
        drafts = partial(self.site.folder.glob, ".unfinished-*/*")
        wait_for(lambda: path.exists() or any(one.stat().st_size for one in drafts()), "the backup to begin")
        backup.process.send_signal(signal.SIGSTOP)
        try:
            caught, before = not path.exists(), len(panel.acknowledged)
            self.site.api("DELETE", f"datasets/{dataset.pk}")
            time.sleep(1)
            caught &= len(panel.acknowledged) > before
        finally:
            backup.process.send_signal(signal.SIGCONT)
        assert backup.process.wait() == 0, backup.output
        with path.open("rb") as file:
            archive, _ = open_checked(file, path)
            assert b64encode(content[:300]) in archive.read("jobs_chunk.jsonl"), (
                "the backup is not one moment"
            )
        path.unlink()
        if not self.site.database:
            search = ["grep", "-rqs", cell, self.site.folder / "home"]
            wait_for(lambda: subprocess.call(search) == 1, "the deleted cell to be erased", patience=10)
        return caught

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
