import io
import re
from uuid import uuid4
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from labelaudit.audits.images.copies import item_images
from labelaudit.audits.images.storage import store_zip
from PIL import Image

from labelaudit.audits.datasets.files import create_dataset
from labelaudit.audits.runs.files import load_item_rows
from labelaudit.jobs import files
from tests.support.surveying import address, assignment_of


@pytest.fixture
def dataset(owner, run_jobs):
    dataset = create_dataset(owner, "scans.csv", b"scan,size,label\n007,1,a\n008,2,b\n009,3,a\n")
    run_jobs()
    dataset.roles = {"id": "scan"}
    dataset.save(update_fields=["roles"])
    return dataset


@pytest.fixture
def upload(client, owner, dataset, run_jobs):
    def upload(content):
        page = reverse("audits:images", args=[dataset.pk])
        response = client.post(page, {"file": SimpleUploadedFile("images.zip", content)})
        run_jobs()
        return (client.get(page) if response.status_code == 302 else response).text

    client.force_login(owner)
    return upload


def zipped(widths):
    """Each image is known by its width; None makes a file that is no image."""
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, width in widths.items():
            with archive.open(name, "w") as file:
                if width:
                    Image.new("RGB", (width, 1)).save(file, "PNG")
    return content.getvalue()


def widths_by_row(dataset):
    rows = {uuid4(): row for row in range(3)}
    images = item_images(dataset, {row: item for item, row in rows.items()})
    return [(rows[item], Image.open(io.BytesIO(webp)).width) for item, webp in images]


def test_images_reach_their_rows_and_the_rest_is_reported(upload, dataset):
    names = {"007_side.png": 2, "007_front.png": 1, "ill/009.png": 3, "008.dcm": None, "7.png": 4}
    page = upload(zipped(names | {"__MACOSX/._007_side.png": None}))
    assert widths_by_row(dataset) == [(0, 1), (0, 2), (2, 3)]
    for words in ("2 of 3", "008.dcm is damaged", "7.png matches no id", "Some rows have no image"):
        assert words in page
    assert "MACOSX" not in page


def test_a_bad_upload_keeps_the_earlier_images(upload, dataset):
    upload(zipped({"007.png": 1}))
    assert "not a zip file" in upload(b"007.png")
    assert "would be 007.png" in upload(zipped({"photo.png": 2}))
    assert "None of the images" in upload(zipped({"008.png": None}))
    assert widths_by_row(dataset) == [(0, 1)]


def test_a_survey_that_overtakes_the_check_still_gets_the_images(dataset):
    store_zip(dataset, "scan", [zipped({"008.png": 2})])
    store_zip(dataset, "scan", [zipped({"photo.png": 1})])
    assert widths_by_row(dataset) == [(1, 2)]


def test_replacing_and_removing_leave_no_files(upload, dataset, client):
    upload(zipped({"007.png": 1}))
    upload(zipped({"photo.png": 1}))
    upload(zipped({"008.png": 2}))
    assert widths_by_row(dataset) == [(1, 2)]
    assert len(files.names(dataset.scope, "images-")) == 2
    client.post(reverse("audits:remove_images", args=[dataset.pk]))
    assert widths_by_row(dataset) == []
    assert not files.names(dataset.scope, "images-")


def test_an_expert_sees_each_rows_own_image_but_not_its_name(client, example, make_dataset, launch, experts):
    table = example.table
    dataset = make_dataset(table, labels=["hyperkyphosis"], id=example.id, features=example.features)
    widths = {f"{name}_planted.png": row + 1 for row, name in enumerate(table[example.id])}
    store_zip(dataset, example.id, [zipped(widths)])
    run = launch(dataset, classifier="logistic", budget=2, controls=2)

    rows, seats = load_item_rows(run), assignment_of(run.survey_id, experts[0]).seats.all()
    client.force_login(experts[0])
    assert seats
    for seat in seats:
        page = client.get(address("item", run.survey_id, experts[0], seat.position)).text
        image = client.get(re.search(r'<img src="(/surveys/.*?)"', page)[1])
        assert Image.open(io.BytesIO(image.content)).width == rows[seat.item.key] + 1
        assert "planted" not in page + str(image.headers)
