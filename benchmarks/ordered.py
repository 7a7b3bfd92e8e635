"""What `--ordered` adds to average precision: on triage nurses' grades, and on planted slips of one grade.

python -m benchmarks.ordered --data FOLDER
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.metrics import average_precision_score

import labelaudit
from benchmarks.data_folder import data_parser
from benchmarks.planting import Case, clean_table, rated_case

RATE = 0.15
SEEDS = (11, 12)


def graded_tables(data: Path) -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    triage = pd.read_csv(data / "noisy" / "triage.csv")
    yield "triage", triage.drop(columns=["row_id", "label", "gold"]), triage["gold"]
    car = clean_table(data, "car")
    yield "car", car, car.pop("label").map({"unacc": 1, "acc": 2, "good": 3, "vgood": 4})
    traces = clean_table(data, "cardiotocography").drop_duplicates()
    yield "cardiotocography", traces, traces.pop("label").rank(method="dense")
    visits = pd.read_csv(data / "registry" / "pbc_DATA.csv").drop_duplicates("record_id")
    yield "pbc", visits.loc[:, "age":"protime"], visits["stage"]
    features, progression = load_diabetes(return_X_y=True, as_frame=True)
    yield "diabetes", features, pd.qcut(progression, 4, labels=False)


def slipped(name: str, features: pd.DataFrame, grades: pd.Series, seed: int) -> Case:
    truth, random = grades.to_numpy(int), np.random.default_rng(seed)
    steps = random.choice([-1, 0, 1], len(truth), p=[RATE / 2, 1 - RATE, RATE / 2])
    return Case(name, "planted", features.assign(label=(truth + steps).clip(truth.min(), truth.max())), truth)


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    planted = [slipped(*table, seed) for table in graded_tables(data) for seed in SEEDS]
    lines = []
    for case in [rated_case(data, "triage"), *planted]:
        for ordered in (False, ["label"]):
            features = [name for name in case.table if name != "label"]
            ranked = labelaudit.flag(
                case.table, label="label", features=features, ordered=ordered, notify=lambda _: None
            )
            precision = average_precision_score(case.wrong, ranked["suspicion"])
            lines.append((case.noise, case.name, bool(ordered), precision))
    figures = pd.DataFrame(lines, columns=["errors", "table", "ordered", "average precision"])
    print(figures.pivot_table("average precision", ["errors", "table"], "ordered").round(3))


if __name__ == "__main__":
    main()
