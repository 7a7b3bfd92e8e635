from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.utils.module_loading import import_string


def on_first_use(name: str) -> Callable[..., HttpResponseBase]:
    """For views that need pandas or SciPy, which would triple the time that the server takes to start."""

    def view(request: HttpRequest, **arguments: int) -> HttpResponseBase:
        return import_string(name)(request, **arguments)

    return view
