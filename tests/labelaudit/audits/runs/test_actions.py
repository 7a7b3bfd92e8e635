from dataclasses import replace

import numpy as np
import pytest
from django.urls import reverse

from labelaudit.accounts.models import User
from labelaudit.audits.models import Event, Run
from labelaudit.audits.results.report import render_report
from labelaudit.audits.runs import files, lifecycle, review
from labelaudit.audits.runs.launch import launch as launch_run
from labelaudit.audits.runs.options import Launch
from labelaudit.jobs.models import Job
from surveys import api as surveys
from surveys.models import Survey


@pytest.fixture
def press(client, owner, run_jobs):
    client.force_login(owner)

    def press(name, run, **data):
        response = client.post(reverse(f"audits:{name}", args=[run.pk]), data, follow=True)
        run_jobs()
        run.refresh_from_db()
        return response

    return press


def test_approval_holds_the_survey_and_takes_the_most_suspicious(launch, dataset, press, client):
    run = launch(dataset, ask_first=True)
    assert run.state == "approval" and run.survey_id is None
    page = client.get(run.get_absolute_url(), follow=True).text
    assert "Ranked flags" in page and "Open the survey" in page

    press("flags", run, budget=3, controls=4)
    flags, sent = files.load_flags(run)[0], files.load_selection(run).flagged[0]
    assert run.state == "reviewing" and surveys.progress(run.survey_id).items == 7
    assert flags.suspicion[sent].min() >= flags.suspicion[flags.flagged & ~sent].max()
    assert (
        "A survey of 3 flagged rows and 4 controls" in client.get(reverse("audits:flags", args=[run.pk])).text
    )
    assert "no longer possible" in press("flags", run, budget=9, controls=4).text


def test_cancelling_during_training_stops_the_jobs(dataset, owner, experts, press):
    run = launch_run(dataset, owner, Launch(experts=[expert.username for expert in experts]))
    press("cancel", run)
    assert run.state == "cancelled"
    assert {job.state for job in Job.objects.filter(scope=run.scope)} == {"cancelled"}


def test_cancel_retry_replace_and_close_keep_every_answer(reviewing_run, press, answer, example, experts):
    run = answer(reviewing_run, example.truth, experts[:1])
    answer(run, example.truth, experts[1:2], limit=5)
    saved = surveys.answers(run.survey_id)

    press("cancel", run)
    assert surveys.progress(run.survey_id).state == "cancelled"
    press("retry", run)
    assert run.state == "reviewing"

    assert (
        "someone who is not"
        in press("replace_expert", run, absent=experts[1].pk, newcomer="expert-3", confirmed="yes").text
    )
    press("replace_expert", run, absent=experts[1].pk, newcomer="stand-in", confirmed="yes")
    assert [str(expert) for expert in run.experts.all()] == ["expert-1", "stand-in"]

    press("close_early", run)
    assert run.state == "done" and surveys.answers(run.survey_id) == saved
    (result,) = review.load_reviews(run)
    assert 0 < result.answered.sum() <= 5
    assert np.array_equal(result.corrected[~result.answered], result.label.codes[~result.answered])
    assert [event.actor for event in run.events.filter(action="handed in their answers")] == ["expert-1"]
    assert "replaced expert-2 with stand-in" in run.events.values_list("action", flat=True)


def test_decisions_reach_their_rows_and_later_runs(finished_run, example, press, answer):
    run = finished_run
    (first,) = review.load_reviews(run)
    truth = (example.truth["hyperkyphosis"] == "yes").to_numpy()
    assert run.state == "done" and first.changed.any()
    assert np.array_equal(first.corrected, np.where(first.sent, truth, first.label.codes))

    jobs, events = Job.objects.count(), Event.objects.count()
    lifecycle.advance(run.pk)
    assert (Job.objects.count(), Event.objects.count()) == (jobs, events)

    press("add_comparison", run, classifier="logistic", features=["KI%", "BMI"])
    comparison = run.comparisons.get()
    assert comparison.state == "done" and comparison.survey_id is None
    assert list(files.load_data(comparison).features) == ["KI%", "BMI"]
    assert np.array_equal(files.load_folds(comparison, 0), files.load_folds(run, 0))

    press("next_round", run)
    press("next_round", run)
    second = answer(Run.objects.get(previous=run), example.truth)
    assert second.state == "done"
    assert np.array_equal(files.load_labels(second)[0].codes, first.corrected)
    assert not (files.load_selection(second).sent & first.sent).any()


def test_another_round_can_add_controls_hide_a_column_and_replace_an_expert(launch, dataset, press, experts):
    run = launch(dataset, budget=1, controls=0, method="paper")
    press("close_early", run)
    User.objects.filter(pk=experts[0].pk).update(is_active=False)
    assert "age" in dataset.roles.shown
    dataset.roles = replace(dataset.roles, shown=tuple(name for name in dataset.roles.shown if name != "age"))
    dataset.save()

    press("next_round", run)
    second = Run.objects.get(previous=run)
    press("flags", second, budget=0, controls=4)
    assert second.state == "failed" and "expert-1 has been deactivated" in second.error
    press("replace_expert", second, absent=experts[0].pk, newcomer="stand-in", confirmed="yes")
    press("retry", second)
    survey = Survey.objects.get(pk=second.survey_id)
    assert second.state == "reviewing" and survey.size == 4
    assert tuple(column["name"] for column in survey.columns) == second.roles.shown == dataset.roles.shown


def test_a_row_with_one_label_still_open_is_not_settled(make_dataset, launch, example, press, experts):
    dataset = make_dataset(example.table.head(60), labels=example.labels, features=example.features)
    run = launch(dataset, budget=0, controls=4, method="paper")
    disputed, *agreed = rows = files.load_item_rows(run)
    surveys.simulate_answers(run.survey_id, experts[0].pk, lambda item: [0, 0])
    surveys.simulate_answers(run.survey_id, experts[1].pk, lambda item: [0, int(item == disputed)])
    press("close_early", run)
    settled = review.settled_before(Run(previous=run))
    assert set(np.flatnonzero(settled)) == {rows[item] for item in agreed}
    report = render_report(run)
    assert "closed early, with 1 label still" in report and "1 item short of a second vote" in report


def test_the_log_is_append_only(dataset):
    event = dataset.events.get()
    with pytest.raises(TypeError):
        event.delete()
    with pytest.raises(Exception, match=r"(?i)unique"):
        event.save()
