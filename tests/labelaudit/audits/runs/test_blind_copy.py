"""Whatever the given labels, flags and scores behind the same rows, experts get the same pages."""

import re
import uuid
from random import Random

from django.urls import reverse

from labelaudit.audits.runs import files
from surveys.models import Assignment

UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
RANDOM_PARTS = re.compile(rf"{UUID}|[A-Za-z0-9]{{64}}|Survey \d+")  # ids and the CSRF token


def expert_pages(client, run, expert):
    assignment = Assignment.objects.get(survey=run.survey_id, expert=expert)
    paths = [reverse("surveys:item", args=[assignment.pk, n]) for n in range(1, assignment.size + 1)]
    client.force_login(expert)
    responses = [client.get(path) for path in paths]
    assert {response.status_code for response in responses} == {200}
    return [RANDOM_PARTS.sub("", response.text) for response in responses]


def test_other_labels_give_identical_pages(make_dataset, launch, example, experts, client, monkeypatch):
    # Every row is sent, in the same order, so only the hidden side differs.
    monkeypatch.setattr("surveys.creation.Random", lambda: Random(0))
    table = example.table.head(80)
    pages, flags = [], []
    for column in ("hyperkyphosis", "hyperlordosis"):
        ids = (uuid.UUID(int=1000 * len(pages) + number) for number in range(80))
        monkeypatch.setattr("labelaudit.audits.runs.blind_copy.uuid4", ids.__next__)
        dataset = make_dataset(table.assign(label=table[column]), labels=["label"], features=example.features)
        run = launch(dataset, controls=80)
        pages.append(expert_pages(client, run, experts[0]))
        flags.append(files.load_flags(run)[0].flagged.tolist())

    assert any(flags[0]) and flags[0] != flags[1]
    assert pages[0] == pages[1]
