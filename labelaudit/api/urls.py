import re
from typing import Any

import pydantic_core
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.urls import path
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.parser import Parser
from ninja.renderers import JSONRenderer
from ninja.security import HttpBearer

from labelaudit.accounts.models import User
from labelaudit.accounts.tokens import TokenExpired, admin_with_token
from labelaudit.api import access_log, datasets, panels, rows, runs, versions
from pipelines.errors import InputError

DESCRIPTION = """\
Upload a table, confirm its columns, launch a run, follow it, and fetch its results and exports.
Make a token under your name in the top bar, on the tab *API tokens*. The API takes no cookies.

A dataset's `state` is `reading`, then `read`, then `confirmed`. It is `failed` with an `error`, or `question`
if the file can be read in several ways. A run's is `training`, perhaps `approval`, then `reviewing`,
`scoring` and `done`, or else `failed` or `cancelled`. An undefined score is null."""


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        try:
            admin = admin_with_token(token)
        except TokenExpired:
            raise HttpError(401, "This token has expired. Make a new one.") from None
        if admin:
            request.user = admin  # where the pages' access checks look
        return admin


class StrictParser(Parser):
    """Refuses lone surrogates and NUL, which databases cannot store. A null is an option left out."""

    def parse_body(self, request: HttpRequest) -> Any:
        if not isinstance(body := pydantic_core.from_json(request.body), dict):
            return body
        for key, value in body.items():
            if re.search(rb"(?<!\\)(\\\\)*\\u0000", pydantic_core.to_json(value)):
                raise InputError(f"{key}: Text cannot hold NUL.")
        return {key: value for key, value in body.items() if value is not None}


class StrictRenderer(JSONRenderer):
    """An undefined score is null: NaN is not JSON."""

    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> bytes:
        return pydantic_core.to_json(data, inf_nan_mode="null")


api = NinjaAPI(
    title="labelaudit API",
    version="1",
    description=DESCRIPTION,
    urls_namespace="api",
    auth=Token(),
    parser=StrictParser(),
    renderer=StrictRenderer(),
)
api.add_router("", datasets.router)
api.add_router("", rows.router)
api.add_router("", versions.router)
api.add_router("", panels.router)  # before the runs' catch-all for actions
api.add_router("", runs.router)
api.add_router("", access_log.router)


@api.exception_handler(InputError)
def explain_bad_input(request: HttpRequest, error: InputError) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=422)


@api.exception_handler(ValidationError)
def explain_bad_request(request: HttpRequest, error: ValidationError) -> HttpResponse:
    causes = (f"{each['loc'][-1]}: {each['msg'].removeprefix('Value error, ')}" for each in error.errors)
    return explain_bad_input(request, InputError(" ".join(causes)))


@api.exception_handler(HttpError)
@api.exception_handler(PermissionDenied)
def explain_refusal(request: HttpRequest, error: Exception) -> HttpResponse:
    if isinstance(error.__cause__, InputError):  # the parser's, which django-ninja wraps
        return explain_bad_input(request, error.__cause__)
    return api.create_response(request, {"detail": str(error)}, status=getattr(error, "status_code", 403))


urlpatterns = [path("", api.urls)]
