from django.urls import include, path

from labelaudit.server.health import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("", include("labelaudit.audits.urls")),
    path("accounts/", include("labelaudit.accounts.urls")),
    path("api/", include("labelaudit.api.urls")),
    path("jobs/", include("labelaudit.server.urls")),
    path("surveys/", include("surveys.urls")),
]
