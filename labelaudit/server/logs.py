"""Log lines that say where something failed without repeating what users sent."""

import logging
import os
import traceback

from django.http import HttpRequest


class PrivateFormatter(logging.Formatter):
    """Leaves out addresses, which can hold tokens, and exception messages, which can quote cells."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        request = getattr(record, "request", None)
        if isinstance(request, HttpRequest):
            route = f"/{request.resolver_match.route}" if request.resolver_match else "an unknown address"
            record.message = f"{getattr(record, 'status_code', 'Error')} for {request.method} {route}"
        elif record.exc_info and record.name.startswith(("waitress", "celery.app.trace")):
            record.message = str(record.msg)  # the library's wording, without the values it would fill in
        return super().formatMessage(record)

    def formatException(self, exc_info: tuple) -> str:
        error = exc_info[1]
        reports: list[str] = []
        while error is not None and len(reports) < 3:
            frames = "".join(traceback.format_tb(error.__traceback__))
            number = error.errno if isinstance(error, OSError) else None
            cause = f": {os.strerror(number)}" if isinstance(number, int) else ""
            reports.append(f"{frames}{type(error).__module__}.{type(error).__qualname__}{cause}")
            error = error.__cause__
        return "\ncaused by\n".join(reports)
