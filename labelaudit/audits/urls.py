from django.urls import include, path

app_name = "audits"

PARTS = (
    "analyses",
    "counterfactuals",
    "datasets",
    "results",
    "rows",
    "runs",
    "sensors",
    "studies",
    "versions",
)

urlpatterns = [path("", include(f"labelaudit.audits.{part}.urls")) for part in PARTS]
