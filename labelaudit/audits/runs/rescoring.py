"""A consensus changes the labels of its run and every later round and version. Nothing may keep the old."""

from uuid import UUID

from django.db import transaction
from django.db.models import Q

from labelaudit.audits.analyses import actions as analyses
from labelaudit.audits.journal import record
from labelaudit.audits.models import Run
from labelaudit.audits.requests import Bundle, Export, Models, RowIndex, Study, StudyRow, WordReport
from labelaudit.audits.runs.lifecycle import advance, locked, move
from labelaudit.audits.runs.status import decided_audits
from labelaudit.jobs.models import Job
from surveys import api as surveys

OUTDATED = "The panel has recorded a consensus since this was made. Try again to take it into account."


def survey_progressed(survey_id: UUID) -> None:
    for run in Run.objects.filter(survey_id=survey_id).only("dataset", "survey_id", "consensus_seen"):
        if run.consensus_seen < (count := surveys.consensus_counts().get(survey_id, 0)):
            _take_up(run, count)
        advance(run.pk)


@transaction.atomic
def _take_up(run: Run, count: int) -> None:
    run.dataset.locked()  # so that no export, comparison or round starts meanwhile
    if not Run.objects.filter(pk=run.pk, consensus_seen__lt=count).update(consensus_seen=count):
        return
    assert run.survey_id
    record(run, surveys.last_recorder(run.survey_id), "recorded a consensus")
    _score_from(run)
    _pass_on(run)


def _pass_on(run: Run) -> None:
    """To the audits of later versions, which carried these items over."""
    later = Run.objects.filter(dataset__in=run.dataset.later_versions(), compared_with=None, previous=None)
    for heir in later.order_by("pk"):
        # It needs pandas, which most hand-ins do without.
        from labelaudit.audits.runs.late_consensus import pass_on

        heir.dataset.locked()
        Job.objects.filter(scope=heir.scope, kind="prepare", state__in=Job.PENDING).delete()  # to start anew
        advance(heir.pk)
        heir.refresh_from_db()
        sources = [each for each in decided_audits(run.dataset) if run in each.rounds()]
        if heir.carried and sources and pass_on(sources[0], heir):
            record(heir, None, f"took up a consensus of version {run.dataset.version}")
            _score_from(heir)


def _score_from(run: Run) -> None:
    following: Run | None = run
    while following:
        affected = Run.objects.filter(Q(pk=following.pk) | Q(compared_with=following)).order_by("pk")
        for run_id in affected.values_list("pk", flat=True):
            _score_again(run_id)
        following = Run.objects.filter(previous=following).first()


def _score_again(run_id: int) -> None:
    run = locked(run_id)
    assert run
    _outdate_analyses(run)
    Job.objects.filter(scope=run.scope, kind__in=["score", "yield"]).delete()  # one under way stores nothing
    run.is_outdated = bool(run.summaries)
    run.save(update_fields=["is_outdated"])
    if run.state == Run.State.DONE:
        move(run, Run.State.SCORING)
    advance(run.pk)


def _outdate_analyses(run: Run) -> None:
    """What an admin asked for keeps its settings and upload, and waits to be asked for again."""
    for analysis in run.analyses.exclude(kind=RowIndex.kind):  # which holds no decision
        if isinstance(analysis.request, Export | Bundle | WordReport | Models):  # made again when wanted
            analyses.discard(analysis)
            continue
        if isinstance(analysis.request, Study):
            for row in run.dataset.analyses.filter(kind=StudyRow.kind, key__startswith=f"{analysis.pk}-"):
                analyses.discard(row)
        analyses.withdraw(analysis, OUTDATED)
