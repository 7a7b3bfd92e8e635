from django.urls import path

from labelaudit.audits.versions import views

DATASET = "datasets/<int:dataset_id>/"

urlpatterns = [
    path(DATASET + "new-version/", views.new_version, name="new_version"),
    path(DATASET + "changes/", views.changes, name="changes"),
    path(DATASET + "changes/rows.csv", views.changed_rows, name="changed_rows"),
    path(DATASET + "delete/", views.delete, name="delete_dataset"),
]
