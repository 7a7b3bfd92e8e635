"""What the column names of a REDCap export tell, with or without its dictionary."""

import re
from collections.abc import Collection, Mapping

from pipelines.tables.dictionary.record import Box, Field
from pipelines.tables.spellings import fold, fold_truth, some, tidy
from pipelines.tables.table import Table

CODED_BOX = re.compile(r"(.+?)___(\w+)")
WORDED_BOX = re.compile(r"(.+?):? \(choice=(.*)\)")
OWN = re.compile(r"redcap_\w+|event name|repeat (instrument|instance)|data access group")
STATUSES = {"", "0", "1", "2", "incomplete", "unverified", "complete"}
TICKS = {"", "0", "1", "na", "checked", "unchecked"}
BOOKKEEPING = Field(left_out="is REDCap's own bookkeeping")


def from_header(table: Table, forms: Collection[str] = ()) -> dict[str, Field]:
    """`forms` are the instruments that a dictionary lists."""
    headings = {name: tidy(table.heading(name)) for name in table.names}
    fields = {
        name: Field(box=box)
        for name, heading in headings.items()
        if (box := box_of(heading)) and _values(table, name) <= TICKS | {fold(box.answer)}
    }
    keys = {name: fold(heading) for name, heading in headings.items()}
    has_own = any(key.startswith("redcap_") or key == "complete?" for key in keys.values())
    if not (forms or fields or has_own or keys[table.names[0]] in ("record_id", "record id")):
        return {}
    for name, key in keys.items():
        form, _, ending = key.rpartition("_")
        if key in ("redcap_survey_identifier", "survey identifier"):
            fields[name] = Field(is_identifier=True)
        elif (
            OWN.fullmatch(key)
            or key in ("complete?", "survey timestamp")
            or (ending == "timestamp" and f"{form}_complete" in keys.values())
            or (ending == "complete" and (form in forms or _is_status(table, name)))
        ):
            fields[name] = BOOKKEEPING
    if has_own and OWN.fullmatch(next(iter(list(keys.values())[1:]), "")):
        fields.setdefault(table.names[0], Field(is_record=True))
    return fields


def repeat_remarks(table: Table, fields: Mapping[str, Field]) -> list[str]:
    columns = [name for name in fields if fold(name) in ("redcap_repeat_instrument", "repeat instrument")]
    forms = [form for name in columns for form in table.distinct(name).cells.to_pylist() if form.strip()]
    if not forms:
        return []
    return [
        f"REDCap gives each repetition of {some(forms, 3)} a row of its own. A label is judged by the values "
        "in its row, and none are copied from the record's other rows."
    ]


def box_of(heading: str) -> Box | None:
    if found := WORDED_BOX.fullmatch(heading):
        return Box(found[1], found[2].strip("'"))
    found = CODED_BOX.fullmatch(heading)
    return found and Box(found[1], re.sub("^_", "-", found[2]))


def _values(table: Table, name: str) -> set[str]:
    return set(map(fold_truth, table.distinct(name).cells[: 4 * len(TICKS)].to_pylist()))


def _is_status(table: Table, name: str) -> bool:
    """Unlike `treatment_complete` with 0 and 1."""
    values = _values(table, name)
    return values <= STATUSES and bool(values & {"2", "complete"})
