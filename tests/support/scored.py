"""A synthetic table with a model's probabilities."""

import numpy as np
import pandas as pd
from scipy.special import softmax

ANIMALS = ["cat", "dog", "fox"]
COLUMNS = [f"p_{name}" for name in ANIMALS]


def scored_table(classes=ANIMALS, rows=240):
    """The table, in which a tenth of the labels are wrong, and its right labels."""
    random = np.random.default_rng(1)
    truth, turns = np.arange(rows) % len(classes), 2j * np.pi * np.arange(len(classes)) / len(classes)
    truth, centres = random.permutation(truth), 0.7 * len(classes) * np.exp(turns)
    points = centres[truth] + random.normal(size=rows) + 1j * random.normal(size=rows)
    slips = (random.random(rows) < 0.1) * random.integers(1, len(classes), rows)
    names = np.array(classes)
    table = pd.DataFrame({"x": points.real.round(3), "y": points.imag.round(3)})
    table["set"] = np.where(np.arange(rows) % 2, "test", "train")
    table["animal"] = names[(truth + slips) % len(classes)]
    chances = softmax(-(np.abs(points[:, None] - centres) ** 2) / 2, axis=1).round(6)
    table = table.join(pd.DataFrame(chances, columns=[f"p_{name}" for name in classes]))
    return table, pd.DataFrame({"animal": names[truth]})
