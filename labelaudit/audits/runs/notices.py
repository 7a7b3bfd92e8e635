"""The mail and the log lines that an open survey gives rise to. Call these while holding the run's lock."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from labelaudit.accounts.mail import Event, mail_enabled, notify
from labelaudit.accounts.models import User
from labelaudit.audits.journal import record_once
from labelaudit.audits.models import Run
from surveys import api as surveys

QUIET_AFTER_AN_ANSWER = timedelta(hours=4)


def tell_of_progress(run: Run, progress: surveys.SurveyProgress) -> None:
    at_work = [line for line in progress.experts if line.state == "open"]
    for line in at_work:
        if progress.in_pilot:
            _mail_once(run, line.expert_id, "survey", "pilot")
        elif not line.is_tiebreak:
            _mail_once(run, line.expert_id, "survey")
        else:
            _mail_about_ties(run, line, are_last=all(other.is_tiebreak for other in at_work))
    if progress.in_pilot and not at_work:
        _mail_once(run, run.launched_by_id, "pilot", path=reverse("audits:pilot", args=[run.pk]))
    for line in progress.experts:
        if line.state == "handed_in" and line.total:
            work = "pilot" if progress.in_pilot else "tiebreaks" if line.is_tiebreak else "answers"
            record_once(run, line.expert, f"handed in their {work}")
    if progress.state == "finished" and run.survey_id:
        consensus = surveys.consensus_progress(run.survey_id)
        if consensus.recorder_id and consensus.waiting > consensus.barred:
            _mail_once(run, consensus.recorder_id, "consensus")


def _mail_about_ties(run: Run, line: surveys.ExpertProgress, are_last: bool) -> None:
    """Ties come with every part. After the first mail, another needs a hand-in and a pause, or the end."""
    if not line.handed_in or not line.last_answer_at:
        _mail_once(run, line.expert_id, "tiebreaks")
    elif (
        are_last
        and line.answered == line.handed_in
        and f"tiebreaks/{line.expert_id}/last" not in run.notified
    ):
        _mail_once(run, line.expert_id, "tiebreaks", "last")
    elif not are_last:
        if (due := line.last_answer_at + QUIET_AFTER_AN_ANSWER) <= timezone.now():
            _mail_once(run, line.expert_id, "tiebreaks", str(line.handed_in))
        else:
            Run.objects.filter(pk=run.pk).exclude(due_at__lte=due).update(due_at=due)


def _mail_once(run: Run, account: int, event: Event, occasion: str = "", path: str = "") -> None:
    mail = f"{event}/{account}/{occasion}".rstrip("/")
    if mail_enabled() and mail not in run.notified:
        person, path = User.objects.filter(pk=account), path or reverse("surveys:inbox")
        if notify(person, event, scope=run.scope, key=occasion or "opened", path=path):
            run.notified.append(mail)
            run.save(update_fields=["notified"])
