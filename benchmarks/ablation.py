"""What each member and stage of `tuned` adds: its figures with that one left out.

    python -m benchmarks.ablation --data FOLDER [--cache DIR] [--suites real uniform ...]

The method was chosen on the first suites. Those whose name starts with "other" have other tables and errors.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.metrics import average_precision_score, f1_score

from benchmarks.data_folder import data_parser
from benchmarks.detection import cases
from benchmarks.hard_tables import awkward_tables
from benchmarks.planting import Case, clean_table, plant
from labelaudit.library.tables import load
from pipelines.audit.checks import learned_classes
from pipelines.audit.folds import assign_folds
from pipelines.audit.judgement import judge, member_probabilities
from pipelines.audit.methods import noise, suspicion, tuned
from pipelines.audit.runner import cross_validate
from pipelines.audit.settings import AuditSettings

SETTINGS = AuditSettings()
SUITES = ("real", "uniform", "missed", "other real", "other uniform", "other missed", "large")
OTHER_RATED = ("agnews_noisy", "medical_relations")
Members = dict[str, np.ndarray]


def _without(*names: str) -> Callable[[Members], Members]:
    return lambda members: {key: each for key, each in members.items() if key not in names} or members


MEMBERS = {
    "Gaussian process": _without("probabilities"),
    "trees": _without("extra_trees", "boosting"),
    "kernel regression": _without("left_out"),
    "learned weights": lambda members: {"mean": np.mean(list(members.values()), axis=0)},
}
STAGES: dict[str, Callable[[], AbstractContextManager]] = {
    "one-way errors": lambda: patch.object(noise, "ONE_WAY_EVIDENCE", 1e12),
    "evidence needed for them": lambda: patch.multiple(noise, ONE_WAY_EVIDENCE=0, ONE_WAY_STEEPNESS=1),
    "misjudged cases": lambda: patch.object(suspicion, "MISJUDGED_AT_MOST", 0),
    "raters' habits": lambda: patch.object(suspicion, "HABIT_SPREAD", 0),
    "floors": lambda: patch.object(suspicion, "_raise_to_floors", lambda chance, *_: chance),
    "cleanlab": lambda: patch.object(tuned, "cleanlab_issues", lambda codes, _: codes < 0),
    "flags beyond cleanlab's": lambda: patch.object(tuned, "ALWAYS_REVIEW", 1),
    "least suspicion of a flag": lambda: patch.object(tuned, "WORTH_REVIEW", 0),
}


def other_tables(data: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    for name in ("wine", "breast_cancer", "digits"):
        yield name, getattr(datasets, f"load_{name}")(as_frame=True).frame.rename(columns={"target": "label"})
    yield "heart", pd.read_csv(data / "messy" / "heart.csv").rename(columns={"target": "label"})
    windows = pd.read_csv(data / "sensor" / "hiaac_umap24.csv.gz").query("dataset == 'kuhar'")
    yield "kuhar", windows.drop(columns=["dataset", "split"]).rename(columns={"activity": "label"})
    visits = pd.read_csv(data / "registry" / "pbc_DATA.csv").drop_duplicates("record_id")
    yield "pbc", visits.loc[:, "age":"protime"].assign(label=(visits["stage"] == 4).astype(int))
    yield from ((name, table) for name, table in awkward_tables(data) if "all rows" not in name)


def suite_cases(data: Path, suite: str) -> Iterator[Case]:
    if suite == "other real":
        for name in OTHER_RATED:
            table = pd.read_csv(data / "text" / f"{name}.csv", keep_default_na=False)
            yield Case(name, "real", table[["text", "label"]], table["gold"].to_numpy())
    elif suite == "large":
        for name, rate in (("adult", 0.1), ("mushroom", 0.25), ("dry_bean", 0.25)):
            yield plant(name, clean_table(data, name), "uniform", rate=rate, rows=50_000, seed=7)
    elif suite.startswith("other"):
        kind = suite.split()[1]
        yield from (plant(name, table, kind, rows=1500, seed=11) for name, table in other_tables(data))
    else:
        yield from cases(data, suite, None, rows=2000, seed=0)


def ablate(case: Case, kept: Path | None) -> Iterator[dict]:
    features = [name for name in case.table if name != "label"]
    text = ["text"] * ("text" in features)
    data, _ = load(
        case.table, label="label", features=features, text=text, audits=True, notify=lambda _: None
    )
    label = data.labels[0]
    folds = assign_folds(data, label, SETTINGS)
    if kept and kept.exists():
        members = dict(np.load(kept))
    else:
        members = member_probabilities(
            data, label, folds, cross_validate(data, SETTINGS)[0][1]["plain"], SETTINGS
        )
        if kept:
            np.savez(kept, **members)
    variants = {"nothing": (members, nullcontext)}
    variants |= {name: (change(members), nullcontext) for name, change in MEMBERS.items()}
    variants |= {name: (members, change) for name, change in STAGES.items()}
    for name, (used, change) in variants.items():
        with change():
            verdicts = judge(used, label, folds, learned_classes(label, folds, SETTINGS), SETTINGS)
        yield {
            "without": name,
            "table": case.name,
            "average precision": average_precision_score(case.wrong, verdicts.suspicion),
            "gap in mean suspicion": abs(verdicts.suspicion.mean() - case.wrong.mean()),
            "F1": f1_score(case.wrong, verdicts.flagged),
        }


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the trained members")
    parser.add_argument("--suites", nargs="+", default=SUITES)
    args = parser.parse_args()
    if args.cache:
        args.cache.mkdir(parents=True, exist_ok=True)
    lines = pd.DataFrame(
        line | {"suite": suite}
        for suite in args.suites
        for case in suite_cases(args.data, suite)
        for line in ablate(case, args.cache and args.cache / f"{suite} {case.name}.npz")
    )
    print(lines.query("without == 'nothing'").round(3).to_string(index=False))
    for figure in ("average precision", "F1", "gap in mean suspicion"):
        means = lines.pivot_table(figure, "without", "suite", sort=False)
        means.iloc[1:] -= means.iloc[0]
        print(f"\n{figure}, and its change\n{means.round(3).to_string()}")


if __name__ == "__main__":
    main()
