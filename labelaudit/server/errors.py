import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from labelaudit.jobs.disk import DISK_FULL, is_disk_full

INSUFFICIENT_STORAGE = 507
FOR_EXPERTS = "The server's disk is full. Tell whoever runs this survey, and send again later."


def server_error(request: HttpRequest) -> HttpResponse:
    if not is_disk_full(sys.exception()):
        return defaults.server_error(request)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": DISK_FULL}, status=INSUFFICIENT_STORAGE)
    if request.headers.get("Accept") == "application/json":  # an answer, sent by its page's script
        return JsonResponse({"reason": FOR_EXPERTS}, status=INSUFFICIENT_STORAGE)
    return HttpResponse(render_to_string("507.html"), status=INSUFFICIENT_STORAGE)
