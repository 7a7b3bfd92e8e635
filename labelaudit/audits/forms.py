"""Forms made from declared options."""

import csv
from collections.abc import Mapping
from typing import Any, ClassVar

from django import forms
from django.core.files.uploadedfile import UploadedFile

from labelaudit.declarations import Declared, declared
from pipelines.errors import InputError
from pipelines.options import Options
from pipelines.tables.limits import check_bytes

AUTOMATIC = [("", "Work it out")]
FIELDS: dict[type, Any] = {int: forms.IntegerField, float: forms.FloatField, str: forms.CharField}


class TableField(forms.FileField):
    check_size = staticmethod(check_bytes)

    def validate(self, value: UploadedFile | None) -> None:
        super().validate(value)
        try:
            self.check_size((value and value.size) or 0)
        except InputError as error:
            raise forms.ValidationError(error.text) from None


class ListField(forms.CharField):
    """Several values in one box, with spaces between them, and quotes around one that has a space."""

    def __init__(self, of_numbers: bool, **options: Any) -> None:
        super().__init__(**options)
        self.of_numbers = of_numbers

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return value
        return " ".join(f'"{text}"' if " " in text else text for text in map(str, value))

    def clean(self, value: Any) -> list[Any]:
        text = " ".join(super().clean(value).replace(",", " " if self.of_numbers else ",").split())
        parts = [part for each in next(csv.reader([text], delimiter=" ")) if (part := each.rstrip(",;"))]
        if self.of_numbers and not all(part.isdecimal() and len(part) < 10 for part in parts):
            raise forms.ValidationError("Give numbers with spaces between them, such as 2 17 18.")
        return list(map(int, parts)) if self.of_numbers else parts


class OptionsForm(forms.Form):
    """Has a field for each of the declared `options`. Once valid, `chosen` holds them."""

    options: ClassVar[type[Options]]

    def __init__(self, *args: Any, choices: Mapping[str, Any] | None = None, **keywords: Any) -> None:
        """`choices` turns the fields that it names into lists to choose from."""
        super().__init__(*args, **keywords)
        made = {one.name: _field(one, (choices or {}).get(one.name)) for one in declared(self.options)}
        self.fields = made | self.fields

    def clean(self) -> None:
        try:
            self.chosen: Any = None if self.errors else self.options.pick(self.values())
        except InputError as error:
            self.add_error(error.option if error.option in self.fields else None, error.text)

    def values(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value != ""}


def _field(one: Declared, choices: Any) -> forms.Field:
    required = one.required or (one.default not in (None, (), "") and one.type is not bool)
    shared = {
        "label": one.rules["title"],
        "help_text": one.rules["description"],
        "initial": one.default,
        "required": required,
    }
    if choices is None and "choices" in one.rules:
        choices = [*([] if required else AUTOMATIC), *one.rules["choices"].items()]
    if choices is not None and one.many:
        return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, **shared)
    if choices is not None:
        return forms.ChoiceField(choices=choices, **shared)
    if one.many:
        return ListField(one.type is int, **shared)
    if one.type is bool:
        return forms.BooleanField(**shared)
    limits = {"min_value": one.rules["least"], "max_value": one.rules["most"]} if "least" in one.rules else {}
    return FIELDS[one.type](**shared, **limits)
