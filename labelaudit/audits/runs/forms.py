import hashlib
from collections.abc import Sequence
from typing import Any, ClassVar

from django import forms

from labelaudit.accounts.models import User
from labelaudit.audits.datasets.examples import example_names
from labelaudit.audits.forms import OptionsForm
from labelaudit.audits.models import Dataset, Run
from labelaudit.audits.records import Screening
from labelaudit.audits.runs.briefing import Briefing
from labelaudit.audits.runs.launch import inherited_settings
from labelaudit.audits.runs.options import LONGEST_QUESTION, Launch, default_question, offers_visits
from labelaudit.audits.runs.panel import known_experts, last_rater_accounts, original_raters
from labelaudit.audits.runs.verdicts import Choices, verdict_on
from pipelines.audit.settings import CLASSIFIERS, Effort
from pipelines.options import Options
from pipelines.roles.leak_record import Leak
from pipelines.roles.trace_names import trace_names

EXPERT_NAME = {"list": "known-experts", "autocomplete": "off", "autocapitalize": "none"}


def expert_field(label: str, help_text: str = "", *, required: bool = True) -> forms.CharField:
    widget = forms.TextInput(EXPERT_NAME)
    return forms.CharField(label=label, help_text=help_text, required=required, max_length=150, widget=widget)


ON_A_SCALE = (
    " One is a grade if the order on the dataset's columns has it, or its number or word tells its place."
)


class EffortForm(OptionsForm):
    options = Effort


