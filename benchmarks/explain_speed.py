"""`labelaudit explain` beside a plain row-by-row lime and shap script: time, and closeness of the rankings.

Both are whole processes, start-up included, and do the same retrainings. Takes about five minutes.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.data_folder import data_parser

CLASSIFIERS = ["forest", "svm", "knn", "tree"]


def timed(*arguments: object, code: Path | None = None) -> dict[str, float]:
    """`python -m` takes the module from the folder `code`."""

    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, before = time.perf_counter(), spent()
    command = [sys.executable, "-W", "ignore", "-m", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, cwd=code)
    return {"seconds": time.perf_counter() - start, "cpu_seconds": spent() - before}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--dataset", default="uci", help="one of the six in hiaac_umap24.csv.gz")
    parser.add_argument("--classifier", nargs="+", choices=CLASSIFIERS, default=CLASSIFIERS)
    parser.add_argument("--cores", type=int, default=2, help="for labelaudit; the script uses what it finds")
    args = parser.parse_args()
    tables = pd.read_csv(args.data / "sensor/hiaac_umap24.csv.gz")
    with TemporaryDirectory() as name:
        folder, table = Path(name), Path(name, "table.csv")
        tables[tables.pop("dataset") == args.dataset].to_csv(table, index=False)
        chosen = [f"--classifier={classifier}" for classifier in args.classifier]
        options = ["--label=activity", "--split=split", f"--cores={args.cores}", f"--out={folder}"]
        ours = timed("labelaudit", "explain", table, *options, *chosen)
        script = ["benchmarks.plain_lime_shap", table, *chosen]
        plain = timed(*script, f"--out={folder / 'seed-0.csv'}")
        timed(*script, "--seed=1", "--no-removal", f"--out={folder / 'seed-1.csv'}")
        files = ("importance", "seed-0", "seed-1")
        shares = {
            file: pd.read_csv(folder / f"{file}.csv", index_col=["classifier", "feature"]) for file in files
        }
    lines = []
    for classifier in args.classifier:
        for method in ("lime", "shap"):
            spearman = pd.DataFrame({k: v.loc[classifier, method] for k, v in shares.items()}).corr(
                "spearman"
            )
            lines.append((classifier, method, spearman.iloc[0, 1:].mean(), spearman.iloc[1, 2]))
    closeness = pd.DataFrame(
        lines, columns=["classifier", "method", "ours_with_script", "script_with_itself"]
    )
    print(
        closeness.round(3).to_string(index=False),
        closeness.mean(numeric_only=True).round(3).to_string(),
        sep="\n",
    )
    times = pd.DataFrame({"labelaudit": ours, "script": plain})
    print(times.assign(ratio=times["script"] / times["labelaudit"]).round(1).to_string())


if __name__ == "__main__":
    main()
