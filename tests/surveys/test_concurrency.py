from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import pytest
from django.db import connection

from surveys import api
from surveys.answering import save_answer
from surveys.lifecycle import hand_in
from surveys.models import Seat
from tests.support.surveying import answer_all, assignment_of, new_items, open_survey, outcomes

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(*actions):
    barrier = Barrier(len(actions))

    def act(action):
        try:
            connection.ensure_connection()
            barrier.wait()
            return action()
        except api.SurveyError as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(act, actions))


def test_simultaneous_hand_ins_yield_one_set_of_tiebreaks(experts):
    for _ in range(10):
        survey = open_survey(experts, new_items(4))
        for choice, expert in enumerate(experts[:2]):
            answer_all(survey, expert, choice, hand_in=False)
        assert not any(at_once(*(partial(hand_in, assignment_of(survey, e)) for e in experts[:2] * 2)))
        assert Seat.objects.filter(item__survey=survey, role=Seat.Role.TIEBREAK).count() == 4
        assert assignment_of(survey, experts[2]).is_open


def test_simultaneous_duplicates_store_one_answer(experts):
    survey = open_survey(experts, new_items(2))
    at_once(*(partial(save_answer, assignment_of(survey, experts[0]), n, [1]) for n in [1, 2] * 3))
    assert len(api.answers(survey)) == api.progress(survey).experts[0].answered == 2


def test_an_answer_racing_the_close_is_counted_or_refused(experts):
    for _ in range(10):
        survey = open_survey(experts, new_items(1))
        answer_all(survey, experts[0], 1)
        refusal, _ = at_once(
            partial(save_answer, assignment_of(survey, experts[1]), 1, [1]), partial(api.close_survey, survey)
        )
        assert outcomes(survey) == [(None, "unanswered") if refusal else (1, "agreed")]
