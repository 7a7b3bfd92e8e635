"""Keep a spreadsheet from running text as a formula, in a way that reading undoes."""

import pyarrow as pa
import pyarrow.compute as pc

# Leading apostrophes are part of the pattern so that `'=1` and `=1` stay different after a round trip.
SIGNED = r"^'*\s*[=+\-@]"
NUMBER = "^'*\\s*([+\\-\\s]+|[+\\-][$€£]?[\\d.,\\s\u00a0\u202f']+([eE][+\\-]?\\d+)?\\s*[%€]?\\s*)$"
# After a mere sign, a word and a space before a bracket are prose, as in `+ve (weak)`.
NAME = r"([^\x00-@\[-`{-\x7f]|_)[\w.]*"
FETCHING = r"(hyperlink|webservice|filterxml|import\w+|image|dde|rtd|call|register[.\w]*)"
CALL = rf"[=@].*{NAME}\s*\(|[+\-].*({NAME}|{FETCHING}\s+)\("
LINK = r"[=+\-@].*([|\[\\/].*(!|'#)|\.\w+'?!)\S"
ACTIVE = rf"(?is:\s*({CALL}|{LINK}))"  # calls a function, or reaches outside the file
COMPUTED = rf"{ACTIVE}|\s*([=@]|[+\-].*[\w)]\s*[+*^&]\s*[\w(])"  # also sums, such as `=1+1`
# A spreadsheet in another locale splits at its own separator, which could lay a formula bare.
BARED = rf"[,;\t]{ACTIVE}"


def escape(cells: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    runs = _is_signed_text(cells)
    if not pc.any(runs).as_py():
        return cells
    runs = pc.and_(runs, pc.match_substring_regex(cells, f"^('|{pattern})"))
    return pc.if_else(runs, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def unescape(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    marked = pc.starts_with(cells, "'")
    if not pc.any(marked).as_py():
        return cells
    return pc.if_else(pc.and_(marked, _is_signed_text(cells)), pc.utf8_slice_codeunits(cells, 1), cells)


def _is_signed_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    signed = pc.match_substring_regex(cells, SIGNED)
    if not pc.any(signed).as_py():
        return signed
    return pc.and_not(signed, pc.match_substring_regex(cells, NUMBER))


def escape_notes(count: int) -> list[str]:
    if not count:
        return []
    cells = "1 cell that a spreadsheet" if count == 1 else f"{count:,} cells that a spreadsheet"
    return [f"{cells} would run as a function or an outside link got a leading apostrophe or quotes."]
