import pytest
from django.urls import reverse

from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.datasets.columns import column_choices
from labelaudit.audits.datasets.files import load_other_table
from labelaudit.audits.models import Dataset
from pipelines.errors import InputError
from pipelines.inputs.sensors.kind import SensorWindows
from tests.support.recordings import recordings, window_table
from tests.support.surveying import address


@pytest.fixture
def make_windows(make_dataset, client, owner):
    client.force_login(owner)

    def make(table, **fields):
        dataset = make_dataset(table, labels=["activity"], group="user")
        Dataset.objects.filter(pk=dataset.pk).update(input=SensorWindows(), **fields)
        return Dataset.objects.get(pk=dataset.pk)

    return make


def test_raw_recordings_become_a_dataset_of_windows(client, owner, run_jobs):
    raw = create_dataset(owner, "walks.csv", recordings(rate=20).to_csv(index=False).encode())
    run_jobs()
    client.force_login(owner)
    page = reverse("audits:sensor", args=[raw.pk])
    proposed = {
        field.name: field.value() or "" for field in client.get(page).context["form"] if field.value()
    }
    assert "OLD=NEW" in client.post(page, proposed | {"rename": "walk"}).context["form"].errors["__all__"][0]
    client.post(page, proposed | {"seconds": 12})
    run_jobs()
    assert "No recording keeps one label" in client.get(page).text
    for _ in range(2):  # a double click
        client.post(page, proposed | {"seconds": 1, "rename": "run="})
    run_jobs()
    made = Dataset.objects.exclude(pk=raw.pk).get()
    assert made.get_absolute_url() in client.get(page).text and made.input.rate == 20 and made.rows == 5 * 18
    roles = [choice.role for choice in column_choices(made)]
    assert roles[1:6] == [
        "group",
        "ignored",
        "split",
        "label",
        "number",
    ]


def test_choosing_and_comparing_encoders(client, make_windows, outsider, run_jobs):
    dataset, other = make_windows(window_table()), make_windows(window_table(2))
    foreign = make_windows(window_table(3), owner=outsider)
    page, choice = (
        reverse("audits:sensor", args=[dataset.pk]),
        {"save": "", "reducer": "pca", "size": 3, "spectrum": "log"},
    )
    assert "fit_on" in client.post(page, choice | {"fit_on": foreign.pk}).context["form"].errors
    client.post(page, choice | {"fit_on": other.pk})
    dataset.refresh_from_db()
    assert dataset.input.describe() == "PCA of log spectra to 3 features, fitted on other datasets"

    fields = {"label": "activity", "reducers": "kpca", "sizes": "4", "spectra": "log"}
    client.post(page, {"compare": ""} | {f"compare-{name}": value for name, value in fields.items()})
    run_jobs()
    assert client.get(page).context["section"]["blocks"][0]["rows"][0][:4] == [
        "Kernel PCA",
        "4",
        "log",
        "1.000",
    ]

    other.delete()
    with pytest.raises(InputError, match="is gone"):
        dataset.input.with_sources(load_other_table)


def test_experts_see_plots_and_no_numbers(client, make_windows, launch, experts):
    run = launch(make_windows(window_table()), controls=3)
    client.force_login(experts[0])
    page = client.get(address("item", run.survey_id, experts[0], 1)).text
    assert 'aria-label="accel over 16 samples"' in page and "accel-x-0" not in page


@pytest.mark.long
def test_a_comparison_offers_whole_channels(client, make_windows, launch, answer, run_jobs):
    table = window_table()
    dataset = make_windows(table)
    encoder = SensorWindows("pca", 3, fit_on=(make_windows(window_table(2)).pk,))
    Dataset.objects.filter(pk=dataset.pk).update(input=encoder)
    dataset.refresh_from_db()
    run = answer(launch(dataset, controls=3), table[["activity"]])
    page, channels = reverse("audits:add_comparison", args=[run.pk]), run.input.bundles(run.roles.features)
    assert [name for name, _ in client.get(page).context["form"].fields["features"].choices] == list(channels)
    kept = list(channels)[1:]
    client.post(page, {"classifier": "logistic", "features": kept})
    run_jobs()
    comparison = run.comparisons.get()
    assert comparison.state == "done"
    assert list(comparison.roles.features) == [column for name in kept for column in channels[name]]

    run.comparisons.update(state="failed")
    compare = reverse("audits:compare", args=[run.pk])
    assert client.get(compare).context["unfinished"] == [comparison]
    client.post(page, {"classifier": "logistic", "features": kept[:1]})
    assert comparison not in client.get(compare).context["unfinished"]
