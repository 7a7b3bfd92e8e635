import argparse
from importlib.metadata import version

import pandas as pd
import pytest

from labelaudit.cli import main
from labelaudit.cli.arguments import add_table_arguments, keywords
from labelaudit.cli.output import write_csv
from labelaudit.library.tables import load
from pipelines.errors import InputError


def parse(*arguments):
    parser = argparse.ArgumentParser()
    add_table_arguments(parser)
    return parser.parse_args(list(map(str, arguments)))


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.txt").write_text("1,234;a\n-99;b\nbroken\n5;a\n")
    return tmp_path / "t.txt"


def test_the_reading_options_reach_the_reader(table, capsys):
    options = (
        "--label column_2 --no-header --separator semicolon --decimal comma --missing -99 --skip-lines 3"
    )
    given = keywords(parse(table, *options.split(), "--out", "o.csv"))
    del given["progress"]
    data, _ = load(given.pop("table"), **given)
    assert data.features["column_1"].fillna(0).tolist() == [1.234, 0, 5]
    assert capsys.readouterr().err == "Skipped line 3: skipped as asked.\n"


def test_the_result_may_not_replace_the_table_or_go_nowhere(table):
    for out, message in ((table, "overwrite"), (table.parent / "absent" / "out.csv", "no folder")):
        with pytest.raises(InputError, match=message):
            keywords(parse(table, "--label", "x", "--out", out))


def test_a_failed_write_keeps_the_earlier_file(tmp_path, monkeypatch):
    def full_disk(frame):
        yield b"partial"
        raise OSError(28, "No space left on device")

    write_csv(pd.DataFrame({"é": [1]}), tmp_path / "out.csv")
    monkeypatch.setattr("pipelines.tables.csv_writer.frame_lines", full_disk)
    with pytest.raises(InputError, match="No space"):
        write_csv(pd.DataFrame({"x": [2]}), tmp_path / "out.csv")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == ["é\n1\n".encode()]


@pytest.mark.parametrize(
    ("content", "pointer"),
    [
        ("1,5,a\n2,6,b\n3,7,a\n4,8,b\n", "--no-header"),
        ("x;label\n1.234;a\n2.345;b\n", "--decimal comma"),
        ("x,y,label\n1,2,a\n2,3,b\n3,4,5,a\n4,5,b\n5,6,a\n", "--skip-lines"),
    ],
)
def test_an_error_names_the_argument_that_mends_it(content, pointer, tmp_path, capsys):
    (tmp_path / "t.csv").write_text(content)
    assert main(["flag", str(tmp_path / "t.csv"), "--label", "label", "--out", str(tmp_path / "o.csv")]) == 1
    assert pointer in capsys.readouterr().err


def test_the_version_is_that_of_the_package(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"labelaudit {version('labelaudit')}\n"
