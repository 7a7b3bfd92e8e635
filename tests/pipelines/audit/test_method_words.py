from dataclasses import replace

import numpy as np
import pytest

from pipelines.audit.methods import method_of
from pipelines.audit.settings import AuditSettings
from pipelines.labelled import LabelColumn

SMALL = LabelColumn("grade", ("1", "2", "3"), np.arange(300) % 3)
TOPICS = ("Gaussian process", "randomised trees", "boosted trees", "leave-one-out", "expected grade")


@pytest.mark.parametrize(
    ("label", "classifier", "named"),
    [
        (SMALL, "gp", ["Gaussian process", "randomised trees", "leave-one-out"]),
        (replace(SMALL, codes=np.arange(30_000) % 3), "gp", ["Gaussian process", "boosted trees"]),
        (SMALL.without(np.arange(300) < 200), "gp", ["Gaussian process", "randomised trees"]),
        (replace(SMALL, order=(0, 1, 2)), "logistic", ["expected grade"]),
    ],
)
def test_the_methods_name_only_what_ran(label, classifier, named):
    text = method_of(AuditSettings(classifier=classifier)).describe([label])
    assert [topic for topic in TOPICS if topic in text] == named
    assert "{" not in text
