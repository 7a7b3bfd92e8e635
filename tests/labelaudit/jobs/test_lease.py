from datetime import timedelta

import pytest

from labelaudit.jobs.execution import claim_next
from labelaudit.jobs.lease import LeaseLost, holding_lease
from labelaudit.jobs.models import Job
from labelaudit.jobs.queue import cancel, enqueue
from tests.support.processes import wait_for


def test_a_job_that_reports_nothing_keeps_its_lease_until_it_is_cancelled(transactional_db, settings):
    settings.JOB_LEASE = timedelta(seconds=0.3)
    enqueue("scope/", "mail", "silent", {})
    job = claim_next("quick", "worker")
    with pytest.raises(LeaseLost), holding_lease(job):
        renewed = Job.objects.filter(lease_ends_at__gt=job.lease_ends_at + settings.JOB_LEASE)
        wait_for(renewed.exists, "renewals")
        cancel(job.scope)
        wait_for(lambda: False, "the interruption", patience=20)
