from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import resolve_url
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRefresh

View = Callable[[HttpRequest], HttpResponse]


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
