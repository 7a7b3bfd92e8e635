"""A synthetic table that grows. It has its own model's probabilities, so that audits train nothing."""

import numpy as np
import pandas as pd

OLD_ROWS = 60


def growing_table(rows=80):
    """The table, and its right labels. Every sixth label is wrong."""
    random = np.random.default_rng(0)
    is_sick = random.random(rows) < 0.5
    truth = np.where(is_sick, "sick", "well")
    table = pd.DataFrame(
        {
            "patient": [f"{row + 1:03}" for row in range(rows)],
            "age": random.integers(20, 80, rows).astype(float),
            "pulse": random.normal(70 + 8 * is_sick, 10).round(1),
            "site": random.choice(["north", "south"], rows),
            "state": np.where(np.arange(rows) % 6 == 0, np.where(is_sick, "well", "sick"), truth),
            "p_sick": np.where(is_sick, 0.85, 0.02) + random.uniform(0, 0.13, rows).round(3),
        }
    )
    return table, table.assign(state=truth)


def as_csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()
