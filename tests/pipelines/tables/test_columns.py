import io

import numpy as np
import pytest
import xlsxwriter

from pipelines.errors import Question
from pipelines.tables.options import ReadOptions
from pipelines.tables.reader import read_table


def column(cells, separator="\t", beside="1", **options):
    lines = [f"x{separator}y", *(f'"{cell}"{separator}{beside}' for cell in cells)]
    return read_table("\n".join(lines).encode(), ReadOptions(header=1, **options)).column("x")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "1.234,5", "2,250"], [1.5, 1234.5, 2.25]),
        (["1.5", "1,234.5", "2,250"], [1.5, 1234.5, 2250]),
        (["1\u00a0234,5", "1'234'567", "12"], [1234.5, 1234567, 12]),
        (["12%", "7.5 %", "$3", "-€4"], [12, 7.5, 3, -4]),
        (["\u22123", "(4.5)", "6-", "\uff17", "1E-2", "+.5"], [-3, -4.5, -6, 7, 0.01, 0.5]),
        (["1", "", "NA", "?", "-", ".", "#DIV/0!", "nan"], [1] + [np.nan] * 7),
    ],
)
def test_numbers_as_people_type_them(cells, numbers):
    found = column(cells)
    assert (found.kind, len(found.strays)) == ("number", 0)
    np.testing.assert_array_equal(found.numbers, numbers)


@pytest.mark.parametrize(("separator", "cell"), [(",", "1,234"), ("\t", "1,234"), (";", "1.234")])
def test_an_ambiguous_number_is_a_question(separator, cell):
    with pytest.raises(Question, match="decimal="):
        column([cell, "7"], separator)
    assert column([cell, "7"], separator, decimal=cell[1]).numbers[0] == 1.234


@pytest.mark.parametrize(("cell", "beside", "number"), [("1.234", "0,5", 1234), ("1,234", "0.5", 1234)])
def test_the_other_columns_settle_an_ambiguous_number(cell, beside, number):
    assert column([cell, "7"], ";", beside).numbers[0] == number


def test_a_column_that_shows_its_own_decimal_mark_keeps_it():
    assert column(["1.234", "0.5"], decimal=",").numbers.tolist() == [1.234, 0.5]


def test_a_workbook_number_is_not_reread_in_the_notation_of_text_beside_it():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as workbook:
        workbook.add_worksheet().write_column(0, 0, ["x", 1.234, "2,5", 3])
    assert read_table(content.getvalue()).column("x").numbers.tolist() == [1.234, 2.5, 3]


def test_slips_among_measurements_are_missing_and_listed():
    found = column([*map(str, range(20)), "14.6 9", "inf", "-99"], missing=["-99"])
    assert found.strays.tolist() == [20, 21]
    assert np.isnan(found.numbers).sum() == 3


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["0", "1", "2", "3+"] * 10, "category"),
        (["none", "mild", "severe"] * 10, "category"),
        (["+", "-"] * 10, "category"),
        (["10-19", "20-29"] * 10, "category"),
        (["2024-01-31", "31.01.2024", "1/31/24", "31 Jan 2024", "2024-01-31 08:00:00"], "date"),
        ([f"seen by a colleague, case {n}" for n in range(30)], "text"),
        (["", "", ""], "empty"),
    ],
)
def test_kinds(cells, kind):
    assert column(cells).kind == kind
