import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from labelaudit.library.tables import load
from pipelines.errors import InputError
from pipelines.roles.grades import find_grading
from pipelines.roles.order import scales, with_classes
from pipelines.tables.dictionary.record import Dictionary, Display, Field
from pipelines.tables.reader import read_table


def grading(column, classes):
    names = classes.split("|")
    return find_grading(column, random.Random(0).sample(names, len(names)))


def label_of(classes, name="label", **options):
    cells = classes if isinstance(classes, pd.Categorical) else classes.split("|") * 4
    table, remarks = pd.DataFrame({"x": np.sin(range(len(cells))), name: cells}), []
    return load(table, label=name, keep="x", notify=remarks.append, **options)[0].labels[0], remarks


def in_order(label):
    return "|".join(label.classes[code] for code in label.order or ())


@pytest.mark.parametrize(
    ("column", "classes"),
    [
        ("kl_grade", "0|1|2|3|4"),
        ("Schweregrad", "1|2|3"),
        ("estadío", "0|I|IIa|IIb|III|IV"),
        ("Стадия", "1|2|3"),
        ("score", "8|9|10|11"),
        ("score", "-2|-1|0|1|2"),
        ("CDR", "0|0.5|1|2|3"),
        ("karnofsky", "70|80|90|100"),
        ("child_pugh", "A|B|C"),
        ("label", "G1|G2|G3"),
        ("label", "pT1a|pT1b|pT2|pT3"),
        ("label", "T0|Ta|Tis|T1|T2"),
        ("stage at diagnosis", "1|2|3"),
        ("type 2 diabetes severity", "1|2|3"),
        ("label", "1|2a|2b|3"),
        ("label", "0|1+|2+|3+"),
        ("label", "-|+|++|+++"),
        ("label", "VII|VIII|IX|X"),
        ("label", "Stage I|Stage II|Stage IIIA|Stage IIIB|Stage IV"),
        ("label", "normal|CIN1|CIN2|CIN3"),
        ("label", "none|mild|moderate|severe|very severe"),
        ("label", "No DR|Mild DR|Moderate DR|Severe DR|Proliferative DR"),
        ("label", "low risk|medium risk|high risk"),
        ("label", "leicht|mäßig|schwer"),
        ("label", "légère|modérée|sévère"),
        ("label", "轻度|中度|重度"),
        ("label", "low|normal|high"),
        ("label", "well differentiated|moderately differentiated|poorly differentiated"),
        ("label", "1 - mild|2 - moderate|3 - severe"),
        ("label", "2 mild|3 moderate|1 severe"),
        ("label", "<5%|5-50%|>50%"),
    ],
)
def test_grades_are_proposed_in_their_order(column, classes):
    found = grading(column, classes)
    assert found.is_proposed and "|".join(found.scale) == classes


@pytest.mark.parametrize(
    ("column", "classes"),
    [
        ("label", "1|2|3|4"),
        ("class", "class 1|class 2|class 3"),
        ("class", "I|II|III"),
        ("fibre_type", "I|IIa|IIb"),
        ("group", "G1|G2|G3"),
        ("label", "A|B|C"),
        ("sleep_stage", "0|1|2|3|4"),
        ("grader", "1|2|3"),
        ("icd", "N17|N18|N19"),
        ("Cause of end-stage renal disease", "1|2|3"),
        ("Grund für die Triage", "1|2|3"),
        ("staging_method", "1|2|3"),
        ("grade", "low|high"),
        ("grade", "0|1|9"),
    ],
)
def test_classes_that_are_only_numbered_are_not_proposed(column, classes):
    assert not grading(column, classes).is_proposed


@pytest.mark.parametrize("classes", ["amber|green|red", "mild|severe|hernia", "L|M|S", "W|N1|N2|REM"])
def test_the_alphabet_is_no_order(classes):
    assert grading("stage", classes).scale == ()


@pytest.mark.parametrize(
    ("column", "classes", "scale"),
    [
        ("grade", "0|1|2|3|9", "0|1|2|3"),
        ("grade", "-1|0|1|2|unknown", "0|1|2"),
        ("grade", "G1|G2|G3|GX", "G1|G2|G3"),
        ("gleason", "6|7|9", "6|7|8|9"),
        ("karnofsky", "70|90|99|100", "70|80|90|100"),
        ("BI-RADS", "0|1|2|3", "1|2|3"),
        ("stage", "Stage I|Stage II|Stage IV", "Stage I|Stage II|Stage III|Stage IV"),
        ("label", "mild|moderate|severe|not assessed", "mild|moderate|severe"),
    ],
)
def test_a_scale_has_skipped_grades_but_no_codes_for_unknown(column, classes, scale):
    assert "|".join(grading(column, classes).scale) == scale


