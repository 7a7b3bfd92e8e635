"""Telling the listener of a survey's progress. A process can die before it does, so the debt is stored."""

import logging
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils.module_loading import import_string

from surveys.models import Survey

logger = logging.getLogger(__name__)


def announce(survey: Survey) -> None:
    """Call it while holding the survey's lock."""
    this = Survey.objects.filter(pk=survey.pk)
    this.update(changes=F("changes") + 1)
    changes = this.values_list("changes", flat=True).get()
    # Robust: the change is committed, so a failing listener must not show the expert an error.
    transaction.on_commit(lambda: _tell(survey.pk, changes), robust=True)


def repeat_announcements() -> None:
    """Those that the listener has not heard to their end. One query, if there are none."""
    for survey_id, changes in Survey.objects.filter(announced__lt=F("changes")).values_list("pk", "changes"):
        try:
            _tell(survey_id, changes)
        except Exception:
            logger.exception("Could not announce the progress of a survey")


def _tell(survey_id: UUID, changes: int) -> None:
    import_string(settings.SURVEY_ON_PROGRESS)(survey_id)
    Survey.objects.filter(pk=survey_id, announced__lt=changes).update(announced=changes)
