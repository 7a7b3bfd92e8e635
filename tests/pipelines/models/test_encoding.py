import numpy as np
import pytest

from pipelines.models.encoding import standard_encoding


@pytest.mark.parametrize("unit", [1e300, 1e-300])
def test_standard_scores_do_not_depend_on_the_unit(unit):
    matrix, is_categorical = np.random.default_rng(0).normal(3, 1, (50, 2)), np.zeros(2, bool)
    scores = [standard_encoding(m, is_categorical).transform(m) for m in (matrix, matrix * [unit, 1])]
    np.testing.assert_allclose(*scores, rtol=1e-5)
