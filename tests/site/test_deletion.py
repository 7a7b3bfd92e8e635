from pathlib import Path

import pytest
from django.db import connection
from django.urls import reverse

from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.runs.launch import start_comparison


@pytest.fixture
def rows_before(transactional_db, outsider, run_jobs, stored_rows):
    """What is stored when there is only somebody else's dataset."""
    create_dataset(outsider, "other.csv", b"x,label\n1,a\n2,b\n")
    run_jobs()
    return stored_rows()


def database_bytes():
    file = Path(connection.settings_dict["NAME"])
    return b"".join(part.read_bytes() for part in file.parent.glob(f"{file.name}*"))


def test_deleting_a_dataset_leaves_nothing(rows_before, site, client, owner, example, run_jobs, stored_rows):
    start_comparison(site.finished, owner, ["age"], "logistic")  # still queued when the dataset goes
    a_row = example.table.drop(columns="hyperlordosis").to_csv(index=False).splitlines()[1].encode()
    traces = [a_row, b"Confidential", b"hyperkyphosis"] if connection.vendor == "sqlite" else []
    assert all(trace in database_bytes() for trace in traces)

    client.force_login(owner)
    for version in site.dataset.versions():
        client.post(reverse("audits:delete_dataset", args=[version.pk]), {"name": version.name})
    run_jobs()

    assert stored_rows() == rows_before
    assert not [trace for trace in traces if trace in database_bytes()]
