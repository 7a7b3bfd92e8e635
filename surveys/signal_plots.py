"""An item's sensor signals as the geometry of line plots."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from surveys.numerals import finite

WIDTH, HEIGHT = 600, 200  # the viewBox in _plot.html
STILL = 0.1  # of the plot's height: lines that move less than this get a close-up

Samples = Sequence[float | None]


@dataclass(frozen=True)
class Plot:
    name: str
    low: str
    high: str
    duration: str
    lines: list[tuple[str, str]]  # name and SVG path
    means: list[str]  # of each line: at rest, an accelerometer's show how the body lies
    zero: float | None  # where 0 is, if it is in view
    is_close_up: bool = False

    @property
    def legend(self) -> list[tuple[str, str]]:
        return [(name, mean) for (name, _), mean in zip(self.lines, self.means, strict=True)]


def stored_signals(window: Mapping[str, Mapping[str, Samples]] | None) -> list[list[Samples]]:
    """As `Item.signals` holds them."""
    return [[finite(line) for line in plot.values()] for plot in (window or {}).values()]


def shared_plots(windows: Sequence[Mapping[str, Mapping[str, Samples]]]) -> list[dict[str, Any]]:
    """One vertical range for a whole survey: scaled to itself, sitting still would look like running.

    It leaves out the widest tenth of the windows, which would flatten the rest.
    """
    plots = []
    for name, lines in windows[0].items() if windows else ():
        lows, highs = zip(*(_extent(window[name].values()) for window in windows), strict=True)
        tenth = len(windows) // 10
        low, high = sorted(lows)[tenth], sorted(highs, reverse=True)[tenth]
        plots.append({"name": name, "lines": list(lines), "low": low, "high": high})
    return plots


def plots_of(
    shared: Sequence[Mapping[str, Any]], signals: Sequence[Sequence[Samples]], rate: float | None
) -> list[Plot]:
    """On the shared scale, each followed by a close-up around each line's mean if it looks flat there."""
    plots = []
    for plot, lines in zip(shared, signals, strict=True):
        low, high = _extent([*lines, [plot["low"], plot["high"]]])
        plots.append(_plot(plot, lines, low, high, rate))
        centred = [_centred(line) for line in lines]
        reach = max(map(abs, _extent(centred)))
        if 1e-9 < 2 * reach / (high - low or 1) < STILL:
            plots.append(replace(_plot(plot, centred, -reach, reach, rate), is_close_up=True))
    return plots


def _plot(
    shared: Mapping[str, Any], lines: Sequence[Samples], low: float, high: float, rate: float | None
) -> Plot:
    if low == high:
        low, high = low - 1, high + 1
    samples = len(lines[0])
    return Plot(
        name=shared["name"],
        low=_tick(low),
        high=_tick(high),
        duration=f"{_tick(samples / rate)} s" if rate else f"{samples} samples",
        lines=[(name, _path(line, low, high)) for name, line in zip(shared["lines"], lines, strict=True)],
        means=["" if (mean := _mean(line)) is None else _tick(mean) for line in lines],
        zero=round(HEIGHT * high / (high - low), 1) if low < 0 < high else None,
    )


def _mean(line: Samples) -> float | None:
    known = [y for y in line if y is not None]
    return fmean(known) if known else None


def _centred(line: Samples) -> Samples:
    mean = _mean(line) or 0
    return [None if y is None else y - mean for y in line]


def _extent(lines: Iterable[Samples]) -> tuple[float, float]:
    known = [float(y) for line in lines for y in line if y is not None and math.isfinite(y)]
    return min(known, default=0), max(known, default=0)


def _tick(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"  # 1230, where .3g alone would write 1.23e+03


def _path(samples: Samples, low: float, high: float) -> str:
    """Missing samples leave a gap."""
    step = WIDTH / max(1, len(samples) - 1)
    commands, pen = [], "M"
    for index, sample in enumerate(samples):
        if sample is not None:
            commands.append(f"{pen}{index * step:.1f} {HEIGHT * (high - sample) / (high - low):.1f}")
        pen = "M" if sample is None else "L"
    return "".join(commands)
