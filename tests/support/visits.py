"""A synthetic table with one row for each visit of a patient."""

import numpy as np
import pandas as pd


def visits(patients=30, most=5):
    random = np.random.default_rng(0)
    rows = [(f"P{n:02}", visit + 1) for n in range(patients) for visit in range(most - n % most)]
    frame = pd.DataFrame(rows, columns=["patient", "visit"])
    frame["weight"] = random.normal(70, 9, len(frame)).round(1)
    frame["pulse"] = random.normal(80, 9, len(frame)).round(1)
    return frame.assign(
        grade=np.where(frame["pulse"] + random.normal(0, 8, len(frame)) > 80, "severe", "mild")
    )
