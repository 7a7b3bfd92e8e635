import numpy as np
import pytest

from pipelines.inputs.sensors.recordings.filters import standardise


@pytest.mark.parametrize("recorded_rate", [1, 13, 50, 128])
def test_an_offset_passes_through_resampling_unchanged(recorded_rate):
    seconds = np.arange(30 * recorded_rate) / recorded_rate
    wave = np.sin(seconds / 3)
    channels = standardise(seconds, np.column_stack([0 * wave + 987.6, wave, wave + 987.6]), 20, 0)
    assert (channels[:, 0] == 987.6).all()
    assert channels[:, 2] - 987.6 == pytest.approx(channels[:, 1], abs=1e-9)
