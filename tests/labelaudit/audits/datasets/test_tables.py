import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from labelaudit.audits.models import Dataset
from labelaudit.audits.runs.launch import launch
from labelaudit.audits.runs.options import Launch
from pipelines.inputs.sensors.kind import SensorWindows
from pipelines.tables import limits
from pipelines.tables.dictionary.record import Display

ROWS = [
    f"P{n};{20 + n},5;{'LR'[n % 2]};{'ab'[n % 3 == 0]};{'xy'[n % 3 == 0]};{'uv'[n % 5 == 0]}"
    for n in range(30)
]
TABLE = "\n".join(["Study;;;;;", "id;weight;side;first;copy;diagnosis", *ROWS])
# What the page submits when nothing is touched. Columns go by their position.
UNTOUCHED = {f"shown-{index}": "on" for index in (1, 2, 3, 4)}


@pytest.fixture
def upload(client, owner, run_jobs):
    client.force_login(owner)

    def upload(content=TABLE):
        file = SimpleUploadedFile("study.csv", content.encode())
        url = client.post(reverse("audits:upload"), {"file": file}).url
        assert "Reading the file" in client.get(url).text
        run_jobs()
        return url

    return upload


def roles():
    return Dataset.objects.get().roles


def read_again(client, run_jobs, **fields):
    response = client.post(reverse("audits:read_again", args=[Dataset.objects.get().pk]), fields)
    run_jobs()
    return client.get(response.url).text


def test_the_preview_says_what_was_understood(client, upload):
    page = client.get(upload(TABLE.replace("25,5", "<b>").replace(";u\nP2;", ";U\nP2;"))).text
    for text in ("30 rows", "semicolon", "Decimal mark: comma", "Line 1 (above the header): Study"):
        assert text in page
    assert "&#x27;&lt;b&gt;&#x27; on line 8" in page
    assert "&#x27;U&#x27; as &#x27;u&#x27;" in page


def test_confirming_saves_roles_and_display_and_leads_to_the_launch(client, upload):
    url = upload()
    response = client.post(url, UNTOUCHED | {"name-1": "Body weight", "unit-1": "kg", "positive-5": "u"})
    dataset = Dataset.objects.get()
    assert response.url == reverse("audits:launch", args=[dataset.pk])
    assert (roles().labels, roles().id, roles().positive) == (("diagnosis",), ("id",), {"diagnosis": "u"})
    assert roles().features == roles().shown == ("weight", "side", "first", "copy")
    assert dataset.display == {"weight": Display("Body weight", "kg")}
    assert 'value="Body weight"' in client.get(url).text
    assert "No run yet" in client.get(dataset.get_absolute_url()).text
    assert "Next: launch a run" in client.get("/").text


def test_a_row_of_units_fills_in_the_units(client, upload):
    assert 'name="unit-1" value="kg"' in client.get(upload(TABLE.replace("P0;", ";[kg];;;;\nP0;"))).text


def test_another_label_hides_its_copy_until_the_admin_asks_for_it(client, upload):
    url = upload()
    client.post(url, UNTOUCHED | {"role-3": "label", "role-2": "rater"})
    assert roles().shown == ("weight",)
    page = client.post(url, {"shown-1": "on", "shown-4": "on", "shown-5": "on"}, follow=True).text
    assert roles().shown == ("weight", "copy")
    assert "a survey needs your decision" in page


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"role-0": "ignored", "role-2": "id"}, "on line 3 and again on line 5"),
        ({"role-2": "group", "role-3": "group"}, "Only one column"),
        ({"role-2": "number"}, "holds no numbers"),
        ({"role-5": "ignored"}, "at least one label"),
        ({"role-1": "nonsense"}, "Choose a role"),
        ({"positive-5": "w"}, "positive class"),
    ],
)
def test_impossible_roles_are_refused_and_nothing_typed_is_lost(client, upload, fields, message):
    page = client.post(upload(), fields | {"help-1": "Without shoes"}).text
    assert message in page
    assert "Without shoes" in page
    assert roles() is None


def test_questions_are_asked_one_after_another(client, upload, run_jobs):
    content = "\n".join(f"{n + 1},250\t{'ab'[n % 2]}" for n in range(9))
    assert "The file has no header" in client.get(upload(content)).text
    assert "1,250 is the whole number 1250" in read_again(client, run_jobs, header="0", answer="")
    assert "numbers from 1.25 to 9.25" in read_again(client, run_jobs, decimal=",", answer="")


def test_a_ragged_line_can_be_skipped_from_the_page(client, upload, run_jobs):
    page = client.get(upload(TABLE.replace("P7;", "P7;;"))).text
    assert "Line 10 has 7 cells" in page
    assert "--skip-lines" not in page
    assert "29 rows" in read_again(client, run_jobs, skip_lines="10")


def test_a_page_from_an_earlier_reading_saves_nothing(client, upload, run_jobs):
    url = upload()
    stale = {"reading": re.search(r'name="reading" value="(\d+)"', client.get(url).text)[1]}
    read_again(client, run_jobs, skip_lines="10")
    assert "read again meanwhile" in client.post(url, UNTOUCHED | stale, follow=True).text
    assert roles() is None


def test_reading_is_fixed_once_a_run_depends_on_it(client, upload, owner, run_jobs):
    client.post(upload(), UNTOUCHED)
    launch(Dataset.objects.get(), owner, Launch(experts=["a", "b", "c"]))
    assert "has a run" in read_again(client, run_jobs, skip_lines="10")
    assert Dataset.objects.get().rows == 30


def test_a_sensor_channel_is_one_line(client, upload):
    names = [f"{axis}-{n}" for axis in "xy" for n in range(16)]
    rows = [",".join([*(str(row * n) for n in range(32)), "ab"[row % 2]]) for row in range(12)]
    url = upload("\n".join([",".join([*names, "activity"]), *rows]))
    assert client.get(url).text.count('name="role-') == 3
    client.post(url, {"as_offered": "on", "shown-0": "on", "shown-1": "on"})
    assert roles().features == tuple(names)
    assert Dataset.objects.get().input == SensorWindows()


def test_a_file_over_the_limit_is_refused_at_once(client, owner, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    client.force_login(owner)
    page = client.post(reverse("audits:upload"), {"file": SimpleUploadedFile("a.csv", TABLE.encode())}).text
    assert "over the limit" in page
    assert not Dataset.objects.exists()
