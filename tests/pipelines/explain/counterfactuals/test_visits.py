import pytest

from pipelines.errors import InputError
from pipelines.tables.reader import read_table
from pipelines.tables.times import read_times


def times(*cells):
    return read_times(
        read_table("\n".join(["when,x", *(f"{cell},1" for cell in cells)]).encode()), "when"
    ).tolist()


def test_dates_numbers_and_words_become_times():
    assert times("2024-03-11", "2024-03-01") == times("11.03.2024", "01.03.2024") == [10, 0]
    assert times("03/21/2024", "03/01/2024") == times("21/03/2024", "01/03/2024") == [20, 0]
    assert times(6, 0, 12) == [6, 0, 12]
    assert times("before", "after") == [0, 1]


def test_unclear_or_missing_times_are_refused():
    with pytest.raises(InputError, match="year first"):
        times("01/02/2024", "02/01/2024")
    with pytest.raises(InputError, match="no time on line 3"):
        times("2024-03-11", "", "2024-03-12")
