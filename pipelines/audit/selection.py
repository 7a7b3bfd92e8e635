"""Which rows go to the experts. An item asks about every label column, so rows are chosen once for all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipelines.audit.controls import by_likeness, draw_controls
from pipelines.audit.flags import Flags
from pipelines.audit.parts import NO_PART, plan_parts
from pipelines.audit.settings import Effort
from pipelines.labelled import LabelColumn


@dataclass(frozen=True, eq=False)
class Selection:
    """Arrays have one entry a table row."""

    flagged: np.ndarray  # one line for each label column: flagged there, and sent
    control: np.ndarray
    inclusion_probability: np.ndarray
    earlier: np.ndarray  # the panel finished with it in an earlier round
    part: np.ndarray  # from 0; NO_PART if not sent
    due: np.ndarray  # a flag's part, had none been drawn early to stand for the later ones; else NO_PART

    @classmethod
    def in_one_part(
        cls, flagged: np.ndarray, control: np.ndarray, inclusion_probability: np.ndarray, earlier: np.ndarray
    ) -> "Selection":
        flag = flagged.any(axis=0)
        part, due = (np.where(rows, 0, NO_PART) for rows in (flag | control, flag))
        return cls(flagged, control, inclusion_probability, earlier, part, due)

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
    part_size: int | None = None,
) -> Selection:
    """The most suspicious flagged rows within the budget, and controls from all the rest.

    Flags past the budget can be drawn as controls, so that every row has a chance of review.
    `part_size` only cuts them into parts: by default there is one.
    """
    earlier = np.zeros(len(flags[0].flagged), bool) if earlier is None else earlier
    flagged = np.array([each.flagged for each in flags]) & ~earlier
    order = review_order(flags, earlier)
    if effort.budget is not None:
        flagged[:, order[effort.budget :]] = False
    suspicion = np.fmax.reduce([each.suspicion for each in flags])
    excluded = flagged.any(axis=0) | earlier
    control, probability = draw_controls(suspicion, excluded, effort.controls, seed, labels)
    controls = by_likeness(np.flatnonzero(control), suspicion, labels)
    plan = plan_parts(order[flagged.any(axis=0)[order]], controls, len(control), part_size, seed)
    return Selection(flagged, control, probability, earlier, *plan)


def review_order(flags: Sequence[Flags], earlier: np.ndarray) -> np.ndarray:
    """The labelled rows that are still open: flags as a budget takes them, then the rest by suspicion."""
    priority = np.fmax.reduce([each.suspicion + 2 * each.flagged for each in flags])
    rows = np.flatnonzero(~earlier & ~np.isnan(priority))
    return rows[np.argsort(-priority[rows], kind="stable")]
