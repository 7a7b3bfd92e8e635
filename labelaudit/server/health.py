from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from labelaudit.jobs.disk import database_is_full


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    """200 while answers can be stored. That takes the database, but no broker and no worker."""
    if database_is_full():
        return HttpResponse("disk full\n", content_type="text/plain", status=503)
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return HttpResponse("database unreachable\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
