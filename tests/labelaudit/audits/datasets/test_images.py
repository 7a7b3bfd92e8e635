import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image

from labelaudit.audits.datasets.actions import attach_images, create_dataset
from labelaudit.audits.datasets.columns import ColumnChange
from labelaudit.audits.datasets.confirmation import confirm_columns
from labelaudit.audits.datasets.files import load_table
from labelaudit.audits.runs.files import load_item_rows
from labelaudit.audits.runs.screening import newest_images
from labelaudit.jobs.models import StoredFile
from pipelines.roles.record import Roles
from tests.support.images import zip_of_images
from tests.support.surveying import address, assignment_of


@pytest.fixture
def dataset(owner, run_jobs):
    dataset = create_dataset(owner, "scans.csv", b"scan,size,label\n007,1,a\n008,2,b\n009,3,a\n")
    run_jobs()
    dataset.roles = Roles(("label",), ("size",), id=("scan",))
    dataset.save(update_fields=["roles"])
    return dataset


@pytest.fixture
def upload(client, owner, dataset, run_jobs):
    def upload(file):
        page = reverse("audits:images", args=[dataset.pk])
        response = client.post(page, {"file": file})
        run_jobs()
        return (client.get(page) if response.status_code == 302 else response).text

    client.force_login(owner)
    return upload


def widths_by_row(dataset):
    pictures = newest_images(dataset, load_table(dataset))[1]
    return [(row, picture.width) for row, own in enumerate(pictures) for picture in own]


def test_images_reach_their_rows_and_the_rest_is_reported(upload, dataset):
    names = {"007_side.png": 2, "007_front.png": 1, "ill/009.png": 3, "008.dcm": None, "7.png": 4}
    page = upload(zip_of_images(names | {"__MACOSX/._007_side.png": None}))
    assert widths_by_row(dataset) == [(0, 1), (0, 2), (2, 3)]
    for words in ("2 of 3", "008.dcm is damaged", "7.png matches no id"):
        assert words in page
    assert "MACOSX" not in page


def test_a_bad_upload_keeps_the_earlier_images(upload, dataset):
    upload(zip_of_images({"007.png": 1}))
    assert "not a zip file" in upload(SimpleUploadedFile("images.zip", b"007.png"))
    assert "would be 007.png" in upload(zip_of_images({"photo.png": 2}))
    assert "None of the images" in upload(zip_of_images({"008.png": None}))
    assert widths_by_row(dataset) == [(0, 1)]


def test_a_survey_that_overtakes_the_check_still_gets_the_images(dataset, owner):
    attach_images(dataset, owner, zip_of_images({"008.png": 2}))
    attach_images(dataset, owner, zip_of_images({"photo.png": 1}))
    assert widths_by_row(dataset) == [(1, 2)]


def test_replacing_and_removing_leave_no_files(upload, dataset, client):
    upload(zip_of_images({"007.png": 1}))
    upload(zip_of_images({"photo.png": 1}))
    upload(zip_of_images({"008.png": 2}))
    assert widths_by_row(dataset) == [(1, 2)]
    stored = StoredFile.objects.filter(scope__startswith=f"{dataset.scope}images/")
    assert sorted(stored.values_list("name", flat=True)) == ["images.zip", "pictures.json"]
    client.post(reverse("audits:remove_images", args=[dataset.pk]))
    assert widths_by_row(dataset) == []
    assert not stored.exists() and not dataset.image_sets.exists()


def test_an_expert_sees_each_rows_own_image_but_not_its_name(client, example, make_dataset, launch, experts):
    table = example.table
    dataset = make_dataset(table, labels=["hyperkyphosis"], id=example.id, features=example.features)
    widths = {f"{name}_planted.png": row + 1 for row, name in enumerate(table[example.id])}
    attach_images(dataset, dataset.owner, zip_of_images(widths))
    run = launch(dataset, budget=2, controls=2)

    rows, seats = load_item_rows(run), assignment_of(run.survey_id, experts[0]).seats.all()
    client.force_login(experts[0])
    assert seats
    for seat in seats:
        page = client.get(address("item", run.survey_id, experts[0], seat.position)).text
        image = client.get(re.search(r'<img src="(/surveys/.*?)"', page)[1])
        assert Image.open(io.BytesIO(image.content)).width == rows[seat.item.key] + 1
        assert "planted" not in page + str(image.headers)


def test_another_id_column_matches_the_images_again(make_dataset, owner, example, run_jobs):
    table = example.table.head(30).assign(no=range(1, 31), record=range(30, 0, -1))
    dataset = make_dataset(table, labels=["hyperkyphosis"], id="no", features=example.features)
    attach_images(dataset, owner, zip_of_images({"1.png": 7}))
    for column, expected in [("no", [(0, 7)]), ("record", [(29, 7)]), ("subject", []), ("no", [(0, 7)])]:
        confirm_columns(dataset, owner, ["hyperkyphosis"], {column: ColumnChange("id")}, None)
        assert widths_by_row(dataset) == expected
        run_jobs()
        assert widths_by_row(dataset) == expected
        assert bool(dataset.images) == bool(expected)
