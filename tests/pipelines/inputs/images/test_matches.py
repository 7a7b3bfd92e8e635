import pytest

from pipelines.inputs.images.matches import match_files, viewing_order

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
        ("17_2031-03-12.png", "17"),
        ("17/ct/axial.png", "17"),
        ("170.png", None),
        ("1.5.png", None),
    ],
)
def test_a_file_finds_its_id(name, row_id):
    assert match_files([name], IDS).ids.get(name) == row_id


@pytest.mark.parametrize("layout", ["{id}/{few}.png", "{few}/{id}.png"])
def test_numbered_views_and_classes_are_not_taken_for_ids(layout):
    expected = {layout.format(id=n, few=n % 2): str(n) for n in range(10)}
    assert match_files(expected, IDS).ids == expected


@pytest.mark.parametrize(
    "ambiguous",
    [
        ["17/1.png", "18/2.png"],
        ["7/1.png", "7/2.png", "9/1.png", "9/2.png", "9/side.png"],
        [f"{folder}/{n}.png" for folder in (301, 302) for n in range(1, 13)],
        [f"{folder}/{n}.png" for folder in (17, 18) for n in range(1, 13)],
        [f"{folder}/{n}.png" for folder in ("a", "b", "c", "d") for n in (1, 2)],
        ["11-05-2031 case 4.png"],
        ["11 Mai 2031.png"],
        ["3_17.png", "3_12.png"],
    ],
)
def test_only_the_files_that_read_both_ways_are_left_out(ambiguous):
    plain = {"5.png": "5", "6_side.png": "6", "14/side.png": "14"}
    matches = match_files([*plain, *ambiguous], IDS)
    assert matches.ids == plain and set(matches.doubts) == set(ambiguous)


@pytest.mark.parametrize("layout", ["{id}_{view}.png", "{id} ({view}).png"])
def test_slices_follow_their_id_in_the_order_of_their_numbers(layout):
    expected = {layout.format(id=id, view=view): str(id) for id in (4, 17) for view in range(1, 13)}
    assert match_files(expected, IDS).ids == expected
    assert sorted(sorted(expected), key=viewing_order) == list(expected)
