"""Start the web application and its workers. Nothing else needs to be installed or running.

Data is kept in LABELAUDIT_HOME (default ~/.labelaudit). A shared server also sets LABELAUDIT_URL,
DATABASE_URL and REDIS_URL."""

from argparse import ArgumentParser, Namespace

from labelaudit.server.web import serve


def add_browser_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default 8000; 0 picks a free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser window")


def add_arguments(parser: ArgumentParser) -> None:
    add_browser_arguments(parser)
    parser.add_argument("--host", default="127.0.0.1", help="where to listen (default: this machine only)")
    parser.add_argument("--no-worker", action="store_true", help="leave all jobs to `labelaudit worker`")


def run(args: Namespace) -> None:
    serve(
        host=args.host,
        port=args.port,
        open_browser=not args.no_browser,
        with_worker=not args.no_worker,
        prepare=_offer_first_admin,
    )


def _offer_first_admin(site: str) -> str:
    from labelaudit.accounts.links import first_admin_link

    if link := first_admin_link():
        print(f"Create the first admin account with this link. It works once.\n\n  {site}{link}\n")
    return f"{site}{link or '/'}"
