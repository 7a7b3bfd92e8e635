"""Our counterfactual search against dice-ml's, on the same model and rows, each on one thread.

dice-ml is not a dependency. Install it apart, and name that interpreter:

    python -m venv ../dice-venv && ../dice-venv/bin/pip install dice-ml
    python -m benchmarks.counterfactuals --data FOLDER --dice-python ../dice-venv/bin/python

Both sides query the first fold's Gaussian process, and explain its first 30 held-out rows that are predicted
otherwise and have no missing value, which dice-ml cannot take. Training and set-up are not timed. dice-ml
runs without post-hoc sparsity, and a row is abandoned after 2 CPU seconds, since its genetic method can loop
for ever.

The criteria are means over each row's distinct valid counterfactuals. Distance sums the changes, with numbers
in median absolute deviations and another category as 1. Diversity is the mean distance between them.
Implausibility is the mean distance to the five nearest training rows of the desired class.

Our selection weights were chosen on the first four tables with fold seeds 0 to 3 and checked on seed 4; the
published figures use seed 5. The rules for plausible values were checked on all six tables.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labelaudit.library.tables import load
from pipelines.audit.folds import assign_folds
from pipelines.audit.settings import AuditSettings
from pipelines.examples import posture_table
from pipelines.explain.counterfactuals.cohort import Cohort
from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.counterfactuals.held_out import fit_folds
from pipelines.explain.counterfactuals.search import Search
from pipelines.labelled import LabelledData
from pipelines.models.predictor import Predictor
from pipelines.models.threads import single_threaded

TABLES = {
    "pima": ("clean/pima.csv", Goal("tested_negative", fixed=["age", "preg"])),
    "lidc_nodules": ("noisy/lidc_nodules.csv", Goal("not_suspicious")),
    "mammographic_mass": ("clean/mammographic_mass.csv", Goal("benign", fixed=["age"])),
    # These two played no part in choosing the search's weights.
    "vertebral_column": ("clean/vertebral_column.csv", Goal("Normal", fixed=["pelvic_incidence"])),
    "breast_wisconsin": ("clean/breast_wisconsin.csv", Goal("benign")),
}
NEIGHBOURS = 5


@dataclass(frozen=True)
class Case:
    name: str
    data: LabelledData
    goal: Goal
    predictor: Predictor
    training: np.ndarray
    codes: np.ndarray
    subjects: np.ndarray

    @property
    def desired(self) -> int:
        return self.data.labels[0].classes.index(self.goal.desired)


def make_case(name: str, data: LabelledData, goal: Goal, rows: int, settings: AuditSettings) -> Case:
    """The first fold's model, and its first complete rows predicted otherwise: dice-ml takes no gaps."""
    label = data.labels[0]
    folds = assign_folds(data, label, settings)
    predictor = fit_folds(data, label, folds, settings)[0]
    points = predictor.columns.to_matrix(data.features)
    complete = ~np.isnan(points).any(axis=1)
    otherwise = predictor.predict_matrix(points).argmax(axis=1) != label.classes.index(goal.desired)
    training, subjects = complete & (folds != 0), complete & (folds == 0) & otherwise
    return Case(name, data, goal, predictor, points[training], label.codes[training], points[subjects][:rows])


def load_case(name: str, folder: Path, rows: int, settings: AuditSettings) -> Case:
    if name == "posture":
        example = posture_table()
        posture, _ = load(example.table, label="hyperlordosis", features=example.features)
        return make_case("posture (synthetic)", posture, Goal("no", fixed=["sex", "age"]), rows, settings)
    path, goal = TABLES[name]
    table = pd.read_csv(folder / path).drop(columns=["row_id", "gold"], errors="ignore")
    return make_case(name, load(table, label="label")[0], goal, rows, settings)


def run_ours(case: Case, repeats: int = 5) -> list[dict[str, Any]]:
    """All rows at once, as the commands and the global analysis ask; and one at a time, as a page does."""
    search = Search(Cohort.of(case.data, case.data.labels[0]), case.goal)
    results = []
    for setting, batches in {"batched": [case.subjects], "row by row": case.subjects[:, None]}.items():
        seconds = []
        for _ in range(repeats):
            start = time.thread_time()
            found = [
                one.points for batch in batches for one in search.run(case.predictor.predict_matrix, batch)
            ]
            seconds.append((time.thread_time() - start) / len(found))
        results.append({"method": "ours", "setting": setting, "seconds": seconds, "found": found})
    return results


