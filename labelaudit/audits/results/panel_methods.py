"""The Methods' sentences on carried decisions, a pilot, classes, resets and consensus, where they apply."""

from collections.abc import Iterator, Mapping, Sequence
from uuid import UUID

from labelaudit.accounts.models import Access
from labelaudit.audits.models import Run
from labelaudit.audits.runs import files, review
from pipelines.audit.findings.wording import counted
from pipelines.audit.summary import LabelSummary
from pipelines.labelled import LabelColumn
from pipelines.roles.order import in_words
from pipelines.versions.record import Fate
from surveys import api as surveys
from surveys.api import DecisionRecord, Outcome


def panel_sentences(run: Run, decisions: Sequence[Mapping[int, DecisionRecord]]) -> Iterator[str]:
    if run.survey_id:
        yield from _briefing(run)
        yield from _resets(run, run.survey_id)
        yield from _open_votes(run, run.survey_id)
    given = review.given_labels(run)
    for label, decided in zip(given, decisions, strict=True):
        if label.order:
            yield _scale(label, sum(decision.outcome == Outcome.MEDIAN for decision in decided.values()))
    agreed = [
        (decision.choice != label.codes[row], decision.consensus.expert)
        for label, decided in zip(given, decisions, strict=True)
        for row, decision in decided.items()
        if decision.outcome == Outcome.CONSENSUS and decision.consensus and label.codes[row] >= 0
    ]
    if agreed:
        recorders = counted(len({expert for _, expert in agreed}), "expert")
        yield (
            f"By consensus, the panel decided {counted(len(agreed), 'label')} that the votes had left open, "
            f"and changed {sum(changed for changed, _ in agreed):,} of them. For this it saw the item "
            "with its final votes and notes, still without the label column or the model's output, and "
            f"{recorders} recorded each decision with a reason."
        )
    frozen = files.load_labels(run)
    if late := sum(int((now.codes != then.codes).sum()) for now, then in zip(given, frozen, strict=True)):
        yield (
            f"A consensus on an earlier survey changed {counted(late, 'given label')} after this round's "
            "models were trained. The scores use the changed labels; the models were not trained again."
        )


def median_clause(summaries: Sequence[LabelSummary]) -> str:
    return ", or the median of three different grades" * any(each.scale for each in summaries)


def _scale(label: LabelColumn, medians: int) -> str:
    return (
        f"The classes of {label.name} were ordered ({in_words(label.scale, label.classes)}). The median "
        f"decided {counted(medians, 'item')}, and agreement is rated by kappa with quadratic weights "
        "(Cohen, 1968)."
    )


def carried_sentences(run: Run) -> Iterator[str]:
    if not (counts := run.rounds()[0].carried) or not counts.fates:
        return
    numbers = ", ".join(map(str, counts.versions))
    sources = [f"version{'s' * (len(counts.versions) > 1)} {numbers} of the dataset"] * bool(numbers)
    sources += ["the trace of an earlier audit in an uploaded file"] * bool(counts.from_trace)
    if counts.carried:
        in_file = f" ({n:,} of them already in the file)" if (n := counts.count(Fate.IN_FILE)) else ""
        yield (
            f"The outcomes of {counted(counts.carried, 'earlier review')} of a label were carried over from "
            f"{' and from '.join(sources)}: {counts.count(Fate.CONFIRMED):,} confirmed, "
            f"{counts.count(Fate.CORRECTED, Fate.IN_FILE):,} changed{in_file} and "
            f"{counts.count(Fate.UNRESOLVED):,} unresolved. They were applied "
            "before any training, so the given labels here include them, and the "
            f"{counted(counts.settled_rows, 'row')} with an outcome for every label counted as reviewed."
        )
        yield (
            f"For {counts.unchecked:,} of them it could not be checked that the row was unchanged since."
            if counts.unchecked
            else "In each, the cells that the experts had seen were unchanged."
        )
    if counts.reasons:
        reasons = "; ".join(f"{words[0].lower()}{words[1:]}: {count:,}" for words, count in counts.reasons)
        yield f"Not carried over: {counted(counts.not_carried, 'earlier outcome')} ({reasons})."


def _open_votes(run: Run, survey_id: UUID) -> Iterator[str]:
    cases = surveys.consensus_progress(survey_id)
    if (cases.recorded or (cases.recorder and cases.waiting)) and files.load_selection(run).part.max() > 0:
        yield (
            "Where the final votes on an item did not match, the panel could see them from then on, even "
            "with later parts still to answer."
        )


def _resets(run: Run, survey_id: UUID) -> Iterator[str]:
    """Whoever used the link could answer in the expert's place."""
    panel = {line.expert for line in surveys.progress(survey_id).experts}
    resets = Access.objects.filter(action=Access.Action.RESET, person__in=panel, time__gte=run.created)
    for found, source in [
        (resets.exclude(actor=""), "an admin had made"),
        (resets.filter(actor=""), "was mailed or made at the server"),
    ]:
        if experts := len(set(found.values_list("person"))):
            accounts = (
                "The account of 1 expert was" if experts == 1 else f"The accounts of {experts} experts were"
            )
            yield f"{accounts} reset during the survey (between launch and scoring), by a link that {source}."


def _briefing(run: Run) -> Iterator[str]:
    if run.pilot:
        yield (
            f"The panel was first given a pilot of {counted(run.pilot, 'unflagged row')}, which did not vote "
            "and were kept out of the survey; the instructions could be revised after it."
        )
    if discussed := review.discussed_before(run).sum():
        yield f"The {counted(discussed, 'row')} of an earlier pilot were kept out of the survey."
    for label, names in run.extra_classes.items():
        yield f"For {label}, experts could also choose {', '.join(names)}, which the uploaded table lacked."
