"""The pages about a run's own rows: one subject, the settings, the global analysis and the examples."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from labelaudit.accounts.access import SignedInRequest
from labelaudit.audits.addresses import query_number, way_back, whole_number
from labelaudit.audits.counterfactuals import actions
from labelaudit.audits.counterfactuals.files import (
    COUNTERFACTUALS,
    MOST_EXAMPLES,
    Store,
    is_of_older_search,
    load_row,
)
from labelaudit.audits.counterfactuals.forms import GoalForm, RowForm
from labelaudit.audits.counterfactuals.presentation import find_held_out, present
from labelaudit.audits.counterfactuals.views.pages import address, counterfactual_page, show
from labelaudit.audits.requests import Examples, GlobalAnalysis
from labelaudit.audits.sections import file_address, load_section
from labelaudit.jobs.downloads import CSV, attachment
from pipelines.errors import InputError
from pipelines.explain.counterfactuals.lines import counterfactual_lines
from pipelines.labelled import NO_LABEL
from pipelines.tables.csv_writer import frame_to_csv


@counterfactual_page
def subject(request: SignedInRequest, store: Store) -> HttpResponse:
    form = RowForm(store, request.POST or None)
    if form.is_valid():
        return redirect(address(store, "counterfactuals", row=form.cleaned_data["subject"]))
    classes, rows = store.cohort.label.classes, store.run.dataset.rows
    example = store.models.result.examples[classes.index(store.goal.desired)]
    number = query_number(request, "row", rows, default=example + 1)
    row = load_row(store.models.scope, number - 1)
    search, found = find_held_out(store, row)
    if "download" in request.GET:
        content = frame_to_csv(counterfactual_lines(search, {number - 1: found}))
        return HttpResponse(content, CSV, headers=attachment(f"counterfactuals-row-{number}.csv"))
    context = {
        "form": form,
        "row": number,
        "is_example": number - 1 in store.example_rows,
        "is_last": number == rows,
        "id": str(row["id"]),
        "fold": row["fold"] + 1,
        "result": present(store, search, found),
        **{kind: None if row[kind] == NO_LABEL else classes[row[kind]] for kind in ("given", "corrected")},
    }
    return show(request, store, "subject", context)


@counterfactual_page
def settings(request: SignedInRequest, store: Store) -> HttpResponse:
    back = way_back(request) or address(store, "counterfactuals")
    form = GoalForm(store, request.POST or None)
    if form.is_valid():
        actions.save_goal(store, request.user, form.chosen)
        return redirect(back)
    return show(request, store, "settings", {"form": form, "back": back})


@counterfactual_page
def analysis(request: SignedInRequest, store: Store) -> HttpResponse:
    if request.method == "POST":
        actions.start_analysis(store, request.user, with_examples="examples" in request.POST)
        return redirect(address(store, "counterfactual_analysis"))
    latest = store.asked(GlobalAnalysis).first()
    context: dict[str, object] = {
        "analysis": latest,
        "has_examples": store.asked(Examples).exists(),
        "is_outdated": latest and latest.request.goal != store.goal,
        "is_older": latest and is_of_older_search(latest),
    }
    if latest and latest.is_done:
        context["section"] = load_section(latest.scope, latest.request.section)
        context["download"] = file_address(latest.scope, COUNTERFACTUALS)
    return show(request, store, "analysis", context)


@counterfactual_page
def examples(request: SignedInRequest, store: Store) -> HttpResponse:
    if request.method == "POST":
        try:
            _change_examples(request, store)
        except InputError as error:
            messages.error(request, error.text)
        return redirect(address(store, "counterfactual_examples"))
    latest = store.asked(Examples).first()
    context = {
        "analysis": latest,
        "goal": store.goal,
        "rows": [row + 1 for row in store.example_rows],
        "most": MOST_EXAMPLES,
        "section": latest and latest.is_done and load_section(latest.scope, latest.request.section),
    }
    return show(request, store, "examples", context)


def _change_examples(request: SignedInRequest, store: Store) -> None:
    match request.POST.get("action"):
        case "typical":
            actions.choose_examples(store, request.user, [])
        case "update":
            actions.update_examples(store, request.user)
        case "add" | "remove" as action:
            row = whole_number(request.POST.get("row", ""), store.run.dataset.rows) - 1
            (actions.add_example if action == "add" else actions.remove_example)(store, request.user, row)
