"""What the user can say about how a file is to be read."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pipelines.errors import InputError
from pipelines.options import LARGEST_COUNT, Options, option

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
DECIMALS = {"point": ".", "comma": ","}
LINE: dict[str, Any] = {"least": 0, "most": LARGEST_COUNT, "metavar": "LINE"}


@dataclass(frozen=True)
class ReadOptions(Options):
    """Whatever is left out is worked out from the file. Lines count from 1."""

    sheet: str | None = option(None, "Sheet", "The sheet of a workbook.")
    encoding: str | None = option(None, "Encoding", "Such as utf-8, cp1252 or cp1250.")
    separator: str | None = option(None, "Separator", "Comma, semicolon, tab, bar, space or one character.")
    decimal: str | None = option(None, "Decimal mark", "Point or comma: settles numbers such as 1,234.")
    header: int | None = option(None, "Header line", "The line of column names; 0 for none.", **LINE)
    missing: Sequence[str] = option(
        (), "Marks for “no value”", 'Further marks for no value: -99 "not done"', metavar="MARK"
    )
    skip_lines: Sequence[int] = option((), "Lines to skip", "Lines that are not data: 2 17 18", **LINE)
    keep_lines: Sequence[int] = option(
        (), "Lines to keep", "Data that was taken for a total or note.", **LINE
    )
    exact_spelling: bool = option(
        False,
        "Keep spellings apart",
        "Keep Aa apart from aa and 1.0 from 1, and take labels such as -999 for classes.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, marks in (("separator", SEPARATORS | {"\\t": "\t"}), ("decimal", DECIMALS)):
            object.__setattr__(self, name, marks.get(getattr(self, name), getattr(self, name) or None))
        if self.separator is not None and (len(self.separator.encode()) != 1 or self.separator in '"\r\n\0'):
            raise InputError(f"The separator must be one character or one of {', '.join(SEPARATORS)}.")
        if self.decimal not in (None, *DECIMALS.values()):
            raise InputError("The decimal mark must be point or comma.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"{self.encoding!r} is not an encoding. Try utf-8, utf-16 or cp1252.") from None

    def for_another_file(self) -> "ReadOptions":
        """What the cells mean stays. The other options are about this one file."""
        return ReadOptions(missing=self.missing, exact_spelling=self.exact_spelling)
