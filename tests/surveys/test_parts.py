from contextlib import suppress
from random import Random

import pytest

from surveys import api
from surveys.allocation import order_with_repeats
from surveys.lifecycle import hand_in
from surveys.models import Decision, Seat
from tests.support.surveying import address, answer_all, assignment_of, in_parts, open_survey, outcomes


@pytest.fixture
def survey(experts):
    return open_survey(experts, in_parts(4, 3))


def test_both_experts_get_the_same_items_in_each_part(experts):
    items = in_parts(3, 20)
    survey = open_survey(experts, items[::-1], repeat_share=0.1)
    orders = []
    for expert in experts[:2]:
        seats = assignment_of(survey, expert).seats.exclude(role=Seat.Role.REPEAT).order_by("position")
        orders.append(list(seats.values_list("item__key", flat=True)))
        for start in (0, 20, 40):
            assert set(orders[-1][start : start + 20]) == {item.id for item in items[start : start + 20]}
    assert orders[0] != orders[1]


@pytest.mark.parametrize("seed", range(5))
def test_repeats_keep_their_share_and_distance_across_parts(seed):
    parts = order_with_repeats([range(n, n + 12) for n in range(0, 120, 12)], 0.1, Random(seed))
    order = [seat for part in parts for seat in part]
    gaps = [at - order.index((item, False)) for at, (item, is_repeat) in enumerate(order) if is_repeat]
    assert len(gaps) == 12 and min(gaps) > 5 and len(set(order)) == len(order)


def test_nobody_waits_and_ties_go_out_part_by_part(survey, experts):
    assert answer_all(survey, experts[0], 0) == 12
    assert answer_all(survey, experts[1], 1, limit=4) == 4
    assert answer_all(survey, experts[2], 1) == 3
    assert list(Decision.objects.values_list("choice", "outcome")) == [(1, "tiebreak")] * 3
    assert api.progress(survey).state == "rating"
    answer_all(survey, experts[1], 0)
    assert answer_all(survey, experts[2], 0) == 1
    assert sorted(outcomes(survey)) == [(0, "agreed")] * 8 + [(0, "tiebreak")] + [(1, "tiebreak")] * 3


def test_only_the_open_part_can_be_read_or_answered(survey, experts, client):
    client.force_login(experts[0])
    answer_all(survey, experts[0], 0, limit=3, hand_in=False)
    for _ in range(2):  # a double click
        page = client.post(address("hand_in", survey, experts[0]), {"after": 0}, follow=True)
        assert "Part 2 of 4" in page.text and "Answer every item" not in page.text
    for position in (3, 7):
        item = address("item", survey, experts[0], position)
        assert client.get(item).url == address("start", survey, experts[0])
        assert client.post(item, {"q0": "1"}).status_code == 409
    assert "Item 1 of 3" in client.get(address("item", survey, experts[0], 4)).text


def test_stopping_wastes_no_answer(survey, experts):
    answer_all(survey, experts[0], 1, limit=4)
    answer_all(survey, experts[1], 1, limit=1)
    for _ in range(2):  # a double click
        api.stop_survey(survey)
    assert [answer_all(survey, expert, 1) for expert in experts] == [2, 5, 0]
    assert api.progress(survey).state == "finished"
    assert sorted(outcomes(survey), key=str) == [(1, "agreed")] * 6 + [(None, "unanswered")] * 6


def test_a_replacement_keeps_the_parts(survey, experts, django_user_model):
    newcomer = django_user_model.objects.create_user("expert-4")
    answer_all(survey, experts[0], 1, limit=4)
    answer_all(survey, experts[1], 1)
    api.replace_expert(survey, experts[0].pk, newcomer.pk)
    assert (assignment_of(survey, newcomer).parts, assignment_of(survey, newcomer).part_size) == (3, 2)
    answer_all(survey, newcomer, 1)
    assert outcomes(survey) == [(1, "agreed")] * 12


@pytest.mark.parametrize("seed", range(4))
def test_any_pace_ends_with_each_item_decided_by_its_votes(django_user_model, seed):
    random = Random(seed)
    panel = [django_user_model.objects.create_user(f"expert-{n}") for n in range(random.randint(3, 5))]
    survey = open_survey(panel, in_parts(3, 6), repeat_share=0.2)
    stop_at = random.choice([None, 3])
    for turn in range(400):
        expert, limit = random.choice(panel), random.randint(1, 7)
        api.simulate_answers(survey, expert.pk, lambda item: [random.choice([0, 1, None])], limit=limit)
        hand_in(assignment_of(survey, expert), after=-1)  # from an old page
        if turn == stop_at:
            with suppress(api.SurveyError):
                api.stop_survey(survey)
        if api.progress(survey).state == "finished":
            break
    assert Decision.objects.count() == 18
    for decision in api.decisions(survey):
        votes = [vote.choice for vote in (decision.first, decision.second, decision.tiebreak) if vote]
        assert len(votes) == (0 if decision.outcome == "unanswered" else 2 + (votes[0] != votes[1]))
        assert decision.choice == next((choice for choice in (0, 1) if votes.count(choice) > 1), None)


def test_stopping_says_so_when_every_part_is_begun(survey, experts):
    answer_all(survey, experts[0], 1, limit=10)
    with pytest.raises(api.SurveyError, match="none to withdraw"):
        api.stop_survey(survey)
    assert not api.progress(survey).closed_early


def test_whoever_takes_over_tiebreaks_also_gets_later_ties(experts, django_user_model):
    newcomer = django_user_model.objects.create_user("expert-4")
    survey = open_survey(experts, in_parts(2, 9), experts=[one.pk for one in experts], tiebreaker=None)
    answer_all(survey, experts[2], 0)
    for choice, expert in enumerate(experts[:2]):
        answer_all(survey, expert, choice, limit=expert.assignments.get(is_tiebreak=False).part_size)
    api.replace_expert(survey, experts[2].pk, newcomer.pk)
    for choice, expert in [*enumerate([*experts[:2], newcomer])] * 2:
        answer_all(survey, expert, choice % 2)
    assert api.progress(survey).state == "finished"
    assert {outcome for _, outcome in outcomes(survey)} == {"agreed", "tiebreak"}
