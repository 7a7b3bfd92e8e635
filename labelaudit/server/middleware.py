from collections.abc import Callable
from contextlib import suppress
from zoneinfo import ZoneInfo

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import resolve_url
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRefresh

from labelaudit.jobs.disk import no_room
from labelaudit.server.uploads import NO_ROOM

View = Callable[[HttpRequest], HttpResponse]


def refuse_unusable(get_response: View) -> View:
    """An address with NUL, which PostgreSQL cannot look up, or an upload that was dropped as it came."""

    def respond(request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            raise Http404
        if f"HTTP_{NO_ROOM}" in request.META:
            raise no_room()
        return get_response(request)

    return respond


def local_time(get_response: View) -> View:
    """Show times in the browser's zone, which site.js keeps in a cookie."""

    def respond(request: HttpRequest) -> HttpResponse:
        zone = None
        with suppress(KeyError, ValueError, OSError):
            zone = ZoneInfo(request.COOKIES["timezone"][:100])
        with timezone.override(zone):
            return get_response(request)

    return respond


def no_store(get_response: View) -> View:
    """Keep patient data out of browser and proxy caches. Static files are answered before this."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        add_never_cache_headers(response)
        return response

    return respond


def whole_page_follows(get_response: View) -> View:
    """Reload a page that updates itself once its reader is signed out, or its subject is gone."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.htmx:  # type: ignore[attr-defined]
            if response.get("Location", "").startswith(resolve_url(settings.LOGIN_URL)):
                return HttpResponseClientRefresh()
            if request.method == "GET" and response.status_code in (403, 404):
                response["HX-Refresh"] = "true"
        return response

    return respond
