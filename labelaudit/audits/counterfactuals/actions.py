"""What an admin asks of the counterfactuals of one label column."""

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from labelaudit.accounts.models import User
from labelaudit.audits.analyses import actions as analyses
from labelaudit.audits.counterfactuals.files import MOST_EXAMPLES, Store, is_of_older_search
from labelaudit.audits.journal import record
from labelaudit.audits.models import Analysis
from labelaudit.audits.requests import Examples, GlobalAnalysis, NewTable
from labelaudit.audits.runs.lifecycle import locked
from labelaudit.jobs import files
from pipelines.errors import InputError
from pipelines.explain.counterfactuals.goal import Goal
from pipelines.tables.weight import LIGHT_BYTES, is_light


@transaction.atomic
def save_goal(store: Store, admin: User, goal: Goal) -> None:
    if run := locked(store.run.pk):
        run.goals[run.label_names[store.position]] = goal
        run.save(update_fields=["goals"])
        record(run, admin, "changed the settings for counterfactuals")


@transaction.atomic
def start_analysis(store: Store, admin: User, *, with_examples: bool = False) -> None:
    for earlier in store.asked(GlobalAnalysis):
        if is_of_older_search(earlier):
            analyses.discard(earlier)
    analyses.start(store.run, GlobalAnalysis(store.position, store.goal))
    record(store.run, admin, "asked for the global analysis of counterfactuals")
    if with_examples or store.asked(Examples).exists():
        update_examples(store, admin)


@transaction.atomic
def update_examples(store: Store, admin: User) -> None:
    """The same choice under today's settings, or else typical subjects."""
    latest = store.asked(Examples).first()
    choose_examples(store, admin, latest.request.rows if latest else [])


@transaction.atomic
def choose_examples(store: Store, admin: User, rows: list[int]) -> None:
    """Without `rows`, typical subjects are taken."""
    if len(rows) > MOST_EXAMPLES:
        raise InputError(f"The report takes {MOST_EXAMPLES} examples for a label column. Remove one first.")
    analyses.start(store.run, Examples(store.position, store.goal, rows))
    record(store.run, admin, "chose example subjects for the report")


@transaction.atomic
def add_example(store: Store, admin: User, row: int) -> None:
    store.run.dataset.locked()
    if row not in store.example_rows:
        choose_examples(store, admin, [*store.example_rows, row])


@transaction.atomic
def remove_example(store: Store, admin: User, row: int) -> None:
    store.run.dataset.locked()
    if row not in store.example_rows:
        return
    if others := [each for each in store.example_rows if each != row]:
        choose_examples(store, admin, others)
    else:
        analyses.discard(store.asked(Examples).get())
        record(store.run, admin, "took the example subjects out of the report")


def score_table(store: Store, admin: User, table: UploadedFile, subject: str, time: str) -> Analysis:
    light = is_light(table.read(LIGHT_BYTES + 1))
    request = NewTable(store.position, store.goal, str(table.name), subject, time, timezone.now(), light)
    with files.drafted(table.chunks()) as upload, transaction.atomic():
        record(store.run, admin, "uploaded new subjects to be scored")
        return analyses.start(store.run, request, upload)


@transaction.atomic
def delete_table(store: Store, admin: User, scored: Analysis) -> None:
    analyses.discard(scored)
    record(store.run, admin, "deleted a table of new subjects")
