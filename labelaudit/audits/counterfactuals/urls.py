from django.urls import path

from labelaudit.audits.lazy_views import on_first_use

VIEWS = f"{__package__}.views."
ROOT = "runs/<int:run_id>/counterfactuals/"
urlpatterns = [
    path(ROOT, on_first_use(VIEWS + "rows.subject"), name="counterfactuals"),
    path(ROOT + "settings/", on_first_use(VIEWS + "rows.settings"), name="counterfactual_settings"),
    path(ROOT + "global/", on_first_use(VIEWS + "rows.analysis"), name="counterfactual_analysis"),
    path(ROOT + "examples/", on_first_use(VIEWS + "rows.examples"), name="counterfactual_examples"),
    path(ROOT + "new-subject/", on_first_use(VIEWS + "new_subjects.typed"), name="new_subject"),
    path(ROOT + "new-tables/", on_first_use(VIEWS + "new_subjects.uploads"), name="new_tables"),
]
