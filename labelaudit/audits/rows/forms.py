from typing import Any

from django import forms

from labelaudit.audits.forms import OptionsForm
from labelaudit.audits.rows.records import RowQuery

ASKED = ("search", "given", "corrected", "order")


class SearchForm(OptionsForm):
    """What the links above the list do not choose stays as it is in `query`."""

    options = RowQuery

    def __init__(self, query: RowQuery, classes: list[str], data: Any) -> None:
        offered = [("", "Any"), *zip(classes, classes, strict=True)]
        super().__init__(
            data, label_suffix="", initial=vars(query), choices={"given": offered, "corrected": offered}
        )
        self.query = query
        self.fields = {name: self.fields[name] for name in ASKED}
        words = self.fields["search"].help_text.removesuffix(".")
        self.fields["search"].widget = forms.SearchInput({"placeholder": words, "autocomplete": "off"})
        for field in self.fields.values():
            field.help_text = ""

    def values(self) -> dict[str, Any]:
        return vars(self.query) | self.cleaned_data | {"page": 1}
