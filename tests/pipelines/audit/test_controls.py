import numpy as np
import pytest

from pipelines.audit.controls import draw_controls
from pipelines.audit.settings import Effort
from pipelines.errors import InputError
from pipelines.labelled import NO_LABEL, LabelColumn
from tests.support.reviews import world


def test_any_table_gets_the_number_asked_for_and_every_open_row_has_a_chance():
    random = np.random.default_rng(0)
    for _ in range(200):
        rows, count = random.integers(2, 120, 2)
        codes = np.r_[0, random.choice([NO_LABEL, 0, 1], rows - 1, p=[0.1, 0.75, 0.15])]
        excluded = random.random(rows) < 0.2
        suspicion = np.where(codes == NO_LABEL, np.nan, random.random(rows) ** 4)
        control, probability = draw_controls(
            suspicion, excluded, count, 0, [LabelColumn("x", ("a", "b"), codes)]
        )
        open_rows = ~excluded & (codes != NO_LABEL)
        assert control.sum() == control[open_rows].sum() == min(count, open_rows.sum())
        assert ((probability[open_rows] > 0) & (probability[open_rows] <= 1)).all()
        assert (probability[excluded] == 1).all()
        assert (1 / probability[control]).sum() == pytest.approx(open_rows.sum())


def test_rows_are_drawn_as_often_as_their_stated_probability_and_uncertain_ones_more():
    made = world(rows=120)
    flags = made.flags
    draws = [draw_controls(flags.suspicion, flags.flagged, 25, seed, [made.label]) for seed in range(800)]
    frequency, stated = np.mean([control for control, _ in draws], axis=0), draws[0][1]
    assert np.abs(frequency - stated)[~flags.flagged].max() < 0.06
    uncertain = ~flags.flagged & (flags.suspicion > 0.4)
    assert stated[uncertain].mean() > 1.2 * stated[flags.suspicion < 0.05].mean()


def test_zero_controls_is_the_papers_protocol_and_fewer_is_refused():
    made = world(rows=50)
    control, probability = draw_controls(made.flags.suspicion, made.flags.flagged, 0, 0, [made.label])
    assert not control.any()
    assert (probability == made.flags.flagged).all()
    with pytest.raises(InputError, match="from 0 to"):
        Effort(controls=-1)
