import pytest

from surveys import api
from surveys.consensus import cases_for
from surveys.models import Item, Seat
from tests.support.surveying import LORDOSIS, address, answer_all, in_parts, open_survey, outcomes


@pytest.fixture
def survey(experts):
    """Its first part has gone to the tiebreaker, who has not yet handed in."""
    survey = open_survey(experts, in_parts(2, 1), questions=[LORDOSIS])
    for choice, expert in enumerate(experts):
        answer_all(survey, expert, choice, limit=1, hand_in=expert != experts[2])
    Seat.objects.filter(assignment__expert=experts[1], position=1).update(note="<b>borderline</b>")
    return survey


@pytest.fixture
def case(survey, experts):
    item = Item.objects.get(seats__assignment__expert=experts[2])
    return lambda expert: address("case", survey, expert, item.pk)


def test_votes_are_shown_only_once_they_are_final(survey, case, experts, client):
    client.force_login(experts[0])
    assert "borderline" not in client.get(case(experts[0]), follow=True).text
    answer_all(survey, experts[2], 2)
    assert "1 to discuss" in client.get("/surveys/").text
    page = client.get(case(experts[0])).text
    assert "&lt;b&gt;borderline" in page and "<dt>expert-3</dt><dd>hollow</dd>" in page
    api.name_recorder(survey, None)
    assert "borderline" not in client.get(case(experts[0]), follow=True).text


def test_only_the_named_expert_records_and_needs_a_reason(survey, case, experts, client):
    answer_all(survey, experts[2], 2)
    for expert, reason, status in [
        (experts[0], "why", 400),
        (experts[2], " ", 400),
        (experts[2], "why", 302),
    ]:
        assert outcomes(survey) == [(None, "unresolved")]
        client.force_login(expert)
        assert client.post(case(expert), {"q0": "1", "reason": reason}).status_code == status
    (decision,) = api.consensus_decisions(survey)
    assert (decision.choice, decision.outcome, decision.consensus.expert) == (1, "consensus", "expert-3")
    client.post(case(experts[2]), {"q0": "cannot", "reason": "on second thoughts"})
    assert outcomes(survey) == [(None, "unresolved")]
    assert api.consensus_counts() == {survey: 2}


def test_a_case_is_kept_from_its_rater_and_from_whoever_still_has_to_repeat_it(survey, experts):
    answer_all(survey, experts[2], 2)
    (case,) = cases_for(experts[0].pk)
    Item.objects.filter(pk=case.item).update(barred=[experts[0].pk])
    Seat.objects.filter(assignment__expert=experts[1], position=2).update(
        item=case.item, role=Seat.Role.REPEAT
    )
    assert [len(cases_for(expert.pk)) for expert in experts] == [0, 0, 1]
