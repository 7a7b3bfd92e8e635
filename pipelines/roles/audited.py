"""Narrow a table to the rows that an audit is about: its test rows, or those that the user's model scored."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pipelines.inputs.probabilities import Arrays, read_arrays
from pipelines.labelled import NO_LABEL, LabelledData
from pipelines.roles import probabilities
from pipelines.roles.data import prepare
from pipelines.roles.record import Roles
from pipelines.roles.splits import only_test_rows
from pipelines.tables.table import Table


def prepare_audit(table: Table, roles: Roles, arrays: Arrays | None = None) -> LabelledData:
    """`arrays` are the user's probabilities, if they are not in columns."""
    data = prepare(table, roles, needs_features=arrays is None)
    parts = data.parts if roles.test_only else None
    labels = [each if parts is None else only_test_rows(each, parts) for each in data.labels]
    data = replace(data, labels=tuple(labels), parts=parts)
    cautions: list[str] = []
    if roles.probabilities:
        label, matrix = probabilities.read_columns(table, roles.probabilities, labels[0])
        labels, matrices = [label], [matrix]
        cautions += probabilities.cautions(roles.probabilities, label, matrix)
    elif arrays is not None:
        matrices = read_arrays(arrays, labels)
    else:
        return data
    for position, (label, matrix) in enumerate(zip(labels, matrices, strict=True)):
        if (gaps := (label.codes != NO_LABEL) & np.isnan(matrix[:, 0])).any():
            labels[position] = label.without(gaps)
            cautions.append(
                f"Rows with a label in {label.name!r} but no probabilities were neither audited nor scored: "
                f"{gaps.sum():,} of {(label.codes != NO_LABEL).sum():,}, the first on "
                f"{table.place(int(gaps.argmax()))}."
            )
    cautions += _shared_subjects(data, roles)
    return replace(data, labels=tuple(labels), probabilities=tuple(matrices), cautions=tuple(cautions))


def _shared_subjects(data: LabelledData, roles: Roles) -> Iterator[str]:
    if data.parts is not None and data.groups is not None and roles.group:
        train, test = (data.groups[data.parts == part] for part in ("train", "test"))
        if shared := np.isin(test, train).sum():
            yield (
                f"{shared:,} of the {len(test):,} test rows share their {roles.group!r} with a training row. "
                "A model that was trained on those scores too well."
            )
