"""The jobs that freeze a run's data, train its folds, flag its labels and follow its survey."""

from dataclasses import replace
from functools import partial

import numpy as np

from labelaudit.audits.datasets.files import load_other_table, load_table
from labelaudit.audits.models import Run
from labelaudit.audits.records import FlagCounts, LiveYield
from labelaudit.audits.runs import files
from labelaudit.audits.runs.carried import carried_files
from labelaudit.audits.runs.earlier import carry_into
from labelaudit.audits.runs.embeddings import Embeddings
from labelaudit.audits.runs.forecast import forecast_files
from labelaudit.audits.runs.recipe import preparation_files, recipe_files
from labelaudit.audits.runs.review import corrected_labels, kept_out, load_reviews, seconds_an_item
from labelaudit.audits.runs.steps import fold_key
from labelaudit.audits.sections import section_files
from labelaudit.jobs.files import pack_arrays
from labelaudit.jobs.queue import Outcome
from pipelines.audit.findings.ranked_flags import ranked_flags, ranked_flags_section
from pipelines.audit.folds import assign_folds
from pipelines.audit.judgement import flag_labels
from pipelines.audit.live_yield import live_yield
from pipelines.audit.settings import AuditSettings
from pipelines.audit.training import train_fold
from pipelines.explain.features.odds_ratios import fold_log_odds
from pipelines.progress import Progress
from pipelines.roles.audited import prepare_audit


def prepare_run(progress: Progress, *, run_id: int) -> Outcome:
    run = Run.objects.get(pk=run_id)
    table, embeddings = load_table(run.dataset), Embeddings(run, progress)
    data = embeddings.add_to(prepare_audit(table, run.roles.for_method(run.method)), table)
    stored, counts = files.model_files(embeddings.models), None
    if run.compared_with:
        data = replace(data, labels=files.load_labels(run.compared_with))
        folds = [files.load_folds(run.compared_with, position) for position in range(len(data.labels))]
    else:
        if run.previous:
            data = replace(data, labels=corrected_labels(run.previous))
        elif (carrying := carry_into(run.dataset, table, run.roles, data.labels)).has_any:
            stored, counts = stored | carried_files(data.labels, carrying), carrying.counts
            data = replace(data, labels=carrying.labels)
        folds = [assign_folds(data, label, run.settings) for label in data.labels]
    stored |= files.data_files(data, folds) | preparation_files()
    return Outcome(stored, lambda: Run.objects.filter(pk=run_id).update(carried=counts))


def train_one_fold(progress: Progress, *, run_id: int, position: int, training: str, fold: int) -> Outcome:
    run = Run.objects.get(pk=run_id)
    data, settings = files.load_data(run), _with_sources(run)
    label, folds = data.labels[position], files.load_folds(run, position)
    has_odds = run.compared_with_id and run.classifier == "logistic"
    inspect = partial(fold_log_odds, data, label) if has_odds else None
    output = train_fold(data, label, folds, fold, settings, training, inspect=inspect)
    return Outcome({f"{fold_key(position, training, fold)}.npz": pack_arrays(output)})


def flag_run(progress: Progress, *, run_id: int) -> Outcome:
    """It also shows the admin what reviewing the flags would cost."""
    run = Run.objects.get(pk=run_id)
    data, settings, earlier = files.load_data(run), _with_sources(run), kept_out(run)
    stored: dict[str, bytes] = {}
    flags = []
    for position, label in enumerate(data.labels):
        outputs = files.load_fold_outputs(run, position, "plain")
        flags.append(flag_labels(data, label, files.load_folds(run, position), outputs, settings))
        stored |= files.flag_files(position, flags[-1])
    stored |= forecast_files(run, flags, run.controls) | recipe_files(run)
    stored |= section_files("flags-ranked", ranked_flags_section(ranked_flags(data, flags, earlier)))
    flagged = np.array([each.flagged for each in flags]) & ~earlier
    warnings = list(dict.fromkeys(warning for each in flags for warning in each.warnings))
    counts = FlagCounts(int(flagged.any(axis=0).sum()), int(flagged.sum()), warnings)
    return Outcome(stored, lambda: Run.objects.filter(pk=run_id).update(flags=counts))


def measure_yield(progress: Progress, *, run_id: int, as_of: str) -> Outcome:
    run = Run.objects.get(pk=run_id)
    found = live_yield(
        load_reviews(run),
        [files.load_probabilities(run, position, "plain") for position in range(len(run.label_names))],
        seed=run.seed,
        seconds=seconds_an_item(run),
        repeat_share=run.repeat_percent / 100,
    )
    return Outcome(apply=lambda: Run.objects.filter(pk=run_id).update(live_yield=LiveYield(as_of, found)))


def _with_sources(run: Run) -> AuditSettings:
    return replace(run.settings, input=run.input.with_sources(load_other_table))
