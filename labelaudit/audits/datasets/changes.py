"""Ask a worker what is new in a dataset, and again whenever the answer may have changed."""

import hashlib

from labelaudit.audits.analyses import actions as analyses
from labelaudit.audits.models import Analysis, Dataset, Run
from labelaudit.audits.requests import Changes


def changes_of(dataset: Dataset) -> Analysis:
    """For a confirmed dataset that `has_history`."""
    versions = dataset.earlier_versions()
    runs = Run.objects.filter(dataset__in=versions, compared_with=None)
    facts = (
        dataset.roles,
        list(dataset.usable_images().values_list("pk", flat=True)),
        [(each.pk, each.roles) for each in versions],
        list(runs.values_list("pk", "state", "consensus_seen")),
    )
    request = Changes(hashlib.sha256(repr(facts).encode()).hexdigest(), dataset.is_small)
    return analyses.find_or_start(dataset, request)
