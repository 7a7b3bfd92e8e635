"""Answering a part and handing it in. Items are addressed by their place in the expert's own order."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from surveys import lifecycle
from surveys.answering import ANY_VIEWING, next_unanswered, save_answer
from surveys.forms import AnswerForm
from surveys.models import Assignment, Image, Seat
from surveys.presentation import answer_words, item_context
from surveys.records import SurveyError
from surveys.views.access import open_assignment

ANSWERS_PER_PAGE = 100


@require_safe
@open_assignment
def start(request: HttpRequest, assignment: Assignment) -> HttpResponse:
    if assignment.part_answered:
        return redirect(_address(assignment, next_unanswered(assignment, assignment.last_position)))
    context = {"assignment": assignment, "survey": assignment.survey, "first": assignment.handed_in + 1}
    return render(request, f"surveys/{'next_part' if assignment.handed_in else 'start'}.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@open_assignment
def item(request: HttpRequest, assignment: Assignment, position: int) -> HttpResponse:
    if request.method == "POST":
        return _answer(request, assignment, position)
    seat = assignment.seats.select_related("item").get(position=position)
    if _is_from_script(request):
        return _next_page(request, assignment, seat)
    return render(request, "surveys/item.html", item_context(assignment, seat))


@require_safe
@open_assignment
def skip(request: HttpRequest, assignment: Assignment, position: int) -> HttpResponse:
    seat = next_unanswered(assignment, position)
    if seat and seat.position == position:
        messages.info(request, "This is the last item left. If you cannot judge it, choose “Cannot assess”.")
        if _is_from_script(request):
            return JsonResponse({"address": _address(assignment, seat)})
    return _next_page(request, assignment, seat)


@require_safe
@open_assignment
def image(request: HttpRequest, assignment: Assignment, position: int, number: int) -> HttpResponse:
    stored = get_object_or_404(
        Image, item__seats__assignment=assignment, item__seats__position=position, number=number
    )
    return HttpResponse(bytes(stored.webp), content_type="image/webp")


@require_safe
@open_assignment
def review(request: HttpRequest, assignment: Assignment) -> HttpResponse:
    page = Paginator(assignment.open_positions, ANSWERS_PER_PAGE).get_page(request.GET.get("page"))
    seats = assignment.seats.filter(position__range=(page[0], page[-1])).order_by("position")
    rows = [
        {
            "position": position,
            "number": position - assignment.handed_in,
            "answers": choices and answer_words(assignment.survey, choices),
            "note": note,
        }
        for position, choices, note in seats.values_list("position", "choices", "note")
    ]
    context = {"assignment": assignment, "survey": assignment.survey, "page": page, "rows": rows}
    return render(request, "surveys/review.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@open_assignment
def hand_in(request: HttpRequest, assignment: Assignment) -> HttpResponse:
    """Signing in after a refused hand-in may lead here with a GET."""
    if request.method != "POST":
        return redirect("surveys:review", assignment.pk)
    after = request.POST.get("after", "")
    try:
        lifecycle.hand_in(assignment, int(after[:10]) if after.isdecimal() else None)
    except SurveyError as error:
        messages.error(request, str(error))
        return redirect("surveys:review", assignment.pk)
    return redirect("surveys:start", assignment.pk)


def _answer(request: HttpRequest, assignment: Assignment, position: int) -> HttpResponse:
    form = AnswerForm(request.POST, assignment.survey.questions)
    if not form.is_valid():
        return _refusal(request, assignment, position, form.first_error(), status=400)
    given = form.cleaned_data
    try:
        save_answer(
            assignment,
            position,
            form.choices(),
            note=given["note"],
            seconds=given["seconds"],
            submission=given["submission"],
            revision=given["revision"] or 0,
            replaces=given["replaces"] if "replaces" in request.POST else ANY_VIEWING,
        )
    except SurveyError as error:
        return _refusal(request, assignment, position, str(error), status=409)
    if not assignment.is_open or position not in assignment.open_positions:  # a late duplicate
        address = reverse("surveys:start", args=[assignment.pk])
        return JsonResponse({"address": address}) if _is_from_script(request) else redirect(address)
    words = answer_words(assignment.survey, form.choices())
    saved = {"previous": position, "saved": words, "saved_number": position - assignment.handed_in}
    return _next_page(request, assignment, next_unanswered(assignment, position), **saved)


def _next_page(
    request: HttpRequest, assignment: Assignment, seat: Seat | None, **more: object
) -> HttpResponse:
    """The page's script gets the item in the same response; a plain form or link gets a redirect."""
    address = _address(assignment, seat)
    if not _is_from_script(request):
        return redirect(address)
    if seat is None:
        return JsonResponse({"address": address})
    html = render_to_string("surveys/_item.html", item_context(assignment, seat) | more, request)
    return JsonResponse({"address": address, "html": html})


def _refusal(
    request: HttpRequest, assignment: Assignment, position: int, reason: str, status: int
) -> HttpResponse:
    if _is_from_script(request):
        return JsonResponse({"reason": reason}, status=status)
    context = {"assignment": assignment, "position": position, "reason": reason}
    return render(request, "surveys/not_saved.html", context, status=status)


def _is_from_script(request: HttpRequest) -> bool:
    return request.headers.get("Accept") == "application/json"


def _address(assignment: Assignment, seat: Seat | None) -> str:
    if seat is None:
        return reverse("surveys:review", args=[assignment.pk])
    return reverse("surveys:item", args=[assignment.pk, seat.position])
