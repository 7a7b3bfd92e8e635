"""Uses an installation as its admin would, and records what it shows in a form that releases can compare."""

import hashlib
import json
import re
from collections import deque
from contextlib import contextmanager
from html.parser import HTMLParser
from urllib.parse import urldefrag, urljoin

from django.db import transaction
from django.db.models import Q
from django.test import Client, override_settings

from labelaudit.accounts.models import User
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.models import Run
from labelaudit.jobs.models import Job
from surveys import api as surveys
from tests.support.processes import wait_for

EXPLAINED_ROW = 7
LEFT_OUT = ("/jobs/", "/static/", "/api/", "/accounts/me/tokens/")  # the last would list the visitor's token
# Studies and tables of new subjects have ids that a release may change.
UNSTABLE_ID = re.compile(r"(.*(?:/explanations/|[?&]upload=))(\d+)(.*)")
STUDY = re.compile(r".*/explanations/\d+/")
ROW = re.compile(r"/runs/\d+/rows/.+")
TIME_AGO = re.compile(r"(?<=Last answer )(now|.*? ago)")


class Visitor:
    def __init__(self, admin):
        self.client = self.client_for(admin)
        self.authorization = {"Authorization": f"Bearer {create_token(admin, 'visitor')}"}

    @staticmethod
    def client_for(user):
        client = Client(SERVER_NAME="localhost")
        client.force_login(user)
        return client

    def request_api(self, method, path, body=None):
        content = "" if body is None else json.dumps(body)
        return self.client.generic(
            method, f"/api/{path}", content, "application/json", headers=self.authorization
        )

    def api(self, method, path, body=None):
        reply = self.request_api(method, path, body)
        assert reply.status_code < 300, reply.text
        return reply.json()

    def submit(self, address, **fields):
        """Post a form and return the address that it leads to."""
        reply = self.client.post(address, fields)
        assert reply.status_code == 302, Page(reply.text).text
        return reply.url

    def steer(self, analysis, button):
        self.submit(f"/datasets/{analysis.dataset_id}/analyses/{analysis.pk}/", **{button: ""})


class Page(HTMLParser):
    """The `links` of a page, and the `text`, form `fields` and embedded `images` of its <main>."""

    def __init__(self, html):
        super().__init__()
        self.links, self.fields, self.images, self._words = [], [], [], []
        self._in_main, self._link, self._select = False, None, None
        self.feed(html)
        self.text = TIME_AGO.sub("some time ago", " ".join(self._words))

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self._in_main |= tag == "main"
        if tag == "a" and "href" in given:
            self._link = given | {"words": []}
            self.links.append(self._link)
        elif tag == "img" and given["src"].startswith("data:"):
            self.images.append(sha256(given["src"].encode()))
        elif tag == "select":
            self._select = given.get("name")
        elif tag == "option" and "selected" in given:
            self.fields.append(f"{self._select}={given.get('value')}")
        elif tag == "input" and given.get("type") != "hidden":
            is_ticked = "checked" in given
            if is_ticked or (given.get("value") and given.get("type") not in ("checkbox", "radio")):
                self.fields.append(f"{given.get('name')}={given.get('value', 'on')}")

    def handle_endtag(self, tag):
        self._in_main &= tag != "main"
        if tag == "a":
            self._link = None

    def handle_data(self, data):
        if self._in_main:
            self._words += data.split()
        if self._link:
            self._link["words"] += data.split()


