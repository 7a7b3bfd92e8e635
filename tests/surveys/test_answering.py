from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from surveys import api
from tests.support.surveying import address, answer_all, new_items, open_survey

SCRIPT = {"Accept": "application/json"}


@pytest.fixture
def survey(experts):
    return open_survey(experts, new_items(3))


@pytest.fixture
def at(survey, experts, client):
    client.force_login(experts[0])
    return lambda name, *arguments: address(name, survey, experts[0], *arguments)


def history(survey):
    return [(answer.choices, answer.note, answer.is_current) for answer in api.answers(survey)]


def test_a_repeated_post_stores_one_answer(client, at, survey):
    for _ in range(2):
        assert client.post(at("item", 1), {"q0": "1", "note": "a\r\nb"}).url == at("item", 2)
    assert history(survey) == [((1,), "a\nb", True)]
    assert api.progress(survey).experts[0].answered == 1


def test_a_late_duplicate_does_not_undo_a_change(client, at, survey):
    first = {"q0": "1", "submission": uuid4()}
    for answer in (first, {"q0": "cannot", "submission": uuid4()}, first):
        client.post(at("item", 1), answer)
    assert history(survey) == [((1,), "", False), ((None,), "", True)]


def test_an_overtaken_request_does_not_undo_a_change(client, at, survey):
    viewing = uuid4()
    for revision, choice in [(1, "0"), (3, "1"), (2, "cannot")]:
        client.post(at("item", 1), {"q0": choice, "submission": viewing, "revision": revision})
    assert history(survey) == [((0,), "", False), ((1,), "", True)]


def test_an_overtaken_request_does_not_undo_a_change_back(client, at, survey):
    earlier, viewing = uuid4(), uuid4()
    client.post(at("item", 1), {"q0": "0", "submission": earlier})
    for revision, choice in [(2, "0"), (2, "0"), (1, "1")]:
        posted = {"q0": choice, "submission": viewing, "revision": revision, "replaces": earlier}
        assert client.post(at("item", 1), posted).status_code == 302
    assert history(survey) == [((0,), "", False), ((0,), "", True)]


@pytest.mark.parametrize(
    "posted",
    [
        {},
        {"q0": "2"},
        {"q0": "-1"},
        {"q0": "yes"},
        {"q0": "0", "note": "x" * 2001},
        {"q0": "0", "note": "\0"},
    ],
)
def test_a_bad_answer_is_refused(client, at, survey, posted):
    response = client.post(at("item", 1), posted)
    assert response.status_code == 400
    assert "was not saved" in response.text
    assert history(survey) == []


def test_skipped_items_come_back_at_the_end(client, at):
    assert client.get(at("skip", 1)).url == at("item", 2)
    client.post(at("item", 2), {"q0": "0"})
    assert client.get(at("start")).url == at("item", 3)
    assert client.post(at("item", 3), {"q0": "0"}).url == at("item", 1)
    assert "last item left" in client.get(at("skip", 1), follow=True).text
    assert client.post(at("item", 1), {"q0": "0"}).url == at("review")


def test_handing_in_needs_every_answer_and_ends_changes(client, at, survey, experts):
    assert "Answer every item" in client.post(at("hand_in"), follow=True).text
    answer_all(survey, experts[0], 0, hand_in=False)
    for _ in range(2):
        assert "Thank you" in client.post(at("hand_in"), follow=True).text
    response = client.post(at("item", 1), {"q0": "1"}, headers=SCRIPT)
    assert (response.status_code, response.json()) == (
        409,
        {"reason": "This survey is no longer open to you."},
    )
    assert history(survey) == [((0,), "", True)] * 3


def test_typical_time_leaves_out_breaks(client, experts):
    survey = open_survey(experts, new_items(21))
    client.force_login(experts[0])
    for position, seconds in enumerate([86400, *range(1, 21)], start=1):
        assert api.typical_seconds() is None
        client.post(address("item", survey, experts[0], position), {"q0": "0", "seconds": seconds})
    assert api.answers(survey)[0].seconds is None
    assert api.typical_seconds() == 10.5


def test_queries_do_not_grow_with_the_survey(client, experts):
    def queries(size):
        survey = open_survey(experts, new_items(size))
        item, review = address("item", survey, experts[0], 1), address("review", survey, experts[0])
        with CaptureQueriesContext(connection) as captured:
            assert "Item 2 of" in client.post(item, {"q0": "0"}, headers=SCRIPT).json()["html"]
            for page in (item, review, "/surveys/"):
                assert client.get(page).status_code == 200
        return len(captured)

    client.force_login(experts[0])
    assert queries(3) == queries(500)
