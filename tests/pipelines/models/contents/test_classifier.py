from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from pipelines.example_notes import intake_notes
from pipelines.inputs.texts import ngrams
from pipelines.labelled import Contents
from pipelines.models.contents import classifier
from pipelines.models.contents.copies import find_copies
from pipelines.models.contents.regression import Task, exact_scores
from pipelines.models.contents.views import NgramView
from pipelines.models.rows import TrainingRows

NOTES = intake_notes(rows=120)
TEXTS, CODES = NOTES.table["note"], pd.factorize(NOTES.table["injury"])[0]
TRAIN, TEST = np.arange(90), np.arange(90, 120)


def held_out(texts):
    rows = TrainingRows.of(pd.DataFrame(index=texts.index), CODES, 3, None, np.isin(texts.index, TRAIN))
    contents = Contents(texts.to_frame())
    return classifier.classify(contents, rows, TRAIN, TEST, 0, score_training=False).held_out


def test_hashed_counts_are_those_of_scikit_learn():
    texts = ["ein straßenschild", "頭痛と発熱があります", "", "aaaa aaaa", "a"]
    ours = ngrams.count(texts, ngrams.character_hashes, 10**6)
    stock = TfidfVectorizer(analyzer="char", ngram_range=(2, 5), sublinear_tf=True, use_idf=False, norm=None)
    theirs = stock.fit_transform([f" {text} " if text else "" for text in texts])
    assert (ours @ ours.T).toarray() == pytest.approx((theirs @ theirs.T).toarray(), rel=1e-5)


def test_one_test_row_teaches_nothing_about_another():
    changed = TEXTS.where(TEXTS.index <= TEST[0], TEXTS[TEST[0]] + " quite new words")
    assert held_out(changed)[0] == pytest.approx(held_out(TEXTS)[0], abs=2e-3)


def test_a_training_row_is_scored_as_if_its_unit_were_held_out():
    similarity = NgramView(TEXTS.tolist(), 10**6).fit(TRAIN)
    targets = np.eye(3, dtype=np.float32)[TRAIN % 3]  # so that dropping a unit keeps the class shares
    task = Task(TRAIN, targets, TRAIN // 3, 60, TEST)
    without = replace(task, train=TRAIN[:87], targets=targets[:87], units=task.units[:87], test=TRAIN[87:])
    for left_out, refitted in zip(
        exact_scores(similarity, task), exact_scores(similarity, without), strict=True
    ):
        assert left_out[27:30] == pytest.approx(refitted[-3:], abs=1e-3)


def test_the_way_for_large_tables_agrees_with_the_exact_one(monkeypatch):
    exact = held_out(TEXTS)
    monkeypatch.setattr(classifier, "MOST_EXACT_ROWS", 10)
    assert np.mean(held_out(TEXTS).argmax(axis=1) == exact.argmax(axis=1)) > 0.85


def test_near_duplicates_are_found_but_a_common_phrase_beside_columns_is_none():
    long = "The left knee was twisted on landing, swelled within the hour, and has given way twice since."
    texts = pd.DataFrame({"note": [long, "chest pain", long.upper() + "!", "Chest  pain", TEXTS[0], "", ""]})
    assert pd.factorize(find_copies(texts, texts[[]]))[0].tolist() == [0, 1, 0, 1, 2, 3, 4]
    ages = pd.DataFrame({"age": np.arange(7.0)})
    assert pd.factorize(find_copies(texts, ages))[0].tolist() == [0, 1, 0, 2, 3, 4, 5]
