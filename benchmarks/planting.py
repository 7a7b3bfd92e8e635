"""Tables whose wrong labels are known: planted in clean tables, or made by real raters."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

DEFAULT_RATES = {"uniform": 0.1, "missed": 0.2, "overcalled": 0.15, "adjacent": 0.15, "none": 0.0}


@dataclass(frozen=True)
class Case:
    name: str
    noise: str
    table: pd.DataFrame  # the features, and the given labels in the column `label`
    truth: np.ndarray

    @property
    def wrong(self) -> np.ndarray:
        return self.table["label"].to_numpy() != self.truth


def plant(
    name: str, table: pd.DataFrame, noise: str, *, rate: float | None = None, rows: int = 2000, seed: int = 0
) -> Case:
    """Change labels in a sample of the distinct rows.

    uniform: a share `rate` goes to any other class. adjacent: it goes to the next class only.
    missed: that share of each smaller class goes to the largest, and 2% of the largest goes elsewhere.
    overcalled: the same, but into the second largest.
    """
    rate = DEFAULT_RATES[noise] if rate is None else rate
    distinct = table.drop_duplicates().dropna(axis="columns", how="all")
    sample = distinct.sample(min(rows, len(distinct)), random_state=seed, ignore_index=True)
    classes, codes = np.unique(sample["label"].to_numpy(), return_inverse=True)
    random = np.random.default_rng(seed)
    shifts, draws = random.integers(1, len(classes), len(codes)), random.random(len(codes))
    mistaken = (codes + (1 if noise == "adjacent" else shifts)) % len(classes)
    rates = np.full(len(codes), rate)
    if noise in ("missed", "overcalled"):
        common = np.argsort(-np.bincount(codes), kind="stable")[int(noise == "overcalled")]
        mistaken[codes != common] = common
        rates[codes == common] = 0.02
    given = classes[np.where(draws < rates, mistaken, codes)]
    return Case(name, noise, sample.assign(label=given), classes[codes])


def clean_table(data: Path, name: str) -> pd.DataFrame:
    return pd.read_csv(data / "clean" / f"{name}.csv")


def rated_case(data: Path, name: str) -> Case:
    """One real rater's vote as the given label, and the data set's gold standard as the truth."""
    table = pd.read_csv(data / "noisy" / f"{name}.csv")
    return Case(name, "real", table.drop(columns=["row_id", "gold"]), table["gold"].to_numpy())
