from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from labelaudit.audits.forms import OptionsForm
from labelaudit.audits.models import Dataset
from pipelines.errors import InputError
from pipelines.inputs.sensors.kind import (
    INSTALLED_REDUCERS,
    PAPER_SIZES,
    REDUCERS,
    SIZES,
    SPECTRA,
    SensorWindows,
)
from pipelines.inputs.sensors.layout import subject_column
from pipelines.inputs.sensors.recordings import settings as recordings
from pipelines.roles.facts import Preview

REDUCER_CHOICES = [(name, REDUCERS[name]) for name in INSTALLED_REDUCERS]
MOST_SIZES = 6


def _choices(names: Any, blank: str | None = None) -> list[tuple[str, str]]:
    return ([("", blank)] if blank else []) + [(name, name) for name in names]


class RecordingsForm(OptionsForm):
    options = recordings.RecordingSettings

    rename = forms.CharField(
        label="Rename labels",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One a line: OLD=NEW renames or merges, and OLD= leaves a label out.",
    )

    def __init__(self, preview: Preview, data: QueryDict | None) -> None:
        names, labels = preview.names, [column.name for column in preview.columns if column.classes]
        numbers = [column.name for column in preview.columns if column.kind == "number"]
        time = recordings.named_like(recordings.TIME_NAME, names)[:1]
        signals = [name for name in numbers if name not in time]
        choices = {"label": _choices(labels, "Choose"), "subject": _choices(names, "Choose")}
        choices |= dict.fromkeys(("time", "session"), _choices(names, "None"))
        choices |= dict.fromkeys(("accel", "gyro", "other"), _choices(numbers))
        initial = {
            "label": recordings.named_like(recordings.LABEL_NAME, labels)[:1],
            "subject": subject_column(names),
            "time": time,
            "accel": recordings.named_like(recordings.ACCEL_NAME, signals),
            "gyro": recordings.named_like(recordings.GYRO_NAME, signals),
        }
        super().__init__(data, initial=initial, choices=choices)
        self.fields["subject"].required = True
        del self.fields["seed"]

    def values(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        if not (chosen["accel"] or chosen["gyro"] or chosen["other"]):
            raise InputError("Tick at least one signal column.")
        if not (chosen["time"] or chosen["recorded_rate"]):
            raise InputError("Choose the time column, or give the recorded rate.")
        return super().values() | {"rename": recordings.read_renames(chosen["rename"].splitlines())}


class EncoderForm(OptionsForm):
    options = SensorWindows

    fit_on = forms.TypedMultipleChoiceField(
        label="Fit on other datasets",
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, each fold fits the encoder on its own training rows.",
    )

    def __init__(self, dataset: Dataset, visible: QuerySet[Dataset], data: QueryDict | None) -> None:
        super().__init__(data, initial=vars(dataset.input), choices={"reducer": REDUCER_CHOICES})
        others = visible.filter(roles__isnull=False).exclude(sha256=dataset.sha256)
        # A colleague's choice stays on the list, or saving the form would drop it unseen.
        choices = dict.fromkeys(self.initial["fit_on"], "A dataset that is deleted or not shared with you")
        choices |= {other.pk: other.name for other in others if _samples(other) == _samples(dataset)}
        self.fields["fit_on"].choices = list(choices.items())  # type: ignore[attr-defined]
        if not choices:
            del self.fields["fit_on"]

    def values(self) -> dict[str, Any]:
        return self.cleaned_data | {"fit_on": tuple(self.cleaned_data.get("fit_on", ()))}


def _samples(dataset: Dataset) -> set[str]:
    return dataset.input.bundled(dataset.roles.features if dataset.roles else ())


class ComparisonForm(forms.Form):
    prefix = "compare"

    label = forms.ChoiceField(label="Label column")
    reducers = forms.MultipleChoiceField(
        label="Encoders",
        choices=REDUCER_CHOICES,
        initial=INSTALLED_REDUCERS,
        widget=forms.CheckboxSelectMultiple,
    )
    sizes = forms.RegexField(
        r"^[0-9]{1,3}([ ,]+[0-9]{1,3})*$",
        label="Numbers of features",
        initial=", ".join(map(str, PAPER_SIZES)),
        strip=True,
        error_messages={"invalid": "Write whole numbers, such as 12, 18, 24."},
    )
    spectra = forms.MultipleChoiceField(
        choices=SPECTRA.items(), initial=["log"], widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, dataset: Dataset, *args: Any) -> None:
        super().__init__(*args)
        assert dataset.roles
        self.fields["label"].choices = _choices(dataset.roles.labels)  # type: ignore[attr-defined]

    def clean_sizes(self) -> list[int]:
        sizes = sorted(set(map(int, self.cleaned_data["sizes"].replace(",", " ").split())))
        if not set(sizes) <= set(SIZES) or len(sizes) > MOST_SIZES:
            raise forms.ValidationError(f"Choose up to {MOST_SIZES} numbers from {SIZES[0]} to {SIZES[-1]}.")
        return sizes
