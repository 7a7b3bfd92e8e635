"""Start the web application with example data: one finished audit, and two that wait for your answers.

It prints sign-in links for an admin and three experts. Its data is kept in LABELAUDIT_HOME, which
for the demo defaults to ~/.labelaudit-demo; delete that folder to start afresh."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from labelaudit.cli.serve import add_browser_arguments
from labelaudit.server.web import serve


def add_arguments(parser: ArgumentParser) -> None:
    add_browser_arguments(parser)


def run(args: Namespace) -> None:
    os.environ["LABELAUDIT_HOME"] = os.environ.get("LABELAUDIT_HOME") or str(Path.home() / ".labelaudit-demo")
    serve(host="127.0.0.1", port=args.port, open_browser=not args.no_browser, prepare=_offer_links)


def _offer_links(site: str) -> str:
    from labelaudit.accounts.links import sign_in_link
    from labelaudit.audits.models import Run
    from labelaudit.demo.people import demo_admin, panel

    admin = demo_admin()
    experts = panel(admin, "expert")
    if not Run.objects.filter(state=Run.State.DONE).exists():
        print("Running the example audits, which takes a few seconds...", flush=True)
        from labelaudit.demo.audits import add_example_audits

        add_example_audits(admin, experts)
    links = {person.username: site + sign_in_link(person, reusable=True) for person in [admin, *experts]}
    print("\nSign in with these links. Use a private window to be two people at once.\n")
    for name, link in links.items():
        print(f"  {name:<11} {link}")
    print("\nexpert-1 and expert-2 have a survey waiting; expert-3 breaks their ties.\n")
    return next(iter(links.values()))
