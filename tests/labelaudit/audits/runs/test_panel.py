"""An audit from its pilot to a consensus, and steering it on the way."""

import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image

from labelaudit.accounts.models import User
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.analyses.actions import find_or_start
from labelaudit.audits.datasets import actions as datasets
from labelaudit.audits.requests import Models
from labelaudit.audits.results.actions import export
from labelaudit.audits.results.exports import build_export
from labelaudit.audits.runs import files
from labelaudit.audits.runs.launch import start_next_round
from labelaudit.audits.studies.actions import start_study
from labelaudit.jobs.files import load
from pipelines.errors import InputError
from surveys.consensus import cases_for
from tests.support.surveying import address, answer_all

LABEL = "hyperkyphosis"
PANEL = {"first_expert": "expert-1", "second_expert": "expert-2", "tiebreaker": "expert-3"}
LAUNCH = PANEL | {"question_0": "Well?", "method": "paper", "seed": 0, "controls": 20, "repeat_percent": 0}


@pytest.fixture
def admin(client, owner):
    """Signed in for the pages, and with a token for the API."""
    client.force_login(owner)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(owner, 'tests')}"
    return client


def at(name, subject):
    return reverse(name if ":" in name else f"audits:{name}", args=[subject.pk])


def exported(run, name, run_jobs):
    made = export(run, name)
    run_jobs()
    return pd.read_csv(io.BytesIO(load(made.scope, name)), keep_default_na=False)


@pytest.mark.long
def test_a_pilot_then_revised_instructions_and_a_further_class(
    admin, owner, dataset, experts, example, answer, run_jobs
):
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    brief = {"instructions": "**Old** ![back](a_back.png)", "pilot": 10}
    assert "not among the example images" in admin.post(at("launch", dataset), LAUNCH | brief).text
    upload = {"examples": SimpleUploadedFile("a back.png", picture.getvalue())}
    assert "<strong>Old</strong> <img" in admin.post(at("instructions", dataset), brief | upload).text
    admin.post(at("launch", dataset), LAUNCH | brief)
    run_jobs()
    run = dataset.runs.get()
    pilot_rows = sorted(files.load_pilot_rows(run).values())
    assert not files.load_selection(run).sent[pilot_rows].any()

    assert [answer_all(run.survey_id, expert, n % 2) for n, expert in enumerate(experts)] == [10, 10, 10]
    assert answer_all(run.survey_id, experts[0], 0) == 0  # the survey waits for the admin
    assert "See where they differ" in admin.get(at("progress", run)).text
    assert "10 of 10" in admin.get(at("pilot", run)).text
    assert sorted(one["row"] - 1 for one in admin.get(at("api:show_pilot", run)).json()) == pilot_rows
    assert "already has the class" in admin.post(at("pilot", run), {"extra_0": "YES"}).text
    admin.post(at("pilot", run), {"instructions": "*New*", "extra_0": "scoliosis\r\nunused"})
    run.refresh_from_db()

    admin.force_login(experts[0])
    page = admin.get(address("item", run.survey_id, experts[0], 1)).text
    assert "<em>New</em>" in page and "scoliosis" in page
    truth, special = example.truth.copy(), files.load_selection(run).rows[:3]
    truth.loc[special, LABEL] = "scoliosis"
    assert answer(run, truth).state == "done"
    corrected = exported(run, "corrected.csv", run_jobs)[LABEL]
    assert corrected.index[corrected == "scoliosis"].tolist() == special.tolist()
    assert corrected[pilot_rows].tolist() == example.table[LABEL][pilot_rows].tolist()
    assert not set(exported(run, "answers.csv", run_jobs)["row"] - 1) & set(pilot_rows)
    admin.force_login(owner)
    report = admin.get(at("report", run)).text
    assert "pilot of 10 unflagged rows" in report and "could also choose scoliosis" in report
    assert "labelled rows, 2 classes" in report and "later parts still to answer" not in report

    later = start_next_round(run, owner)
    asked = [find_or_start(run, Models(0)), start_study(dataset, owner, run, LABEL, ["tree"], "")]
    run_jobs()
    later.refresh_from_db()
    assert run.analyses.filter(pk__in=[one.pk for one in asked], state="done").count() == 2
    assert not files.load_selection(later).sent[pilot_rows].any()
    assert answer(later, truth).state == "done"


