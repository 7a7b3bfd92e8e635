"""What an expert sees of a window: its signals, one plot for each sensor."""

import re
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from pipelines.inputs.kind import Plots
from pipelines.inputs.sensors.layout import window_layout
from pipelines.inputs.sensors.spectra import signals_of

AXIS_NAME = re.compile(r"(?P<sensor>.+?)[\s._-]?[xyzXYZ]")


def window_plots(features: pd.DataFrame) -> Iterator[Plots]:
    layout = window_layout(features.columns)
    sensors: dict[str, dict[str, int]] = defaultdict(dict)
    for index, channel in enumerate(layout.channels):
        match = AXIS_NAME.fullmatch(channel)
        sensors[match["sensor"] if match else channel][channel] = index
    for window in signals_of(features, layout):
        yield {
            sensor: {channel: window[index].tolist() for channel, index in channels.items()}
            for sensor, channels in sensors.items()
        }
