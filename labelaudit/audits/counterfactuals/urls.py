from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.urls import path
from django.utils.module_loading import import_string


def on_first_use(name: str) -> Callable[..., HttpResponseBase]:
    """These views need pandas and SciPy, which would triple the time that the server takes to start."""

    def view(request: HttpRequest, run_id: int) -> HttpResponseBase:
        return import_string(f"{__package__}.views.{name}")(request, run_id)

    return view


ROOT = "runs/<int:run_id>/counterfactuals/"
urlpatterns = [
    path(ROOT, on_first_use("rows.subject"), name="counterfactuals"),
    path(ROOT + "settings/", on_first_use("rows.settings"), name="counterfactual_settings"),
    path(ROOT + "global/", on_first_use("rows.analysis"), name="counterfactual_analysis"),
    path(ROOT + "examples/", on_first_use("rows.examples"), name="counterfactual_examples"),
    path(ROOT + "new-subject/", on_first_use("new_subjects.typed"), name="new_subject"),
    path(ROOT + "new-tables/", on_first_use("new_subjects.uploads"), name="new_tables"),
]
