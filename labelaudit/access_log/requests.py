"""Logs what signed-in people are sent. A new page or download is logged without knowing of this."""

from collections.abc import Callable
from urllib.parse import quote, urlencode

from django.http import HttpRequest, HttpResponseBase
from django.urls import ResolverMatch

from labelaudit.accounts import log
from labelaudit.accounts.log import Action
from labelaudit.accounts.models import User
from labelaudit.audits.models import Dataset
from surveys import api as surveys

# The only pages whose viewing is not logged. tests/site/test_access.py looks for cells in them.
WITHOUT_ROWS = (
    "/accounts/",
    "/healthz",
    "/jobs/",
    "access_log",
    "api:list_datasets",
    "audits:datasets",
    "audits:delete_dataset",
    "audits:progress",
    "audits:sharing",
    "surveys:inbox",
)
# The rest of a query is left out, since it could hold a cell's value.
POSITIONS = ("label", "upload", "row", "page")
LONGEST_PATH = 200

View = Callable[[HttpRequest], HttpResponseBase]


def log_requests(get_response: View) -> View:
    """The line is stored before the reply is sent, so nothing leaves that could not be logged."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        match = request.resolver_match
        if match and (action := _action(request, response, match)) and isinstance(request.user, User):
            place = _place(request, response, match)
            if action == Action.DOWNLOADED or not log.is_repeat(request.user, action, place):
                log.record(request.user, action, place, dataset=_dataset(match))
        return response

    return respond


def _action(request: HttpRequest, response: HttpResponseBase, match: ResolverMatch) -> Action | None:
    status = response.status_code
    if status in (403, 404):
        return Action.REFUSED
    if status in (204, 301, 302, 303, 401, 405) or status >= 500:
        return None
    if "attachment" in response.get("Content-Disposition", "") and not _is_picture(request, response):
        return Action.DOWNLOADED
    if any(request.path.startswith(entry) or match.view_name == entry for entry in WITHOUT_ROWS):
        return None
    return Action.VIEWED


def _place(request: HttpRequest, response: HttpResponseBase, match: ResolverMatch) -> str:
    """The items of a survey count as one place, as do the pictures of a dataset's pages."""
    path = quote(request.path)[:LONGEST_PATH]
    is_picture = _is_picture(request, response)
    if is_picture or ("assignment_id" in match.kwargs and "Content-Disposition" not in response):
        return "/".join(path.split("/")[:3]) + ("/ (pictures)" if is_picture else "/")
    numbers = {name: value for name in POSITIONS if (value := request.GET.get(name, "")[:12]).isdecimal()}
    return f"{path}?{urlencode(numbers)}" if numbers and response.status_code == 200 else path


def _is_picture(request: HttpRequest, response: HttpResponseBase) -> bool:
    """One that is fetched to be shown in a page."""
    asked, sent = request.headers.get("Accept", ""), response.get("Content-Type", "")
    return asked.startswith("image/") and sent.startswith("image/")


def _dataset(match: ResolverMatch) -> Dataset | None:
    datasets = Dataset.objects.select_related("owner").only("owner__username")
    named = match.kwargs
    # The API's addresses take any text here, and refuse it only later.
    for argument, field in ("dataset_id", "pk"), ("run_id", "runs__pk"):
        if str(named.get(argument)).isdecimal() and len(str(named[argument])) < 19:
            return datasets.filter(**{field: named[argument]}).first()
    if "assignment_id" in named:
        named = {"survey_id": surveys.survey_of(named["assignment_id"])}
    return datasets.filter(runs__survey_id=named["survey_id"]).first() if named.get("survey_id") else None
