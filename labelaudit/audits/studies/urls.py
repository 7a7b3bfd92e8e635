from django.urls import path

from labelaudit.audits.studies import views

STUDY = "datasets/<int:dataset_id>/explanations/<int:study_id>/"

urlpatterns = [
    path("datasets/<int:dataset_id>/explanations/", views.explanations, name="explanations"),
    path(STUDY, views.study, name="study"),
    path(f"{STUDY}rows/<int:row>/", views.study, name="study_row"),
]
