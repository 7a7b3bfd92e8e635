"""Messages only wake a lane. Jobs are in the database, so a lost or repeated message does no harm."""

import logging
import time
from uuid import NAMESPACE_DNS, uuid5

from django.conf import settings
from kombu import Connection

from labelaudit.jobs.app import app
from labelaudit.jobs.kinds import WORK_TASK
from labelaudit.jobs.models import Worker

logger = logging.getLogger(__name__)
_quiet_until = 0.0


def queue_name(lane: str, worker: str) -> str:
    """Each worker has its own queues, or a busy one would swallow what an idle one is waiting for."""
    return f"{lane}-{uuid5(NAMESPACE_DNS, worker).hex}"


def wake(lane: str, worker: str | None = None) -> None:
    """Tell one worker, or all, that a job is waiting. Never raises: the sweep makes up for a failure."""
    global _quiet_until
    if time.monotonic() < _quiet_until:  # wait for a dead broker once, not once a job
        return
    try:
        names = [worker] if worker else [each.name for each in Worker.alive() if each.slots[lane]]
        with _connect() as connection:
            for name in names:
                queue = queue_name(lane, name)
                app.send_task(WORK_TASK, [str(lane), name], queue=queue, connection=connection, retry=False)
    except Exception as error:  # each transport has errors of its own
        _quiet_until = time.monotonic() + settings.JOB_SWEEP_PERIOD.total_seconds()
        logger.warning("The broker is unreachable (%s). Jobs wait until it is back.", type(error).__name__)


def broker_reachable() -> bool:
    try:
        with _connect() as connection:
            connection.connect()
    except Exception:
        return False
    return True


def _connect() -> Connection:
    return app.connection_for_write(transport_options={"max_retries": 0})
