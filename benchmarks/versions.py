"""Simulated audits of a table's second version: do the intervals hold the score of a full review?

Version 1 is three quarters of a table. Simulated experts answer its survey. Version 2 has all rows, in a new
order and with some edited. Its decisions are carried over, the model is trained again, and each audit draws
new controls and new votes on every row that is not decided yet.

With --rows it times the matching of a synthetic table instead.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.estimates import PANELS, audit, new_panel
from benchmarks.panels import vote_shares
from benchmarks.planting import rated_case
from benchmarks.trained import Trained
from labelaudit.library.tables import load
from pipelines.audit.judgement import flag_labels
from pipelines.audit.runner import cross_validate
from pipelines.audit.selection import select_rows
from pipelines.audit.settings import AuditSettings, Effort
from pipelines.labelled import LabelledData
from pipelines.tables.reader import read_table
from pipelines.tables.table import Table
from pipelines.tables.values import read_label
from pipelines.versions.carrying import carry
from pipelines.versions.differences import compare
from pipelines.versions.matching import match_rows
from pipelines.versions.record import Decided
from pipelines.versions.seen import fingerprints

TABLES = ("lidc_nodules", "income94", "leaves6", "triage")
EDITED = 0.05  # the share of rows in which a cell that the experts saw is another in version 2


def loaded(frame: pd.DataFrame) -> tuple[Table, LabelledData]:
    table, features = read_table(frame), [name for name in frame if name not in ("id", "label", "note")]
    return table, load(table, label="label", features=features, notify=lambda remark: None)[0]


def train(data: LabelledData, truth: np.ndarray, seed: int) -> Trained:
    (label,), settings = data.labels, AuditSettings(seed=seed)
    folds, outputs = cross_validate(data, settings)[0]
    flags = flag_labels(data, label, folds, outputs["plain"], settings)
    return Trained("", label, pd.Index(label.classes).get_indexer(truth.astype(str)), flags)


def decisions_in(new: Table, old: Table, given: np.ndarray, decided: pd.Series) -> list[Decided]:
    """`decided` has the panel's labels by row of the old table."""
    seen = fingerprints(old, [name for name in old.names if name not in ("id", "label")], list(decided.index))
    rows = match_rows(old, ["id"], new, ["id"]).rows
    return [Decided(rows[n], "label", given[n], label, "decided", seen[n]) for n, label in decided.items()]


def audits(data: Path, name: str, count: int) -> Iterator[dict]:
    """Each kind of panel has its own first survey, and so its own second training."""
    case, random = rated_case(data, name), np.random.default_rng(0)
    whole = case.table.assign(id=range(len(case.table)), note="as it was")
    kept = np.sort(random.permutation(len(whole))[: round(0.75 * len(whole))])
    old, old_data = loaded(whole.iloc[kept])
    first = train(old_data, case.truth[kept], 0)
    shares, names = vote_shares(data, name, first.label), np.array(first.label.classes)
    kinds = [kind for kind in PANELS if kind != "replayed" or shares is not None]
    for survey, kind in zip(range(len(PANELS)), cycle(kinds)):
        sent = select_rows([first.label], [first.flags], Effort(), survey).rows
        chosen = new_panel(kind, first, None if shares is None else shares[kept], survey).labels
        order = random.permutation(len(whole))
        notes = np.where(random.random(len(whole)) < EDITED, "edited", "as it was")
        new, new_data = loaded(whole.assign(note=notes).iloc[order])
        decided = pd.Series(names[chosen[sent]], sent)
        carrying = carry(new, new_data.labels, decisions_in(new, old, names[first.label.codes], decided))
        second, settled = (
            train(replace(new_data, labels=carrying.labels), case.truth[order], survey),
            carrying.settled,
        )
        for seed in range(1000 * (survey + 1), 1000 * (survey + 1) + count):
            panel = new_panel(kind, second, None if shares is None else shares[order], seed)
            panel.votes[:, settled] = second.label.codes[settled]
            for line in audit(second, panel, Effort(), ["end"], seed, settled):
                yield {"table": name, "panel": kind, "carried": settled.sum()} | line


def as_csv(frame: pd.DataFrame) -> bytes:
    csv.write_csv(pa.table(frame.reset_index(drop=True)), written := pa.BufferOutputStream())
    return written.getvalue().to_pybytes()


def time_matching(rows: int) -> None:
    """Twenty numbers, a category and an id. Version 2 is shuffled, and saved with decimal commas."""
    random = np.random.default_rng(0)
    whole = pd.DataFrame(random.normal(50, 10, (rows, 20)).round(2)).add_prefix("x")
    whole = whole.assign(id=[f"P{n:07}" for n in range(rows)], site=random.choice(["north", "south"], rows))
    whole["label"] = random.choice(["a", "b"], rows)
    old = read_table(as_csv(whole.head(rows * 3 // 4)))
    whole.loc[::100, "x0"] += 1
    new = read_table(as_csv(whole.sample(frac=1, random_state=0)).translate(bytes.maketrans(b",.", b";,")))
    decided = whole["label"].head(len(old)).sample(min(20_000, len(old)), random_state=0)
    start = time.process_time()
    decisions = decisions_in(new, old, whole["label"].to_numpy(), decided)
    carrying = carry(new, [read_label(new, "label")], decisions)
    middle = time.process_time()
    found = compare(old, ["id"], new, ["id"], carrying)[0].rows
    end = time.process_time()
    print(f"Carried {carrying.counts.carried:,} of {len(decided):,} decisions in {middle - start:.1f} CPU s.")
    print(f"Found {found.new:,} new and {found.changed:,} changed rows in {end - middle:.1f} CPU s.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--data", type=Path, metavar="FOLDER", help="holds noisy/")
    what.add_argument("--rows", type=int, help="of version 2")
    parser.add_argument("--tables", nargs="+", default=TABLES, help="of noisy/")
    parser.add_argument("--audits", type=int, default=40, help="for each of a table's four first surveys")
    args = parser.parse_args()
    if args.rows:
        return time_matching(args.rows)
    lines = pd.DataFrame([line for name in args.tables for line in audits(args.data, name, args.audits)])
    for by in ("table", "panel", "ending"):
        print(lines.groupby(by, sort=False).mean(numeric_only=True).round(3).to_string())


if __name__ == "__main__":
    main()
