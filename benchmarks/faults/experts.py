"""Simulated experts who answer over HTTP and, as people would, send again what was not acknowledged."""

import json
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from urllib.error import HTTPError
from uuid import uuid4

from django.db import connection
from django.urls import reverse

from benchmarks.surveys.expert import Expert
from labelaudit.audits.models import Run
from labelaudit.audits.runs.files import load_item_rows
from surveys.models import Answer, Assignment
from tests.support.processes import wait_for


class Panel:
    def __init__(self, url: str, run: Run) -> None:
        self.url, self.run, self.rows = url, run, load_item_rows(run)
        self.acknowledged: list[tuple[str, list[int]]] = []
        self.under_way = threading.Event()
        self.unacknowledged = 0
        self.seconds_an_item = 0.0

    def answer_open_parts(self) -> bool:
        """Whether there were any."""
        try:
            assignments = Assignment.objects.filter(survey=self.run.survey_id, state="open")
            work = [
                (Expert(self.url, each), self._open_seats(each))
                for each in assignments.select_related("expert")
            ]
        finally:
            connection.close()
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda arguments: self._work_through(*arguments), work))
        return bool(work)

    @staticmethod
    def _open_seats(assignment: Assignment) -> list:
        seats = assignment.seats.filter(position__in=assignment.open_positions)
        return list(seats.values_list("position", "item__key"))

    def check_stored_answers(self) -> None:
        stored = Answer.objects.filter(seat__assignment__survey=self.run.survey_id)
        found = [
            (str(submission), choices) for submission, choices in stored.values_list("submission", "choices")
        ]
        assert sorted(found) == sorted(self.acknowledged), "an answer is missing, changed or there twice"

    def _work_through(self, expert: Expert, seats: list) -> None:
        assignment = expert.assignment
        for position, item in seats:
            # The same in every run, and often different between experts, so that there are ties.
            choice = zlib.adler32(f"{self.rows[item] ** 3} {assignment.expert}".encode()) % 7 % 2
            submission = str(uuid4())
            address = reverse("surveys:item", args=[assignment.pk, position])
            assert "address" in json.loads(
                self._send(expert, address, {"q0": choice, "submission": submission})
            )
            self.acknowledged.append((submission, [choice]))
            self.under_way.set()
            time.sleep(self.seconds_an_item)
        self._send(expert, reverse("surveys:hand_in", args=[assignment.pk]), {"after": assignment.handed_in})

    def _send(self, expert: Expert, address: str, form: dict) -> bytes:
        def reply() -> bytes | None:
            try:
                return expert.post(address, form)
            except (OSError, HTTPException) as error:
                if isinstance(error, HTTPError) and error.code < 500:
                    raise
                self.unacknowledged += 1
                return None

        return wait_for(reply, "an acknowledgement")
