from collections.abc import Iterator
from typing import Any

import numpy as np
from django import forms

from labelaudit.audits.counterfactuals.files import Store
from labelaudit.audits.forms import OptionsForm, TableField
from pipelines.explain.counterfactuals.goal import LARGEST_VALUE, Goal
from pipelines.explain.counterfactuals.wording import (
    PLACEHOLDER_REMEDY,
    placeholder_note,
    range_texts,
    value_text,
)
from pipelines.row_ids import JOINT
from pipelines.tables.dictionary.record import Display

FREEDOMS = {"": "May change", "fixed": "Fixed", "up": "Only up", "down": "Only down"}
MOST_MEASUREMENTS = 100


def number_field(label: str, **options: Any) -> forms.FloatField:
    return forms.FloatField(
        label=label, required=False, min_value=-LARGEST_VALUE, max_value=LARGEST_VALUE, **options
    )


class GoalForm(OptionsForm):
    """Fields are named by a feature's place, because a column's name can be anything."""

    options = Goal
    desired = forms.ChoiceField(label="Desired class")
    probability = forms.FloatField(
        label="Desired probability, in percent",
        required=False,
        min_value=1,
        max_value=99,
        help_text="Left empty, the desired class only has to become the likeliest.",
    )

    def __init__(self, store: Store, data: Any = None) -> None:
        goal, space = store.goal, store.cohort.space
        percent = goal.probability and round(100 * goal.probability, 6)
        super().__init__(data, initial=vars(goal) | {"probability": percent})
        self.store = store
        del self.fields["count"]
        self.fields["desired"].choices = [(name, name) for name in store.cohort.label.classes]  # type: ignore[attr-defined]
        for place, name in enumerate(space.names):
            title = store.display_names.get(name, name)
            self.fields[f"freedom-{place}"] = forms.ChoiceField(
                choices=list(FREEDOMS.items())[: 2 if space.categorical[place] else None],
                required=False,
                initial="fixed" if name in goal.fixed else goal.directions.get(name),
                widget=forms.Select({"aria-label": f"{title}: how it may change"}),
            )
            if not space.categorical[place]:
                limits = goal.ranges.get(name, [None] * 2)
                usual = range_texts(store.cohort.plausible, place)
                for end, text, initial in zip(("lowest", "highest"), usual, limits, strict=True):
                    hints = {"aria-label": f"{title}: {end}", "placeholder": text}
                    self.fields[f"{end}-{place}"] = number_field(
                        end, initial=initial, widget=forms.NumberInput(hints)
                    )

    def placeholders(self) -> str:
        note = placeholder_note(self.store.cohort.plausible.within(self.store.goal), self.store.display_names)
        return note and f"{note} {PLACEHOLDER_REMEDY}"

    def feature_lines(self) -> Iterator[tuple[str, list[forms.BoundField | None]]]:
        for place, name in enumerate(self.store.cohort.space.names):
            keys = (f"{part}-{place}" for part in ("freedom", "lowest", "highest"))
            yield (
                self.store.display_names.get(name, name),
                [self[key] if key in self.fields else None for key in keys],
            )

    def values(self) -> dict[str, Any]:
        given, names = self.cleaned_data, self.store.cohort.space.names
        freedoms = {name: given[f"freedom-{place}"] for place, name in enumerate(names)}
        ranges = {
            name: [given.get(f"lowest-{place}"), given.get(f"highest-{place}")]
            for place, name in enumerate(names)
        }
        chosen = given | {
            "probability": given["probability"] and given["probability"] / 100,
            "fixed": [name for name, freedom in freedoms.items() if freedom == "fixed"],
            "ranges": {name: ends for name, ends in ranges.items() if ends != [None, None]},
            "directions": {name: freedom for name, freedom in freedoms.items() if freedom in ("up", "down")},
        }
        Goal.pick(chosen).check(self.store.cohort)
        return chosen


class RowForm(forms.Form):
    """Sent by POST, so that no id ends up in an address or a log."""

    subject = forms.CharField()

    def __init__(self, store: Store, data: Any = None) -> None:
        super().__init__(data)
        self.store, self.id_name = store, JOINT.join(store.run.roles.id)
        self.fields["subject"].label = f"Find by {self.id_name}" if self.id_name else "Go to row"

    def clean_subject(self) -> int:
        wanted, rows = self.cleaned_data["subject"], self.store.run.dataset.rows
        if not self.id_name:
            return forms.IntegerField(min_value=1, max_value=rows).clean(wanted)
        row = self.store.row_with_id(wanted)
        if row is None and len(self.store.run.roles.id) > 1:
            row = self.store.row_with_id(JOINT.join(map(str.strip, wanted.split(JOINT.strip()))))
        if row is None:
            raise forms.ValidationError(f"No row has this {self.id_name}.")
        return row + 1


class SubjectForm(forms.Form):
    """A typed-in subject. `earlier` carries the probabilities of their previous measurements."""

    earlier = forms.RegexField(
        rf"^([01]\.\d{{4}} ?){{0,{MOST_MEASUREMENTS}}}$", required=False, widget=forms.HiddenInput
    )

    def __init__(self, store: Store, data: Any = None) -> None:
        super().__init__(data)
        space = store.cohort.space
        self.keys = [f"value-{place}" for place in range(len(space.names))]
        for place, (key, name) in enumerate(zip(self.keys, space.names, strict=True)):
            label = store.display_names.get(name, name)
            if categories := space.columns.categories[place]:
                choices = [("", "Not known"), *enumerate(categories)]
                self.fields[key] = forms.TypedChoiceField(
                    label=label, choices=choices, coerce=int, empty_value=None, required=False
                )
            else:
                low, high = (value_text(space, place, end[place]) for end in (space.low, space.high))
                unit = store.run.dataset.display.get(name, Display()).unit
                self.fields[key] = number_field(label, help_text=f"Table: {low} to {high} {unit}")

    def clean(self) -> None:
        self.point = np.array([self.cleaned_data.get(key) for key in self.keys], dtype=float)
        if not self.errors and np.isnan(self.point).all():
            raise forms.ValidationError("Fill in at least one value.")


class UploadForm(forms.Form):
    table = TableField(
        help_text="One row a measurement, with the features by column or display name. It needs no labels."
    )
    subject = forms.CharField(
        label="Subject column",
        required=False,
        help_text="Rows of one subject are plotted over time. Left empty: the dataset's group or id column.",
    )
    time = forms.CharField(
        label="Time column",
        required=False,
        help_text="Dates or numbers. Left empty: a column of dates, or else the order of the rows.",
    )
