from collections.abc import Callable
from datetime import timedelta
from difflib import get_close_matches

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.accounts.mail import mail_enabled
from labelaudit.audits.access import get_dataset, get_run
from labelaudit.audits.models import Run
from labelaudit.audits.records import Screening
from labelaudit.audits.runs import actions
from labelaudit.audits.runs.forms import ComparisonForm, EffortForm, LaunchForm, ReplacementForm, VerdictForm
from labelaudit.audits.runs.launch import launch as launch_run
from labelaudit.audits.runs.launch import start_comparison
from labelaudit.audits.runs.panel import is_known, known_experts
from labelaudit.audits.runs.status import is_decided, run_status, yield_so_far
from labelaudit.audits.runs.succession import why_not_now
from labelaudit.audits.runs.verdicts import held_by
from labelaudit.audits.sections import load_section
from pipelines.errors import InputError

STAGES = ("Train and flag", "Experts recheck", "Score", "Results")
STAGE_OF_STATE = {"training": 0, "approval": 1, "reviewing": 1, "scoring": 2, "done": 4}
DOUBLE_CLICK = timedelta(seconds=10)


@admin_required
def launch(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    if dataset.roles is None:
        return redirect("audits:columns", dataset.pk)
    from labelaudit.audits.runs.blind_copy import look_ahead  # needs pandas, which most pages can do without

    form = LaunchForm(dataset, request.user, request.POST or None)
    if "preview" in request.GET:  # the page asks again when the box is ticked
        form.initial["other_visits"] = "other_visits" in request.GET
    screening, item = look_ahead(dataset, form.shows_visits)
    verdicts = VerdictForm(
        dataset, screening, screening.found, request.POST or None, required=False, initial=request.GET.dict()
    )
    if form.is_valid() and verdicts.is_valid():
        asked = timezone.now()
        try:
            run = launch_run(dataset, request.user, form.chosen, screening, verdicts.choices)
        except InputError as error:
            form.add_error(None, error.text)
        else:
            if run.created < asked - DOUBLE_CLICK:
                messages.info(request, f"{run} is under way with the same settings, so no other was started.")
            return redirect(run)
    context = {"dataset": dataset, "form": form, "verdicts": verdicts, "item": item, "screening": screening}
    context |= {"known_experts": known_experts(dataset, request.user), "images": dataset.image_sets.last()}
    context["obstacle"] = why_not_now(dataset)
    return render(request, "audits/runs/launch.html", context)


@admin_required
def current_step(request: SignedInRequest, run_id: int) -> HttpResponse:
    """Leads to the page on which the run has something to show or ask."""
    run = get_run(request, run_id)
    finished = "audits:compare" if run.compared_with_id else "audits:results"
    pages = {Run.State.DONE.value: finished, Run.State.APPROVAL.value: "audits:flags"}
    return redirect(pages.get(run.state, "audits:progress"), run.pk)


@admin_required
def progress(request: SignedInRequest, run_id: int) -> HttpResponse:
    run = get_run(request, run_id)
    status = run_status(run)
    now = f"{run.state}-{status.phase}".rstrip("-")
    context = {"run": run, **vars(status), "fold_numbers": range(1, run.fold_count + 1), "now": now}
    context["invited"] = invited = {line.person: None for line in status.panel if line.person.is_invited}
    if shown := request.GET.get("shown"):
        if shown != now:
            return HttpResponseClientRedirect(run.get_absolute_url())
        # Redrawn at every poll, the buttons would lose the focus.
        context["invited_changed"] = request.GET.get("invited") != str(len(invited))
        return render(request, "audits/runs/_status.html", context)
    context |= {
        "stages": STAGES if run.trainings else ("Flag", *STAGES[1:]),
        "phase": status.phase,
        "held": held_by(run),
        "stage": STAGE_OF_STATE.get(run.state),
        "replacement": ReplacementForm(run),
        "known_experts": known_experts(run.dataset, request.user),
        "mail_enabled": mail_enabled(),
        "offer_downloads": run.state != Run.State.DONE and not run.compared_with_id and is_decided(run),
    }
    return render(request, "audits/runs/progress.html", context)


@admin_required
def flags(request: SignedInRequest, run_id: int) -> HttpResponse:
    run = get_run(request, run_id)
    form = EffortForm(request.POST or None, initial={"budget": run.budget, "controls": run.controls})
    screening = run.screening or Screening(run.roles.labels, [])
    verdicts = VerdictForm(run.dataset, screening, held_by(run), request.POST or None, required=True)
    if form.is_valid() and verdicts.is_valid():
        return _act(request, run, lambda: actions.approve(run, request.user, form.chosen, verdicts.choices))
    flagged = run.reviewed_run
    sections = [load_section(flagged.scope, name) for name in ("flags-cost", "flags-ranked") if flagged.flags]
    context = {"run": run, "form": form, "verdicts": verdicts, "flags": flagged.flags, "sections": sections}
    context |= {"live_yield": yield_so_far(run), "summaries": flagged.summaries}
    return render(request, "audits/runs/flags.html", context)


@admin_required
@require_POST
def steer(request: SignedInRequest, run_id: int, action: Callable[..., object]) -> HttpResponse:
    run = get_run(request, run_id)
    return _act(request, run, lambda: action(run, request.user))


@admin_required
@require_POST
def remind(request: SignedInRequest, run_id: int) -> HttpResponse:
    run = get_run(request, run_id)

    def send() -> None:
        if reached := actions.remind(run, request.user):
            messages.success(request, f"A reminder is on its way to {', '.join(map(str, reached))}.")
        else:
            messages.warning(request, "No expert with items waiting has a mail address.")

    return _act(request, run, send)


@admin_required
@require_POST
def replace_expert(request: SignedInRequest, run_id: int) -> HttpResponse:
    run = get_run(request, run_id)
    form = ReplacementForm(run, request.POST)
    if form.is_valid() and "confirmed" not in request.POST:
        name, known = form.cleaned_data["newcomer"], known_experts(run.dataset, request.user)
        others = [person.username for person in known if person not in run.panel()]
        context = {"run": run, "form": form, "is_new": not is_known(run.dataset, request.user, name)}
        return render(
            request, "audits/runs/replace.html", context | {"similar": get_close_matches(name, others)}
        )

    def replace() -> None:
        if not form.is_valid():
            raise InputError("Choose who is absent, name who takes over, and answer any question about them.")
        given = form.cleaned_data
        actions.replace_expert(run, request.user, given["absent"], given["newcomer"], form.raters)

    return _act(request, run, replace)


@admin_required
def add_comparison(request: SignedInRequest, run_id: int) -> HttpResponse:
    run = get_run(request, run_id).reviewed_run
    if not run.trainings:
        return redirect("audits:compare", run.pk)
    form = ComparisonForm(run, request.POST or None)
    if form.is_valid():
        return _act(request, run, lambda: start_comparison(run, request.user, **form.cleaned_data))
    return render(request, "audits/runs/add_comparison.html", {"run": run, "form": form})


def _act(request: SignedInRequest, run: Run, action: Callable[[], object]) -> HttpResponse:
    """Go to the run that the action starts, or else back to this one, with the reason for any refusal."""
    try:
        started = action()
    except InputError as error:
        messages.error(request, error.text)
        return redirect(run)
    return redirect(started if isinstance(started, Run) else run)
