"""The methods paragraphs and the record of what produced a result, from the run's own settings."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from labelaudit.audits.models import Run
from labelaudit.audits.results.panel_methods import carried_sentences, median_clause, panel_sentences
from labelaudit.audits.runs import files
from labelaudit.audits.runs.recipe import Recipe, load_recipe, software
from pipelines.audit.estimates import DRAWS
from pipelines.audit.findings.wording import counted
from pipelines.audit.metrics import MOST_EXACT_CLASSES
from pipelines.audit.parts import RANDOM_FLAG_EVERY
from pipelines.audit.selection import Selection
from pipelines.audit.settings import FOLDS
from pipelines.audit.summary import LabelSummary
from pipelines.labelled import TRAINING_ONLY
from pipelines.roles.visit_order import MOST_SHOWN
from pipelines.sections import Chart, Listing, Section
from surveys.api import AnswerRecord, DecisionRecord

MOST_NAMED = 20


def describe_model(run: Run) -> str:
    features = _named(run, run.roles.plain_features, "feature")
    if encoder := run.input.describe():
        features += f", encoded by {encoder}"
    inputs = [features] * bool(run.roles.plain_features) + [kind.describe() for kind in run.roles.contents]
    return f"{run.model_name} classification (method “{run.method}”) on {' and on '.join(inputs)}"


def methods_section(
    run: Run,
    selection: Selection,
    answers: Sequence[AnswerRecord],
    summaries: Sequence[LabelSummary],
    decisions: Sequence[Mapping[int, DecisionRecord]],
) -> Section:
    recipe = load_recipe(run)
    paragraphs = [
        _design(run, summaries, recipe),
        *f"{recipe.text} {_confident_learning(run)}".strip().split("\n\n"),
        " ".join([_survey(run, selection, answers, summaries, decisions), *panel_sentences(run, decisions)]),
        _analysis(run, selection, summaries),
    ]
    blocks: list[str | Listing | Chart] = [*paragraphs, _provenance(run, recipe)]
    return Section("Methods", blocks)


def _named(run: Run, columns: Sequence[str], noun: str) -> str:
    titles = f" ({run.dataset.titles_of(columns)})" if 0 < len(columns) <= MOST_NAMED else ""
    return counted(len(columns), noun) + titles


def _design(run: Run, summaries: Sequence[LabelSummary], recipe: Recipe) -> str:
    row = "labelled row" if run.fold_count > 1 else "audited row"
    columns = "; ".join(
        f"{title} ({f'column {each.label}, ' * (title != each.label)}{counted(each.labelled_rows, row)}, "
        f"{len(given.classes)} classes"
        + (f", with “{each.positive}” as the positive class)" if each.positive else ")")
        for title, each, given in zip(run.label_titles, summaries, files.load_labels(run), strict=True)
    )
    sentences = [
        f"The labels of a table of {counted(run.dataset.rows, 'row')} were audited with labelaudit "
        f"{recipe.release}: {columns}.",
        run.previous
        and f"This was round {run.round}: its given labels were the corrected labels of the round before.",
        *carried_sentences(run),
        run.roles.test_only and f"Only the rows marked as test in {run.roles.split} were audited and scored.",
        *(_trained_model(run, summaries) if run.trainings else _own_model(run)),
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str))


def _trained_model(run: Run, summaries: Sequence[LabelSummary]) -> Iterator[str]:
    if run.roles.test_only:
        counts = {int((files.load_folds(run, n) == TRAINING_ONLY).sum()) for n in range(len(summaries))}
        design = f"trained once, on {' or '.join(f'{n:,}' for n in sorted(counts))} rows marked as training"
        if run.roles.group:
            design += f" that share no {run.roles.group} with a test row"
    else:
        design = f"in stratified {FOLDS}-fold cross-validation"
        if run.roles.for_method(run.method).near_copies:
            design += ", keeping rows that are near-copies of each other in one fold"
        elif run.roles.group:
            design += f", keeping rows with the same {run.roles.group} in one fold"
    yield f"Held-out probabilities came from {describe_model(run)}, {design} (seed {run.seed})."
    if run.roles.opinions:
        yield f"The model and the experts did not see {_named(run, run.roles.opinions, 'other opinion')}."


def _confident_learning(run: Run) -> str:
    return (
        f"{'The model' if run.roles.test_only else 'Each fold'} was also trained with confident learning "
        "(Northcutt et al., 2021), which drops the training rows that cleanlab disputes in an inner "
        "cross-validation."
    ) * bool(run.trainings)


def _own_model(run: Run) -> Iterator[str]:
    columns = [f"{name} for “{each}”" for name, each in run.roles.probabilities.items()]
    yield (
        f"Class probabilities came from the user's own model, in {_named(run, columns, 'column')} of the "
        "table. labelaudit trained no model, and could not check that they were held out from training."
    )
    yield from files.load_data(run, with_features=False).cautions
    if run.roles.opinions:
        yield f"The experts did not see {_named(run, run.roles.opinions, 'other opinion')}."


def _survey(
    run: Run,
    selection: Selection,
    answers: Sequence[AnswerRecord],
    summaries: Sequence[LabelSummary],
    decisions: Sequence[Mapping[int, DecisionRecord]],
) -> str:
    if not selection.sent.any():
        return "No row was flagged or drawn as a control, so there was no survey."
    current = [answer for answer in answers if answer.is_current]
    flagged, probabilities = selection.flagged.any(axis=0), selection.inclusion_probability[selection.control]
    text = f"The survey held {counted(flagged.sum(), 'flagged row')}"
    if run.budget is not None:
        text += f" (the most suspicious, within a budget of {run.budget:,})"
    if len(probabilities) and probabilities.min() == 1:
        text += f" and, as controls, all the other labelled rows ({len(probabilities):,})."
    elif len(probabilities):
        text += (
            f" and {counted(len(probabilities), 'control')}, drawn at random from the other rows in strata "
            f"of given label and suspicion (inclusion probabilities {probabilities.min():.2g} to "
            f"{probabilities.max():.2g})."
        )
    else:
        text += " and no controls."
    if earlier := selection.earlier.sum():
        when = "earlier" if run.carried_over else "in earlier rounds"
        text += f" It left out {counted(earlier, 'row')} reviewed {when}."
    text += (
        f"{_parts(selection)} Items showed {_shown(run)}, in a random order for each expert, without the "
        "label column, the audit model's output, the reason for their selection or others' answers. "
        f"{_visits(run)}{_screened(run)} Each item went to two experts independently, and to a third "
        f"if they differed. Two matching votes decided{median_clause(summaries)}; otherwise the given label "
        "stayed. Answers came "
        f"from {counted(len({answer.expert_id for answer in current}), 'expert')}."
    )
    if repeats := sum(answer.is_repeat for answer in current):
        text += f" They also answered {counted(repeats, 'hidden repeat')} in all, which did not vote."
    if _unanswered(summaries):
        if withdrawn := sum(one.is_withdrawn for one in decisions[0].values()):
            text += f" The survey was stopped early, which withdrew {counted(withdrawn, 'item')} unseen."
        if short := sum(each.counts["all"].unanswered for each in summaries):
            text += f" The survey was closed early, with {counted(short, 'label')} still short of votes."
        begun = {selection.part[row] for row, one in decisions[0].items() if one.first or one.second}
        if 0 < len(begun) < (parts := selection.part.max() + 1):
            text += f" The experts had begun {len(begun):,} of its {parts:,} parts."
    return text


def _parts(selection: Selection) -> str:
    if selection.part.max() == 0:
        return ""
    text = f" It was cut into {selection.part.max() + 1:,} parts, which were answered in turn."
    if selection.flagged.any():
        text += " The most suspicious flags came first"
        if selection.control.any():
            text += f", but one in {RANDOM_FLAG_EVERY} was drawn at random from those not yet sent"
        text += "."
    return text + " Controls were assigned to parts at random." * bool(selection.control.any())


def _unanswered(summaries: Sequence[LabelSummary]) -> int:
    """With those that were withdrawn."""
    return sum(each.counts["all"].unanswered + each.counts["all"].withdrawn for each in summaries)


def _shown(run: Run) -> str:
    signals = [run.input.shown_as] if run.input.shown_as else []
    if run.screening is None:
        images = ["any images attached to the row"] if run.dataset.images else []
    else:
        having = run.screening.items_with_images
        images = [f"the row's images (for {counted(having, 'item')})"] if having else []
    columns = run.roles.listed(run.input)
    named = [_named(run, columns, "column")] if columns else []
    return " and ".join([*signals, *named, *images]) or "no columns"


def _visits(run: Run) -> str:
    if run.screening is None or (by := run.screening.visits_by) is None:
        return ""
    return (
        f"They also showed the same columns for the subject's other visits (the nearest {MOST_SHOWN - 1} at "
        f"most), without their labels, in the order of {', then '.join(by) or 'the table'}. "
    )


def _screened(run: Run) -> str:
    if run.screening is None:
        return "What they showed was not screened for anything that gives the label away."
    shown, withheld = run.screening.leaks, run.screening.withheld
    screened = ["the shown columns, one at a time"] * bool(run.roles.listed(run.input))
    screened += ["the presence, number, size and colour of the images"] * bool(
        run.screening.items_with_images
    )
    screened += ["the number of visits and the cells of neighbouring, first and last visits"] * bool(
        _visits(run)
    )
    text = f"A screen for what gives the label away was run on {', and on '.join(screened)}"
    if shown:
        found = "; ".join(
            dict.fromkeys(f"“{leak.label}” could be told from {leak.title} ({leak.reason})" for leak in shown)
        )
        text += f". It found that {found}. The admin chose to show this, so the experts were not fully blind."
    else:
        text = f"{text}, and found nothing." if screened else ""
    if withheld:
        titles = ", ".join(dict.fromkeys(leak.title for leak in withheld))
        text += f" The label could be told from {titles}, which the experts did not see."
    return text.strip()


def _analysis(run: Run, selection: Selection, summaries: Sequence[LabelSummary]) -> str:
    has_folds = run.fold_count > 1
    text = (
        f"{'Folds and predictions' if has_folds else 'Predictions'} did not change with the review. Each row "
        "was assigned its most probable class. PRAUC (average precision), F1, MCC (Matthews, 1975), "
        "accuracy, sensitivity, specificity and ROC AUC are given "
        f"{'as mean ± SD over folds' if has_folds else 'over all audited rows'}, on given and on corrected "
        "labels. "
    )
    sampled = (selection.inclusion_probability[selection.control] < 1).any() or _unanswered(summaries)
    if sampled and any(each.wrong_labels_left for each in summaries):
        text += (
            "Their values under a review of every row were estimated"
            f"{' over the pooled folds' * has_folds} with a "
            "model-assisted difference estimator, weighting controls by their inverse inclusion "
            f"probabilities. Its 95% intervals are percentiles of {DRAWS:,} gamma-weighted bootstrap draws, "
            "widened to allow for a third of a change that no control showed. Unresolved items count as "
            "reviewed and unchanged. "
        )
        if any(not each.positive and len(each.classes) > MOST_EXACT_CLASSES for each in summaries):
            text += f"With over {MOST_EXACT_CLASSES} classes, each metric was corrected to first order. "
        if _unanswered(summaries):
            text += (
                "Items with votes but no decision stayed in the sample, with the chance of each outcome "
                "under a latent-class model of the votes (Dawid and Skene, 1979); the intervals also allow "
                "for open ties being toss-ups. "
                "Items without a vote counted as not sampled: the weights used each row's chance "
                "of having been reached, and the allowance rose by their share, up to half a change. "
            )
    units = "sets of near-copies" if run.roles.for_method(run.method).near_copies else "rows"
    if run.trainings:
        units = "subjects" if run.roles.group else units
        text += f"Differences between models have paired bootstrap intervals over {units}. "
    return (
        f"{text}Agreement is Cohen's kappa (Cohen, 1960) with a Dirichlet posterior interval, put into words "
        "after Landis and Koch (1977); shares have Wilson intervals (Wilson, 1927)."
    )


def _provenance(run: Run, recipe: Recipe) -> Listing:
    shown = run.roles.listed(run.input)
    facts = {
        "File": run.dataset.file_name,
        "SHA-256 of the file": run.dataset.sha256,
        **({"Data dictionary": run.dataset.dictionary_name} if run.dataset.dictionary_name else {}),
        **({"Version of the dataset": str(run.dataset.version)} if run.dataset.version > 1 else {}),
        "Seed": str(run.seed),
        **({"Columns shown to the experts": run.dataset.titles_of(shown)} if len(shown) > MOST_NAMED else {}),
        **{f"Question on {name}": question for name, question in run.questions.items()},
        "Software": recipe.software,
        **({"Software for the scores": software()} if software() != recipe.software else {}),
    }
    return Listing("provenance", "Data and software", pd.DataFrame(facts.items(), columns=["Fact", "Value"]))
