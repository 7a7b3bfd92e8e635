"""The Methods' sentences on a pilot, further classes and consensus. A run has only those that apply."""

from collections.abc import Iterator, Mapping, Sequence

from labelaudit.audits.models import Run
from labelaudit.audits.runs import files, review
from pipelines.audit.findings.wording import counted
from surveys.api import DecisionRecord, Outcome


def panel_sentences(run: Run, decisions: Sequence[Mapping[int, DecisionRecord]]) -> Iterator[str]:
    if run.survey_id:
        yield from _briefing(run)
    given = review.given_labels(run)
    agreed = [
        (decision.choice != label.codes[row], decision.consensus.expert)
        for label, decided in zip(given, decisions, strict=True)
        for row, decision in decided.items()
        if decision.outcome == Outcome.CONSENSUS and decision.consensus and label.codes[row] >= 0
    ]
    if agreed:
        recorders = counted(len({expert for _, expert in agreed}), "expert")
        yield (
            f"The panel then decided {counted(len(agreed), 'label')} on which no two votes matched by "
            f"consensus, which changed {sum(changed for changed, _ in agreed):,}. For this it saw the item "
            "with its final votes and notes, still without the label column or the model's output, and "
            f"{recorders} recorded each decision with a reason."
        )
    frozen = files.load_labels(run)
    if late := sum(int((now.codes != then.codes).sum()) for now, then in zip(given, frozen, strict=True)):
        yield (
            f"An earlier round's consensus changed {counted(late, 'given label')} after this round's models "
            "were trained. The scores use the changed labels; the models were not trained again."
        )


def _briefing(run: Run) -> Iterator[str]:
    if run.pilot:
        yield (
            f"The panel was first given a pilot of {counted(run.pilot, 'unflagged row')}, which did not vote "
            "and were kept out of the survey; the instructions could be revised after it."
        )
    if discussed := review.discussed_before(run).sum():
        yield f"The {counted(discussed, 'row')} of an earlier round's pilot were kept out of the survey."
    for label, names in run.extra_classes.items():
        yield f"For {label}, experts could also choose {', '.join(names)}, which the uploaded table lacked."
