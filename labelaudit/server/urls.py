from django.urls import path

from labelaudit.server import status

app_name = "jobs"
urlpatterns = [
    path("status/", status.status, name="status"),
    path("progress/", status.progress, name="progress"),
]
