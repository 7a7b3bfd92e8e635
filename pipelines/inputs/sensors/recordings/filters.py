"""One unbroken stretch of a recording: onto an even clock, without gravity, at the wanted rate."""

from fractions import Fraction
from functools import cache

import numpy as np
from scipy.signal import butter, resample_poly, sosfiltfilt

from pipelines.inputs.sensors.recordings.timing import longest_gap

GRAVITY_CUTOFF = 0.3  # Hz
GRAVITY_ORDER = 3
SETTLING_SECONDS = 10


def standardise(seconds: np.ndarray, values: np.ndarray, rate: float, with_gravity: int) -> np.ndarray:
    """Samples x channels at `rate`, from `seconds[0]`; NaN where a channel fell silent.

    Gravity is removed from the first `with_gravity` channels.
    """
    step = float(np.median(np.diff(np.unique(seconds))))
    ratio = Fraction(rate * step).limit_denominator(max(100, round(1 / (rate * step))))
    even_rate = float(rate / ratio)  # the recorded rate, or very near it
    seconds = seconds - seconds[0]
    even = np.arange(round(seconds[-1] * even_rate) + 1) / even_rate
    wanted = np.arange(int(len(even) * ratio)) / rate
    channels = np.full((len(wanted), values.shape[1]), np.nan)
    for index, channel in enumerate(values.T):
        times, known = seconds[~np.isnan(channel)], channel[~np.isnan(channel)]
        if len(times) < 2:
            continue
        signal = np.interp(even, times, known)
        if index < with_gravity:
            padding = min(len(signal) - 1, round(SETTLING_SECONDS * even_rate))
            signal = sosfiltfilt(_high_pass(even_rate), signal, padtype="even", padlen=padding)
        # resample_poly first removes what is too fast for the new rate, which would otherwise fold back.
        # Its gain varies a little from sample to sample, which would turn a large offset into a ripple.
        level = np.median(signal)
        resampled = level + resample_poly(signal - level, ratio.numerator, ratio.denominator, padtype="line")
        bounds = np.r_[-step, times, wanted[-1] + step]
        silence = np.diff(bounds)[np.searchsorted(times, wanted)]
        channels[:, index] = np.where(silence > longest_gap(step), np.nan, resampled[: len(wanted)])
    return channels


@cache
def _high_pass(rate: float) -> np.ndarray:
    return butter(GRAVITY_ORDER, GRAVITY_CUTOFF, "highpass", fs=rate, output="sos")
