"""A synthetic registry in REDCap's layout: its raw export, its data dictionary and the true stages."""

import csv
import io

import numpy as np
import pandas as pd

API_HEADINGS = [
    *("field_name", "form_name", "field_type", "field_label", "select_choices_or_calculations", "field_note"),
    *("text_validation_type_or_show_slider_number", "identifier", "branching_logic"),
]
DOWNLOAD_HEADINGS = [
    *("Variable / Field Name", "Form Name", "Field Type", "Field Label"),
    *("Choices, Calculations, OR Slider Labels", "Field Note", "Text Validation Type OR Show Slider Number"),
    *("Identifier?", "Branching Logic (Show field only if...)"),
]
STAGES = {1: "Portal", 2: "Periportal", 3: "Septal, bridging", 4: "Cirrhosis"}  # no row has the second
STAGE_CHOICES = " | ".join(f"{code}, {words}" for code, words in STAGES.items())
FIELDS = [
    ["record_id", "visit", "text", "Record ID", "", "", "", "", ""],
    ["intro", "visit", "descriptive", "<h3>Fill in at every visit</h3>", "", "", "", "", ""],
    ["mrn", "visit", "text", "Hospital number", "", "", "integer", "y", ""],
    ["sex", "visit", "radio", "<b>Sex</b>:", "1, Male | 2, Female", "", "", "", ""],
    ["signs", "visit", "checkbox", "Signs", "1, Ascites | 2, Spiders | -1, Ödem", "", "", "", ""],
    ["bili", "visit", "text", "Bilirubin", "", "mg/dl", "number", "", ""],
    ["albumin", "visit", "text", "Albumin", "", "g/dl", "number", "", ""],
    ["stage", "visit", "dropdown", "Histologic stage", STAGE_CHOICES, "", "", "", ""],
    ["varices", "visit", "yesno", "Varices seen?", "", "", "", "", "[stage] = '4'"],
]


def as_csv(rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode(encoding)


def dictionary_of(*fields):
    """Each field as name, type, label and any of the further cells."""
    return as_csv(
        [API_HEADINGS, *([name, "visit", *rest, *[""] * (7 - len(rest))] for name, *rest in fields)]
    )


DICTIONARY = as_csv([DOWNLOAD_HEADINGS, *FIELDS], encoding="utf-8-sig")


def registry(patients=50):
    """The export, and each row's true stage as its code."""
    random, rows = np.random.default_rng(0), 2 * patients
    truth = random.choice([1, 3, 4], rows)
    given = np.where(random.random(rows) < 0.1, random.choice([1, 3, 4], rows), truth)
    table = {
        "record_id": np.arange(1, patients + 1).repeat(2),
        "redcap_event_name": ["baseline_arm_1", "year_1_arm_1"] * patients,
        "mrn": random.choice(np.arange(70_000_000, 70_900_000), patients, replace=False).repeat(2),
        "sex": random.choice([1, 2], patients).repeat(2),
        **{f"signs___{code}": (random.random(rows) < 0.4).astype(int) for code in ("1", "2", "_1")},
        "bili": (truth + random.normal(2, 0.8, rows)).round(3),
        "albumin": (random.normal(6, 0.8, rows) - truth / 2).round(3),
        "stage": given,
        "varices": np.where((given == 4) & (random.random(rows) < 0.15), random.choice(["0", "1"], rows), ""),
        "visit_complete": random.choice([0, 2], rows, p=[0.1, 0.9]),
    }
    return pd.DataFrame(table), pd.Series(truth)
