"""A column that says which rows are for training and which for testing."""

import re

import numpy as np
import pandas as pd

from pipelines.errors import InputError
from pipelines.labelled import NO_LABEL, LabelColumn
from pipelines.roles.words import NO, YES, are_answers, listed, plain
from pipelines.tables.spellings import shorten
from pipelines.tables.table import Table

PARTS = {
    "train": listed(
        "train training tr trn learn learning derivation development trainingsdaten lernen entraînement "
        "apprentissage entrenamiento treino treinamento addestramento träning trening treningowy uczący "
        "eğitim обучение обучающая тренировка 训练 训练集 訓練 学習 훈련 학습"
    ),
    "validation": listed(
        "validation valid val va dev validate tune tuning validierung validación validação validazione "
        "validatie validering walidacja doğrulama валидация 验证 验证集 検証 검증"
    ),
    "test": listed(
        "test testing te tst holdout heldout eval evaluation testdaten prueba teste prova testowy тест "
        "тестовая 测试 测试集 テスト 評価 테스트"
    ),
}
PART_OF = {word: part for part, words in PARTS.items() for word in words}
FILLERS = listed("set data cohort split sample is in flag")
SPLIT_NAME = re.compile(r"(data ?|ml )?(split|partition)|train(ing)? (val\w* )?test( split)?|aufteilung")
FOLD_NAME = re.compile(r"(cv|k) ?fold|fold( id| nr| no)?")
MOST_SPELLINGS = 12


def is_split(table: Table, name: str) -> bool:
    return _meanings(table, name, bool(SPLIT_NAME.fullmatch(plain(name)))) is not None


def numbers_folds(table: Table, name: str) -> bool:
    if not FOLD_NAME.fullmatch(plain(name)):
        return False
    counts = table.distinct(name).counts
    return len(counts) <= MOST_SPELLINGS and counts.max() < 1.5 * counts.min()


def read_parts(table: Table, name: str) -> pd.Series:
    """For each row "train", "validation", "test", or nothing where the cell is blank."""
    if (meanings := _meanings(table, name, is_certain=True)) is None:
        raise InputError(
            f"The split column {shorten(name)} must say train or test (or validation), or hold two or three "
            "codes, with the one for training on most rows."
        )
    return pd.Series(np.array(meanings, object)[table.distinct(name).indices], dtype="str", name=name)


def only_test_rows(label: LabelColumn, parts: pd.Series) -> LabelColumn:
    label = label.without((parts != "test").to_numpy())
    if len(np.unique(label.codes[label.codes != NO_LABEL])) < 2:
        raise InputError(
            f"The test rows of {shorten(str(parts.name))} need labels of at least two classes in "
            f"{shorten(label.name)}. Add rows, or audit the whole table.",
            "split",
        )
    return label


def _meanings(table: Table, name: str, is_certain: bool) -> list[str] | None:
    """The part that each different cell stands for. Bare codes count only in a column that `is_certain`."""
    distinct = table.distinct(name)
    if len(distinct.cells) > MOST_SPELLINGS:
        return None
    cells = [plain(cell) for cell in distinct.cells.to_pylist()]
    sizes = pd.Series(distinct.counts).groupby(cells).sum().drop("", errors="ignore")
    parts = {cell: _part(cell) for cell in sizes.index}
    asked = _part(plain(name)) if is_certain or FILLERS & set(plain(name).split()) else ""
    if asked and are_answers(list(parts)):  # `is_test`; a bare `test` or `training` is a measurement
        other = "test" if asked == "train" else "train"
        parts = dict.fromkeys(YES, asked) | dict.fromkeys(NO, other)
    elif is_certain and not any(parts.values()) and len(parts) in (2, 3) and 2 * sizes.max() > sizes.sum():
        train = sizes.idxmax()
        rest = [cell for cell in parts if cell != train]
        parts = {train: "train", rest[0]: "validation"} | {rest[-1]: "test"}
    found = set(parts.values())
    if "" in found or "train" not in found or len(found) < 2:
        return None
    renamed = {} if "test" in found else {"validation": "test"}
    return [renamed.get(part, part) for part in (parts.get(cell, "") for cell in cells)]


def _part(words: str) -> str:
    return PART_OF.get("".join(word for word in words.split() if word not in FILLERS), "")
