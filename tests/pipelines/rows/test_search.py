import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pipelines.inputs.kind import PlainColumns
from pipelines.roles.record import Roles
from pipelines.rows.cells import Cells, StoredCells
from pipelines.rows.search import excerpt, search, search_entries
from pipelines.rows.shelf import Shelf, pack_shelf
from pipelines.tables.dictionary.record import Box, Dictionary, Display, Field
from pipelines.tables.reader import read_table

VISITS = """\
case;place;dose;remark;seen;outcome
K-21;Größe  Straße;1,5;;3;well
K-2;İzmir;21;ΟΔΟΣ;;ill
K-3;東京都;-0,25;=1+1 (a.*);1;well
K-4;Zürich;<0,1;;2;ill
""" + "".join(f"Z-{letter};Bern;7,75;;0;well\n" for letter in "abcdefghijklmnopqrstuvwxyz")


def shelved(content, roles, fields=()):
    table = replace(read_table(content.encode()), dictionary=Dictionary(dict(fields)))
    cells = Cells.of(table, roles, PlainColumns(), table.text(roles.id[0]) if roles.id else None, {})
    return Shelf(io.BytesIO(pack_shelf([*cells.entries(), *search_entries(cells)])))


@pytest.fixture(scope="module")
def visits():
    return shelved(VISITS, Roles(("outcome",), ("dose",), id=("case",), numeric=("dose",)))


@pytest.mark.parametrize(
    ("wanted", "rows"),
    [
        (" GROSSE strasse", [1]),
        ("izmir", [2]),
        ("οδος", [2]),
        ("京", [3]),
        ("zurich", [4]),
        ("(a.*)", [3]),
        ("1.50", [1]),
        ("−0,25", [3]),
        ("<0,1", [4]),
        ("7,7", []),
        ("row 30", [30]),
        ("31", []),
        ("1e999", []),
        ("\0", []),
    ],
)
def test_cells_are_found_as_people_type_them(visits, wanted, rows):
    assert (np.flatnonzero(search(visits, wanted, 30).rows) + 1).tolist() == rows


def test_a_whole_id_or_a_row_number_names_its_row(visits):
    by_id, by_number = search(visits, "k-2", 30), search(visits, "21", 30)
    assert np.flatnonzero(by_id.rows).tolist() == [0, 1] and np.flatnonzero(by_id.is_named).tolist() == [1]
    assert np.flatnonzero(by_number.rows).tolist() == [0, 1, 20]
    assert np.flatnonzero(by_number.is_named).tolist() == [20]


def test_pieces_of_any_size_hold_every_cell(monkeypatch):
    sizes = {"cells.BLOCK_CELLS": 35, "cells.BLOCKS_AT_ONCE": 3, "search.SORTED_AT_ONCE": 250}
    for name, size in (sizes | {"search.TEXTS_A_PIECE": 7, "search.NUMBERS_A_PIECE": 11}).items():
        monkeypatch.setattr(f"pipelines.rows.{name}", size)
    random = np.random.default_rng(0)
    numbers = pd.DataFrame(random.integers(200, 260, (101, 3)) + 0.5, columns=list("abc")).mask(
        random.random((101, 3)) < 0.1
    )
    words = ["".join(random.choice(list("xyz"), 4)) for _ in numbers.index]
    frame = numbers.assign(word=words, label=random.choice(["p", "q"], 101))
    shelf = shelved(frame.to_csv(index=False), Roles(("label",), tuple("abc")))
    stored = StoredCells(shelf)
    assert [stored.text(row, stored.place_of("word")) for row in frame.index] == words
    assert np.array_equal([list(stored.numbers(row)[0].values()) for row in frame.index], numbers, True)
    for number in np.arange(200.5, 260, 4):
        assert (search(shelf, str(number), 101).rows == (numbers == number).any(axis=1)).all()
    for part in ("xy", "zzz", "yxzx"):
        assert search(shelf, part, 101).rows.tolist() == [part in word for word in words]


def test_an_excerpt_holds_what_was_searched_for():
    text = "Nothing to see. " * 40 + "Swollen KNÉE. " + "Nothing to see. " * 40
    assert "Swollen KNÉE" in excerpt(text, "knee") and len(excerpt(text, "knee")) < 120


def test_the_words_of_a_dictionary_are_shown_and_found_and_its_identifiers_are_not():
    fields = {
        "name": Field(is_identifier=True),
        "side": Field(Display("Side"), "category", {"1": "Left", "2": "Right"}),
        "a": Field(box=Box("Aids", "Crutch")),
        "b": Field(box=Box("Aids", "Brace")),
    }
    content = "name,side,a,b,state\nQq,2,1,1,x\nWw,1,0,0,y\nVv,1,0,1,x\nUu,2,1,1,y\n"
    shelf = shelved(content, Roles(("state",), ("side",)), fields)
    stored = StoredCells(shelf)
    assert [stored.text(row, stored.place_of("b")) for row in (1, 3)] == ["none ticked", "Crutch, Brace"]
    assert stored.place_of("name") is None
    found = {word: np.flatnonzero(search(shelf, word, 4).rows).tolist() for word in ("left", "brace", "qq")}
    assert found == {"left": [1, 2], "brace": [0, 2, 3], "qq": []}
