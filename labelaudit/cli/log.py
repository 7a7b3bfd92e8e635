"""Print the whole access log as CSV, oldest line first.
Run it with the server's LABELAUDIT_HOME and DATABASE_URL.

Its columns are time (UTC), actor (empty for a visitor, the mail job or a command), action, detail (the page
or file), person (whose account it concerns), dataset (its number), owner (at the time) and address (IP)."""

import sys
from argparse import ArgumentParser, Namespace
from datetime import date

from labelaudit.server.startup import database_errors_explained, start_django


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--since", type=day, metavar="YYYY-MM-DD", help="only from this day on")
    parser.add_argument("--dataset", type=int, metavar="NUMBER", help="only about this dataset")
    parser.add_argument("--person", default="", metavar="USERNAME", help="only by or about this person")


def day(text: str) -> date:
    """argparse names this function when it refuses a value."""
    return date.fromisoformat(text)


def run(args: Namespace) -> None:
    start_django()
    from labelaudit.access_log.entries import as_csv, narrowed
    from labelaudit.accounts.models import Access
    from labelaudit.server.schema import require_up_to_date

    with database_errors_explained():
        require_up_to_date()
        sys.stdout.writelines(as_csv(narrowed(Access.objects.all(), args.since, args.dataset, args.person)))
