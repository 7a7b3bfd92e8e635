"""A throwaway installation made of real processes, whose database this process shares."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import Request, urlopen

import pandas as pd

from labelaudit.server.startup import exit_on_signals, start_django
from tests.support.processes import Command, Server, wait_for
from tests.support.services import Postgres, Redis, shared_services

EXPERTS, TIEBREAKER = ["expert-1", "expert-2"], "expert-3"
# Workers repeat a transaction that timed out while the machine was suspended; a benchmark could not.
SURVIVE_SUSPENSION = "?options=-cidle_in_transaction_session_timeout%3D0"


@dataclass
class Installation:
    folder: Path
    web: Server
    token: str
    database: Postgres | None
    broker: Redis | None
    workers: list[Command] = field(default_factory=list)

    def add_worker(self, *arguments: str) -> Command:
        """With a home folder of its own, as on another host."""
        home = self.folder / f"worker-{len(self.workers)}"
        variables = {"LABELAUDIT_HOME": str(home), "DATABASE_URL": self.database.url}
        worker = Command("worker", *arguments, log=home.with_suffix(".log"), **variables)
        self.workers.append(worker)
        return worker

    def api(self, method: str, path: str, body: object = None) -> dict:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        with urlopen(Request(f"{self.web.url}/api/{path}", data, headers, method=method)) as response:
            return json.loads(response.read() or "{}")

    def upload(self, table: pd.DataFrame, labels: list[str]) -> int:
        from labelaudit.accounts.models import User
        from labelaudit.audits.datasets.actions import create_dataset

        content = table.to_csv(index=False).encode()
        dataset = create_dataset(User.objects.get(is_admin=True), "synthetic.csv", content)
        address = f"datasets/{dataset.pk}"
        wait_for(lambda: self.api("GET", address)["state"] != "reading", "the table to be read", patience=600)
        self.api("PUT", f"{address}/columns", {"labels": labels})
        return dataset.pk

    def launch(self, dataset_id: int, **settings: object) -> int:
        body = {"experts": EXPERTS, "tiebreaker": TIEBREAKER, **settings}
        return self.api("POST", f"datasets/{dataset_id}/runs", body)["id"]

    def logs(self) -> str:
        return "".join(process.output for process in [self.web, *self.workers])


@contextmanager
def installed(*, shared: bool, **variables: str) -> Iterator[Installation]:
    """Once a process, since Django reads its settings once. A shared installation starts without workers."""
    exit_on_signals()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="labelaudit-benchmark-")))
        database, broker = stack.enter_context(shared_services()) if shared else (None, None)
        os.environ.update(
            LABELAUDIT_HOME=str(folder / "home"),
            LABELAUDIT_URL="",
            DATABASE_URL=database.url + SURVIVE_SUSPENSION if database else "",
            REDIS_URL=broker.url if broker else "",
            EMAIL_URL="",
            **variables,
        )
        web = Server("serve", *(["--no-worker"] if shared else []), log=folder / "web.log")
        stack.callback(web.stop)
        start_django()
        from labelaudit.accounts.models import User
        from labelaudit.accounts.tokens import create_token

        token = create_token(User.objects.create_user("admin", is_admin=True), "benchmark")
        site = Installation(folder, web, token, database, broker)
        stack.callback(lambda: [worker.stop() for worker in site.workers])
        try:
            yield site
        except BaseException:
            print(site.logs()[-5000:])
            raise