class VerdictForm(forms.Form):
    """Show or hide, for each leak. Nothing is chosen for the admin."""

    def __init__(
        self,
        dataset: Dataset,
        screening: Screening,
        leaks: list[Leak],
        data: Any,
        *,
        required: bool,
        initial: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(data, initial=initial)
        self.leaks: dict[str, list[Leak]] = {}
        together: dict[object, list[Leak]] = {}  # the checkboxes of a question are decided at once
        for leak in leaks:
            alike = (leak.question, leak.reason, verdict_on(dataset, screening, leak))
            together.setdefault(alike if leak.question else id(leak), []).append(leak)
        for leak, *others in together.values():
            # Named after what was seen, so that a page left open cannot decide for anything else.
            subject = screening.images if leak.column is None else leak.column
            seen = repr(
                (subject, screening.labels, *["in visits"] * leak.in_visits, *(one.column for one in others))
            )
            key = f"show_{hashlib.sha256(seen.encode()).hexdigest()[:16]}"
            it = "it" if leak.column else "them"
            self.leaks[key] = [leak, *others]
            self.fields[key] = forms.ChoiceField(
                choices=[
                    ("hide", f"Hide {it} from the experts"),
                    ("show", f"Show {it}: experts need {it} to judge"),
                ],
                initial={True: "show", False: "hide", None: None}[verdict_on(dataset, screening, leak)],
                widget=forms.RadioSelect,
                required=required,
                error_messages={"required": "Choose one."},
            )

    def questions(self) -> list[tuple[Leak, forms.BoundField]]:
        return [(leaks[0], self[key]) for key, leaks in self.leaks.items()]

    @property
    def choices(self) -> Choices:
        return {
            leak.column: choice == "show"
            for key, choice in self.cleaned_data.items()
            if choice
            for leak in self.leaks[key]
        }


class BriefingForm(OptionsForm):
    """For _briefing.html."""

    options: ClassVar[type[Options]] = Briefing

    def __init__(self, dataset: Dataset, labels: Sequence[str], data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.dataset, self.examples = dataset, example_names(dataset)
        self.fields["instructions"].widget = forms.Textarea({"rows": 9})
        self.extras = {f"extra_{n}": label for n, label in enumerate(labels)}
        for key, label in self.extras.items():
            self.fields[key] = forms.CharField(
                label=f"Further classes for {label}",
                help_text="One on each line. The corrected labels can then have them."
                + ON_A_SCALE * bool(dataset.roles and label in dataset.roles.ordered),
                required=False,
                initial="\n".join(initial.get("extra_classes", {}).get(label, ())),
                widget=forms.Textarea({"rows": 2}),
            )

    def extra_fields(self) -> list[forms.BoundField]:
        return [self[key] for key in self.extras]

    def offers_extras(self) -> bool:
        return any(field.value() for field in self.extra_fields())

    def values(self) -> dict[str, Any]:
        given = self.cleaned_data
        lines = {label: given[key].splitlines() for key, label in self.extras.items()}
        return given | {"extra_classes": {label: [*filter(str.strip, some)] for label, some in lines.items()}}


class LaunchForm(BriefingForm):
    options = Launch

    first_expert = expert_field("First expert")
    second_expert = expert_field("Second expert")
    more_experts = forms.CharField(
        label="More experts",
        required=False,
        help_text="Names with commas between them. All experts then share the items evenly, two to an "
        "item, and without a tiebreaker they break each other's ties.",
    )

    def __init__(self, dataset: Dataset, admin: User, data: Any = None) -> None:
        assert dataset.roles and dataset.preview
        super().__init__(dataset, dataset.roles.labels, data, _settings_of_last_run(dataset, admin))
        self.fields["tiebreaker"].widget = forms.TextInput(EXPERT_NAME)
        if not offers_visits(dataset):
            del self.fields["other_visits"]
        self.labels = {f"question_{n}": label for n, label in enumerate(dataset.roles.labels)}
        self.classes = {one.name: one.offered for one in dataset.preview.columns}
        for key, label in self.labels.items():
            self.fields[key] = forms.CharField(
                label=f"Question for {label}",
                max_length=LONGEST_QUESTION,
                initial=self.initial.get("questions", {}).get(label, default_question(dataset, label)),
            )
        self.raters = {f"rater_{n}": name for n, name in enumerate(original_raters(dataset))}
        accounts = last_rater_accounts(dataset)
        people = User.objects.in_bulk(accounts.values())
        for key, rater in self.raters.items():
            self.fields[key] = expert_field(f"Rater {rater} is", required=False)
            self.fields[key].initial = people.get(accounts.get(rater))

    @property
    def shows_visits(self) -> bool:
        return "other_visits" in self.fields and bool(self["other_visits"].value())

    def question_fields(self) -> list[tuple[forms.BoundField, list[str]]]:
        return [(self[key], self.classes[label]) for key, label in self.labels.items()]

    def rater_fields(self) -> list[forms.BoundField]:
        return [self[key] for key in self.raters]

    def values(self) -> dict[str, Any]:
        given = super().values()
        more = filter(str.strip, given["more_experts"].split(","))
        return given | {
            "experts": [given["first_expert"], given["second_expert"], *more],
            "questions": {label: given[key] for key, label in self.labels.items()},
            "raters": {rater: given[key] for key, rater in self.raters.items() if key in self.data},
        }


class ReplacementForm(forms.Form):
    absent = forms.ModelChoiceField(User.objects.none(), label="Who is absent", empty_label=None)
    newcomer = expert_field(
        "Who takes over", "Saved answers keep their votes. The newcomer gets what is left."
    )

    def __init__(self, run: Run, data: Any = None) -> None:
        super().__init__(data)
        panel = [person.pk for person in run.panel()]
        self.fields["absent"].queryset = User.objects.filter(pk__in=panel)  # type: ignore[attr-defined]
        if raters := original_raters(run.dataset, run.roles):
            self.fields["rater"] = forms.ChoiceField(
                label="Did the newcomer give any of the original labels?",
                help_text="Nobody rechecks a label that they gave.",
                choices=[
                    ("", "Choose"),
                    ("no", "No"),
                    *((f"as {name}", f"Yes, as {name}") for name in raters),
                ],
            )

    @property
    def raters(self) -> list[str]:
        answer = self.cleaned_data.get("rater", "no")
        return [] if answer == "no" else [answer.removeprefix("as ")]


class ComparisonForm(forms.Form):
    classifier = forms.ChoiceField(
        choices=[(name, title.capitalize()) for name, title in CLASSIFIERS.items()], initial="logistic"
    )
    features = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)

    def __init__(self, run: Run, data: Any = None) -> None:
        roles, preview = run.roles, run.dataset.preview
        assert preview
        self.bundles, bundled = run.input.bundles(roles.features), run.input.bundled(roles.features)
        super().__init__(data, initial={"features": [*self.bundles, *roles.features]})
        excluded = {
            *roles.labels,
            *roles.id,
            roles.group,
            roles.rater,
            roles.split,
            *roles.opinions,
            *trace_names(preview.names),
        }
        usable = [
            column.name
            for column in preview.columns
            if column.name in roles.features
            or (
                column.kind in ("number", "category")
                and column.name not in excluded
                and not column.is_identifier
            )
        ]
        self.fields["features"].required = not roles.images
        offered = [*self.bundles, *(name for name in usable if name not in bundled)]
        self.fields["features"].choices = [(name, name) for name in offered]  # type: ignore[attr-defined]

    def clean_features(self) -> list[str]:
        chosen = self.cleaned_data["features"]
        if self.bundles and self.bundles.keys().isdisjoint(chosen):
            raise forms.ValidationError(f"Tick at least one channel: {', '.join(self.bundles)}.")
        return [column for name in chosen for column in self.bundles.get(name, [name])]


def _settings_of_last_run(dataset: Dataset, admin: User) -> dict[str, Any]:
    last = dataset.audits_so_far().first()
    if last is None:
        return {}
    known = set(known_experts(dataset, admin))  # anyone else would be refused
    first, second, *more = [*(person.username for person in last.experts.all() if person in known), "", ""]
    return (
        inherited_settings(dataset)
        if last.dataset_id != dataset.pk
        else {"extra_classes": last.extra_classes}
    ) | {
        "first_expert": first,
        "second_expert": second,
        "more_experts": ", ".join(filter(None, more)),
        "tiebreaker": last.tiebreaker if last.tiebreaker in known else "",
        "instructions": last.instructions,
        "questions": last.questions,
        "other_visits": last.other_visits,
    }
