from collections import Counter
from random import Random

import pytest

from surveys import api
from surveys.allocation import order_with_repeats, share_items
from surveys.models import Seat, Survey
from tests.support.surveying import answer_all, new_items, open_survey, outcomes


@pytest.mark.parametrize("size", range(2, 9))
def test_shares_are_even(size):
    pairs = share_items([dict.fromkeys(range(101), ())], range(size), None, Random(size))
    loads = Counter(expert for pair in pairs.values() for expert in pair).values()
    assert max(loads) - min(loads) <= 1
    assert all(first < second for first, second in pairs.values())


def test_shares_stay_even_when_one_expert_gave_half_the_labels():
    barred = {item: {0} if item % 2 else set() for item in range(200)}
    pairs = share_items([barred], range(4), None, Random(0))
    assert not any(barred[item].intersection(pair) for item, pair in pairs.items())
    loads = Counter(expert for pair in pairs.values() for expert in pair).values()
    assert max(loads) - min(loads) <= 1


@pytest.mark.parametrize("size", [1, 5, 6, 20, 200])
def test_repeats_come_well_after_their_first_showing(size):
    (order,) = order_with_repeats([range(size)], 0.1, Random(size))
    assert sorted(item for item, is_repeat in order if not is_repeat) == list(range(size))
    gaps = [at - order.index((item, False)) for at, (item, is_repeat) in enumerate(order) if is_repeat]
    assert len(gaps) == round(size / 10)
    assert all(gap > max(5, size // 3) for gap in gaps)


def test_each_expert_has_an_order_of_their_own(experts):
    items = new_items(30)
    open_survey(experts, items)
    seats = Seat.objects.order_by("position").values_list("item__key", flat=True)
    orders = {tuple(seats.filter(assignment__expert=expert)) for expert in experts[:2]}
    assert len(orders | {tuple(item.id for item in items)}) == 3


def test_a_larger_panel_breaks_its_own_ties(django_user_model):
    panel = [django_user_model.objects.create_user(f"expert-{n}") for n in range(5)]
    items = [item for expert in panel for item in new_items(8, barred={expert.pk})]
    barred = {item.id: item.barred for item in items}
    question = api.Question("Who are you?", list("01234"))
    survey = open_survey(panel, items, experts=[e.pk for e in panel], tiebreaker=None, questions=[question])
    for _stage in range(2):
        for choice, expert in enumerate(panel):
            answer_all(survey, expert, choice)
    decisions = api.decisions(survey)
    assert len(decisions) == 40
    for d in decisions:
        assert len({d.first.expert_id, d.second.expert_id, d.tiebreak.expert_id, *barred[d.item]}) == 4


def test_the_tiebreaker_stands_in_for_the_expert_who_gave_the_label(experts):
    survey = open_survey(experts, new_items(1, barred={experts[0].pk}))
    assert answer_all(survey, experts[0], 0) == 0
    answer_all(survey, experts[1], 0)
    answer_all(survey, experts[2], 1)
    assert outcomes(survey) == [(None, "unresolved")]


def test_impossible_panels_are_refused(experts, owner):
    for panel, items, cause in [
        ([owner, *experts[1:]], new_items(1), "is an admin"),
        ([*experts[:2], experts[0]], new_items(1), "different tiebreaker"),
        (experts[:2], new_items(1), "two experts"),
        (experts, new_items(1, barred={experts[0].pk, experts[2].pk}), "Add an expert"),
    ]:
        with pytest.raises(api.SurveyError, match=cause):
            open_survey(panel, items)
    assert not Survey.objects.exists()
