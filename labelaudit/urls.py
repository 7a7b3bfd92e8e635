from django.urls import include, path

from labelaudit.access_log.views import access_log
from labelaudit.server.health import healthz

handler500 = "labelaudit.server.errors.server_error"
urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("", include("labelaudit.audits.urls")),
    path("accounts/", include("labelaudit.accounts.urls")),
    path("accounts/", include("labelaudit.accounts.allauth_urls")),
    path("access-log/", access_log, name="access_log"),
    path("api/", include("labelaudit.api.urls")),
    path("jobs/", include("labelaudit.server.urls")),
    path("surveys/", include("surveys.urls")),
]
