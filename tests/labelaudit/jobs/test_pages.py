import html
import re

import pytest
from django.template.loader import render_to_string

from labelaudit.jobs.models import Job
from labelaudit.jobs.queue import enqueue
from labelaudit.jobs.sweep import report_in, set_lane_state


@pytest.fixture
def poll_address(rf, owner):
    job = enqueue("dataset/1/", "fold", "fold-1", {}, "Fold 1 of <diagnosis>")
    request = rf.get("/")
    request.user = owner
    fragment = render_to_string("jobs/_progress.html", {"scope": job.scope}, request)
    return html.unescape(re.search(r'hx-get="(.+?)"', fragment)[1])


def test_progress_says_when_no_worker_serves_the_lane_and_reloads_at_the_end(client, owner, poll_address):
    client.force_login(owner)
    report_in("worker", {"quick": 2, "heavy": 0})
    assert "No worker is running" in client.get(poll_address).text
    report_in("worker", {"quick": 2, "heavy": 1})
    page = client.get(poll_address).text
    assert "No worker" not in page and "Fold 1 of &lt;diagnosis&gt;" in page
    set_lane_state("worker", "quick", "broken")
    assert "broken" not in client.get(poll_address).text
    set_lane_state("worker", "heavy", "broken")
    assert "is broken" in client.get(poll_address).text
    Job.objects.update(state="done")
    assert client.get(poll_address).headers["HX-Refresh"] == "true"


def test_a_progress_address_works_only_for_the_admin_who_was_given_it(client, outsider, poll_address):
    client.force_login(outsider)
    assert client.get(poll_address).status_code == 404


def test_the_status_page_counts_jobs_without_naming_them(client, outsider, poll_address):
    client.force_login(outsider)
    assert "No worker is running" in client.get("/jobs/status/").text
    report_in("host-7", {"quick": 2, "heavy": 3})
    response = client.get("/jobs/status/")
    assert [(lane["slots"], lane["waiting"]) for lane in response.context["lanes"]] == [(2, 0), (3, 1)]
    assert "host-7" in response.text and "diagnosis" not in response.text
    assert "unreachable" not in response.text
