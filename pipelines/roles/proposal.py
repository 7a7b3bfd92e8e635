"""The one place that decides what each column is for, on every page, in the API, the commands and Python."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pipelines.inputs.kind import InputKind
from pipelines.models.near_copies import find_near_copies
from pipelines.roles.data import is_categorical
from pipelines.roles.evidence import SUBJECT, Evidence
from pipelines.roles.identifiers import refuse_identifiers
from pipelines.roles.labels import likely_labels, positives
from pipelines.roles.leaks import safe_to_show
from pipelines.roles.order import scales
from pipelines.roles.probabilities import find_columns, find_echoes, match_classes
from pipelines.roles.record import SINGLE_ROLES, Proposal, RoleOptions, Roles
from pipelines.tables.spellings import matching_names
from pipelines.tables.table import Table


def propose_roles(table: Table, said: RoleOptions, kind: InputKind, *, images: bool = False) -> Proposal:
    """Complete what the user has said. Names may differ from the file's in case and padding."""
    labels, ignore, keep, categorical, numeric, chosen = (
        _find(table, names)
        for names in (said.label, said.ignore, said.keep, said.categorical, said.numeric, said.features or ())
    )
    text = _find(table, said.text)
    stated = {role: name for role in SINGLE_ROLES if (name := getattr(said, role)) is not None}
    named = {role: table.find(name) if name else None for role, name in stated.items()}
    own = find_columns(table, said.probabilities)
    ids = None if said.id is None else _in_table_order(table, said.id or ())
    taken = {*labels, *named.values(), *(ids or ()), *own}
    usable = [name for name in table.names if name not in taken and name not in ignore]
    claimed = set(chosen) if said.features is not None else kind.claim(usable)
    declared = {*keep, *categorical, *numeric, *text, *(claimed or ())}
    refuse_identifiers(table, [*labels, *keep, *chosen, *categorical, *numeric, *text])
    free = [name for name in usable if name not in declared]
    is_open = claimed is None  # whether a column that nothing speaks against is a feature
    if is_open:
        table.read_columns(free)
    labels = labels or likely_labels(table, free)

    evidence = Evidence(table, labels, [name for name in free if name not in labels], named, ids)
    evidence.find_described()
    evidence.drop_unreadable()
    taken |= set(evidence.drop_traces())
    evidence.find_opinions(
        [name for name in table.names if name not in taken and name not in labels], is_open
    )
    if "group" not in named and (subject := kind.subject(evidence.free)):
        evidence.take(subject, SUBJECT, "group")
    evidence.find_plain_cases()
    positive, split = positives(table, labels, said.positive), evidence.single.get("split")
    if own:
        so_far = Roles(labels, (), positive=positive, split=split, probabilities=own)
        own = match_classes(table, so_far)
        for name in find_echoes(table, evidence.free, replace(so_far, probabilities=own)):
            evidence.take(name, "repeats what your model says")
            evidence.opinions.append(name)
    evidence.find_ids(is_open)
    settled = [
        name for name in usable if name in declared and name not in {*categorical, *text, *evidence.opinions}
    ]
    evidence.find_subjects(settled, kind.has_subjects)
    evidence.find_visits()
    evidence.drop_identifiers(is_id_named=ids is not None)
    if is_open:
        evidence.find_giveaways(alone=not (declared or images))

    opinions = tuple(name for name in evidence.opinions if name not in declared)
    if said.features is None:
        wanted = (declared & set(usable)) | set(evidence.free if is_open else ())
    else:
        wanted = {*chosen, *keep, *text} - set(ignore)
    if is_open and not (wanted - set(opinions) or evidence.doubts or images):
        wanted = set(evidence.take_back_texts())
    undeclared = wanted - {*categorical, *numeric, *text, *(() if said.features else claimed or ())}
    text += tuple(name for name in table.names if name in undeclared and table.column(name).kind == "text")
    roles = Roles(
        labels,
        tuple(name for name in table.names if name in wanted and name not in opinions),
        id=evidence.id or (),
        categorical=categorical,
        numeric=numeric,
        positive=positive,
        # A model's probabilities for the rows that it was trained on would flatter it.
        test_only=bool(split and (said.split or own)),
        probabilities=own,
        opinions=opinions,
        text=text,
        images=images,
        ordered=scales(table, labels, said.ordered),
        **evidence.single,  # type: ignore[arg-type]
    )
    if "group" not in evidence.single and not kind.bundles(roles.features):
        numbers = [
            table.column(n).numbers for n in roles.plain_features if not is_categorical(table, n, roles)
        ]
        roles = replace(roles, near_copies=find_near_copies(numbers) is not None)
    unclaimed = dict.fromkeys(evidence.free, kind.unclaimed) if claimed and said.features is None else {}
    reasons = unclaimed | evidence.reasons
    return Proposal(
        roles, reasons, tuple(evidence.doubts), tuple(evidence.opinions), tuple(evidence.giveaways)
    )


def propose_for_experts(table: Table, said: RoleOptions, kind: InputKind) -> Proposal:
    """The same, with the features that experts can safely be shown."""
    proposal = propose_roles(table, said, kind)
    roles = proposal.roles
    filled = [
        name
        for name in roles.features
        if name not in proposal.opinions
        and (name in (*roles.categorical, *roles.text) or table.column(name).kind != "empty")
    ]
    # A text is there to be read. If it tells the label, the admin is asked before any survey opens.
    shown = {*roles.text, *safe_to_show(table, [name for name in filled if name not in roles.text], roles)}
    return replace(proposal, roles=replace(roles, shown=tuple(name for name in filled if name in shown)))


def _in_table_order(table: Table, names: Sequence[str]) -> tuple[str, ...]:
    found = _find(table, [names] if isinstance(names, str) else names)
    return tuple(name for name in table.names if name in found)


def _find(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    """`a,b` means two columns, unless one column has that very name."""
    parts = ([name] if matching_names(name, table.names) else name.split(",") for name in names)
    return tuple(dict.fromkeys(table.find(name) for part in parts for name in part))
