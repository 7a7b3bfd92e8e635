import pytest

from pipelines.errors import InputError
from pipelines.inputs.images.matches import match_files

IDS = {*map(str, range(20)), "P-1", "P-1_b", "Zoë"}


@pytest.mark.parametrize(
    ("name", "row_id"),
    [
        ("17.png", "17"),
        ("scans/malignant/17_side view.JPG", "17"),
        ("scans\\17\\side.png", "17"),
        ("P-1-2.png", "P-1"),
        ("P-1_b.png", "P-1_b"),
        ("Zoe\u0308.png", "Zoë"),
        ("170.png", None),
        ("1.5.png", None),
    ],
)
def test_a_file_finds_its_id(name, row_id):
    assert match_files([name], IDS).get(name) == row_id


@pytest.mark.parametrize("layout", ["{id}/{few}.png", "{few}/{id}.png"])
def test_numbered_views_and_classes_are_not_taken_for_ids(layout):
    expected = {layout.format(id=n, few=n % 2): str(n) for n in range(10)}
    assert match_files(expected, IDS) == expected


def test_a_layout_that_reads_both_ways_is_refused():
    with pytest.raises(InputError, match="id 1 or to id 17"):
        match_files(["17/1.png", "18/2.png"], IDS)
