from django.urls import path

from labelaudit.audits.results import views
from labelaudit.audits.results.files import PLACES

urlpatterns = [
    path("runs/<int:run_id>/results/", views.results, name="results"),
    *(
        path(f"runs/<int:run_id>/results/{name}/", views.place, {"name": name}, f"results_{name}")
        for name in PLACES
    ),
    path("runs/<int:run_id>/results/methods/", views.methods, name="results_methods"),
    path("runs/<int:run_id>/results/downloads/", views.downloads, name="results_downloads"),
    path("runs/<int:run_id>/compare/", views.compare, name="compare"),
    path("runs/<int:run_id>/report/", views.report, name="report"),
    path("runs/<int:run_id>/report.docx", views.word_file, name="word_file"),
    path("runs/<int:run_id>/report/word/", views.word_progress, name="word_progress"),
    path("runs/<int:run_id>/bundle/", views.bundle, name="bundle"),
    path("runs/<int:run_id>/bundle.zip", views.bundle_file, name="bundle_file"),
    path("runs/<int:run_id>/exports/<str:name>", views.export, name="export"),
    path("runs/<int:run_id>/exports/<str:name>/progress/", views.export_progress, name="export_progress"),
]
