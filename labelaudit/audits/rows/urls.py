from django.urls import path

from labelaudit.audits.rows import views

urlpatterns = [
    # Takes ?show=flagged, control, changed, confirmed, unresolved or notes, and ?label=1 for a label column.
    path("runs/<int:run_id>/rows/", views.rows, name="rows"),
    path("runs/<int:run_id>/rows/<int:row>/", views.row, name="row"),  # the first row is 1
]
