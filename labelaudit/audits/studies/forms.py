from typing import Any

from django import forms

from labelaudit.audits.models import Dataset, Run
from pipelines.explain.importance.settings import CLASSIFIERS


class RunField(forms.ModelChoiceField):
    def label_from_instance(self, run: Any) -> str:
        return f"Corrected by run {run.number}, beside the given ones"


class StudyForm(forms.Form):
    label = forms.ChoiceField(label="Label column")
    run = RunField(
        None,
        label="Labels",
        required=False,
        empty_label="As given",
        help_text="With a finished run's labels, the study shows what moved and joins that run's report.",
    )
    split = forms.ChoiceField(label="Held-out rows", required=False)
    classifiers = forms.MultipleChoiceField(
        choices=CLASSIFIERS.items(),
        initial=list(CLASSIFIERS),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one classifier."},
    )

    def __init__(self, dataset: Dataset, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        assert dataset.roles and dataset.preview
        self.given_labels = dataset.roles.labels
        runs = dataset.runs.filter(state=Run.State.DONE, compared_with=None)
        runs = runs.exclude(pk__in=[run.pk for run in runs if run.roles.contents or not run.trainings])
        labels = dict.fromkeys([*self.given_labels, *(name for run in runs for name in run.label_names)])
        fields: dict[str, Any] = self.fields
        fields["run"].queryset = runs
        fields["label"].choices = [(name, name) for name in labels]
        columns = dataset.preview.split_columns(dataset.roles.split)
        if splits := [(name, f"Those marked test in “{name}”") for name in columns]:
            fields["split"].choices = [*splits, ("", "A fifth of the rows")]
            fields["split"].initial = splits[0][0]
        else:
            del fields["split"]

    def clean(self) -> None:
        label, run = self.cleaned_data.get("label"), self.cleaned_data.get("run")
        if label and label not in (run.label_names if run else self.given_labels):
            self.add_error("label", f"“{label}” is not a label column of {run or 'this dataset'}.")


class RowForm(forms.Form):
    def __init__(self, rows: int, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["row"] = forms.IntegerField(
            min_value=1, max_value=rows, help_text="1 is the first data row."
        )
