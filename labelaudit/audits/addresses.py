"""What a page takes from its address."""

from django.http import Http404, HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from labelaudit.audits.models import Run


def label_position(request: HttpRequest, run: Run, default: int = 1) -> int:
    """`?label=2` is the second label column, whose position is 1."""
    return query_number(request, "label", len(run.label_names), default) - 1


def query_number(request: HttpRequest, name: str, highest: int, default: int = 1) -> int:
    """A number from 1 to `highest` in the address."""
    return whole_number(request.GET.get(name, str(default)), highest)


def whole_number(text: str, highest: int) -> int:
    try:
        number = int(text)
    except ValueError:
        raise Http404 from None
    if not 1 <= number <= highest:
        raise Http404
    return number


def way_back(request: HttpRequest) -> str:
    """The address in `next`, if it is on this site."""
    back = request.GET.get("next", "")
    return back if back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None) else ""
