"""Rows that are windows of sensor signals: encoded for the model, and plotted for the experts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from itertools import product
from typing import TYPE_CHECKING, Any, Literal, Self

from pipelines.errors import InputError, about
from pipelines.inputs.kind import FittedEncoder, InputKind, Plots
from pipelines.inputs.sensors.layout import find_windows, subject_column, window_layout
from pipelines.options import option

if TYPE_CHECKING:
    import pandas as pd

    from pipelines.tables.table import Table

REDUCERS = {
    "kpca": "Kernel PCA",
    "pca": "PCA",
    "ica": "ICA",
    "lle": "LLE",
    "isomap": "Isomap",
    "umap": "UMAP",
}
SPECTRA = {
    "log": "Log power, with how the channels move together",
    "paper": "Plain FFT magnitudes, as published",
}
SIZES = range(2, 101)
PAPER_SIZES = (12, 18, 24)
INSTALLED_REDUCERS = tuple(name for name in REDUCERS if name != "umap" or find_spec("umap"))


@dataclass(frozen=True)
class SensorWindows(InputKind):
    """How windows are encoded: an FFT, then a reduction that is fitted on training rows or on `fit_on`."""

    reducer: str = option("kpca", "Encoder", "What reduces the FFT.", choices=REDUCERS)
    size: int = option(24, "Features", "How many come out.", least=SIZES[0], most=SIZES[-1], metavar="N")
    spectrum: str = option("log", "Spectrum", choices=SPECTRA)
    fit_on: tuple[Any, ...] = field(default=(), repr=False)  # other tables, or what names them
    rate: float | None = option(
        None,
        "Sampling rate (Hz)",
        "Lets the experts' plots show seconds. It does not affect the model.",
        least=0.001,
        most=1_000_000,
    )
    kind: Literal["windows"] = field(default="windows", repr=False)

    offer = "Rows are sensor windows: compress the samples for the model, and plot them for the experts"
    unclaimed = "is not part of the sensor window"
    shown_as = "the plotted signals"
    has_subjects = True
    no_counterfactuals = "Nobody can be asked to change single samples of a signal."

    def claim(self, names: Sequence[str]) -> list[str]:
        return window_layout(names).columns

    def subject(self, names: Sequence[str]) -> str | None:
        return subject_column(names)  # sensor studies often have only a few subjects

    def bundles(self, names: Sequence[str]) -> dict[str, list[str]]:
        layout = find_windows(names)
        return layout.channels if layout else {}

    def with_sources(self, load: Callable[[Any], "Table"]) -> Self:
        from pipelines.inputs.sensors.spectra import samples_of

        with about("The table to fit the encoder on", has_options=False):
            return replace(self, fit_on=tuple(samples_of(load(source)) for source in self.fit_on))

    def fit(self, training_features: "pd.DataFrame") -> FittedEncoder:
        from pipelines.inputs.sensors.encoder import WindowEncoder

        if self.reducer not in INSTALLED_REDUCERS:
            raise InputError('UMAP is an optional extra: run pip install ".[umap]" in the labelaudit folder.')
        return WindowEncoder(self, training_features)

    def describe(self) -> str:
        spectrum = "log spectra" if self.spectrum == "log" else "FFT magnitudes"
        source = "other datasets" if self.fit_on else "the training rows"
        return f"{REDUCERS[self.reducer]} of {spectrum} to {self.size} features, fitted on {source}"

    def plots(self, features: "pd.DataFrame") -> Iterable[Plots]:
        from pipelines.inputs.sensors.plots import window_plots

        return window_plots(features)

    @property
    def sample_rate(self) -> float | None:
        return self.rate

    def variants(self, reducers: Sequence[str], sizes: Sequence[int], spectra: Sequence[str]) -> list[Self]:
        if not (choices := dict.fromkeys(product(reducers, sizes, spectra))):
            raise InputError("Choose at least one encoder, one size and one spectrum.")
        return [replace(self, reducer=name, size=size, spectrum=spectrum) for name, size, spectrum in choices]
