"""Saves a home folder for later releases to open: `python -m tests.labelaudit.server.saved_home [FOLDER]`.

Run it once a release, and keep the earlier files. It writes the home, a backup of the same state, and what
this release shows for that state.
"""

import json
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_LZMA, ZipFile

from labelaudit.server.startup import start_django
from tests.support.processes import Command, Server

SAVED_HOMES = Path(__file__).with_name("saved_homes")
DATABASE = "labelaudit.sqlite3"


@contextmanager
def temporary_home():
    with TemporaryDirectory(prefix="labelaudit-saved-") as folder:
        os.environ.update(dict.fromkeys(["LABELAUDIT_URL", "DATABASE_URL", "REDIS_URL"], ""))
        os.environ.update(LABELAUDIT_HOME=folder, EMAIL_URL="consolemail://")
        yield Path(folder)


@contextmanager
def running(command):
    try:
        yield command
    except BaseException:
        print(command.output[-3000:])
        raise
    finally:
        command.stop()


def save_home(folder):
    """Returns the index of the cases."""
    with temporary_home() as home:
        with running(Server("serve", log=home / "log")):
            start_django()
            from tests.labelaudit.server.saved_cases import Cases

            cases = Cases()
            cases.add_finished_work()
        with running(Server("serve", "--no-worker", log=home / "unattended.log")):
            cases.add_waiting_work()
        remove_secrets_and_traces()
        backup = Command("backup", str(home / "backup.zip"), log=home / "log")
        assert backup.process.wait() == 0, backup.output
        (folder / "backup.zip").write_bytes((home / "backup.zip").read_bytes())
        pack(folder / "home.zip", DATABASE, (home / DATABASE).read_bytes())
    return cases.index


def remove_secrets_and_traces():
    from django.contrib.sessions.models import Session
    from django.db import connection

    from labelaudit.accounts.models import ApiToken, Link
    from labelaudit.jobs.models import Job, Worker

    for model in (ApiToken, Link, Session, Worker):
        model.objects.all().delete()
    Job.objects.update(worker="", process_id=None)  # a worker is named after its host
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    connection.close()


def observe_home(folder):
    """What a copy of the saved home shows, and what becomes of its waiting work."""
    with temporary_home() as home:
        with ZipFile(folder / "home.zip") as archive:
            archive.extractall(home)
        start_django()
        from labelaudit.accounts.models import User
        from tests.labelaudit.server.visitor import finish_open_runs, record, wait_for_worker

        admin = User.objects.get(username="admin")
        shown = record(admin)
        # Not `serve`, which discards what its worker prints: here, the mails.
        with running(Command("worker", log=home / "log", PYTHONUNBUFFERED="1")) as worker:
            wait_for_worker()
            mails = sorted(re.findall(r"^Subject: (.*)\n(?:.+\n)*?To: (.*)", worker.output, re.MULTILINE))
            corrected = finish_open_runs(admin, wait_for_worker)
    return {"shown": shown, "mails": mails, "corrected": corrected}


def pack(path, name, content):
    with ZipFile(path, "w", ZIP_LZMA) as archive:
        archive.writestr(name, content)


def main():
    folder = Path(sys.argv[1]) if sys.argv[1:] else SAVED_HOMES / version("labelaudit")
    folder.mkdir(parents=True, exist_ok=True)
    # A process for each home, since Django reads its settings once.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        index = pool.submit(save_home, folder).result()
        expected = {"index": index, **pool.submit(observe_home, folder).result()}
    pack(folder / "expected.zip", "expected.json", json.dumps(expected, indent=1, ensure_ascii=False))


if __name__ == "__main__":
    main()
