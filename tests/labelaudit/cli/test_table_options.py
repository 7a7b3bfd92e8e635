import argparse

import pandas as pd
import pytest

from labelaudit.cli.output import add_table_arguments, table_keywords, write_csv
from labelaudit.library.tables import load
from pipelines.errors import InputError


def parse(*arguments):
    parser = argparse.ArgumentParser()
    add_table_arguments(parser)
    parser.add_argument("--out")
    return parser.parse_args(list(map(str, arguments)))


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.txt").write_text("1,234;a\n-99;b\nbroken\n5;a\n")
    return tmp_path / "t.txt"


def test_the_reading_options_reach_the_reader(table, capsys):
    options = (
        "--label column_2 --no-header --separator semicolon --decimal comma --missing -99 --skip-lines 3"
    )
    data = load(table, **table_keywords(parse(table, *options.split())))
    assert data.features["column_1"].fillna(0).tolist() == [1.234, 0, 5]
    assert capsys.readouterr().err == "Skipped line 3: skipped as asked.\n"


def test_the_result_may_not_replace_the_table_or_go_nowhere(table):
    for out, message in ((table, "overwrite"), (table.parent / "absent" / "out.csv", "no folder")):
        with pytest.raises(InputError, match=message):
            table_keywords(parse(table, "--label", "x", "--out", out))


def test_a_failed_write_keeps_the_earlier_file(tmp_path, monkeypatch):
    def full_disk(frame):
        yield b"partial"
        raise OSError(28, "No space left on device")

    write_csv(pd.DataFrame({"é": [1]}), tmp_path / "out.csv")
    monkeypatch.setattr("pipelines.tables.csv_writer.frame_lines", full_disk)
    with pytest.raises(InputError, match="No space"):
        write_csv(pd.DataFrame({"x": [2]}), tmp_path / "out.csv")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == ["é\n1\n".encode()]