class Crawler:
    """Pages go by address. An unstable id becomes `{1}`, `{2}`, ... in the order of the page that lists it.

    Downloads go by their page and link, as their addresses may change too.
    """

    def __init__(self, client):
        self.client, self.pages, self._ids = client, {}, {}

    def crawl(self, addresses):
        waiting = deque(addresses)
        while waiting:
            address = waiting.popleft()
            if (key := self.key(address)) not in self.pages:
                self.pages[key], found = self._visit(address)
                waiting += found
        return self.pages

    def key(self, address):
        if not (match := UNSTABLE_ID.fullmatch(address)):
            return address
        before, id, after = match.groups()
        seen = self._ids.setdefault(before, {})
        return f"{before}{{{seen.setdefault(id, len(seen) + 1)}}}{after}"

    def _get(self, address):
        # Looking can queue a job or add to the log, which later pages would show.
        with rolled_back():
            reply = self.client.get(address)
            return reply, reply.getvalue()

    def _visit(self, address):
        reply, content = self._get(address)
        if reply.status_code == 302:
            return {"status": 302, "leads_to": self.key(reply.url)}, [reply.url]
        page, found, downloads = Page(content.decode()), [], {}
        for link in page.links:
            name = link.get("download") or " ".join(link["words"])
            if link["href"].startswith("data:"):
                add_numbered(downloads, name, {"sha256": sha256(link["href"].encode())})
            elif target := followed_address(address, link):
                if download := self._download(target):
                    add_numbered(downloads, name, download)
                else:
                    found.append(target)
        row = f"{address}rows/{EXPLAINED_ROW}/"  # only a form leads there
        if STUDY.fullmatch(address) and self._get(row)[0].status_code == 200:
            found.append(row)
        shown = {"text": page.text, "fields": page.fields, "images": page.images, "downloads": downloads}
        return {"status": reply.status_code, **shown}, found

    def _download(self, address):
        if self.key(address) in self.pages:
            return None
        reply, content = self._get(address)
        saved_as = reply.get("Content-Disposition")
        return saved_as and {"saved_as": saved_as, "sha256": sha256(content)}


def followed_address(page, link):
    target = urldefrag(urljoin(page, link["href"])).url
    # Each further row would cost a search for counterfactuals and show nothing new.
    is_another_row = link.get("aria-label") in ("Previous row", "Next row") or ROW.fullmatch(target)
    if is_another_row or not target.startswith("/") or target.startswith(LEFT_OUT):
        return None
    return re.sub(r"&next=[^&]*", "", target)


def add_numbered(found, name, value):
    key, number = name, 1
    while key in found:
        number += 1
        key = f"{name} ({number})"
    found[key] = value


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def record(admin, earlier_pages=()):
    """All that the pages and the API show to this admin. It changes nothing. No worker may be running.

    `earlier_pages` are visited even if no link leads to them any more.
    """
    with rolled_back(), override_settings(MAIL_ENABLED=True):
        visitor = Visitor(User.objects.get(pk=admin.pk))
        admin.save(update_fields=["last_login"])  # or the People page would show today's date
        datasets = [f"datasets/{each['id']}" for each in visitor.api("GET", "datasets")]
        runs = [f"runs/{run}" for path in datasets for run in visitor.api("GET", path)["runs"]]
        paths = ["datasets", *datasets, *runs, *(f"{run}/results" for run in runs)]
        replies = {path: visitor.request_api("GET", path) for path in paths}
        crawler = Crawler(visitor.client)
        crawler.crawl(["/", *(f"/{run}/bundle/" for run in runs)])  # only a form leads to a bundle's page
        return {
            "pages": crawler.crawl(address for address in earlier_pages if "{" not in address),
            "api": {path: {"status": one.status_code, "body": one.json()} for path, one in replies.items()},
        }


def wait_for_worker():
    unfinished = Job.objects.filter(Q(state__in=Job.PENDING) | Q(then_due=True))
    wait_for(lambda: not unfinished.exists(), "the worker", patience=600)


def answer_everything(run_id):
    """Every expert picks the first class, so the outcome does not depend on the order of the items."""
    run = Run.objects.get(pk=run_id)
    for expert in (*run.experts.all(), run.tiebreaker):
        surveys.simulate_answers(run.survey_id, expert.pk, lambda item: [0] * len(run.label_names))


def finish_open_runs(admin, run_jobs):
    """Take each run that is under way to its end. Returns the SHA-256 of its corrected.csv by its id."""
    visitor = Visitor(admin)
    runs = list(Run.objects.exclude(state__in=Run.ENDED).order_by("pk"))
    for run in runs:
        if run.state == Run.State.APPROVAL:
            visitor.submit(f"/runs/{run.pk}/flags/", controls=run.controls)
    run_jobs()
    for run in runs:
        answer_everything(run.pk)
    run_jobs()
    exports = {
        str(run.pk): visitor.request_api("GET", f"runs/{run.pk}/exports/corrected.csv") for run in runs
    }
    assert all(reply.status_code == 200 for reply in exports.values())
    return {run: sha256(reply.getvalue()) for run, reply in exports.items()}
