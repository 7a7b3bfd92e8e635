"""A pilot's rows. The panel talks about them, so no survey of this audit may hold them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipelines.audit.flags import Flags
from pipelines.audit.selection import Selection, select_rows
from pipelines.audit.settings import Effort
from pipelines.errors import InputError
from pipelines.labelled import NO_LABEL, LabelColumn


def select_with_pilot(
    labels: Sequence[LabelColumn],
    flags: Sequence[Flags],
    effort: Effort,
    seed: int,
    earlier: np.ndarray,
    part_size: int,
    *,
    size: int,
    discussed: np.ndarray,
) -> tuple[Selection, np.ndarray]:
    """The survey, and a mask of `size` rows for a pilot. `discussed` marks those of earlier pilots.

    A pilot takes unflagged rows that the survey does not need, so it changes no row's chance of review.
    Only where the controls would leave too few over are they reduced. They then stand for pilot rows
    as for any other unreviewed row.
    """
    codes = np.array([label.codes for label in labels])
    kept_out = earlier | discussed
    free = (codes != NO_LABEL).any(axis=0) & ~kept_out & ~np.any([each.flagged for each in flags], axis=0)
    if size > free.sum():
        raise InputError(
            f"Only {free.sum()} unflagged rows are left for a pilot of {size}. Launch without one."
        )
    # Controls that took every row left would be no sample, and could not stand for the discussed ones.
    if spare := size or int(discussed.any() and free.sum() > 1):
        effort = replace(effort, controls=min(effort.controls, int(free.sum()) - spare))
    selection = select_rows(labels, flags, effort, seed, kept_out, part_size)
    chances = np.where(discussed, 0, selection.inclusion_probability)
    pilot = np.zeros(len(free), bool)
    pilot[_across_classes(np.flatnonzero(free & ~selection.sent), codes, seed)[:size]] = True
    return replace(selection, earlier=earlier, inclusion_probability=chances), pilot


def _across_classes(rows: np.ndarray, codes: np.ndarray, seed: int) -> np.ndarray:
    """In random order, taking the given classes by turns, so that a rare one is tried too."""
    rows = np.random.default_rng([seed, 5]).permutation(rows)
    kinds = np.unique(codes[:, rows], axis=1, return_inverse=True)[1].ravel()
    turn = np.zeros(len(rows), int)
    for kind in np.unique(kinds):
        turn[kinds == kind] = np.arange((kinds == kind).sum())
    return rows[np.argsort(turn, kind="stable")]
