from math import nan
from uuid import uuid4

import pytest

from surveys import api
from surveys.numerals import for_reading
from surveys.presentation import choice_keys
from surveys.signal_plots import plots_of, shared_plots
from surveys.strips import Strip, strip_for
from tests.support.surveying import AGE, address, open_survey


def test_values_come_in_table_order_with_unit_and_help(client, experts):
    columns = [api.Column("Sex"), AGE, api.Column("Weight", "kg", percentiles=range(101))]
    survey = open_survey(
        experts, [api.NewItem(uuid4(), ["f\0", "30,0", ""], [None, 30, nan])], columns=columns
    )
    client.force_login(experts[0])
    page = client.get(address("item", survey, experts[0], 1)).text
    expected = [
        "Sex",
        "Age",
        "At the examination",
        "30,0",
        "years",
        "percentile 30",
        "Weight",
        "not recorded",
    ]
    assert sorted(expected, key=page.index) == expected
    assert page.count("<circle") == 1


def test_users_text_stays_text(client, experts):
    text = "<script>{{ x }}"
    items = [api.NewItem(uuid4(), [text], signals={text: {text: [0, nan, 1]}}) for _ in range(2)]
    survey = open_survey(
        experts,
        items,
        title=text,
        instructions=text,
        columns=[api.Column(text, text, text)],
        questions=[api.Question(text, [text, "b"])],
    )
    client.force_login(experts[0])
    item = address("item", survey, experts[0], 1)
    pages = [client.get(address("start", survey, experts[0])).text]
    pages.append(
        client.post(item, {"q0": 0, "note": text}, headers={"Accept": "application/json"}).json()["html"]
    )
    pages += [client.get(url).text for url in (item, address("review", survey, experts[0]), "/surveys/")]
    for page in pages:
        assert text not in page
        assert "&lt;script&gt;{{ x }}" in page


def test_an_outlier_does_not_squash_the_strip():
    percentiles = [*range(100), 10**9]
    assert strip_for(50, percentiles) == Strip(24, 50, 76, 50, "about percentile 50 of the whole table")
    assert strip_for(10**9, percentiles).value == 100
    assert strip_for(1, [1] * 101) is None


def test_windows_share_a_scale_that_only_a_violent_one_widens():
    peaks = [0.1] * 5 + [2] * 4 + [50]
    shared = shared_plots([{"accel": {"x": [-peak, peak]}} for peak in peaks])
    still, _close_up = plots_of(shared, [[[0.1, None, 0, -0.1]]], rate=2)
    assert (still.low, still.high, still.duration) == ("-2", "2", "2 s")
    assert still.lines == [("x", "M0.0 95.0M400.0 100.0L600.0 105.0")]
    (violent,) = plots_of(shared, [[[-50, 50]]], rate=None)
    assert (violent.high, violent.duration) == ("50", "2 samples")


def test_a_digit_key_never_answers_another_number():
    assert choice_keys(["no", "yes"]) == ["1", "2"]
    assert choice_keys(["0", "1"]) == choice_keys(["Grade 0", "Grade 1"]) == ["0", "1"]
    assert choice_keys(["-1", "1"]) == choice_keys(["1", "10"]) == ["q", "w"]
    assert choice_keys(["Grade 0", "Grade 2", "Implant", "Other"]) == ["0", "2", "q", "w"]
    assert choice_keys(list("abcdefghij"))[-2:] == ["9", ""]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("46.44207842", "46.44"),
        ("46,44207842", "46,44"),
        ("0.000123456789", "0.00012"),
        ("36.65", "36.65"),
        ("123456789", "123456789"),
    ],
)
def test_long_numbers_are_rounded_for_reading(text, shown):
    assert for_reading(text, float(text.replace(",", ".")), range(101)) == shown


def test_a_still_posture_gets_its_means_and_a_close_up():
    shared = [{"name": "Acceleration", "lines": ["x", "z"], "low": -20, "high": 20}]
    whole, close_up = plots_of(shared, [[[0.1, 0.2, 0.3], [9.8, 9.8, 9.8]]], 50)
    assert whole.legend == [("x", "0.2"), ("z", "9.8")]
    assert (close_up.is_close_up, close_up.low, close_up.high) == (True, "-0.1", "0.1")
    assert len(plots_of(shared, [[[-9, 0, 9], [0, 5, 0]]], 50)) == 1
