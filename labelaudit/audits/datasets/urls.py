from django.urls import path

from labelaudit.audits.datasets.views import images, sharing, tables

DATASET = "datasets/<int:dataset_id>/"

urlpatterns = [
    path("", tables.datasets, name="datasets"),
    path("datasets/upload/", tables.upload, name="upload"),
    path(DATASET, tables.dataset, name="dataset"),
    path(DATASET + "columns/", tables.columns, name="columns"),
    path(DATASET + "read/", tables.read_again, name="read_again"),
    path(DATASET + "dictionary/", tables.set_dictionary, name="set_dictionary"),
    path(DATASET + "images/", images.images, name="images"),
    path(DATASET + "images/remove/", images.remove, name="remove_images"),
    path(DATASET + "sharing/", sharing.sharing, name="sharing"),
    path(DATASET + "sharing/<int:user_id>/stop/", sharing.unshare, name="unshare"),
    path(DATASET + "sharing/<int:user_id>/hand-over/", sharing.hand_over, name="hand_over"),
]
