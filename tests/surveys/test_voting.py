from collections import Counter
from itertools import product

import pytest

from surveys import api
from tests.support.surveying import (
    KYPHOSIS,
    LORDOSIS,
    answer_all,
    assignment_of,
    new_items,
    open_survey,
    outcomes,
)


def test_every_combination_of_three_votes(experts):
    combinations = list(product([0, 1, 2, None], repeat=3))
    items = new_items(len(combinations))
    votes = {item.id: combination for item, combination in zip(items, combinations, strict=True)}
    survey = open_survey(experts, items, questions=[LORDOSIS])
    for role, expert in enumerate(experts):
        api.simulate_answers(survey, expert.pk, lambda item, role=role: [votes[item][role]])

    decisions = api.decisions(survey)
    assert len(decisions) == len(items)
    for decision in decisions:
        first, second, third = votes[decision.item]
        majority = [vote for vote, n in Counter(votes[decision.item]).items() if n > 1 and vote is not None]
        assert decision.choice == next(iter(majority), None)
        assert decision.outcome == (
            "unresolved" if not majority else "agreed" if first == second else "tiebreak"
        )
        assert decision.first == api.Vote(experts[0].pk, "expert-1", first)
        assert decision.second == api.Vote(experts[1].pk, "expert-2", second)
        assert decision.tiebreak == (None if first == second else api.Vote(experts[2].pk, "expert-3", third))


def test_questions_are_decided_one_by_one(experts):
    survey = open_survey(experts, new_items(1), questions=[KYPHOSIS, LORDOSIS])
    answer_all(survey, experts[0], 1, 0)
    answer_all(survey, experts[1], 1, 2)
    answer_all(survey, experts[2], 0, 2)
    agreed, disputed = api.decisions(survey)
    assert (agreed.choice, agreed.outcome, agreed.tiebreak) == (1, "agreed", None)
    assert (disputed.choice, disputed.outcome) == (2, "tiebreak")


def test_tiebreaks_wait_for_both_hand_ins(experts):
    survey = open_survey(experts, new_items(3))
    answer_all(survey, experts[0], 0)
    answer_all(survey, experts[1], 1, hand_in=False)
    assert assignment_of(survey, experts[2]).state == "waiting"
    answer_all(survey, experts[1], 1)
    assert [(e.state, e.answered, e.total) for e in api.progress(survey).experts] == [
        ("handed_in", 3, 3),
        ("handed_in", 3, 3),
        ("open", 0, 3),
    ]
    assert outcomes(survey) == [(None, "unanswered")] * 3


def test_repeats_do_not_vote(experts):
    survey = open_survey(experts, new_items(30), repeat_share=0.1)
    for expert in experts[:2]:
        seen = set()
        api.simulate_answers(
            survey, expert.pk, lambda item, seen=seen: [1 if item in seen else seen.add(item) or 0]
        )
    assert {(d.choice, d.outcome) for d in api.decisions(survey)} == {(0, "agreed")}
    assert [answer.choices for answer in api.answers(survey) if answer.is_repeat] == [(1,)] * 6


def test_a_simulated_expert_cannot_leave_the_choices(experts):
    with pytest.raises(api.SurveyError, match="offered answers"):
        answer_all(open_survey(experts, new_items(1)), experts[0], 2)


def test_three_different_grades_take_their_median(experts):
    grade = api.Question("Grade?", ["mild", "moderate", "none", "severe", "unknown"], order=(2, 0, 1, 3))
    expected = {(3, 2, 0): 0, (0, 1, 3): 1, (1, 3, 2): 1, (0, 1, None): None, (0, 4, 3): None}
    items = new_items(len(expected))
    votes = dict(zip((item.id for item in items), expected, strict=True))
    survey = open_survey(experts, items, questions=[grade])
    for role, expert in enumerate(experts):
        api.simulate_answers(survey, expert.pk, lambda item, role=role: [votes[item][role]])
    decisions = api.decisions(survey)
    assert {votes[one.item]: one.choice for one in decisions} == expected
    assert Counter(one.outcome for one in decisions) == {"median": 3, "unresolved": 2}
    assert api.consensus_progress(survey).waiting == 2
