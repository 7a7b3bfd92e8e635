import numpy as np
import pytest
from django.urls import reverse

import labelaudit
from labelaudit.accounts.models import User
from labelaudit.audits.models import Run
from labelaudit.audits.runs import actions, files, review
from labelaudit.jobs.execution import attempt, claim_next
from labelaudit.jobs.models import Job
from pipelines.errors import InputError
from surveys.models import Item, Survey
from tests.support.visits import visits

FORM = {
    "question_0": "Is the back hunched?",
    "first_expert": "expert-1",
    "second_expert": "Expert-2",
    "tiebreaker": "newcomer",
    "controls": 10,
    "method": "tuned",
    "repeat_percent": 10,
    "seed": 0,
}


@pytest.fixture
def post_launch(client, owner, experts, dataset):
    client.force_login(owner)
    return lambda **changes: client.post(reverse("audits:launch", args=[dataset.pk]), FORM | changes)


def test_known_names_are_seated_and_new_ones_invited(post_launch, experts, client):
    response = post_launch()
    run = Run.objects.get()
    assert list(run.experts.all()) == experts[:2]
    assert run.tiebreaker.username == "newcomer" and run.tiebreaker.is_invited
    page = client.get(response.url, follow=True).text
    assert "Invitation link" in page and "No worker is running" in page


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"first_expert": "admin"}, "cannot sit on a panel"),
        ({"first_expert": "expert-2"}, "different tiebreaker"),
        ({"tiebreaker": ""}, "different tiebreaker"),
        ({"more_experts": "two words"}, "without spaces"),
    ],
)
def test_a_refused_launch_starts_and_invites_nothing(post_launch, changes, reason):
    assert reason in post_launch(**changes).text
    assert not Run.objects.exists() and not User.objects.filter(username="newcomer").exists()


def test_the_survey_opens_before_any_confident_fit(post_launch):
    post_launch()
    while Run.objects.get().state == "training":
        attempt(claim_next("quick", "tests"))
    run = Run.objects.get()
    assert run.state == "reviewing"
    confident = Job.objects.filter(scope=run.scope, key__startswith="confident")
    assert {job.state for job in confident} == {"waiting"}
    (question,) = Survey.objects.get().questions
    assert (question["text"], question["choices"]) == ("Is the back hunched?", ["no", "yes"])


def test_workers_and_python_agree(launch, dataset, example):
    run = launch(dataset, seed=3)
    flags = labelaudit.flag(
        example.table, label="hyperkyphosis", features=example.features, seed=3, controls=20
    )
    assert np.array_equal(files.load_flags(run)[0].suspicion, flags["suspicion"])
    assert np.array_equal(files.load_folds(run, 0) + 1, flags["fold"])
    assert np.array_equal(files.load_selection(run).flagged[0], flags["flagged"])
    assert np.array_equal(files.load_selection(run).control, flags["control"])


def test_a_label_column_that_cannot_be_audited_is_refused_with_its_name(make_dataset, launch, example):
    table = example.table.assign(rare=["yes"] * 2 + ["no"] * 148)
    with pytest.raises(InputError, match="'rare' needs at least two classes"):
        launch(make_dataset(table, labels=["rare"], features=example.features))


def test_with_nothing_to_review_the_run_finishes_by_itself(launch, make_dataset, example, client, owner):
    unrelated = example.table.assign(toss=["heads", "tails"] * 75)
    run = launch(make_dataset(unrelated, labels=["toss"], features=example.features), controls=0)
    assert run.state == "done" and run.survey_id is None
    assert not review.load_reviews(run)[0].changed.any()
    client.force_login(owner)
    assert client.get(run.get_absolute_url(), follow=True).status_code == 200


def test_nobody_rechecks_a_label_that_they_gave(make_dataset, launch, example, experts, owner):
    table = example.table.assign(rater=["EXPERT-1", "B", "C"] * 50)
    dataset = make_dataset(table, labels=["hyperkyphosis"], features=example.features, rater="rater")
    run = launch(dataset, raters={"B": experts[1].username})
    rows = files.load_item_rows(run)
    for residue, expert in enumerate(experts[:2]):
        seen = Item.objects.filter(seats__assignment__expert=expert).values_list("key", flat=True)
        assert {rows[key] % 3 for key in seen} == {0, 1, 2} - {residue}

    newcomer = User.objects.create_user("c", invited_by=owner)
    actions.replace_expert(run, owner, experts[0], newcomer.username)
    seen = Item.objects.filter(seats__assignment__expert=newcomer).values_list("key", flat=True)
    assert {rows[key] % 3 for key in seen} == {1}


def test_who_a_rater_is_carries_over_and_is_asked_of_a_newcomer(
    make_dataset, launch, example, experts, owner, client
):
    table = example.table.assign(rater=["AB", "CD", "EF"] * 50)
    dataset = make_dataset(table, labels=["hyperkyphosis"], features=example.features, rater="rater")
    actions.cancel(launch(dataset, raters={"AB": "EXPERT-1"}), owner)
    client.force_login(owner)
    assert 'name="rater_0" value="expert-1"' in client.get(reverse("audits:launch", args=[dataset.pk])).text
    run = launch(dataset)
    assert run.rater_experts == {"AB": experts[0].pk}

    address, form = (
        reverse("audits:replace_expert", args=[run.pk]),
        {"absent": experts[1].pk, "newcomer": "new", "confirmed": "yes"},
    )
    client.post(address, form)
    assert not User.objects.named("new")
    client.post(address, form | {"rater": "as CD"})
    rows = files.load_item_rows(run)
    seen = Item.objects.filter(seats__assignment__expert__username="new").values_list("key", flat=True)
    assert {rows[key] % 3 for key in seen} == {0, 2}


def test_too_few_subjects_with_a_label_are_refused_before_any_run(make_dataset, launch):
    frame = visits(patients=6, most=12)
    frame.loc[frame["patient"] > "P03", "grade"] = ""
    dataset = make_dataset(frame, ["grade"], group="patient")
    with pytest.raises(InputError, match="fewer than 5 subjects"):
        launch(dataset)
    assert not dataset.runs.exists()
