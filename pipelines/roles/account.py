"""A proposal in words, for a user who has named the columns through options."""

from collections.abc import Iterator, Mapping

from pipelines.errors import ColumnQuestion, Decision
from pipelines.inputs.kind import InputKind
from pipelines.roles.evidence import FREE_TEXT
from pipelines.roles.identifiers import IDENTIFIER
from pipelines.roles.record import NEAR_COPIES, Doubt, Proposal, RoleOptions
from pipelines.tables.spellings import shorten, some


def question(doubt: Doubt) -> ColumnQuestion:
    columns = list(doubt.columns)
    ways: list[tuple[str, str | list[str] | bool, str]]
    if doubt.role == "group":
        ways = [("group", name, "it is the subject") for name in columns]
        ways += [("keep", columns, "use for the model"), ("group", False, "there are no subjects")]
    else:
        ways = [("ignore", columns, "leave out"), ("keep", columns, "use for the model")]
    return ColumnQuestion(doubt.text, ways)


def own_model(proposal: Proposal, said: RoleOptions) -> Iterator[str]:
    """In place of `decisions`, which are about training."""
    roles = proposal.roles
    if roles.probabilities:
        yield classes_read(roles.probabilities)
    if said.text:
        yield f"The text of {some(said.text)} is not read, since your own probabilities replace the training."
    if roles.test_only and not said.split:
        yield Decision(f"Only the rows that column {roles.split!r} marks as test are audited.", "split")


def classes_read(probabilities: Mapping[str, str]) -> str:
    pairs = [f"{shorten(name)} as the probability of {shorten(each)}" for name, each in probabilities.items()]
    return f"Read {', '.join(pairs[:3])}{f', and {len(pairs) - 3:,} more' if pairs[3:] else ''}."


def decisions(proposal: Proposal, said: RoleOptions, kind: InputKind) -> Iterator[str]:
    roles = proposal.roles
    if roles.group and not said.group:
        yield Decision(f"Each subject in column {roles.group!r} stays in one fold.", "group")
    if roles.near_copies:
        yield Decision(NEAR_COPIES, "group")
    if unnamed := roles.text_features if not (said.text or said.features or said.keep) else ():
        yield Decision(f"Nothing else is a feature, so the model reads the text of {some(unnamed)}.", "text")
    if roles.images and roles.id and not said.id:
        yield Decision(
            f"Images are matched to rows by column{'s' * (len(roles.id) > 1)} {some(roles.id)}.", "id"
        )
    by_reason: dict[str, list[str]] = {}
    for name, reason in proposal.reasons.items():
        unwanted = said.features is not None and name not in roles.opinions
        unwanted |= roles.images and name in roles.id
        if not (unwanted or name in (roles.group, *roles.features, *said.ignore) or reason == kind.unclaimed):
            by_reason.setdefault(reason, []).append(name)
    for reason, names in by_reason.items():
        which = f"column {names[0]!r}: it" if len(names) == 1 else f"columns {some(names)}: each"
        text = f"Left out {which} {reason}."
        yield text if reason == IDENTIFIER else Decision(text, "text" if reason == FREE_TEXT else "keep")