def test_the_live_yield_is_what_stopping_gives(admin, launch, dataset, answer, example, experts):
    run = launch(dataset, controls=60, repeat_percent=0, method="paper")
    assert admin.get(at("api:show_run", run)).json()["live_yield"] is None
    answer(run, example.truth, limit=int((files.load_selection(run).part == 0).sum()))
    status = admin.get(at("api:show_run", run)).json()
    (found,), seat = status["live_yield"]["labels"], status["panel"][0]
    assert found["changed"] > 0 and status["live_yield"]["items_left"] > 0
    assert seat["parts_done"] == 1 < seat["parts"]
    for page in ("progress", "flags"):
        assert status["live_yield"]["go_on"]["reason"] in admin.get(at(page, run)).text

    admin.post(reverse("api:steer_run", args=[run.pk, "stop"]))
    (summary,) = answer(run, example.truth).summaries
    assert summary.counts["all"].changed == found["changed"]
    assert vars(summary.wrong_labels_left) == pytest.approx(found["wrong_labels_left"])
    reviewed = (files.load_selection(run).part == 0).sum()
    assert f"of {reviewed} reviewed" in admin.get(at("results", run)).text
    report, counts = admin.get(at("report", run)).text, summary.counts["all"]
    assert f"had begun 1 of its {seat['parts']} parts" in report
    withdrawn = files.load_selection(run).sent.sum() - reviewed
    assert (counts.sent, counts.unanswered, counts.withdrawn) == (reviewed, 0, withdrawn)
    assert f"Of {reviewed} rows sent" in report and f"withdrew {withdrawn} items" in report
    traced = pd.read_csv(io.BytesIO(build_export(run, "traced.csv")[0]))
    assert (
        traced[f"{LABEL} (sent as)"].count()
        == (traced[f"{LABEL} (source)"] != "given, not reviewed").sum()
        == reviewed
    )


def test_the_methods_say_that_votes_were_open_during_later_parts(admin, launch, dataset, experts, run_jobs):
    run = launch(dataset, controls=60, repeat_percent=0, method="paper")
    for expert in experts[:2]:
        answer_all(run.survey_id, expert, None, limit=expert.assignments.get().part_size)
    assert cases_for(experts[0].pk)
    admin.post(at("close_early", run))
    run_jobs()
    assert "even with later parts still to answer" in admin.get(at("report", run)).text


@pytest.mark.long
def test_a_late_consensus_reaches_every_result(
    admin, owner, launch, dataset, answer, example, experts, run_jobs, mailbox
):
    User.objects.filter(pk=owner.pk).update(email="admin@example.org")
    run = launch(dataset, budget=1, controls=5, method="paper")
    for expert in experts:
        answer_all(run.survey_id, expert, None)
    run_jobs()
    run.refresh_from_db()
    later = start_next_round(run, owner)
    run_jobs()
    later.refresh_from_db()
    answer(later, example.table)
    before, _ = run.summaries[0], mailbox.take()
    assert ">6 unresolved<" in admin.get(at("results", run)).text

    admin.post(at("consensus", run), {"recorder": "expert-1"})
    case = cases_for(experts[0].pk, survey=run.survey_id)[0].item
    key = experts[0].assignments.get(survey=run.survey_id).survey.items.get(pk=case).key
    row = files.load_item_rows(run)[key]
    other = {"no": "yes", "yes": "no"}[example.table[LABEL][row]]
    admin.force_login(experts[0])
    record = {"q0": ["no", "yes"].index(other), "reason": "=clear on the side view"}
    admin.post(address("case", run.survey_id, experts[0], case), record)
    run_jobs()

    admin.force_login(owner)
    for each in (run, later):
        each.refresh_from_db()
        traced = exported(each, "traced.csv", run_jobs).loc[row]
        assert each.state == "done" and traced[LABEL] == other
        assert traced[f"{LABEL} (source)"].endswith("changed by consensus")
        assert "expert-1" in traced[f"{LABEL} (consensus)"] and "side view" in traced[f"{LABEL} (consensus)"]
    (after,) = run.summaries
    assert (after.counts["all"].changed, after.counts["all"].unresolved) == (1, 5)
    assert after.scores["plain"]["corrected"] != before.scores["plain"]["corrected"]
    assert "had left open, and changed 1 of them" in admin.get(at("report", run)).text
    assert "an earlier survey changed 1 given label" in admin.get(at("report", later)).text
    assert admin.get(at("api:show_consensus", run)).json()["recorded"] == 1
    assert mailbox.take() == []


