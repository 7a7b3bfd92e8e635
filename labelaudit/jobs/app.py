"""The Celery application: on Redis if `REDIS_URL` is set, else on a folder in the home folder."""

from celery import Celery
from django.conf import settings

CONFIGURATION: dict[str, object] = {
    "task_ignore_result": True,
    "broker_connection_max_retries": None,
    "broker_channel_error_retry": True,
}
if settings.REDIS_URL:
    CONFIGURATION.update(
        broker_url=settings.REDIS_URL,
        broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 5},
    )
else:
    messages = settings.HOME / "messages"
    messages.mkdir(exist_ok=True)
    CONFIGURATION.update(
        broker_url="filesystem://localhost",
        broker_transport="labelaudit.jobs.folder_transport:Transport",
        broker_transport_options={
            "data_folder_in": str(messages),
            "data_folder_out": str(messages),
            "polling_interval": 0.05,
        },
    )

app = Celery("labelaudit", fixups=[])
app.conf.update(CONFIGURATION)
