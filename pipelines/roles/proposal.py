"""The one place that decides what each column is for, on every page, in the API, the commands and Python."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from pipelines.errors import InputError
from pipelines.inputs.kind import InputKind
from pipelines.roles import clues
from pipelines.roles.leaks import safe_to_show
from pipelines.roles.record import SINGLE_ROLES, Proposal, RoleOptions, Roles
from pipelines.tables.spellings import find_name, matching_names, shorten
from pipelines.tables.table import Table
from pipelines.tables.values import read_classes


def propose_roles(table: Table, said: RoleOptions, kind: InputKind) -> Proposal:
    """Complete what the user has said. Names may differ from the file's in case and padding."""
    labels, ignore, categorical, numeric, chosen = (
        _find(table, names)
        for names in (said.label, said.ignore, said.categorical, said.numeric, said.features or ())
    )
    named = {role: table.find(name) for role in SINGLE_ROLES if (name := getattr(said, role))}
    usable = [name for name in table.names if name not in {*labels, *ignore, *named.values()}]
    claimed = set(chosen) if said.features is not None else kind.claim(usable)
    declared = {*categorical, *numeric, *(claimed or ())}
    free = [name for name in usable if name not in declared]
    if claimed is None:
        table.read_columns(free)
    single = _single_roles(table, free, said, kind) | named
    free = [name for name in free if name not in single.values()]
    labels = labels or _likely_labels(table, free)
    reasons = {
        name: reason
        for name in free
        if name not in labels and said.features is None
        if (reason := kind.unclaimed if claimed else clues.why_no_feature(table, name, labels))
    }
    if said.features is None:
        wanted = set(usable) - {*labels, *single.values(), *reasons}
    else:
        wanted = set(chosen) - set(ignore)
    features = tuple(name for name in table.names if name in wanted)
    id, group, rater = map(single.get, SINGLE_ROLES)
    positive = _positives(table, labels, said.positive)
    return Proposal(Roles(labels, features, id, group, rater, categorical, numeric, positive), reasons)


def propose_for_experts(table: Table, said: RoleOptions, kind: InputKind) -> Proposal:
    """The same, with the features that experts can safely be shown."""
    proposal = propose_roles(table, said, kind)
    roles = proposal.roles
    filled = [
        name for name in roles.features if name in roles.categorical or table.column(name).kind != "empty"
    ]
    return replace(proposal, roles=replace(roles, shown=safe_to_show(table, filled, roles)))


def _find(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    """`a,b` means two columns, unless one column has that very name."""
    parts = ([name] if matching_names(name, table.names) else name.split(",") for name in names)
    return tuple(dict.fromkeys(table.find(name) for part in parts for name in part))


def _single_roles(table: Table, free: Sequence[str], said: RoleOptions, kind: InputKind) -> dict[str, str]:
    ids = [name for name in free if clues.is_id(table, name)]
    subjects = [kind.subject(free), *(name for name in free if clues.is_subject(table, name))]
    candidates = {
        "id": ids,
        "group": [name for name in subjects if name and name not in ids],
        "rater": list(filter(clues.is_rater, free)),
    }
    return {role: names[0] for role, names in candidates.items() if names and getattr(said, role) is None}


def _likely_labels(table: Table, free: Collection[str]) -> tuple[str, ...]:
    candidates = {
        name: classes.names
        for name in free
        if clues.is_discrete(table, name) and not (clues.is_id(table, name) or clues.is_subject(table, name))
        if (classes := clues.classes_if_few(table, name))
    }
    return tuple(clues.likely_labels(candidates))


def _positives(table: Table, labels: Sequence[str], said: str | Mapping[str, str] | None) -> dict[str, str]:
    binary = {label: names for label in labels if len(names := read_classes(table, label).names) == 2}
    if isinstance(said, Mapping):
        chosen = {table.find(label): str(name) for label, name in said.items()}
    elif said is None:
        chosen = {}
    elif binary:
        # If no column has the class, the first one's error will list the classes that it does have.
        having = [label for label, names in binary.items() if matching_names(str(said), names)]
        chosen = dict.fromkeys(having or binary, str(said))
    else:
        raise InputError(f"A positive class ({shorten(str(said))}) needs a label column with two classes.")
    return {
        label: find_name(chosen[label], names, f"{label} class")
        if label in chosen
        else clues.likely_positive(names)
        for label, names in binary.items()
    }
