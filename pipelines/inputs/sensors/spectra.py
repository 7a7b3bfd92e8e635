"""From a table's sample columns to the frequency domain."""

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

from pipelines.errors import InputError
from pipelines.inputs.sensors.layout import WindowLayout, window_layout
from pipelines.tables.table import Table
from pipelines.tables.values import read_numbers

POWER_FLOOR = 1e-4  # of a channel's median power; keeps the logarithm of a flat signal finite


def samples_of(table: Table) -> pd.DataFrame:
    """The windows of another dataset, without its labels, for an encoder to be fitted on."""
    return pd.DataFrame({name: read_numbers(table, name) for name in window_layout(table.names).columns})


def signals_of(features: pd.DataFrame, layout: WindowLayout) -> np.ndarray:
    """Windows x channels x samples. Empty cells are bridged within their own window and channel."""
    for column, dtype in features[layout.columns].dtypes.items():
        if not pd.api.types.is_numeric_dtype(dtype):
            raise InputError(f"The sensor column {column!r} holds text: every sample must be a number.")
    lines = features[layout.columns].to_numpy(float).reshape(-1, layout.samples).copy()
    gaps = np.isnan(lines).any(axis=1)
    lines[gaps] = pd.DataFrame(lines[gaps].T).interpolate(limit_direction="both").fillna(0).to_numpy().T
    return lines.reshape(len(features), len(layout.channels), layout.samples)


def magnitudes(signals: np.ndarray) -> np.ndarray:
    return np.abs(np.fft.rfft(signals)).reshape(len(signals), -1)


class LogSpectra:
    """Each channel's level and smoothed log power, and the coherence of each pair of channels.

    Plain magnitudes are ruled by the vigorous activities, so that sitting looks like standing, and they
    drop the phase between channels, which tells going up stairs from going down. No part has a unit.
    """

    def __init__(self, training_signals: np.ndarray) -> None:
        power = np.abs(np.fft.rfft(training_signals)[..., 1:]) ** 2
        self.floor = POWER_FLOOR * np.median(power, axis=(0, 2))[:, None] + np.finfo(np.float32).tiny
        self.level_scale = training_signals.std(axis=(0, 2)) + np.finfo(np.float32).tiny

    def __call__(self, signals: np.ndarray) -> np.ndarray:
        spectrum = np.fft.rfft(signals)[..., 1:]
        power = uniform_filter1d(np.abs(spectrum) ** 2, 3, mode="mirror").clip(0) + self.floor
        log_power = np.log(power).reshape(len(signals), -1) / 2
        unit = spectrum / np.sqrt(power.sum(axis=2, keepdims=True))
        first, second = np.triu_indices(signals.shape[1], 1)
        coherence = (unit @ unit.conj().transpose(0, 2, 1))[:, first, second]
        # However many channels there are, the pairs together count as much as the spectra.
        weight = np.sqrt(log_power.shape[1] / max(2 * len(first), 1))
        level = signals.mean(axis=2) / self.level_scale
        return np.hstack([log_power, weight * coherence.real, weight * coherence.imag, level])
