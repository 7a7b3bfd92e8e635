"""The one place that decides what each column is for, on every page, in the API, the commands and Python."""

from collections.abc import Iterable
from dataclasses import replace

from pipelines.inputs.kind import InputKind
from pipelines.models.near_copies import find_near_copies
from pipelines.roles.data import is_categorical
from pipelines.roles.evidence import SUBJECT, Evidence
from pipelines.roles.labels import likely_labels, positives
from pipelines.roles.leaks import safe_to_show
from pipelines.roles.record import SINGLE_ROLES, Proposal, RoleOptions, Roles
from pipelines.tables.spellings import matching_names
from pipelines.tables.table import Table


def propose_roles(table: Table, said: RoleOptions, kind: InputKind) -> Proposal:
    """Complete what the user has said. Names may differ from the file's in case and padding."""
    labels, ignore, keep, categorical, numeric, chosen = (
        _find(table, names)
        for names in (said.label, said.ignore, said.keep, said.categorical, said.numeric, said.features or ())
    )
    stated = {role: name for role in SINGLE_ROLES if (name := getattr(said, role)) is not None}
    named = {role: table.find(name) if name else None for role, name in stated.items()}
    usable = [name for name in table.names if name not in {*labels, *ignore, *named.values()}]
    claimed = set(chosen) if said.features is not None else kind.claim(usable)
    declared = {*keep, *categorical, *numeric, *(claimed or ())}
    free = [name for name in usable if name not in declared]
    is_open = claimed is None  # whether a column that nothing speaks against is a feature
    if is_open:
        table.read_columns(free)
    labels = labels or likely_labels(table, free)

    evidence = Evidence(table, labels, [name for name in free if name not in labels], named)
    evidence.drop_unreadable()
    evidence.find_opinions([name for name in table.names if name not in {*labels, *named.values()}], is_open)
    if "group" not in named and (subject := kind.subject(evidence.free)):
        evidence.take(subject, SUBJECT, "group")
    evidence.find_plain_cases()
    evidence.find_ids(is_open)
    settled = [name for name in usable if name in declared and name not in {*categorical, *evidence.opinions}]
    evidence.find_subjects(settled, kind.has_subjects)
    if is_open:
        evidence.find_giveaways(alone=not declared)

    opinions = tuple(name for name in evidence.opinions if name not in declared)
    if said.features is None:
        wanted = (declared & set(usable)) | set(evidence.free if is_open else ())
    else:
        wanted = {*chosen, *keep} - set(ignore)
    roles = Roles(
        labels,
        tuple(name for name in table.names if name in wanted and name not in opinions),
        categorical=categorical,
        numeric=numeric,
        positive=positives(table, labels, said.positive),
        opinions=opinions,
        **evidence.single,  # type: ignore[arg-type]
    )
    if "group" not in evidence.single and not kind.bundles(roles.features):
        numbers = [table.column(n).numbers for n in roles.features if not is_categorical(table, n, roles)]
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
        if name not in proposal.opinions and (name in roles.categorical or table.column(name).kind != "empty")
    ]
    return replace(proposal, roles=replace(roles, shown=safe_to_show(table, filled, roles)))


def _find(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    """`a,b` means two columns, unless one column has that very name."""
    parts = ([name] if matching_names(name, table.names) else name.split(",") for name in names)
    return tuple(dict.fromkeys(table.find(name) for part in parts for name in part))
