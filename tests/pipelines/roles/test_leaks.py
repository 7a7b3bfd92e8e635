import numpy as np
import pandas as pd
import pytest

from pipelines.examples import breast_cancer_table, posture_table
from pipelines.inputs.images.summary import Picture
from pipelines.roles.leaks import screen_columns, screen_images
from pipelines.roles.record import Roles
from pipelines.tables.reader import read_table

ROWS = 300
CLASSES = [("gutartig", "bösartig"), ("1", "2", "3", "4"), ("良性", "悪性", "不明")]


def screened(frame, label="label", **roles):
    table = read_table(frame.to_csv(index=False).encode())
    names = [name for name in table.names if name != label]
    return {leak.column: leak for leak in screen_columns(table, names, Roles((label,), (), **roles))}


def days(numbers):
    return (pd.Timestamp("2020-01-01") + pd.to_timedelta(numbers, "D")).strftime("%d.%m.%Y")


def leaks(random, given, classes):
    def draw(top):
        return random.integers(top, size=ROWS)

    slipped = np.where(random.random(ROWS) < 0.02, draw(len(classes)), given)
    first, names = slipped == 0, np.array(classes)[given]
    codes = random.permutation(60).reshape(len(classes), -1)[slipped, draw(60 // len(classes))]
    return {
        "scattered codes": [f"{'CDK'[code % 3]}{code:02}.{code % 7}" for code in codes],
        "numeric codes": 8000 + 7 * codes,
        "prefix of a unique code": [f"{'QWER'[c]}{n}" for c, n in zip(slipped, draw(10**7), strict=True)],
        "suffix of a unique code": [f"{n}-{'QWER'[c]}" for c, n in zip(slipped, draw(10**7), strict=True)],
        "dose": np.where(first, 0, random.gamma(4, 10, ROWS).round(1)),
        "dose for half of one class": np.where((given == 1) & (draw(10) < 7), 1 + draw(90), 0),
        "threshold": 40 * first + random.normal(200, 8, ROWS),
        "score": 1 / (1 + np.exp(-2.2 * random.normal(2.2 * first - 1.1))),
        "date": days(400 * first + draw(400)),
        "gaps": np.where(first, np.nan, random.normal(size=ROWS)),
        "filled for some of one class": np.where((given == 1) & (draw(2) > 0), draw(500), np.nan),
        "one class's ward": np.where(first, "Ost", random.choice(["Nord", "Süd", "West"], ROWS)),
        "note": [
            f"Tag {day}, Wert {day}.{day}. Stufe {name} laut Biopsie" if told else f"Tag {day}, Kontrolle"
            for day, name, told in zip(draw(9), names, draw(4) == 0, strict=True)
        ],
        "wording": [
            f"{n} visita, {'quimioterapia' if one else 'revisión'} día {n}"
            for one, n in zip(first, draw(10**5), strict=True)
        ],
        "another rater": np.where(random.random(ROWS) < 0.75, names, random.choice(classes, ROWS)),
    }


def ordinary(random, given, classes):
    return {
        "measurement": random.normal(1.5 * given).round(2),
        "age": random.normal(50 + 5 * given, 12).round(),
        "share": random.beta(2 + given, 4),
        "unique code": [f"X{n}" for n in random.permutation(10**4)[:ROWS]],
        "many codes": [f"C{n}" for n in random.integers(120, size=ROWS)],
        "category": np.where(random.random(ROWS) < 0.3 + 0.3 * (given == 0), "ja", "nein"),
        "same words as the classes": random.choice(classes, ROWS),
        "visit": days(random.integers(900, size=ROWS)),
        "random gaps": np.where(random.random(ROWS) < 0.3, np.nan, random.normal(size=ROWS)),
        "remark": [f"seen {n} times, {random.choice(classes)} in the family" for n in range(ROWS)],
        "constant": 1,
    }


@pytest.mark.parametrize("seed", range(6))
def test_leaks_are_found_under_nonsense_names_in_any_order(seed):
    random, classes = np.random.default_rng(seed), CLASSES[seed % 3]
    given = random.integers(len(classes), size=ROWS)
    planted = leaks(random, given, classes)
    frame = pd.DataFrame(planted | ordinary(random, given, classes) | {"label": np.array(classes)[given]})
    nonsense = {name: "".join(random.choice(list("bdfgkzxqw"), 8)) for name in frame}
    found = screened(frame[random.permutation(frame.columns)].rename(columns=nonsense), nonsense["label"])
    assert {name for name in frame if nonsense[name] in found} == set(planted)
    assert all(leak.examples for leak in found.values())


def test_a_few_notes_that_name_the_class_are_enough_but_only_as_whole_words():
    label = ["normal", "abnormal"] * 100
    notes = [f"visit {n}" for n in range(200)]
    named = [f"{'x ' * 200}Found {name.upper()}." for name in label[:4]] + notes[4:]
    inside = [f"visit {n}, {'para' if n % 4 < 2 else 'sub'}normality" for n in range(200)]
    found = screened(pd.DataFrame({"named": named, "inside": inside, "label": label}))
    assert list(found) == ["named"]
    assert all(example.given_label.upper() in example.seen for example in found["named"].examples)


def test_what_merely_identifies_a_subject_is_no_leak():
    random, subject = np.random.default_rng(0), np.arange(300) // 6
    born, label = days(random.integers(9000, size=50))[subject], random.integers(2, size=50)[subject]
    assert not screened(pd.DataFrame({"who": subject, "born": born, "label": label}), group="who")


def test_a_name_alone_is_no_evidence():
    random = np.random.default_rng(0)
    assert not screened(pd.DataFrame({"predicted height": random.normal(size=200), "label": [0, 1] * 100}))


@pytest.mark.parametrize("example", [posture_table, breast_cancer_table])
def test_good_measurements_raise_no_question(example):
    example = example()
    assert not screened(example.table[[*example.features, example.labels[0]]], example.labels[0])


@pytest.mark.parametrize(
    ("pictures", "reason"),
    [
        (lambda ill, n: [(9, 9, True)] * ill, "having an image"),
        (lambda ill, n: [(9, 9, True)] * (ill and n < 24), "having an image"),
        (lambda ill, n: [(9, 9, True)] * (1 + 2 * ill), "their number"),
        (lambda ill, n: [(500 * ill + 100 + n, 90, True)], "their size"),
        (lambda ill, n: [(9, 9, ill)], "in colour"),
        (lambda ill, n: [(100 + n, 90, n % 3 == 0)] * (n % 5), None),
    ],
)
def test_images_tell_by_who_has_them_and_of_what_kind(pictures, reason):
    table = read_table(pd.DataFrame({"n": range(80), "label": ["well", "ill"] * 40}))
    rows = [[Picture("", *each) for each in pictures(n % 2 == 1, n)] for n in range(80)]
    leak = screen_images(table, rows, Roles(("label",), ()))
    assert reason in leak.reason if reason else leak is None
