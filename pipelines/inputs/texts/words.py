"""Where words begin and end, in any language."""

import re

UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # each character counts as a word
MARKS = r"\u0300-\u036f\u0900-\u0963\u0980-\u0dff"  # vowel signs, which \w leaves out
WORD = re.compile(rf"[{UNSPACED}]|\d+(?:[.,]\d+)*|(?:[^\W\d_{UNSPACED}]|[{MARKS}])+|\+")
