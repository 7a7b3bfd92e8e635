from uuid import uuid4

import pytest
from django.apps import apps
from django.conf import settings

from surveys import api
from surveys.consensus import cases_for, record_consensus
from tests.support.surveying import address, answer_all, assignment_of, new_items, open_survey, outcomes


@pytest.fixture
def newcomer(django_user_model):
    return django_user_model.objects.create_user("expert-4")


def test_a_replacement_gets_only_what_is_left(experts, newcomer, client):
    survey = open_survey(experts, new_items(5))
    answer_all(survey, experts[0], 1, limit=2)
    answer_all(survey, experts[1], 1)
    api.replace_expert(survey, experts[0].pk, newcomer.pk)

    client.force_login(experts[0])
    assert client.post(address("item", survey, experts[0], 3), {"q0": "0"}).status_code == 409
    assert answer_all(survey, newcomer, 1) == 3
    assert outcomes(survey) == [(1, "agreed")] * 5
    assert sorted(d.first.expert for d in api.decisions(survey)) == ["expert-1"] * 2 + ["expert-4"] * 3


def test_replacing_an_expert_who_only_forgot_to_hand_in(experts, newcomer):
    survey = open_survey(experts, new_items(2))
    answer_all(survey, experts[0], 1, hand_in=False)
    answer_all(survey, experts[1], 1)
    api.replace_expert(survey, experts[0].pk, newcomer.pk)
    assert outcomes(survey) == [(1, "agreed")] * 2


@pytest.mark.parametrize("tiebreaks_are_open", [False, True])
def test_replacing_the_tiebreaker(experts, newcomer, tiebreaks_are_open):
    survey = open_survey(experts, new_items(2))
    answer_all(survey, experts[0], 0)
    answer_all(survey, experts[1], 1, hand_in=tiebreaks_are_open)
    api.replace_expert(survey, experts[2].pk, newcomer.pk)
    answer_all(survey, experts[1], 1)
    assert answer_all(survey, experts[2], 0) == 0
    answer_all(survey, newcomer, 1)
    assert outcomes(survey) == [(1, "tiebreak")] * 2


def test_a_replacement_never_sees_a_label_that_they_gave(experts, newcomer):
    survey = open_survey(experts, new_items(2, barred={newcomer.pk}))
    api.replace_expert(survey, experts[0].pk, newcomer.pk)
    assert answer_all(survey, newcomer, 0) == 0
    answer_all(survey, experts[1], 1)
    answer_all(survey, experts[2], 1)
    assert outcomes(survey) == [(1, "tiebreak")] * 2


def test_a_replacement_must_be_an_independent_expert(experts, owner):
    survey = open_survey(experts, new_items(1))
    for new, cause in [(experts[2], "independent"), (owner, "is an admin")]:
        with pytest.raises(api.SurveyError, match=cause):
            api.replace_expert(survey, experts[0].pk, new.pk)


def test_closing_early_counts_saved_answers(experts):
    agreed, disputed, blank = items = new_items(3)
    survey = open_survey(experts, items)
    answer_all(survey, experts[0], 1, hand_in=False)
    choices = {agreed.id: [1], disputed.id: [0], blank.id: [1]}
    api.simulate_answers(survey, experts[1].pk, choices.get, hand_in=False)
    assignment_of(survey, experts[1]).seats.filter(item__key=blank.id).update(choices=None)
    api.close_survey(survey)
    api.close_survey(survey)
    decided = {d.item: (d.choice, d.outcome) for d in api.decisions(survey)}
    assert decided == {
        agreed.id: (1, "agreed"),
        disputed.id: (None, "unanswered"),
        blank.id: (None, "unanswered"),
    }
    assert api.progress(survey).closed_early


@pytest.mark.parametrize("hand_in", [False, True])
def test_a_cancelled_survey_resumes_where_it_stopped(experts, hand_in):
    survey = open_survey(experts, new_items(2))
    answer_all(survey, experts[0], 0)
    answer_all(survey, experts[1], 1, hand_in=hand_in)
    before = api.progress(survey)
    api.cancel_survey(survey)
    assert api.progress(survey).state == "cancelled"
    assert answer_all(survey, experts[2], 1) == 0
    api.resume_survey(survey)
    assert api.progress(survey) == before


def test_deleting_leaves_nothing_and_spares_other_surveys(experts):
    def finished_survey():
        items = new_items(2)
        briefing = {"instructions": "![](a.png)", "examples": {"a.png": b"webp"}}
        survey = open_survey(experts, items, images=[(items[0].id, b"webp")], **briefing)
        for expert in experts:
            answer_all(survey, expert, None)
        record_consensus(
            survey, experts[2].pk, cases_for(experts[2].pk, survey=survey)[0].item, {0: 1}, "why"
        )
        return survey

    def counts():
        return [model.objects.count() for model in apps.get_app_config("surveys").get_models()]

    finished_survey()
    before = counts()
    api.delete_survey(finished_survey())
    api.delete_survey(uuid4())
    assert counts() == before
    assert all(before)


def test_the_listener_hears_of_each_hand_in_and_again_if_it_failed(
    experts, monkeypatch, django_capture_on_commit_callbacks
):
    heard = []
    monkeypatch.setattr(settings.SURVEY_ON_PROGRESS, lambda id: heard.append(api.progress(id).state))
    survey = open_survey(experts, new_items(1))
    for expert, choice in zip(experts[:2], [0, 1], strict=True):
        with django_capture_on_commit_callbacks(execute=True):
            answer_all(survey, expert, choice)
    api.repeat_announcements()
    assert heard == ["rating", "rating"]

    with monkeypatch.context() as failing, django_capture_on_commit_callbacks(execute=True):
        answer_all(survey, experts[2], 1)
        failing.setattr(settings.SURVEY_ON_PROGRESS, lambda id: 1 / 0)
    for _ in range(2):
        api.repeat_announcements()
    assert heard == ["rating", "rating", "finished"]
