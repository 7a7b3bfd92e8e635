"""How well wrong labels are found: average precision of `suspicion`, and F1 of the flags.

python -m benchmarks.detection --data FOLDER
python -m benchmarks.detection --data FOLDER --seed 2 --rate 0.05 --noise uniform adjacent
python -m benchmarks.detection --data FOLDER --method forest
"""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from sklearn.metrics import average_precision_score, f1_score

import labelaudit
from benchmarks import stock_recipes
from benchmarks.data_folder import data_parser
from benchmarks.planting import DEFAULT_RATES, Case, clean_table, plant, rated_case
from pipelines.audit.settings import METHODS

RATED = ("colon_polyps", "income94", "labelme_features", "leaves6", "lidc_nodules", "music_genre", "triage")


def cases(data: Path, noise: str, rate: float | None, rows: int, seed: int) -> Iterator[Case]:
    if noise == "real":
        yield from (rated_case(data, name) for name in RATED)
        return
    for name in sorted(path.stem for path in (data / "clean").glob("*.csv") if path.stem != "cardio_70k"):
        yield plant(name, clean_table(data, name), noise, rate=rate, rows=rows, seed=seed)


def scores(case: Case, lines: pd.DataFrame) -> dict[str, float]:
    figures = {
        "wrong": case.wrong.mean(),
        "expected": lines["suspicion"].mean(),
        "flagged": lines["flagged"].mean(),
    }
    if case.wrong.any():
        figures["average_precision"] = average_precision_score(case.wrong, lines["suspicion"])
        figures["f1"] = f1_score(case.wrong, lines["flagged"])
    return figures


def flag(case: Case, method: str) -> pd.DataFrame:
    if method in METHODS:
        return labelaudit.flag(case.table, label="label", method=method, notify=lambda _: None)
    return stock_recipes.flag(case.table, method)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--method", choices=[*METHODS, *stock_recipes.PEERS], default="tuned")
    parser.add_argument(
        "--noise", nargs="+", choices=[*DEFAULT_RATES, "real"], default=["uniform", "missed", "real"]
    )
    parser.add_argument("--rate", type=float, help="share of labels to change")
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0, help="of the sample and its errors")
    args = parser.parse_args()
    for noise in args.noise:
        found = cases(args.data, noise, args.rate, args.rows, args.seed)
        table = pd.DataFrame({case.name: scores(case, flag(case, args.method)) for case in found}).T
        table.loc["mean"] = table.mean()
        print(f"{noise}\n{table.round(4).to_string()}\n", flush=True)


if __name__ == "__main__":
    main()
