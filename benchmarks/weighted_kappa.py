"""How often the interval of weighted kappa holds its true value, if simulated experts slip by a grade."""

from itertools import product

import numpy as np
from sklearn.metrics import cohen_kappa_score

from pipelines.audit.agreement import cohen_kappa

GRADE_SHARES = ([0.2] * 5, [0.02, 0.17, 0.38, 0.36, 0.07], [0.6, 0.3, 0.1])


def coverage(shares: list[float], accuracy: float, items: int, surveys: int, seed: int = 0) -> float:
    ranks = np.arange(len(shares))
    near = abs(ranks[:, None] - ranks) == 1
    answers = accuracy * np.eye(len(ranks)) + (1 - accuracy) * near / near.sum(axis=1, keepdims=True)
    pairs = (answers.T * shares @ answers).ravel()
    first, second = np.divmod(np.arange(len(pairs)), len(ranks))
    truth = cohen_kappa_score(first, second, weights="quadratic", sample_weight=pairs)
    tables = np.random.default_rng(seed).multinomial(items, pairs, surveys).reshape(surveys, *near.shape)
    kappas = (cohen_kappa(table, ranks=ranks) for table in tables)
    return float(np.mean([kappa.low <= truth <= kappa.high for kappa in kappas if kappa]))


if __name__ == "__main__":
    for case in product(GRADE_SHARES, (0.6, 0.9), (20, 60, 200)):
        print(*case, f"{coverage(*case, surveys=500):.1%}")
