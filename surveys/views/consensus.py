"""The panel's pages for unresolved items. Like every other, they know no given label."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from surveys.consensus import UNDECIDED_BY_VOTES, Case, cases_for, record_consensus
from surveys.forms import MAX_NOTE_LENGTH, ConsensusForm, posted_value
from surveys.models import Assignment, Consensus, Image, Item, Seat
from surveys.presentation import answer_words, evidence_context, is_searched, listed_choices
from surveys.records import SurveyError
from surveys.views.access import own_assignment

CASES_PER_PAGE = 100
NO_CONSENSUS = "Leave unresolved"


@require_safe
@own_assignment
def cases(request: HttpRequest, assignment: Assignment) -> HttpResponse:
    page = Paginator(_cases(assignment), CASES_PER_PAGE).get_page(request.GET.get("page"))
    context = {"assignment": assignment, "survey": assignment.survey, "page": page}
    return render(request, "surveys/cases.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@own_assignment
def case(request: HttpRequest, assignment: Assignment, item_id: int) -> HttpResponse:
    if not _cases(assignment, pk=item_id):
        return redirect("surveys:cases", assignment.pk)
    survey, item = assignment.survey, Item.objects.get(pk=item_id)
    undecided = item.decisions.filter(outcome__in=UNDECIDED_BY_VOTES).order_by("question")
    questions = {number: survey.questions[number] for number in undecided.values_list("question", flat=True)}
    form, error = ConsensusForm(request.POST if request.method == "POST" else None, questions), ""
    if form.is_valid():
        try:
            choices = dict(zip(questions, form.choices(), strict=True))
            record_consensus(survey.pk, assignment.expert_id, item_id, choices, form.cleaned_data["reason"])
        except SurveyError as refusal:
            error = str(refusal)
        else:
            messages.success(request, f"Your record of case {item_id} is saved.")
            return _next_case(assignment, item_id)
    elif form.is_bound:
        error = form.first_error()

    def image_address(number: int) -> str:
        return reverse("surveys:case_image", args=[assignment.pk, item_id, number])

    context = evidence_context(survey, item, image_address) | _case_context(assignment, item, questions, form)
    return render(request, "surveys/case.html", context | {"error": error}, status=400 if error else 200)


@require_safe
@own_assignment
def image(request: HttpRequest, assignment: Assignment, item_id: int, number: int) -> HttpResponse:
    if not _cases(assignment, pk=item_id):
        return redirect("surveys:cases", assignment.pk)
    stored = get_object_or_404(Image, item=item_id, number=number)
    return HttpResponse(bytes(stored.webp), content_type="image/webp")


def _cases(assignment: Assignment, **conditions: object) -> list[Case]:
    return cases_for(assignment.expert_id, survey=assignment.survey_id, **conditions)


def _next_case(assignment: Assignment, after: int) -> HttpResponse:
    for one in _cases(assignment, pk__gt=after):
        if not one.is_recorded:
            return redirect("surveys:case", assignment.pk, one.item)
    return redirect("surveys:cases", assignment.pk)


def _case_context(
    assignment: Assignment, item: Item, questions: dict[int, Any], form: ConsensusForm
) -> dict[str, Any]:
    survey = assignment.survey
    seats = item.seats.filter(role__lte=Seat.Role.TIEBREAK).select_related("assignment__expert")
    votes = [
        (str(seat.assignment.expert), answer_words(survey, seat.choices), seat.note)
        for seat in seats.order_by("role")
        if seat.choices
    ]
    history = Consensus.objects.filter(decision__item=item).select_related("decision", "expert")
    latest = {one.decision.question: one for one in history.order_by("pk")}
    last = max(latest.values(), key=lambda one: one.pk, default=None)
    asked = []
    for number, question in questions.items():
        options = {posted_value(index): text for index, text in listed_choices(survey, number).items()}
        options[posted_value(None)] = NO_CONSENSUS
        recorded = posted_value(latest[number].choice) if number in latest else ""
        asked.append(
            {
                "name": f"q{number}",
                "text": question["text"],
                "votes": [(expert, words[number]) for expert, words, _ in votes],
                "options": options.items(),
                "is_searched": is_searched(question["choices"]),
                "recorded": options.get(recorded),
                "chosen": form.data.get(f"q{number}", recorded),
            }
        )
    return {
        "assignment": assignment,
        "survey": survey,
        "case": item.pk,
        "questions": asked,
        "notes": [(expert, note) for expert, _, note in votes if note],
        "record": last and {"expert": str(last.expert), "reason": last.reason, "given_at": last.given_at},
        "reason": form.data.get("reason", last.reason if last else ""),
        "max_note_length": MAX_NOTE_LENGTH,
    }
