"""What the results say of a run's features: the cohort, and a logistic regression's odds ratios."""

from dataclasses import replace

import numpy as np

from labelaudit.audits.datasets.files import SAMPLE, load_table
from labelaudit.audits.models import Run
from labelaudit.audits.runs import files
from pipelines.audit.review import Review
from pipelines.explain.features.cohort_section import cohort_section
from pipelines.explain.features.odds_ratios import odds_ratio_blocks
from pipelines.explain.features.variables import Variable, list_variables
from pipelines.labelled import LabelColumn
from pipelines.sections import Section


def cohort(run: Run, review: Review, groups: np.ndarray | None) -> Section:
    review = replace(review, label=_titled(run, review.label))
    return cohort_section(review, files.load_features(run), _variables(run), run.roles, run.input, groups)


def with_odds_ratios(section: Section, run: Run, position: int) -> Section:
    if run.classifier != "logistic":
        return section
    outputs, label = (
        files.load_fold_outputs(run, position, "plain"),
        _titled(run, files.load_labels(run)[position]),
    )
    blocks = odds_ratio_blocks(outputs, files.load_features(run), _variables(run), label, run.settings)
    return replace(section, blocks=[*section.blocks, *blocks])


def _titled(run: Run, label: LabelColumn) -> LabelColumn:
    return replace(label, name=run.dataset.title_of(label.name))


def _variables(run: Run) -> list[Variable]:
    return list_variables(load_table(run.dataset, SAMPLE), run.roles, run.dataset.display)
