"""Whether a text simply states its label."""

import numpy as np
import pandas as pd

from pipelines.inputs.texts.ngrams import plain
from pipelines.inputs.texts.words import WORD
from pipelines.labelled import NO_LABEL, LabelColumn

LOOKED_AT = 300


def share_naming_own_class(texts: pd.Series, label: LabelColumn) -> float:
    """Among the rows with a text: those that name their class, and no other that is not part of its name."""
    rows = np.flatnonzero((label.codes != NO_LABEL) & (texts != "").to_numpy())
    rows = np.random.default_rng(0).permutation(rows)[:LOOKED_AT]
    names, naming = list(map(_spaced, label.classes)), 0
    for text, code in zip(map(_spaced, texts.iloc[rows]), label.codes[rows], strict=True):
        named = [name for name in names if name in text]
        naming += names[code] in named and all(name in names[code] for name in named)
    return naming / max(1, len(rows))


def _spaced(text: str) -> str:
    return f" {' '.join(WORD.findall(plain(text)))} "
