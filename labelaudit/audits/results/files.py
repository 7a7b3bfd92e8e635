"""The sections that scoring and later analyses have left behind."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet
from django.utils.text import slugify

from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.requests import Examples, GlobalAnalysis, Study
from labelaudit.audits.sections import Outline, has_section, load_section
from pipelines.references import Reference, cited_in
from surveys import api as surveys

# The pages about one label column, each with its sections. The report has them in this order.
PLACES = {
    "cohort": ("cohort",),
    "changes": ("review", "rounds"),
    "scores": ("headline", "scenarios"),
    "agreement": ("agreement",),
}
METHODS = "methods"
INSTRUCTIONS = "Instructions to the experts"


def section_name(run: Run, position: int, part: str) -> str:
    """Unique across a run and its comparisons, which share a page and a bundle."""
    return f"run-{run.number}-label-{position + 1}-{part}"


def label_sections(run: Run, position: int, places: Iterable[str] = PLACES) -> list[Outline]:
    """A run that an earlier release scored lacks the sections that came later."""
    parts = ["comparison"] if run.compared_with_id else [part for place in places for part in PLACES[place]]
    names = (section_name(run, position, part) for part in parts)
    return [load_section(run.scope, name) for name in names if has_section(run.scope, name)]


def method_sections(run: Run) -> list[Outline]:
    methods = load_section(run.scope, METHODS)
    if not (run.survey_id and (shown := surveys.shown_instructions(run.survey_id))):
        return [methods, *counterfactual_methods(run)]
    for block in methods["blocks"]:  # 0.1.0 put them in a table
        if "rows" in block:
            block["rows"] = [row for row in block["rows"] if row[0] != INSTRUCTIONS]
    # Their headings go below the section's own.
    html = shown.replace("<h2>", "<h3>").replace("</h2>", "</h3>")
    instructions = {"name": "instructions", "title": INSTRUCTIONS, "blocks": [{"kind": "html", "html": html}]}
    return [methods, instructions, *counterfactual_methods(run)]


def references(sections: Iterable[Outline]) -> list[Reference]:
    blocks = (block for section in sections for block in section["blocks"])
    return cited_in("\n".join(block.get("text") or block.get("caption", "") for block in blocks))


def further_sections(run: Run) -> list[Outline]:
    """Each label column's counterfactuals and latest study, then the comparisons' counterfactuals."""
    found = {}
    for each in run.analyses.filter(kind=Study.kind, state=Analysis.State.DONE).order_by("finished"):
        found[f"report-lime-shap-{run.label_names.index(each.request.label)}"] = each.scope
    studies = [load_section(found[name], Study.section) | {"name": name} for name in sorted(found)]
    own, compared = [], []
    for each in _counterfactuals(run):
        section = load_section(each.scope, each.request.section)
        if each.run_id == run.pk:
            own.append(section)
        else:
            title = f"{section['title']}, by the model of {str(each.run).lower()}"
            compared.append(section | {"name": f"{section['name']}-{slugify(str(each.run))}", "title": title})
    return [*own, *studies, *compared]


def counterfactual_methods(run: Run) -> list[Outline]:
    """One section for all the counterfactuals in the report, with the paragraphs that they share once."""
    name = GlobalAnalysis.method
    sections = [
        load_section(each.scope, name) for each in _counterfactuals(run) if has_section(each.scope, name)
    ]
    blocks = {block["text"]: block for section in sections for block in section["blocks"]}
    return [
        first | {"name": "counterfactual-methods", "blocks": [*blocks.values()]} for first in sections[:1]
    ]


def _counterfactuals(run: Run) -> QuerySet[Analysis]:
    """A label column's global analysis comes before its examples."""
    done = Analysis.objects.filter(kind__in=[GlobalAnalysis.kind, Examples.kind], state=Analysis.State.DONE)
    return done.filter(Q(run=run) | Q(run__compared_with=run)).order_by("run__number", "key", "-kind")


def changed_since_upload(run: Run) -> list[int]:
    """For each label column, how many corrected labels differ from the uploaded ones after all rounds."""
    if run.round == 1 and not run.carried:
        return [summary.counts["all"].changed for summary in run.summaries]
    # The rounds' counts cannot be added up: a row that was left open may be changed twice.
    from labelaudit.audits.runs.carried import uploaded_labels
    from labelaudit.audits.runs.review import corrected_labels

    pairs = zip(uploaded_labels(run), corrected_labels(run), strict=True)
    return [int((uploaded.codes != corrected.codes).sum()) for uploaded, corrected in pairs]


def unresolved_so_far(run: Run) -> list[int]:
    """For each label column, with those that earlier rounds and versions left unresolved."""
    if run.round == 1 and not run.carried:
        return [summary.counts["all"].unresolved for summary in run.summaries]
    from labelaudit.audits.rows.standing import History

    return [int(each.has_outcome(surveys.Outcome.UNRESOLVED).sum()) for each in History(run).standings]


def unfinished_comparisons(run: Run) -> list[Run]:
    """One that failed or was cancelled is news only until the next is added."""
    every = list(run.comparisons.order_by("number"))
    stopped = [each for each in every[-1:] if each.state in Run.ENDED and each.state != Run.State.DONE]
    return [each for each in every if each.state not in Run.ENDED] + stopped


def side_by_side(runs: list[Run], position: int) -> list[dict[str, object]]:
    return [{"run": run, "summary": run.summaries[position]} for run in runs]