def test_reminders_and_ties_are_mailed_to_whoever_has_items(
    admin, launch, dataset, experts, run_jobs, mailbox
):
    for expert in experts:
        expert.email = f"{expert}@example.org"
        expert.set_password("x")
        expert.save()
    run, inbox = launch(dataset, controls=60, method="paper"), reverse("surveys:inbox")
    assert sorted(mailbox.take()) == [
        (one.email, "A survey is waiting for you", inbox) for one in experts[:2]
    ]
    answer_all(run.survey_id, experts[0], 0)
    admin.post(at("remind", run))
    run_jobs()
    assert mailbox.take() == [(experts[1].email, "Reminder: a survey is waiting for you", inbox)]
    for _ in range(2):
        answer_all(run.survey_id, experts[1], 1, limit=32)
        run_jobs()
    assert mailbox.take() == [(experts[2].email, "Items are waiting for you", inbox)]


def test_a_mistyped_newcomer_and_a_handed_over_panel(admin, owner, colleague, launch, dataset, experts):
    run = launch(dataset, method="paper", seed=1)
    User.objects.create_user("expert-4", invited_by=owner)
    page = admin.post(at("replace_expert", run), {"absent": experts[0].pk, "newcomer": "exprt-4"}).text
    assert "makes a new account" in page and "Did you mean expert-4?" in page
    swap = {"absent": "expert-1", "newcomer": "exprt-4"}
    assert admin.post(at("api:replace_expert", run), swap, "application/json").status_code == 422
    assert not User.objects.named("exprt-4")

    datasets.share(dataset, owner, colleague)
    datasets.hand_over(dataset, owner, colleague)
    admin.force_login(colleague)
    assert "Only admin can make this link" in admin.get(at("progress", run)).text
    assert " by admin</p>" in admin.get(at("dataset", dataset)).text
    assert admin.post(at("launch", dataset), LAUNCH).status_code == 302
    datasets.unshare(dataset, colleague, owner)
    assert "expert-1" not in admin.get(at("launch", dataset)).text


def test_a_run_or_round_with_nothing_to_ask_is_refused(admin, owner, make_dataset, launch, answer, example):
    table = example.table[[*example.features, LABEL]].head(40)
    dataset = make_dataset(table, [LABEL])
    assert (
        "would get nothing" in admin.post(at("launch", dataset), LAUNCH | {"budget": 0, "controls": 0}).text
    )
    assert not dataset.runs.exists()
    run = answer(launch(dataset, controls=40, method="paper"), table)
    with pytest.raises(InputError, match="seen every labelled row"):
        start_next_round(run, owner)


def test_an_unreadable_upload_is_listed_as_failed(admin, owner, run_jobs):
    datasets.create_dataset(owner, "empty.csv", b"\n")
    run_jobs()
    assert "could not be read" in admin.get("/").text
