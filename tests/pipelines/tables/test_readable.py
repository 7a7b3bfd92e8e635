from dataclasses import replace

from pipelines.tables.dictionary.record import Box, Dictionary, Display, Field
from pipelines.tables.packed import pack_table, unpack_table
from pipelines.tables.readable import readable
from pipelines.tables.reader import read_table

FIELDS = {
    "name": Field(is_identifier=True),
    "sex": Field(Display("Sex"), "category", {"1": "Male", "2": "Female"}),
    "bili": Field(Display("Bilirubin", "mg/dl")),
    "a": Field(box=Box("Signs", "Ascites")),
    "b": Field(box=Box("Signs", "Spiders")),
}
CELLS = b"name,sex,a,bili,b\nAa,2,1,1.5,1\nBb,1.0,0,2.5,0\nCc,7,,,\n"
TABLE = unpack_table(pack_table(replace(read_table(CELLS), dictionary=Dictionary(FIELDS))))


def test_cells_are_read_in_words_and_checkboxes_as_one_line():
    assert [(line.name, line.unit, line.texts) for line in readable(TABLE, TABLE.names, range(3))] == [
        ("Sex", "", ["Female", "Male", "7"]),
        ("Signs", "", ["Ascites, Spiders", "none ticked", ""]),
        ("Bilirubin", "mg/dl", ["1.5", "2.5", ""]),
    ]


def test_a_line_says_which_boxes_it_covers_if_some_are_hidden():
    (line,) = readable(TABLE, ["b"], [0], {"b": Display("Spider naevi")})
    assert (line.name, line.help, line.texts) == ("Signs", "Out of: Spider naevi", ["Spider naevi"])
