"""Which rows go to the experts. An item asks about every label column, so rows are chosen once for all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipelines.audit.controls import draw_controls
from pipelines.audit.flags import Flags
from pipelines.audit.settings import Effort
from pipelines.labelled import LabelColumn


@dataclass(frozen=True, eq=False)
class Selection:
    """Arrays have one entry a table row."""

    flagged: np.ndarray  # one line for each label column: flagged there, and sent
    control: np.ndarray
    inclusion_probability: np.ndarray
    earlier: np.ndarray  # the panel finished with it in an earlier round

    @property
    def sent(self) -> np.ndarray:
        return self.flagged.any(axis=0) | self.control

    @property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.sent)


def select_rows(
    labels: Sequence[LabelColumn],
    flags: Sequence[Flags],
    effort: Effort,
    seed: int,
    earlier: np.ndarray | None = None,
) -> Selection:
    """The most suspicious flagged rows within the budget, and controls from all the rest.

    Flags past the budget can be drawn as controls, so that every row has a chance of review.
    """
    earlier = np.zeros(len(flags[0].flagged), bool) if earlier is None else earlier
    flagged = np.array([each.flagged for each in flags]) & ~earlier
    if effort.budget is not None:
        flagged[:, review_order(flags, earlier)[effort.budget :]] = False
    suspicion = np.fmax.reduce([each.suspicion for each in flags])
    excluded = flagged.any(axis=0) | earlier
    return Selection(flagged, *draw_controls(suspicion, excluded, effort.controls, seed, labels), earlier)


def review_order(flags: Sequence[Flags], earlier: np.ndarray) -> np.ndarray:
    """The labelled rows that are still open: flags as a budget takes them, then the rest by suspicion."""
    priority = np.fmax.reduce([each.suspicion + 2 * each.flagged for each in flags])
    rows = np.flatnonzero(~earlier & ~np.isnan(priority))
    return rows[np.argsort(-priority[rows], kind="stable")]
