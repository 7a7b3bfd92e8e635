from typing import Any

from django import forms
from django.http import QueryDict

from labelaudit.accounts.models import User
from labelaudit.accounts.people import established_admins
from labelaudit.audits.datasets.columns import UNDECIDED, ColumnChange, ColumnChoice
from labelaudit.audits.forms import AUTOMATIC, OptionsForm, TableField
from labelaudit.audits.models import LONGEST_NAME, Dataset
from pipelines.tables.dictionary.record import DISPLAY_LENGTHS
from pipelines.tables.formats.catalogue import CONVERTED_ENDINGS, FORMATS
from pipelines.tables.limits import check_dictionary_bytes
from pipelines.tables.options import DECIMALS, SEPARATORS, ReadOptions

ENDINGS = [*(ending for format in FORMATS.values() for ending in format.endings), *CONVERTED_ENDINGS, "gz"]
EXTENSIONS = ",".join(f".{ending}" for ending in ENDINGS)
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 without a byte-order mark",
    "cp1252": "Western European (cp1252)",
    "mac-roman": "Western European, old Mac",
    "cp1250": "Central European (cp1250)",
    "cp1251": "Cyrillic (cp1251)",
    "cp1253": "Greek (cp1253)",
    "cp1254": "Turkish (cp1254)",
    "cp1255": "Hebrew (cp1255)",
    "cp1256": "Arabic (cp1256)",
    "cp1257": "Baltic (cp1257)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese, simplified (GB)",
    "cp950": "Chinese, traditional (Big5)",
    "cp949": "Korean (cp949)",
}


READ_CHOICES = {
    "encoding": [*AUTOMATIC, *ENCODINGS.items()],
    "separator": [*AUTOMATIC, *((mark, word.title()) for word, mark in SEPARATORS.items())],
    "decimal": [*AUTOMATIC, *((mark, f"{word.title()}: 1{mark}5") for word, mark in DECIMALS.items())],
}
APPLY_ONLY_TO = {
    "sheet": ["workbook"],
    "separator": ["text"],
    "encoding": ["text", "JSON", "ARFF", "Stata", "SAS"],
    **dict.fromkeys(("header", "skip_lines", "keep_lines"), ("text", "workbook")),
}


class DictionaryField(TableField):
    check_size = staticmethod(check_dictionary_bytes)
    widget = forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls,.ods,.json"})


class DictionaryForm(forms.Form):
    dictionary = DictionaryField(label="REDCap’s data dictionary")


class VersionForm(forms.Form):
    file = TableField(label="Table", widget=forms.FileInput({"accept": EXTENSIONS}))
    dictionary = DictionaryField(
        label="New data dictionary (optional)", required=False, help_text="Left empty, any earlier one stays."
    )


class UploadForm(forms.Form):
    file = TableField(label="Table", widget=forms.FileInput({"accept": EXTENSIONS}))
    dictionary = DictionaryField(
        label="Data dictionary (optional)",
        required=False,
        help_text="REDCap’s, so that experts see names, units and words in place of codes.",
    )
    name = forms.CharField(
        label="Name (optional)",
        max_length=LONGEST_NAME,
        required=False,
        help_text="The file's name, if left empty.",
    )


class ReadOptionsForm(OptionsForm):
    options = ReadOptions

    def __init__(self, dataset: Dataset, data: QueryDict | None = None) -> None:
        """Once the file is read, it offers only what applies to that kind of file."""
        preview = dataset.preview
        sheets = {"sheet": [*AUTOMATIC, *((name, name) for name in preview.sheets)]} if preview else {}
        super().__init__(data, initial=vars(dataset.read_options), choices=READ_CHOICES | sheets)
        self.fields["sheet"].strip = False  # type: ignore[attr-defined]
        for name, formats in APPLY_ONLY_TO.items():
            if preview and preview.format not in formats:
                del self.fields[name]


def posted_columns(current: list[ColumnChoice], data: QueryDict) -> tuple[list[str], dict[str, ColumnChange]]:
    """The labels and the changes on a submitted page. As a Django form, 2,000 columns would take seconds."""
    labels, changes = [], {}
    # Whoever names a column of the id names them all.
    id_grows = any(data.get(f"role-{n}") == "id" != choice.role for n, choice in enumerate(current))
    for index, choice in enumerate(current):
        role, shown = data.get(f"role-{index}", choice.role), f"shown-{index}" in data
        subject = f"subject-{index}" in data
        labels += [choice.title] * (role == "label")
        posted: dict[str, Any] = {
            key: data.get(f"{key}-{index}", "").replace("\0", "") for key in DISPLAY_LENGTHS
        }
        # The answer to a question is a choice, even if it is the role that the column had before.
        is_left = role in ("label", UNDECIDED) or (role == choice.role and f"asked-{index}" not in data)
        changes[choice.title] = ColumnChange(
            role=None if is_left and not (id_grows and role == "id") else role,  # type: ignore[arg-type]
            shown=None if (role, shown) == (choice.role, choice.shown) else shown,
            subject=subject if role == "id" and subject != choice.subject else None,
            probability_of=data.get(f"class-{index}", "").replace("\0", ""),
            positive=data.get(f"positive-{index}"),
            ordered=_posted_order(data, index),
            **posted,
        )
    return labels, changes


def _posted_order(data: QueryDict, index: int) -> bool | list[str] | None:
    if (lines := data.get(f"scale-{index}")) is None:
        return None
    return f"ordered-{index}" in data and ([*filter(str.strip, lines.replace("\0", "").splitlines())] or True)


class ImagesForm(forms.Form):
    file = forms.FileField(
        label="Zip file of images",
        help_text="PNG, JPEG, WebP, TIFF, BMP, GIF or single-frame DICOM, up to 1 GB in all.",
        widget=forms.FileInput(attrs={"accept": ".zip"}),
    )


class ShareForm(forms.Form):
    admin = forms.ModelChoiceField(User.objects.none(), label="Share with", empty_label="Choose an admin")

    def __init__(self, dataset: Dataset, *args: Any) -> None:
        super().__init__(*args)
        self.candidates = established_admins().exclude(pk=dataset.owner_id).exclude(shared_datasets=dataset)
        self.fields["admin"].queryset = self.candidates  # type: ignore[attr-defined]


class DeleteForm(forms.Form):
    name = forms.CharField(
        label="Type the dataset’s name to confirm", widget=forms.TextInput({"autocomplete": "off"})
    )

    def __init__(self, dataset: Dataset, *args: Any) -> None:
        super().__init__(*args)
        self.dataset = dataset

    def clean_name(self) -> None:
        # A page shows any run of white space as one space.
        if self.cleaned_data["name"].split() != self.dataset.name.split():
            raise forms.ValidationError("That is not this dataset’s name. Nothing was deleted.")