def test_a_label_has_its_codes_from_lowest_to_highest_and_the_user_is_told():
    label, remarks = label_of("high|low|medium|unknown")
    assert label.order == (1, 2, 0) and label.listing == [1, 2, 0, 3]
    assert any("low < medium < high, with 'unknown' outside the scale" in each for each in remarks)
    assert label_of("0|1|3", "grade")[0].ranks.tolist() == [0, 1, 3]


@pytest.mark.parametrize("ordered", [False, "label=no", {"label": False}])
def test_the_proposal_can_be_declined(ordered):
    assert label_of("high|low|medium", ordered=ordered)[0].order is None


@pytest.mark.parametrize(
    "ordered", ["label=Green, amber,red", ['Label="green",amber,red'], {"label": ["green", "amber", "red"]}]
)
def test_the_user_can_give_the_order(ordered):
    assert in_order(label_of("amber|green|red|blue", ordered=ordered)[0]) == "green|amber|red"


def test_numbers_and_ordered_categories_need_no_list():
    assert in_order(label_of("10|9|8", ordered=["label"])[0]) == "8|9|10"
    cells = pd.Categorical(["red", "green", "amber"] * 4, ["green", "amber", "red"], ordered=True)
    assert in_order(label_of(cells)[0]) == "green|amber|red"


@pytest.mark.parametrize(
    ("ordered", "message"),
    [
        ("label", "cannot be told from their names.*label=lowest,next,highest"),
        ("x", "'x' is no label column"),
        ("label=green,ambre,red", "Did you mean 'amber'"),
        ("label=green,red,green", "'green' twice"),
        ("label=green,red", "needs from 3"),
    ],
)
def test_an_order_that_does_not_fit_is_refused(ordered, message):
    with pytest.raises(InputError, match=message):
        label_of("amber|green|red", ordered=ordered)


@pytest.mark.parametrize(
    ("classes", "ordered", "further", "expected"),
    [
        ("1|2|4", None, "unclear|5|3|0", "0|1|2|3|4|5"),
        ("mild|moderate|severe", None, "borderline|none", "none|mild|moderate|severe"),
        ("amber|green|red", "grade=green,amber,red,black", "Black", "green|amber|red|Black"),
        ("1|2|3", "grade=3,2,1", "4", "4|3|2|1"),
    ],
)
def test_further_classes_take_their_place(classes, ordered, further, expected):
    label, _ = label_of(classes, "grade", ordered=ordered)
    assert in_order(with_classes(label, (*label.classes, *further.split("|")))) == expected


@pytest.mark.parametrize(
    ("title", "choices", "scale"),
    [
        ("Pain", "1 Severe|2 Mild|3 Moderate|4 Critical|9 Unknown", "Mild|Moderate|Severe|Critical"),
        ("Stage", "1 Portal|3 Septal|2 Cirrhosis|9 Refused", "Portal|Septal|Cirrhosis"),
        ("Pain score", "1 Not at all|3 Unbearable", "Not at all|2|Unbearable"),
        ("Stage", "1 Local|2 Regional|3 Distant|0 In situ", "In situ|Local|Regional|Distant"),
        ("Stage", "1 Local|2 Regional|3 Distant|4 Don't know|5 Other (specify)", "Local|Regional|Distant"),
        ("Stadium", "1 Früh|2 Mittel|3 Spät|4 keine Angabe", "Früh|Mittel|Spät"),
        ("Stade", "1 Précoce|2 Avancé|3 Terminal|4 Non renseigné", "Précoce|Avancé|Terminal"),
        ("Diagnosis at this stage", "1 Asthma|2 COPD|3 Fibrosis", ""),
        ("Finding", "1 Hernia|2 Fracture|3 Cyst", ""),
    ],
)
def test_a_dictionarys_choices_give_the_order(title, choices, scale):
    words = dict(each.split(" ", 1) for each in choices.split("|"))
    field = Field(Display(title), choices=words, codes={each: code for code, each in words.items()})
    table = read_table(pd.DataFrame({"q7": [1, 2, 3] * 4, "x": range(12)}))
    table = replace(table, dictionary=Dictionary({"q7": field}))
    assert "|".join(scales(table, ["q7"], None).get("q7", ())) == scale
    assert scales(table, ["q7"], ["q7=3,2,1"])["q7"] == tuple(words.get(code, code) for code in "321")
