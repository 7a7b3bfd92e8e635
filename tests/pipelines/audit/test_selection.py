import numpy as np
import pytest

from pipelines.audit.flags import Flags
from pipelines.audit.selection import select_rows
from pipelines.audit.settings import Effort
from pipelines.labelled import LabelColumn


@pytest.mark.parametrize("seed", range(20))
def test_budget_controls_and_earlier_rounds_never_overlap(seed):
    random = np.random.default_rng(seed)
    labels = [LabelColumn(name, ("no", "yes"), random.integers(2, size=200), 1) for name in "ab"]
    suspicion, earlier = random.random((2, 200)), random.random(200) < 0.2
    budget = int(random.integers(30))

    flags = [Flags(each, each > 0.8, None, None) for each in suspicion]
    chosen = select_rows(labels, flags, Effort(budget, 25), seed, earlier)

    flagged = chosen.flagged.any(axis=0)
    assert (flagged.sum(), chosen.control.sum(), chosen.sent.sum()) == (budget, 25, budget + 25)
    assert not (chosen.sent & earlier).any()
    assert suspicion.max(axis=0)[flagged].min(initial=1) >= suspicion.max(axis=0)[~flagged & ~earlier].max()
    assert (chosen.inclusion_probability > 0).all()
