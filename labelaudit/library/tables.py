"""From a DataFrame or a file, and keywords that name its columns, to labelled data.

`options` are the fields of `ReadOptions` and `RoleOptions`, `dictionary`, and `notify`, which gets the
remarks that would otherwise be warnings.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from labelaudit.library.contents import add_contents
from labelaudit.library.traces import with_trace
from pipelines.audit.settings import OWN, AuditSettings
from pipelines.errors import InputError, about
from pipelines.inputs.kind import InputKind, PlainColumns
from pipelines.inputs.kinds import recognise
from pipelines.inputs.pretrained.record import ContentOptions
from pipelines.inputs.probabilities import Arrays
from pipelines.inputs.sensors.kind import SensorWindows
from pipelines.inputs.texts.kind import Texts
from pipelines.labelled import LabelledData
from pipelines.progress import Progress, silent
from pipelines.roles.account import decisions, own_model, question
from pipelines.roles.audited import prepare_audit
from pipelines.roles.data import is_categorical, prepare
from pipelines.roles.order import order_remarks
from pipelines.roles.proposal import propose_roles
from pipelines.roles.record import SINGLE_ROLES, Proposal, RoleOptions
from pipelines.roles.trace_names import trace_names
from pipelines.tables import alignment, remarks
from pipelines.tables.dictionary.record import Display, other_names
from pipelines.tables.options import ReadOptions
from pipelines.tables.reader import Source, read_table
from pipelines.tables.spellings import matching_names
from pipelines.tables.table import Table
from pipelines.tables.values import read_categories, read_classes

TableSource: TypeAlias = pd.DataFrame | str | PathLike[str] | Table
Sensor: TypeAlias = bool | SensorWindows | None  # None: go by the table's columns
Probabilities: TypeAlias = str | Sequence[str] | Arrays | None
Keywords: TypeAlias = Mapping[str, Any]

LISTS = ("label", "features", "ignore", "keep", "categorical", "numeric", "text", "missing", "probabilities")
ORDER_COLUMNS = 10


class TableWarning(UserWarning):
    """Something that the reader decided and the user should know."""


def open_table(
    source: TableSource, *, dictionary: Source | None = None, is_second: bool = False, **options: Any
) -> Table:
    if unknown := options.keys() - {*ReadOptions.names(), *RoleOptions.names(), "notify"}:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if isinstance(source, Table):
        return source
    return read_table(source, ReadOptions.pick(as_lists(options)), dictionary, must_fit=not is_second)


def load(
    source: TableSource,
    *,
    sensor: Sensor = None,
    method: str = "",
    audits: bool = False,
    probabilities: Probabilities = None,
    contents: ContentOptions | None = None,
    progress: Progress = silent,
    **options: Any,
) -> tuple[LabelledData, InputKind]:
    """The data, and its kind of input, ready to be fitted.

    A caller that `audits` gets only the labels in question. With `probabilities` nothing is trained, so
    nothing is asked about features.
    """
    trains, arrays = probabilities is None, None
    if not (trains or audits):
        raise InputError("Only `flag` and `evaluate` take probabilities. Ignore those columns here.")
    if not trains and contents not in (None, ContentOptions()):
        raise InputError(
            "Your own probabilities replace the training, so leave out images and pretrained models."
        )
    if _are_names(probabilities):
        options["probabilities"] = probabilities
    else:
        arrays = probabilities
    table, said = open_table(source, **options), RoleOptions.pick(as_lists(options))
    if not said.label:
        raise InputError("Name at least one label column.", "label")
    kind = input_kind(table, sensor, options)
    proposal = propose_roles(table, said, kind, images=bool(contents and contents.images))
    if trains and proposal.doubts:
        raise question(proposal.doubts[0])
    undecided = tuple(name for doubt in proposal.doubts for name in doubt.columns)
    features = proposal.roles.features if trains else proposal.roles.plain_features
    roles = replace(proposal.roles, features=features + undecided).for_method(method)
    proposal = replace(proposal, roles=roles)
    # Results carry an id, and a second table is matched by it, only where the user has named one.
    roles = roles if said.id or roles.images else replace(roles, id=())
    data = prepare_audit(table, roles, arrays) if audits else prepare(table, roles)
    if roles.probabilities:  # they may be all that shows whether a second table has the same order of rows
        numbers = {name: table.column(name).numbers for name in list(roles.probabilities)[:ORDER_COLUMNS]}
        data = replace(data, features=data.features.join(pd.DataFrame(numbers)))
    tell(_remarks(table, said, proposal, kind, trains), options)
    if audits:
        data = with_trace(table, data, contents, lambda remark: tell([remark], options))
    if contents:
        data = add_contents(data, contents, progress, lambda remark: tell([remark], options))
    del table
    pa.default_memory_pool().release_unused()  # the cell text is gone, but Arrow would keep its memory
    return data, kind.with_sources(open_table)


def audit_settings(
    data: LabelledData, kind: InputKind, method: str, seed: int, classifier: Any
) -> AuditSettings:
    if data.probabilities and classifier != AuditSettings.classifier:
        raise InputError("Your own probabilities replace the training, so leave out the classifier.")
    return AuditSettings(method, seed, OWN if data.probabilities else classifier, kind)


def _are_names(given: Probabilities) -> bool:
    names = given if isinstance(given, list | tuple | pd.Index) else [given]
    return len(names) > 0 and all(isinstance(name, str) for name in names)


def input_kind(table: Table, sensor: Sensor, options: Keywords) -> InputKind:
    if sensor is None:
        said = RoleOptions.pick(as_lists(options))
        return recognise(said.features or [name for name in table.names if name not in said.ignore])
    return sensor if isinstance(sensor, InputKind) else SensorWindows() if sensor else PlainColumns()


def refuse_contents(data: LabelledData, reason: Callable[[InputKind], str]) -> None:
    """For all that works on numbers and categories only."""
    if data.contents:
        raise InputError(reason(Texts(tuple(data.contents.texts))), "ignore")


def with_index(lines: pd.DataFrame, source: TableSource) -> pd.DataFrame:
    """Each line gets the index of its row in the user's DataFrame, so that the two line up."""
    if not isinstance(source, pd.DataFrame):
        return lines
    index = source.index[lines["row"].to_numpy() - 1]
    # pandas refuses to sort or merge by a name that is both a column and an index.
    return lines.set_axis(index.set_names([None if name in lines else name for name in index.names]))


