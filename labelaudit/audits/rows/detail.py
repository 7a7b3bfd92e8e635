"""All that is known of one row (from 0)."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from labelaudit.audits.rows.images import image_names
from labelaudit.audits.rows.ledger import Ledger
from labelaudit.audits.rows.records import RowDetail, RowPrediction, RowValue
from labelaudit.audits.runs import files as frozen
from labelaudit.audits.runs.steps import fold_key
from labelaudit.jobs import files
from pipelines.rows.cells import ID
from pipelines.rows.similar import most_similar

SIMILAR_ROWS, SUBJECT_ROWS = 5, 10


def describe_row(ledger: Ledger, row: int) -> RowDetail:
    line, subject = ledger.line(row), ledger.subject_rows(row)
    numbers, samples = ledger.cells.numbers(row)
    others = subject[subject != row]
    nearest = np.sort(others[np.argsort(abs(others - row), kind="stable")[:SUBJECT_ROWS]])
    return RowDetail(
        row=line.row,
        id=line.id,
        control=line.control,
        labels=line.labels,
        values=list(_values(ledger, row, numbers)),
        signals=next(iter(ledger.run.input.plots(pd.DataFrame([samples])))),
        images=len(image_names(ledger, row)),
        predictions=list(_predictions(ledger, row)),
        carried=ledger.carried_to(row),
        rounds=[asked for each in ledger.rounds if (asked := each.of_row(row))],
        similar=[ledger.line(one) for one in most_similar(ledger.shelf, row, SIMILAR_ROWS, subject).tolist()],
        subject_rows=[ledger.line(one) for one in nearest.tolist()],
        subject_total=len(subject),
    )


def _values(ledger: Ledger, row: int, numbers: dict[int, float]) -> Iterator[RowValue]:
    roles = ledger.run.roles
    for place, heading in enumerate(ledger.cells.headings):
        if place == ID or set(heading.columns) & set(roles.labels):
            continue
        number, shown = numbers.get(place, math.nan), set(heading.columns) & set(roles.shown)
        partly = "Experts see only some of these boxes." * (0 < len(shown) < len(heading.columns))
        yield RowValue(
            name=heading.name,
            text=ledger.cells.text(row, place),
            number=None if math.isnan(number) else number,
            unit=heading.unit,
            help=f"{heading.help} {partly}".strip(),
            columns=list(heading.columns),
            shown_to_experts=bool(shown),
        )


def _predictions(ledger: Ledger, row: int) -> Iterator[RowPrediction]:
    run = ledger.run
    compared = run.finished_comparisons()
    for position, label in enumerate(ledger.rounds[-1].labels):
        folds = frozen.load_folds(run, position)
        if (fold := folds[row]) < 0:
            continue
        for each in run, *compared:
            name = f"{fold_key(position, 'plain', fold)}.npz"
            line = files.load_array(each.scope, name, "probabilities")[np.count_nonzero(folds[:row] == fold)]
            ranked = {label.classes[code]: float(line[code]) for code in np.argsort(-line, kind="stable")}
            model = "Your model" if each.roles.probabilities else f"{each}, {each.model_name}"
            yield RowPrediction(label.name, each.pk, model, ranked)
