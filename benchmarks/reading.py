"""How long reading 700,000 rows takes beside pandas.read_csv, and whether the messy files come out right."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.data_folder import data_parser
from labelaudit.library.tables import Keywords, load
from pipelines.tables.reader import read_table

# File: label column, options, and the rows and classes that its source documents.
MESSY: dict[str, tuple[str, Keywords, int, int]] = {
    "algerian_forest_fires.csv": ("Classes", {}, 244, 2),
    "azodyn.csv": ("Variété", {}, 188, 5),
    "heart.csv": ("target", {}, 303, 2),
    "kidney_disease.csv": ("classification", {}, 400, 2),
    "mammographic_masses.txt": ("column_6", {"header": 0}, 961, 2),
    "spine.csv": ("Class_att", {}, 310, 2),
    "ctg.xls": ("NSP", {"sheet": "Data"}, 2126, 3),
}
TIMED = [("cardio_70k", ",", "."), ("adult", ",", "."), ("dry_bean", ",", "."), ("cardio_70k", ";", ",")]


def quiet(remark: str) -> None:
    pass


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def write_repeated(source: Path, target: Path, rows: int, separator: str, decimal: str) -> None:
    text = source.read_text().translate(str.maketrans({",": separator, ".": decimal}))
    header, *lines = text.splitlines(keepends=True)
    target.write_text(header + "".join((lines * (rows // len(lines) + 1))[:rows]))


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--rows", type=int, default=700_000)
    args = parser.parse_args()

    print("| file | rows | expected | classes | expected |\n|---|---|---|---|---|")
    for name, (label, options, rows, classes) in MESSY.items():
        data, _ = load(args.data / "messy" / name, label=label, notify=quiet, **options)
        print(f"| {name} | {len(data.features)} | {rows} | {len(data.labels[0].classes)} | {classes} |")

    print("\n| table | MB | pandas.read_csv | read_table | load |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, separator, decimal in TIMED:
            path = Path(folder, "table.csv")
            write_repeated(args.data / "clean" / f"{name}.csv", path, args.rows, separator, decimal)
            stock = best_seconds(partial(pd.read_csv, path, sep=separator, decimal=decimal))
            ours = [partial(read_table, path), partial(load, path, label="label", notify=quiet)]
            cells = [f"{seconds:.2f} s ({seconds / stock:.1f}x)" for seconds in map(best_seconds, ours)]
            title = f"{name}, decimal commas" if decimal == "," else name
            print(f"| {title} | {path.stat().st_size >> 20} | {stock:.2f} s | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
