"""Time a simulated expert's answers while a large synthetic table is uploaded, read, backed up and deleted.

On SQLite, where everything that writes takes turns.
"""

import argparse
import io
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd

from benchmarks.installation import Installation, installed
from tests.support.processes import Command, wait_for

MB = 2**20
COLUMNS = 30
SECONDS_BETWEEN_ANSWERS = 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=480)
    args = parser.parse_args()
    with installed(shared=False) as site:
        answer, made = _an_expert(site), {}
        site.upload(pd.DataFrame({"x": range(40), "label": ["a", "b"] * 20}), ["label"])  # the worker is up

        def show() -> dict:
            time.sleep(0.5)
            return site.api("GET", f"datasets/{made['id']}")

        def back_up() -> None:
            backup = Command("backup", str(site.folder / "backup.zip"), log=site.folder / "backup.log")
            assert backup.process.wait() == 0, backup.output

        body = _form(args.megabytes)
        for name, operation in {
            "nothing": lambda: time.sleep(5),
            "upload": lambda: made.update(_upload(site, body)),
            "read": lambda: wait_for(lambda: show()["state"] == "read", "the table to be read"),
            "backup": back_up,
            "delete": lambda: site.api("DELETE", f"datasets/{made['id']}"),
        }.items():
            seconds, waits = _answer_during(operation, answer)
            print(
                f"{name:8} {seconds:5.1f} s; {len(waits)} answers, median {np.median(waits) * 1000:.0f} ms, "
                f"slowest {max(waits) * 1000:4.0f} ms ({max(waits) / seconds:.1%}); {_sizes(site.folder)}",
                flush=True,
            )


def _an_expert(site: Installation) -> Callable[[], object]:
    from benchmarks.surveys.expert import Expert
    from benchmarks.surveys.seeding import create_experts, items_of, open_survey
    from surveys.models import Assignment

    rows, people = pd.DataFrame({"x": range(10_000)}), create_experts(3)
    open_survey(rows, items_of(rows), people)
    expert = Expert(site.web.url, Assignment.objects.get(expert=people[0]))
    return lambda: expert.answer_and_next(0)


def _form(megabytes: int) -> list[bytes]:
    lines = io.BytesIO()
    np.savetxt(lines, np.random.default_rng(0).random((MB // (10 * COLUMNS), COLUMNS)), "%.7f", ",")
    start = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="large.csv"\r\n\r\n'
    header = ",".join(f"x{number}" for number in range(COLUMNS)).encode() + b"\n"
    return [start, header, *[lines.getvalue()] * megabytes, b"\r\n--cut--\r\n"]


def _upload(site: Installation, body: list[bytes]) -> dict:
    headers = {
        "Authorization": f"Bearer {site.token}",
        "Content-Type": "multipart/form-data; boundary=cut",
        "Content-Length": str(sum(map(len, body))),
    }
    with urlopen(Request(f"{site.web.url}/api/datasets", body, headers)) as response:
        return json.load(response)


def _answer_during(operation: Callable[[], object], answer: Callable[[], object]) -> tuple[float, list]:
    waits, started = [], time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        ended = pool.submit(lambda: (operation(), time.perf_counter())[1])
        while not (waits and ended.done()):
            sent = time.perf_counter()
            answer()
            waits.append(time.perf_counter() - sent)
            time.sleep(SECONDS_BETWEEN_ANSWERS)
    return ended.result() - started, waits


def _sizes(folder: Path) -> str:
    sizes = [(folder / f"home/labelaudit.sqlite3{end}").stat().st_size / MB for end in ("", "-wal")]
    return "database {:.0f} MB, its log {:.0f} MB".format(*sizes)


if __name__ == "__main__":
    main()
