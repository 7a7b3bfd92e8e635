"""Two ways to get jobs done: in the test's own process, or by a real server and its Celery worker."""

import os
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.utils.module_loading import import_string

from labelaudit.jobs.erasing import erase_discarded
from labelaudit.jobs.execution import run_waiting_jobs
from labelaudit.jobs.models import Lane
from tests.support.processes import Server


@pytest.fixture
def run_jobs(db, settings, caplog):
    """Call it to work off the queue as a worker would. A handler's own bug is raised, with its traceback."""
    settings.JOB_LEASE = timedelta(hours=1)  # a renewing thread could not see the test's transaction

    def run():
        seen = len(caplog.records)
        while True:
            for hook in settings.JOB_SWEEP_HOOKS:
                import_string(hook)()
            erase_discarded()
            attempts = sum(run_waiting_jobs(lane, "tests") for lane in Lane)
            for record in caplog.records[seen:]:
                if record.name.startswith("labelaudit.") and record.exc_info:
                    raise record.exc_info[1]
            if not attempts:
                return

    return run


@pytest.fixture
def server_environment(transactional_db):
    """Makes a `labelaudit` process use the test's database, so that models and fixtures work on both."""
    name = connection.settings_dict["NAME"]
    shared = os.environ["DATABASE_URL"]
    return {"DATABASE_URL": urlsplit(shared)._replace(path=name).geturl() if shared else f"sqlite:///{name}"}


@pytest.fixture
def server(server_environment, tmp_path):
    """`labelaudit serve` with its real worker. It takes seconds to start, so keep it for journeys."""
    server = Server("serve", log=tmp_path / "server.log", **server_environment)
    yield server
    status = server.stop()
    print(server.output)
    assert status == 0
