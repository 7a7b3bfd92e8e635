from django.urls import path

from labelaudit.audits.lazy_views import on_first_use

VIEWS = f"{__package__}.views."
urlpatterns = [
    path("runs/<int:run_id>/rows/", on_first_use(VIEWS + "rows"), name="rows"),
    path("runs/<int:run_id>/rows/<int:row>/", on_first_use(VIEWS + "one_row"), name="row"),
    path(
        "runs/<int:run_id>/rows/<int:row>/images/<int:number>/",
        on_first_use(VIEWS + "image"),
        name="row_image",
    ),
]