def load_corrected(source: TableSource, data: LabelledData, **options: Any) -> dict[str, np.ndarray]:
    """Corrected class codes by label column, matched to `data` by id, or else by position."""
    with about("The corrected table"):
        return alignment.corrected_labels(_open_corrected(source, data, options), data)


def _open_corrected(source: TableSource, data: LabelledData, options: Keywords) -> Table:
    """A patched file has the original's encoding and separator. A conversion is UTF-8, maybe with commas."""
    as_original = (options.get("encoding"), options.get("separator"))
    for encoding, separator in (
        [(None, as_original[1]), as_original, (None, None)] if any(as_original) else ()
    ):
        with suppress(InputError):
            table = _open_export(source, {**options, "encoding": encoding, "separator": separator})
            has_labels = all(matching_names(label.name, table.names) for label in data.labels)
            if has_labels and not (table.is_encoding_guessed and as_original[0]):
                return table
    return _open_export(source, options)


def _open_export(source: TableSource, options: Keywords) -> Table:
    """The corrected export has the original's lines, but the traced one has a header and rows alone."""
    if options.get("header") is not None or options.get("skip_lines") or options.get("keep_lines"):
        plain = {**options, "header": None, "skip_lines": None, "keep_lines": None}
        with suppress(InputError):
            table = open_table(source, is_second=True, **plain)
            if trace_names(table.names):
                return table
    return open_table(source, is_second=True, **options)


def load_new_rows(
    source: TableSource, data: LabelledData, displays: Mapping[str, Display], **options: Any
) -> LabelledData:
    """Rows to predict, without labels, in the terms of `data` and of its table's `displays`."""
    options.update({"sheet": None, "skip_lines": None, "keep_lines": None})  # places in the other file
    if options.get("header"):
        options["header"] = None
    with about("The new rows"):
        table = open_table(source, is_second=True, **options)
        rows, notes = alignment.new_rows(table, data, other_names(displays))
    tell((f"The new rows: {remark}" for remark in notes), options)
    return rows


def as_lists(options: Keywords) -> dict[str, Any]:
    """One name counts as a list of one, and a DataFrame's column may be named by a number."""
    lists = {name: values for name in LISTS if (values := options.get(name)) is not None}
    if (ids := options.get("id")) is not None and ids is not False:
        lists["id"] = [] if isinstance(ids, str) and not ids else ids
    numbered = {name: str(value) for name in SINGLE_ROLES if type(value := options.get(name)) is int}
    if not isinstance(ordered := options.get("ordered"), bool | Mapping | None):
        lists["ordered"] = ordered
    return (
        {**options}
        | numbered
        | {name: list(map(str, [v] if np.isscalar(v) else v)) for name, v in lists.items()}
    )


def _remarks(
    table: Table, said: RoleOptions, proposal: Proposal, kind: InputKind, trains: bool
) -> Iterator[str]:
    roles = proposal.roles
    yield from remarks.file_remarks(table)
    for name in roles.labels:
        yield from remarks.label_remarks(table, name, read_classes(table, name))
        yield from order_remarks(table, name, roles.ordered.get(name, ()), said.ordered)
    if not trains:
        yield from own_model(proposal, said)
        return
    for name in roles.plain_features:
        if is_categorical(table, name, roles):
            yield from remarks.spelling_remarks(name, read_categories(table, name))
        else:
            yield from remarks.number_remarks(table, name)
    if kind.offer:
        yield f"{kind.offer.partition(':')[0]}, encoded by {kind.describe()}."
    yield from decisions(proposal, said, kind)


def tell(messages: Iterable[str], options: Keywords, category: type[Warning] = TableWarning) -> None:
    for message in messages:
        if "notify" in options:
            options["notify"](message)
        else:
            warnings.warn(message, category, stacklevel=4)
