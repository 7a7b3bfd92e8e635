"""A deleted file loses its name at once, with the rows about it. Its content is then erased in steps."""

import time
from functools import partial
from math import inf

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from labelaudit.jobs import sqlite
from labelaudit.jobs.models import CHUNK_BYTES, Chunk, StoredFile

LOG_ATTEMPTS = 3


def discard(files: QuerySet[StoredFile]) -> None:
    if ids := list(files.values_list("pk", flat=True)):
        files.update(scope=None, name="", expires_at=Now())
        these = StoredFile.objects.filter(pk__range=(min(ids), max(ids)))
        transaction.on_commit(lambda: erase_discarded(these), robust=True)


def erase_discarded(among: QuerySet[StoredFile] | None = None, seconds: float = inf) -> None:
    """What is left over keeps its row, so the sweep carries on with it."""
    discarded = (StoredFile.objects if among is None else among).filter(expires_at__lte=Now())
    if not discarded.exists():
        return
    with transaction.atomic():  # waits for a writer who is saving a draft at its last moment
        ids = list(discarded.select_for_update().order_by("pk").values_list("pk", flat=True)[:10_000])
    deadline = time.monotonic() + seconds
    for step in (partial(_erase_chunks, ids), sqlite.shrink):
        while step():
            if time.monotonic() > deadline:
                return
    if any(sqlite.empty_log() for _ in range(LOG_ATTEMPTS)):
        StoredFile.objects.filter(pk__in=ids).delete()


def _erase_chunks(file_ids: list[int]) -> bool:
    """About one full chunk, or many small ones."""
    step, size = [], 0
    for pk, file_size in Chunk.objects.filter(file__in=file_ids).values_list("pk", "file__size")[:100]:
        step.append(pk)
        size += file_size
        if size >= CHUNK_BYTES:
            break
    if step:
        with sqlite.short_write():
            Chunk.objects.filter(pk__in=step).delete()
    return bool(step)
