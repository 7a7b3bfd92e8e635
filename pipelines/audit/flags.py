"""What the folds and the flags hold for each row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Flags:
    """One entry for each row of the table. Rows without a label have NaN, False and NO_LABEL."""

    suspicion: np.ndarray
    flagged: np.ndarray
    suggested: np.ndarray  # class codes; a flagged row's is never its given label
    probabilities: np.ndarray  # the classifier's own, held out
    warnings: tuple[str, ...] = ()


def join_folds(
    folds: np.ndarray, outputs: Sequence[Mapping[str, np.ndarray]], key: str = "probabilities"
) -> np.ndarray:
    """The folds' outputs in table order, NaN for rows without a label."""
    joined = np.full((len(folds), outputs[0][key].shape[1]), np.nan)
    for fold, output in enumerate(outputs):
        joined[folds == fold] = output[key]
    return joined
