"""One audit through the browser, step by step, and then each page."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

import pandas as pd
from playwright.sync_api import Page

from benchmarks.browser import Site, running_site
from labelaudit.server.startup import start_django
from tests.support import driving
from tests.support.processes import wait_for

PAGES = (
    "/",
    "/datasets/1/",
    *(f"/datasets/1/{page}/" for page in ("columns", "launch", "images", "sharing", "explanations")),
    *(f"/runs/1/{page}/" for page in ("progress", "flags", "results", "compare", "compare/add", "report")),
    *(f"/runs/1/counterfactuals/{page}" for page in ("", "settings/", "global/", "new-subject/")),
    "/accounts/people/",
    "/jobs/status/",
)


def time_web(table: pd.DataFrame, truth: pd.Series, runs: int) -> None:
    with running_site() as site:
        start_django()
        table.to_csv(site.folder / "table.csv", index=False)
        _audit(site, truth)
        _exports_and_explanations(site)
        first = {path: _page_ms(site.admin, path) for path in PAGES}
        _copy_run(runs - 1)
        for path in PAGES:
            print(f"{path}: {first[path]:.0f} ms, with {runs} runs {_page_ms(site.admin, path):.0f} ms")


def _audit(site: Site, truth: pd.Series) -> None:
    from labelaudit.audits.models import Run
    from labelaudit.audits.runs.files import load_item_rows
    from surveys import api as surveys

    admin = site.admin
    with _step(site, "upload to preview"):
        driving.upload(admin, site.folder / "table.csv")
    driving.confirm_roles(admin, subject="id", label="label")
    with _step(site, "launch to open survey"):
        driving.launch_audit(admin)
    with _step(site, "confident fits, while the survey is open"):
        _wait_for_workers()

    run = Run.objects.get()
    expert, *_ = pages = [site.new_page() for _ in range(3)]
    driving.accept_invitations(admin, pages)
    start = expert.get_by_role("link", name="Start").get_attribute("href")
    for name, path in {"inbox": "/surveys/", "item": f"{start}1/", "answers": f"{start}answers/"}.items():
        print(f"expert's {name}: {_page_ms(expert, path):.0f} ms")

    rows, codes = load_item_rows(run), (truth == "yes").astype(int).tolist()
    print(f"{len(rows)} items")
    for person in run.experts.all():
        surveys.simulate_answers(run.survey_id, person.pk, lambda item: [codes[rows[item]]], hand_in=False)
    with _step(site, "both hand-ins to results"):
        for person in run.experts.all():
            surveys.simulate_answers(run.survey_id, person.pk, lambda item: [])
        admin.get_by_role("link", name="Open the report").wait_for()


def _exports_and_explanations(site: Site) -> None:
    from labelaudit.audits.results.actions import EXPORTS

    admin = site.admin
    with _step(site, "exports that are prepared in advance"):
        _wait_for_workers()
    for name in EXPORTS:
        with _step(site, f"download {name}"):
            while not admin.request.get(f"/runs/1/exports/{name}").url.endswith(name):
                _wait_for_workers()
    with _step(site, "download the Word report"):
        while not admin.request.get("/runs/1/report.docx").url.endswith(".docx"):
            _wait_for_workers()
    with _step(site, "counterfactuals, first visit"):
        admin.goto("/runs/1/counterfactuals/")
        admin.get_by_role("heading", name=re.compile(r"^Row \d+")).wait_for()
    for path, button in {
        "/runs/1/bundle/": "Make the bundle",
        "/runs/1/counterfactuals/global/": "Run the analysis",
        "/datasets/1/explanations/": "Start the study",
    }.items():
        admin.goto(path)
        with _step(site, button.lower()):
            with admin.expect_navigation():
                admin.get_by_role("button", name=button).click()
            _wait_for_workers()


def _wait_for_workers() -> None:
    from labelaudit.jobs.models import Job

    busy = Job.objects.filter(state__in=Job.PENDING) | Job.objects.filter(then_due=True)
    wait_for(lambda: not busy.exists(), "the workers", patience=1200)
    assert not Job.objects.filter(state=Job.State.FAILED).values_list("title", "error")


def _copy_run(times: int) -> None:
    """Copies of the finished run's record and jobs. Training them all would measure nothing more."""
    from labelaudit.audits.models import Run
    from labelaudit.jobs.models import Job

    run = Run.objects.get()
    jobs, experts = list(Job.objects.filter(scope=run.scope)), list(run.experts.all())
    for number in range(2, times + 2):
        run.pk, run.survey_id, run.number = None, None, number
        run.save()
        run.experts.set(experts)
        for job in jobs:
            job.pk, job.scope = None, run.scope
        Job.objects.bulk_create(jobs)


def _page_ms(page: Page, path: str) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        assert page.request.get(path).ok, path
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


@contextmanager
def _step(site: Site, name: str) -> Iterator[None]:
    memory, ended = [0.0], threading.Event()

    def watch() -> None:
        while not ended.wait(0.5):
            memory.append(_megabytes(site.server.process.pid))

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    yield
    ended.set()
    print(f"{name}: {time.perf_counter() - start:.2f} s, {max(memory):.0f} MB", flush=True)


def _megabytes(pid: int) -> float:
    """Of a process and all below it, with shared pages counted once."""
    with suppress(OSError):
        own = re.findall(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[0]
        below = [
            pid for file in Path(f"/proc/{pid}/task").glob("*/children") for pid in file.read_text().split()
        ]
        return int(own) / 1024 + sum(_megabytes(int(child)) for child in below)
    return 0
