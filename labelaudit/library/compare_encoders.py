"""Which encoder suits a table of sensor windows?"""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from labelaudit.library.explain import load_one_label
from labelaudit.library.tables import TableSource, open_table
from pipelines.explain.encoders import score_encoders
from pipelines.inputs.sensors.kind import INSTALLED_REDUCERS, PAPER_SIZES, SensorWindows
from pipelines.progress import Progress, silent


def compare_encoders(
    table: TableSource,
    *,
    label: str | Sequence[str],
    reducers: Sequence[str] = INSTALLED_REDUCERS,
    sizes: Sequence[int] = PAPER_SIZES,
    spectra: Sequence[str] = ("log",),
    fit_on: Sequence[TableSource] = (),
    seed: int = 0,
    progress: Progress = silent,
    **options: Any,
) -> pd.DataFrame:
    """Three classifiers' held-out accuracy under each encoder, ranked by the worst of the three.

    The encoders learn from the training rows, or from the tables in `fit_on`. See docs/sensors.md.
    """
    encoders = SensorWindows(fit_on=tuple(fit_on)).with_sources(open_table).variants(reducers, sizes, spectra)
    data, _ = load_one_label(table, True, {"label": label, **options})
    return score_encoders(data, data.labels[0], encoders, data.parts, seed, progress)
