"""Whatever the given labels, flags and scores behind the same rows, experts get the same pages."""

import re

from django.urls import reverse

from labelaudit.audits.runs import files
from surveys.models import Assignment
from tests.support.surveying import answer_all

UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
RANDOM_PARTS = re.compile(rf"{UUID}|[A-Za-z0-9]{{64}}|Survey \d+")  # ids and the CSRF token
VALUES = re.compile(r'<table aria-label="Values of this item">.*?</table>', re.DOTALL)


def expert_pages(client, run, expert):
    """Every page of every part in turn, without the rows' values; and those, in no order."""
    assignment, pages = Assignment.objects.get(survey=run.survey_id, expert=expert), []
    client.force_login(expert)
    while assignment.is_open:
        paths = [reverse(f"surveys:{name}", args=[assignment.pk]) for name in ("start", "review")]
        paths += [reverse("surveys:item", args=[assignment.pk, n]) for n in assignment.open_positions]
        responses = [client.get(path) for path in paths]
        assert {response.status_code for response in responses} == {200}
        pages += [RANDOM_PARTS.sub("", response.text) for response in responses]
        answer_all(run.survey_id, expert, 0, limit=assignment.part_size)
        assignment.refresh_from_db()
    values = {table for page in pages for table in VALUES.findall(page)}
    assert assignment.parts > 1 and len(values) == 80
    return [VALUES.sub("", page) for page in pages], values


def test_other_labels_give_identical_pages(make_dataset, launch, example, experts, client):
    # Every row is sent. The hidden side decides its part, and may decide nothing else.
    table = example.table.head(80)
    pages, flags = [], []
    for column in ("hyperkyphosis", "hyperlordosis"):
        labelled = table.drop(columns=list(example.labels)).assign(label=table[column])
        dataset = make_dataset(labelled, labels=["label"], features=example.features)
        run = launch(dataset, controls=80)
        pages.append(expert_pages(client, run, experts[0]))
        flags.append(files.load_flags(run)[0].flagged.tolist())

    assert any(flags[0]) and flags[0] != flags[1]
    assert pages[0] == pages[1]
