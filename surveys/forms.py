from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

CANNOT_ASSESS = "cannot"
MAX_NOTE_LENGTH = 2000
# Longer than this, the expert had walked away; the time is left out and the answer kept.
MAX_SECONDS = 30 * 60


def posted_value(choice: int | None) -> str:
    return CANNOT_ASSESS if choice is None else str(choice)


class ChoicesForm(forms.Form):
    """Question n is posted as `qn`: the index of a choice, or "cannot"."""

    def __init__(self, data: Mapping[str, Any] | None, questions: Mapping[int, Mapping[str, Any]]) -> None:
        super().__init__(data)
        self.numbers = list(questions)
        message = "Choose one of the offered answers for every question."
        for number, question in questions.items():
            values = map(posted_value, [*range(len(question["choices"])), None])
            self.fields[f"q{number}"] = forms.ChoiceField(
                choices=[(value, value) for value in values],
                error_messages={"required": message, "invalid_choice": message},
            )

    def choices(self) -> list[int | None]:
        values = [self.cleaned_data[f"q{number}"] for number in self.numbers]
        return [None if value == CANNOT_ASSESS else int(value) for value in values]

    def first_error(self) -> str:
        return str(next(iter(self.errors.values()))[0])


class NoteField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return "\n".join((super().to_python(value) or "").splitlines())


class AnswerForm(ChoicesForm):
    note = NoteField(
        required=False,
        max_length=MAX_NOTE_LENGTH,
        error_messages={"max_length": "Shorten the note to %(limit_value)d characters."},
    )
    seconds = forms.FloatField(required=False)
    submission = forms.UUIDField(required=False)
    revision = forms.IntegerField(required=False, min_value=0, max_value=10**9)
    replaces = forms.UUIDField(required=False)

    def __init__(self, data: Mapping[str, Any], questions: Sequence[Mapping[str, Any]]) -> None:
        super().__init__(data, dict(enumerate(questions)))

    def clean_seconds(self) -> float | None:
        seconds = self.cleaned_data["seconds"]
        return seconds if seconds is not None and 0 < seconds <= MAX_SECONDS else None


class ConsensusForm(ChoicesForm):
    reason = NoteField(
        max_length=MAX_NOTE_LENGTH,
        error_messages={
            "required": "Give the panel’s reason.",
            "max_length": "Shorten the reason to %(limit_value)d characters.",
        },
    )
