"""Roles in doubt and near-copies, through the page, the API, the command and Python."""

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

import labelaudit
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.datasets.columns import ColumnChange
from labelaudit.audits.datasets.confirmation import confirm_columns
from labelaudit.cli import main
from pipelines.errors import InputError
from tests.journeys.test_parity import Forms, submit
from tests.pipelines.roles.test_evidence import people, vote

TRIALS = people(np.random.default_rng(0), 8, 10, spread=0.5)
VISITS = people(np.random.default_rng(0), 40, 3, spread=0.01).drop(columns="who")


@pytest.fixture
def upload(owner, client, run_jobs):
    def upload(frame):
        client.force_login(owner)
        dataset = create_dataset(owner, "table.csv", frame.to_csv(index=False).encode())
        run_jobs()
        dataset.refresh_from_db()
        return dataset, reverse("audits:columns", args=[dataset.pk])

    return upload


def test_the_page_goes_on_only_with_an_answer(client, upload):
    dataset, page = upload(TRIALS)
    (untouched,) = (form for form in Forms(client.get(page).text).values if "role-0" in form)
    assert "Choose a role for “who”" in client.post(page, untouched).text
    submit(client, page, {"role-0": "group"})
    dataset.refresh_from_db()
    assert dataset.roles.group == "who"


def test_ticks_that_a_question_took_away_are_no_decision_of_the_admin(client, upload):
    frame = TRIALS.assign(aid=TRIALS["gait"].map({"limp": "cane", "even": "none"}), outcome=[0, 1] * 40)
    dataset, page = upload(frame)
    gait, outcome = (frame.columns.get_loc(name) for name in ("gait", "outcome"))

    def sent(reply, changes, without=""):
        (form,) = (form for form in Forms(reply.text).values if "role-0" in form)
        return client.post(page, {key: each for key, each in (form | changes).items() if key != without})

    assert "aid" in dataset.proposal.roles.shown
    asking = sent(client.get(page), {f"role-{gait}": "label", f"role-{outcome}": "ignored"}, "shown-1")
    assert sent(sent(asking, {}), {"role-0": "group"}).status_code == 302
    dataset.refresh_from_db()
    assert "aid" not in dataset.roles.shown
    assert [verdict.column for verdict in dataset.verdicts] == [frame.columns[1]]


def test_the_api_asks_and_remembers_the_answer(client, owner, upload):
    dataset, _ = upload(TRIALS)
    address, headers = f"/api/datasets/{dataset.pk}", {"Authorization": f"Bearer {create_token(owner, 't')}"}

    def confirm(**columns):
        body = {"labels": ["gait"], "columns": columns}
        return client.put(f"{address}/columns", body, "application/json", headers=headers)

    who = client.get(address, headers=headers).json()["columns"][0]
    assert who["role"] == "undecided" and who["reason"] in confirm().json()["detail"]
    assert confirm(who={"role": "group"}).status_code == 200
    assert confirm(a={"role": "ignored"}).json()["columns"][0]["role"] == "group"


def test_the_command_and_python_name_the_option(tmp_path, capsys):
    TRIALS.to_csv(tmp_path / "t.csv", index=False)
    assert main(["flag", str(tmp_path / "t.csv"), "--label=gait", f"--out={tmp_path / 'flags.csv'}"]) == 1
    assert "Pass --group who (it is the subject), or --keep who" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"group='who'.*group=False"):
        labelaudit.flag(TRIALS, label="gait")


def test_near_copies_are_held_out_together_unless_the_admin_declines(client, upload):
    dataset, page = upload(VISITS)
    for ticks, expected in ((["off", "on"], True), (["off"], False)):
        submit(client, page, {"near_copies": ticks})
        dataset.refresh_from_db()
        assert dataset.roles.near_copies is expected


def test_another_opinion_cannot_be_shown(owner, upload):
    dataset, _ = upload(VISITS.assign(z=vote(np.random.default_rng(0), VISITS["gait"])))
    notices = confirm_columns(dataset, owner, ["gait"], {"z": ColumnChange(shown=True)}, None)
    assert "z" not in (*dataset.roles.shown, *dataset.roles.features)
    assert "“z” is kept from the model and the experts" in notices[0]


def test_constant_and_empty_columns_change_nothing():
    padded = VISITS.assign(site="north", version=2, unused=np.nan)
    plain, other = (labelaudit.flag(frame, label="gait", notify=print) for frame in (VISITS, padded))
    pd.testing.assert_frame_equal(plain, other)
