from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from labelaudit.jobs import files

CSV = "text/csv; charset=utf-8"


def attachment(save_as: str) -> dict[str, str | None]:
    return {"Content-Disposition": content_disposition_header(True, save_as)}


def download(scope: str, name: str, *, content_type: str, save_as: str) -> StreamingHttpResponse:
    """A stored file as an attachment, sent chunk by chunk."""
    return StreamingHttpResponse(files.stream(scope, name), content_type, headers=attachment(save_as))
