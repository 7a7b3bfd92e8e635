"""Give a new version's columns the roles that they had before."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

from pipelines.errors import InputError
from pipelines.inputs.kind import InputKind
from pipelines.roles.audited import prepare_audit
from pipelines.roles.proposal import propose_for_experts
from pipelines.roles.record import SINGLE_ROLES, Proposal, RoleOptions, Roles
from pipelines.tables.spellings import matching_names, some
from pipelines.tables.table import Table
from pipelines.tables.values import read_classes

NEW = "is new in this version"


def inherit_roles(
    table: Table,
    kind: InputKind,
    earlier: Proposal,
    names: Mapping[str, str | None],
    earlier_classes: Mapping[str, Sequence[str]],
) -> tuple[Proposal, str]:
    """The proposal, and what keeps it from standing without the user's word.

    `earlier` has the confirmed roles, and `names` each earlier column's name in this table, if it is there.
    A new column is left out, so that the audit stays the same one.
    """
    before = earlier.roles
    roles = _renamed(before, names)
    needed = [*before.labels, *before.id, *before.features, *before.shown, *before.probabilities]
    needed += filter(None, (getattr(before, role) for role in SINGLE_ROLES))
    lacking = [name for name in dict.fromkeys(needed) if not names.get(name)]
    problem = f"The last version's audit used {some(lacking)}, which this file lacks." if lacking else ""
    used = dict.fromkeys([*roles.labels, *roles.features, *roles.shown])
    if secret := [name for name in used if table.about(name).is_identifier]:
        roles = _renamed(roles, {name: name for name in table.names if name not in secret})
        problem = problem or f"The data dictionary now marks {some(secret)} as identifying."
    if not roles.labels:
        return propose_for_experts(table, RoleOptions(), kind), problem
    known = [name for name in table.names if name in set(names.values())]
    taken = {*roles.labels, *roles.id, *roles.features, *roles.probabilities}
    said = RoleOptions(
        label=roles.labels,
        id=roles.id or False,
        keep=roles.features,
        ignore=[name for name in known if name not in taken],
        categorical=roles.categorical,
        numeric=roles.numeric,
        text=roles.text,
        **{role: getattr(roles, role) or False for role in SINGLE_ROLES},  # type: ignore[arg-type]
    )
    fresh = propose_for_experts(table, said, kind)
    new_opinions = [name for name in fresh.roles.opinions if name not in known]
    roles = replace(
        roles,
        opinions=(*roles.opinions, *new_opinions),
        positive=fresh.roles.positive | _positives(table, roles, fresh.roles),
        near_copies=fresh.roles.near_copies,
    )
    for label, scale in roles.ordered.items():
        known_classes = [*scale, *earlier_classes.get(label, ())]
        if added := [
            name for name in read_classes(table, label).names if not matching_names(name, known_classes)
        ]:
            problem = problem or f"{some(added)} has no place yet in the order of {some([label])}."
    try:
        prepare_audit(table, roles)
    except InputError as error:
        problem = problem or error.text
    reasons = {name: NEW for name in table.names if name not in known} | fresh.reasons
    reasons |= {now: why for name, why in earlier.reasons.items() if (now := names.get(name))}
    opinions, giveaways = (
        tuple(dict.fromkeys([*filter(None, map(names.get, old)), *new]))
        for old, new in ((earlier.opinions, fresh.opinions), (earlier.giveaways, fresh.giveaways))
    )
    decided = tuple(name for name in table.names if name in known or not problem)
    return Proposal(roles, reasons, opinions=opinions, giveaways=giveaways, decided=decided), problem


def _renamed(roles: Roles, names: Mapping[str, str | None]) -> Roles:
    """Every text in them, but for the classes, names a column."""
    changes: dict[str, object] = {}
    for field in fields(roles):
        value = getattr(roles, field.name)
        if isinstance(value, str):
            changes[field.name] = names.get(value)
        elif isinstance(value, tuple):
            changes[field.name] = tuple(filter(None, map(names.get, value)))
        elif isinstance(value, dict):
            changes[field.name] = {names[name]: each for name, each in value.items() if names.get(name)}
    return replace(roles, **changes)  # type: ignore[arg-type]


def _positives(table: Table, roles: Roles, fresh: Roles) -> dict[str, str]:
    return {
        label: found[0]
        for label, name in roles.positive.items()
        if label in fresh.positive and (found := matching_names(name, read_classes(table, label).names))
    }
