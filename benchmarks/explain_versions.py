"""`labelaudit explain` in this checkout beside an earlier commit: time and agreement, with default settings.

The two take turns, each as a whole process. Seconds need an idle machine; CPU seconds hardly do.
"""

import argparse
import compileall
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from pipelines.examples import posture_table

CHECKOUT = Path(__file__).parents[1]
AGREEMENT = ["accuracy", "spearman", "lime_across_seeds", "shap_across_seeds"]


def posture(rows: int) -> pd.DataFrame:
    table = posture_table(seed=1, subjects=rows).table
    return table.drop(columns="hyperlordosis").rename(columns={"hyperkyphosis": "label"})


def timed(*arguments: object, code: Path) -> dict[str, float]:
    """`python -m` takes the module from the folder `code`."""

    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, before = time.perf_counter(), spent()
    command = [sys.executable, "-W", "ignore", "-m", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, cwd=code)
    return {"seconds": time.perf_counter() - start, "cpu_seconds": spent() - before}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--rows", type=int, default=1149, help="of the synthetic posture table")
    parser.add_argument("--table", type=Path, help="a CSV file with the column `label`, in its place")
    parser.add_argument("--repeats", type=int, default=3)
    args, options = parser.parse_known_args()  # the others go to `labelaudit explain`
    with TemporaryDirectory() as name:
        folder, table = Path(name), Path(name, "table.csv")
        if args.table:
            shutil.copy(args.table, table)
        else:
            posture(args.rows).to_csv(table, index=False)
        subprocess.run(["git", "archive", args.commit, "-o", folder / "code.tar"], cwd=CHECKOUT, check=True)
        shutil.unpack_archive(folder / "code.tar", folder / "code", filter="data")
        compileall.compile_dir(folder / "code", quiet=2)
        versions = {"before": folder / "code", "now": CHECKOUT}
        command = ["labelaudit", "explain", table, "--label=label", *options]
        runs = [
            {"version": version} | timed(*command, f"--out={folder / version}", code=code)
            for _ in range(args.repeats)
            for version, code in versions.items()
        ]
        agreement = {each: pd.read_csv(folder / each / "agreement.csv", index_col=0) for each in versions}
        shares = {each: pd.read_csv(folder / each / "importance.csv", index_col=[0, 1]) for each in versions}
        curves = {
            each: pd.read_csv(folder / each / "removal.csv", index_col=[0, 1, 2, 3]) for each in versions
        }
    gaps = (curves["now"] - curves["before"]).query("removed > 0")["accuracy"].abs().groupby("classifier")
    print(f"removal curves, mean gap in accuracy: {gaps.mean().round(3).to_dict()}")
    print(pd.concat(agreement, axis=1).swaplevel(axis=1)[AGREEMENT].round(3).to_string())
    for method in ("lime", "shap"):
        by_classifier = shares["now"][method].groupby("classifier", sort=False)
        alike = by_classifier.corr(shares["before"][method], method="spearman")
        print(f"{method}, Spearman of now with before: {alike.round(3).to_dict()}")
    times = pd.DataFrame(runs).groupby("version").median().T
    print(times.assign(share=times["now"] / times["before"]).round(2).to_string())


if __name__ == "__main__":
    main()
