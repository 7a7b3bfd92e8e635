"""The jobs that freeze a run's data, train its folds and flag its labels."""

from dataclasses import replace

import numpy as np

from labelaudit.audits.datasets.files import load_other_table, load_table
from labelaudit.audits.models import Run
from labelaudit.audits.records import FlagCounts
from labelaudit.audits.runs import files
from labelaudit.audits.runs.review import corrected_labels, settled_before
from labelaudit.audits.runs.steps import fold_key
from labelaudit.audits.sections import section_files
from labelaudit.jobs.files import pack_arrays
from labelaudit.jobs.queue import Outcome
from pipelines.audit.findings.cost import Pace, cost_section
from pipelines.audit.findings.ranked_flags import ranked_flags, ranked_flags_section
from pipelines.audit.folds import assign_folds
from pipelines.audit.judgement import flag_labels
from pipelines.audit.methods import method_of
from pipelines.audit.settings import Effort
from pipelines.audit.training import train_fold
from pipelines.progress import Progress
from pipelines.roles.data import prepare
from surveys import api as surveys

ASSUMED_SECONDS_A_QUESTION = 20  # until this installation has timed its own experts


def prepare_run(progress: Progress, *, run_id: int) -> Outcome:
    run = Run.objects.get(pk=run_id)
    data = prepare(load_table(run.dataset), run.roles.for_method(run.method))
    if run.compared_with:
        data = replace(data, labels=files.load_labels(run.compared_with))
        folds = [files.load_folds(run.compared_with, position) for position in range(len(data.labels))]
    else:
        if run.previous:
            data = replace(data, labels=corrected_labels(run.previous))
        folds = [assign_folds(data, label, run.settings) for label in data.labels]
    return Outcome(files.data_files(data, folds))


def train_one_fold(progress: Progress, *, run_id: int, position: int, training: str, fold: int) -> Outcome:
    run = Run.objects.get(pk=run_id)
    data, settings = (
        files.load_data(run),
        replace(run.settings, input=run.input.with_sources(load_other_table)),
    )
    output = train_fold(
        data, data.labels[position], files.load_folds(run, position), fold, settings, training
    )
    return Outcome({f"{fold_key(position, training, fold)}.npz": pack_arrays(output)})


def flag_run(progress: Progress, *, run_id: int) -> Outcome:
    """It also shows the admin what reviewing the flags would cost."""
    run = Run.objects.get(pk=run_id)
    data, earlier = files.load_data(run), settled_before(run)
    stored: dict[str, bytes] = {}
    flags = []
    for position, label in enumerate(data.labels):
        outputs = files.load_fold_outputs(run, position, "plain")
        flags.append(flag_labels(data, label, files.load_folds(run, position), outputs, run.settings))
        stored |= files.flag_files(position, flags[-1])
    seconds = surveys.typical_seconds() or ASSUMED_SECONDS_A_QUESTION * len(flags)
    effort, pace = Effort(run.budget, run.controls), Pace(seconds, run.repeat_percent / 100)
    cost = cost_section(data.labels, flags, earlier, effort, pace, method_of(run.settings).forecast_factors)
    stored |= section_files("flags-cost", cost)
    stored |= section_files("flags-ranked", ranked_flags_section(ranked_flags(data, flags, earlier)))
    flagged = np.array([each.flagged for each in flags]) & ~earlier
    warnings = list(dict.fromkeys(warning for each in flags for warning in each.warnings))
    counts = FlagCounts(int(flagged.any(axis=0).sum()), int(flagged.sum()), warnings)
    return Outcome(stored, lambda: Run.objects.filter(pk=run_id).update(flags=counts))
