from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from labelaudit.accounts.models import User
from labelaudit.audits.models import Run
from labelaudit.audits.runs.notices import QUIET_AFTER_AN_ANSWER
from labelaudit.jobs.sweep import sweep
from surveys.models import Survey
from tests.support.surveying import answer_all, new_items, open_survey


def queries_of_a_sweep():
    with CaptureQueriesContext(connection) as queries:
        sweep("worker", {"quick": 1, "heavy": 1})
    return len(queries)


def test_an_idle_sweep_costs_the_same_with_200_open_surveys_as_with_one(reviewing_run, experts):
    with_one, run = queries_of_a_sweep(), reviewing_run
    for number in range(2, 201):
        run.pk, run.number, run.survey_id = None, number, open_survey(experts, new_items(1))
        run.save()
    Survey.objects.update(announced=F("changes"))  # as after each run's first advance
    assert Run.objects.filter(state="reviewing").count() == 200
    assert queries_of_a_sweep() == with_one < 20


def test_a_mail_that_waits_for_a_pause_is_sent_with_no_further_hand_in(
    launch, dataset, experts, run_jobs, settings, mailoutbox, monkeypatch
):
    settings.MAIL_ENABLED = True
    User.objects.filter(pk=experts[2].pk).update(email="ties@example.org")
    run = launch(dataset, controls=110, method="paper")
    answer_all(run.survey_id, experts[0], 0)
    answer_all(run.survey_id, experts[1], 1, limit=45)
    answer_all(run.survey_id, experts[2], 1)
    answer_all(run.survey_id, experts[1], 1, limit=45)
    run_jobs()
    assert not mailoutbox

    later = timezone.now() + QUIET_AFTER_AN_ANSWER
    monkeypatch.setattr(timezone, "now", lambda: later)
    run_jobs()
    assert [mail.to for mail in mailoutbox] == [["ties@example.org"]]
    assert not Run.objects.exclude(due_at=None).exists()
