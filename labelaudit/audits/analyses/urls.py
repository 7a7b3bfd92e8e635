from django.urls import path

from labelaudit.audits.analyses import views

urlpatterns = [
    path("datasets/<int:dataset_id>/analyses/<int:analysis_id>/", views.steer, name="steer_analysis"),
    path("datasets/<int:dataset_id>/files/<path:location>", views.section_file, name="section_file"),
]
