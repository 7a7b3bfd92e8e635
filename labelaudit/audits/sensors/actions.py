from typing import Any

from django.db import transaction

from labelaudit.accounts.models import User
from labelaudit.audits.analyses import actions as analyses
from labelaudit.audits.journal import record
from labelaudit.audits.models import Dataset
from labelaudit.audits.requests import Encoders, Windows
from pipelines.inputs.sensors.kind import SensorWindows
from pipelines.inputs.sensors.recordings.settings import RecordingSettings


@transaction.atomic
def make_windows(dataset: Dataset, admin: User, settings: RecordingSettings) -> None:
    for earlier in analyses.asked_of(dataset, Windows):
        if earlier.result and not Dataset.objects.filter(pk=earlier.result.dataset).exists():
            analyses.discard(earlier)  # asking for the same would find windows that are gone
    analyses.start(dataset, Windows(admin.pk, settings))


@transaction.atomic
def choose_encoder(dataset: Dataset, admin: User, encoder: SensorWindows) -> None:
    Dataset.objects.filter(pk=dataset.pk).update(input=encoder)
    record(dataset, admin, f"chose the encoder: {encoder.describe()}")


def compare_encoders(dataset: Dataset, **chosen: Any) -> None:
    assert dataset.roles and dataset.preview and isinstance(dataset.input, SensorWindows)
    split = next(iter(dataset.preview.split_columns(dataset.roles.split)), "")
    analyses.start(dataset, Encoders(dataset.roles, dataset.input, split=split, **chosen))
