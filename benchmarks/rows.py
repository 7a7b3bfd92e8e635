"""Time the list of rows and a row's page on a large synthetic table, with simulated experts.

Requests go through Django's test client to SQLite. The audit is kept in the folder, and made only once.
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np

from labelaudit.server.startup import start_django
from pipelines.examples import posture_table

LABEL = "hyperkyphosis"
PANEL = ["expert-1", "expert-2", "expert-3"]
WORDS = "left right knee hip back neck mild sharp dull pain stiff after before running sitting lifting night"
REPEATS, PROBED_ROWS = 5, 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--rows", type=int, default=700_000)
    options = parser.parse_args()
    os.environ.update(LABELAUDIT_HOME=options.folder, LABELAUDIT_URL="", DATABASE_URL="", REDIS_URL="")
    start_django()
    from django.core.management import call_command

    from labelaudit.audits.models import Run

    call_command("migrate", verbosity=0)
    if not Run.objects.exists():
        _audit(options.rows)
    _time_pages()
    _check_similar_rows()


def _audit(rows: int) -> None:
    from labelaudit.accounts.models import User
    from labelaudit.audits.datasets.actions import create_dataset
    from labelaudit.audits.datasets.files import load_table
    from labelaudit.audits.runs.files import load_item_rows
    from labelaudit.audits.runs.launch import launch
    from labelaudit.audits.runs.options import Launch
    from pipelines.roles.proposal import propose_for_experts
    from pipelines.roles.record import RoleOptions
    from surveys import api as surveys
    from surveys.models import Seat

    example, random = posture_table(seed=1, subjects=rows), np.random.default_rng(0)
    remarks = [" ".join(words) for words in random.choice(WORDS.split(), (rows, 8)).tolist()]
    table = example.table.drop(columns="hyperlordosis").assign(person=np.arange(rows) // 3, remark=remarks)
    admin = User.objects.create_user("admin", is_admin=True)
    dataset = create_dataset(admin, "synthetic.csv", table.to_csv(index=False).encode())
    _work()
    dataset.refresh_from_db()
    roles = RoleOptions([LABEL], id=example.id, group="person", features=example.features)
    dataset.roles = propose_for_experts(load_table(dataset), roles, dataset.input).roles
    dataset.save()
    run = launch(dataset, admin, Launch(experts=PANEL[:2], tiebreaker=PANEL[2]))
    _work()
    run.refresh_from_db()
    items, codes = load_item_rows(run), (example.truth[LABEL] == "yes").astype(int).tolist()
    for person in run.experts.all():
        surveys.simulate_answers(run.survey_id, person.pk, lambda item: [codes[items[item]]])
    Seat.objects.filter(position__lte=1000).update(note="A borderline case")
    _work()


def _work() -> None:
    from labelaudit.audits.runs.lifecycle import advance_due
    from labelaudit.jobs.execution import run_waiting_jobs
    from labelaudit.jobs.models import Lane

    advance_due()
    while sum(run_waiting_jobs(lane, "benchmark") for lane in Lane):
        pass


def _time_pages() -> None:
    from django.test import Client

    from labelaudit.audits.analyses.actions import discard
    from labelaudit.audits.models import Run
    from labelaudit.audits.requests import RowIndex
    from labelaudit.audits.rows.actions import row_index
    from labelaudit.audits.rows.addresses import address_of
    from labelaudit.audits.rows.records import RowQuery
    from labelaudit.jobs import files

    run, client = Run.objects.get(), Client(SERVER_NAME="localhost")
    client.force_login(run.launched_by)
    discard(row_index(run))
    index, rows = row_index(run), run.dataset.rows
    print(f"{rows:,} rows, {run.sent.flagged + run.sent.controls:,} items")
    _report("preparing the rows", _work, 1)
    print(f"{files.size(index.scope, RowIndex.file) / 2**20:.0f} MB")

    def get(address: str) -> None:
        assert b"prepared once" not in (reply := client.get(address)).content and reply.status_code == 200

    client.get(f"/runs/{run.pk}/rows/0/")  # the imports
    _report("first list after a hand-in", partial(get, address_of(run, RowQuery())), 1)
    for name, query in {
        "list": RowQuery(),
        "last page": RowQuery(page=rows),
        "changed": RowQuery(show="changed", given="yes"),
        "with notes": RowQuery(show="notes"),
        "all by suspicion": RowQuery(order="suspicion"),
        "an id": RowQuery(search=f"S{rows - 1}"),
        "a number": RowQuery(search="47.3"),
        "a phrase": RowQuery(search="sharp knee pain"),
        "a note": RowQuery(search="borderline"),
        "one letter": RowQuery(search="e"),
    }.items():
        _report(name, partial(get, address_of(run, query)))
    _report("a row's page", partial(get, f"/runs/{run.pk}/rows/{rows // 2}/"))


def _check_similar_rows() -> None:
    from labelaudit.audits.models import Run
    from labelaudit.audits.rows.actions import row_index
    from labelaudit.audits.rows.ledger import Ledger
    from labelaudit.audits.runs.files import load_data
    from pipelines.rows.points import points_of
    from pipelines.rows.similar import most_similar

    run = Run.objects.get()
    shelf, points = (
        Ledger(run, row_index(run).scope).shelf,
        points_of(load_data(run).features, run.input, [], []),
    )
    found = []
    for row in np.random.default_rng(0).choice(len(points), PROBED_ROWS):
        nearest = np.argpartition(((points - points[row]) ** 2).sum(axis=1), 6)[:6]
        found.append(np.isin(most_similar(shelf, row, 5, np.array([row])), nearest))
    print(f"similar rows that are among the five nearest: {np.mean(found):.0%}")


def _report(name: str, action: Callable[[], None], repeats: int = REPEATS) -> None:
    times = []
    for _ in range(repeats):
        clock, cpu = time.perf_counter(), time.process_time()
        action()
        times.append((time.perf_counter() - clock, time.process_time() - cpu))
    clock, cpu = map(median, zip(*times, strict=True))
    print(f"{name}: {clock:.2f} s, of which CPU {cpu:.2f} s", flush=True)


if __name__ == "__main__":
    main()
