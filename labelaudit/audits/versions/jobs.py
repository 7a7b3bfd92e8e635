"""The job that compares a dataset with the version before, and counts the decisions that carry over."""

from labelaudit.audits.analyses.actions import keep_result
from labelaudit.audits.datasets.files import load_table
from labelaudit.audits.models import Analysis
from labelaudit.audits.requests import Changes, ChangesFound
from labelaudit.audits.runs.earlier import carry_into
from labelaudit.jobs.queue import Outcome
from pipelines.progress import Progress
from pipelines.roles.audited import prepare_audit
from pipelines.tables.csv_writer import frame_to_csv
from pipelines.versions.differences import compare


def find_changes(progress: Progress, *, analysis_id: int) -> Outcome:
    analysis = Analysis.objects.get(pk=analysis_id)
    dataset, before = analysis.dataset, analysis.dataset.last_confirmed
    assert dataset.roles
    table = load_table(dataset)
    progress(0, "looking for earlier decisions")
    carrying = carry_into(dataset, table, dataset.roles, prepare_audit(table, dataset.roles).labels)
    differences, stored = None, {}
    if before and before.roles:
        progress(0.5, "comparing the rows")
        differences, lines = compare(load_table(before), before.roles.id, table, dataset.roles.id, carrying)
        stored = {} if lines is None else {Changes.file: frame_to_csv(lines)}
    return Outcome(stored, keep_result(analysis, ChangesFound(carrying.counts, differences)))