def run_dice(case: Case, python: str) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        question, answer = Path(folder, "case.npz"), Path(folder, "result.json")
        arrays: dict[str, Any] = {
            name: getattr(case, name) for name in ("training", "codes", "subjects", "desired")
        }
        np.savez(question, fixed=np.array(case.goal.fixed, str), **arrays, **case.predictor.to_arrays())
        one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
        subprocess.run(
            [python, "-W", "ignore", "-m", "benchmarks.dice_peer", question, answer],
            env=os.environ | one_thread,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        return json.loads(answer.read_text())


def score_rows(case: Case, found: list[Any]) -> pd.DataFrame:
    """Each subject's figures, over its distinct valid counterfactuals. Shares no code with the search."""
    columns, training = case.predictor.columns, case.training
    deviation = np.median(np.abs(training - np.median(training, axis=0)), axis=0)
    unit = np.where(deviation > 0, deviation, training.std(axis=0))
    fixed = np.isin(columns.names, case.goal.fixed)
    real = training[case.codes == case.desired]

    def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        gaps = np.abs(first[:, None] - second)
        return np.where(columns.is_categorical, gaps > 0, gaps / unit).sum(axis=2)

    scores = []
    for subject, returned in zip(case.subjects, found, strict=True):
        points = np.array(returned).reshape(-1, len(subject))
        moved = ~np.isclose(points, subject, rtol=1e-6, atol=0)  # dice-ml passes numbers through float32
        valid = case.predictor.predict_matrix(points).argmax(axis=1) == case.desired
        valid &= ~moved[:, fixed].any(axis=1)
        points, kept = np.unique(points[valid], axis=0, return_index=True)
        score: dict[str, float] = {"invalid": (~valid).sum(), "count": len(points)}
        if len(points) > 1:
            score["distance"] = distances(points, subject[None]).mean()
            score["changed"] = moved[valid][kept].sum(axis=1).mean()
            score["diversity"] = distances(points, points).sum() / (len(points) * (len(points) - 1))
            score["implausibility"] = np.sort(distances(points, real))[:, :NEIGHBOURS].mean()
        scores.append(score)
    return pd.DataFrame(
        scores, columns=["invalid", "count", "distance", "changed", "diversity", "implausibility"]
    )


def summarise(case: Case, results: list[dict[str, Any]]) -> pd.DataFrame:
    """A line a setting. `beats_us` compares on the rows where both sides have several counterfactuals."""
    ours, lines = score_rows(case, results[0]["found"]), []
    for result in results:
        scores = score_rows(case, result["found"])
        quality = scores.drop(columns=["invalid", "count"])
        lead = (ours[quality.columns] - quality).mean() * [1, 1, -1, 1]
        lines.append(
            {
                "method": result["method"],
                "setting": str(result["setting"]),
                "ms": 1000 * np.median(result["seconds"]),
                "invalid": scores["invalid"].sum(),
                "found": scores["count"].mean(),
                "ten": (scores["count"] == 10).sum(),
                "ten_where_we_lack": ((scores["count"] == 10) & (ours["count"] < 10)).sum(),
                **quality.mean(),
                "beats_us": ", ".join(lead.index[lead > 1e-9]) if result["method"] != "ours" else "",
            }
        )
    table = pd.DataFrame(lines)
    # A setting is sound if it finds about as many valid counterfactuals as the method's best one.
    sound = table[table["found"] >= 0.99 * table.groupby("method")["found"].transform("max")]
    table["fastest_sound"] = table.index.isin(sound.groupby("method")["ms"].idxmin())
    table["times_ours"] = table["ms"] / table["ms"][0]
    return table


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--dice-python", required=True, metavar="PATH")
    parser.add_argument("--rows", type=int, default=30)
    parser.add_argument("--method", choices=["tuned", "paper"], default="tuned")
    parser.add_argument("--seed", type=int, default=5, help="of the folds; the weights were chosen on 0 to 3")
    parser.add_argument("--tables", nargs="+", choices=["posture", *TABLES], default=["posture", *TABLES])
    args = parser.parse_args()
    with single_threaded():
        for name in args.tables:
            case = load_case(name, args.data, args.rows, AuditSettings(args.method, args.seed))
            table = summarise(case, run_ours(case) + run_dice(case, args.dice_python))
            print(
                f"\n{case.name}, {len(case.subjects)} rows\n{table.round(2).to_string(index=False)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
