"""The Celery application: on Redis if `REDIS_URL` is set, else on a folder in the home folder."""

from celery import Celery
from django.conf import settings

WORK_TASK = "labelaudit.work"

app = Celery("labelaudit", fixups=[])
app.conf.update(
    task_ignore_result=True,
    broker_connection_max_retries=None,
    broker_channel_error_retry=True,
    # No limit: a worker that is at its limit when Redis dies never notices, and never reconnects.
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    worker_max_memory_per_child=2**20,  # KiB; a fresh fork hands a large job's memory back
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 5},
    )
else:
    messages = settings.HOME / "messages"
    messages.mkdir(exist_ok=True)
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="labelaudit.jobs.folder_transport:Transport",
        broker_transport_options={
            "data_folder_in": str(messages),
            "data_folder_out": str(messages),
            "polling_interval": 0.05,
        },
    )
