"""Whether the messy files come back whole, and how long a large corrected file takes beside 0.1.0."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.data_folder import data_parser
from benchmarks.reading import MESSY
from pipelines.examples import posture_table
from pipelines.tables.conversions import with_changes
from pipelines.tables.corrections import find_changes, patch_upload
from pipelines.tables.excel import table_to_xlsx
from pipelines.tables.formats.changes import Change, NotPatchableError
from pipelines.tables.options import ReadOptions
from pipelines.tables.reader import read_table
from pipelines.tables.table import Table
from pipelines.tables.values import read_label

LABEL, CHANGED_EVERY = "hyperkyphosis", 20
# What 0.1.0's export job did with a table that had been read, run inside a checkout of that release.
FIRST_RELEASE = f"""
import sys, time
from dataclasses import replace
from pipelines.tables.excel import table_to_xlsx
from pipelines.tables.exporting import table_to_csv, with_labels
from pipelines.tables.preparing import read_label
from pipelines.tables.reading import read_table
table = read_table(sys.argv[1])
label = read_label(table, "{LABEL}")
codes = label.codes.copy()
codes[::{CHANGED_EVERY}] ^= 1
start = time.process_time()
table = with_labels(table, [replace(label, codes=codes)])
table_to_csv(table) if sys.argv[2] == "csv" else table_to_xlsx(table, ["subject", "{LABEL}"])
print(time.process_time() - start)
"""


def decisions(table: Table, name: str) -> Callable[[], list[Change]]:
    """Every twentieth label moves to the next class."""
    given = read_label(table, table.find(name))
    moves = (np.arange(len(table)) % CHANGED_EVERY == 0) & (given.codes >= 0)
    codes = np.where(moves, (given.codes + 1) % len(given.classes), given.codes)
    return lambda: find_changes(table, [given], [replace(given, codes=codes)])


def as_converted(table: Table, changes: list[Change]) -> bytes:
    return table_to_xlsx(with_changes(table, changes), ["subject", LABEL])


def check_messy(path: Path, name: str, options: ReadOptions) -> str:
    upload = path.read_bytes()
    table = read_table(upload, options)
    changes = decisions(table, name)()
    try:
        same = "identical" if patch_upload(upload, table, []).content == upload else "DIFFERENT"
        corrected = patch_upload(upload, table, changes).content
        lines = sum(old != new for old, new in zip(upload.split(b"\n"), corrected.split(b"\n"), strict=True))
    except NotPatchableError:
        same, corrected, lines = "converted", as_converted(table, changes), 0
    again = read_table(corrected, options)
    cells = sum(int((table.text(column) != again.text(column)).sum()) for column in table.names)
    return f"| {path.name} | {same} | {len(changes)} | {cells} | {lines or ''} |"


def time_export(path: Path, ending: str, first_release: Path) -> str:
    command = [sys.executable, "-c", FIRST_RELEASE, path, ending]
    before = float(subprocess.check_output(command, cwd=first_release))
    upload = path.read_bytes()
    decide = decisions(table := read_table(upload), LABEL)
    start = time.process_time()
    if path.suffix == f".{ending}":
        patch_upload(upload, table, decide())
    else:
        as_converted(table, decide())
    now = time.process_time() - start
    return f"| {path.suffix[1:]} | corrected.{ending} | {before:.1f} s | {now:.1f} s | {now / before:.2f} |"


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--rows", type=int, default=700_000)
    parser.add_argument("--first-release", type=Path, metavar="FOLDER", help="a checkout of 0.1.0 to time")
    args = parser.parse_args()

    print("| file | no decisions | decisions | cells changed | lines changed |\n|---|---|---|---|---|")
    for name, (label, options, _, _) in MESSY.items():
        print(check_messy(args.data / "messy" / name, label, ReadOptions(**options)), flush=True)
    if not args.first_release:
        return
    print("\n| upload | export | 0.1.0 | now | ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        text, workbook = Path(folder, "table.csv"), Path(folder, "table.xlsx")
        posture_table(seed=1, subjects=args.rows).table.drop(columns="hyperlordosis").to_csv(
            text, index=False
        )
        workbook.write_bytes(table_to_xlsx(read_table(text)))
        for path, ending in ((text, "csv"), (text, "xlsx"), (workbook, "xlsx")):
            print(time_export(path, ending, args.first_release), flush=True)


if __name__ == "__main__":
    main()
