"""Encode windows as a few features: an FFT, then a dimensionality reduction. Labels play no part."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA, FastICA, KernelPCA
from sklearn.manifold import Isomap, LocallyLinearEmbedding

from pipelines.errors import InputError
from pipelines.inputs.sensors.layout import WindowLayout, window_layout
from pipelines.inputs.sensors.spectra import LogSpectra, magnitudes, signals_of

if TYPE_CHECKING:
    from pipelines.inputs.sensors.kind import SensorWindows

MOST_FITTED_WINDOWS = 1500  # the kernel and neighbour methods grow with the square of this
BATCH_ROWS = 4000
KERNEL_WIDTH = 10  # in units of the spectra's total variance


class WindowEncoder:
    def __init__(self, settings: "SensorWindows", training_features: pd.DataFrame) -> None:
        self.layout = window_layout(training_features.columns)
        sources = [_like(self.layout, other) for other in settings.fit_on] or [training_features]
        windows = pd.concat([source[self.layout.columns] for source in sources])
        windows = windows.sample(min(len(windows), MOST_FITTED_WINDOWS), random_state=0)
        signals = signals_of(windows, self.layout)
        self.spectra = LogSpectra(signals) if settings.spectrum == "log" else magnitudes
        spectra = self.spectra(signals)
        distinct = len(np.unique(spectra, axis=0))
        if distinct < 4:
            raise InputError("The encoder needs at least four different windows to learn from.")
        size = min(settings.size, spectra.shape[1], distinct - 2)
        self.reducer = _reducer(settings.reducer, size, spectra).fit(spectra)

    def transform(self, features: pd.DataFrame) -> pd.DataFrame:
        """The components, followed by any features that are not samples (such as age), unchanged."""
        batches = (features.iloc[start : start + BATCH_ROWS] for start in range(0, len(features), BATCH_ROWS))
        values = np.vstack(
            [self.reducer.transform(self.spectra(signals_of(b, self.layout))) for b in batches]
        )
        names = [f"component {number}" for number in range(1, values.shape[1] + 1)]
        components = pd.DataFrame(values, columns=names, index=features.index, dtype=float)
        others = features.drop(columns=self.layout.columns)
        return pd.concat(
            [components, others.rename(columns={name: f"{name} (given)" for name in names})], axis=1
        )


def _like(layout: WindowLayout, other: pd.DataFrame) -> pd.DataFrame:
    # It may have more channels, as it does for a comparison that leaves some out.
    channels = window_layout(other.columns).channels
    if any(channels.get(name) != columns for name, columns in layout.channels.items()):
        raise InputError(
            f"A dataset chosen to fit the encoder has other windows: it needs {layout.samples} samples of "
            f"{', '.join(layout.channels)}, named alike."
        )
    return other


def _reducer(name: str, size: int, spectra: np.ndarray) -> Any:
    neighbours = min(max(30, size + 1), len(spectra) - 1)
    match name:
        case "kpca":
            gamma = 1 / (KERNEL_WIDTH * spectra.var(axis=0).sum())
            return KernelPCA(size, kernel="rbf", gamma=gamma, eigen_solver="randomized", random_state=0)
        case "pca":
            return PCA(size, random_state=0)
        case "ica":
            return FastICA(size, tol=1e-3, max_iter=500, random_state=0)
        case "lle":
            return LocallyLinearEmbedding(n_components=size, n_neighbors=neighbours, eigen_solver="dense")
        case "isomap":
            return Isomap(n_components=size, n_neighbors=neighbours, eigen_solver="dense")
    from umap import UMAP

    return UMAP(n_components=size, n_neighbors=min(15, neighbours), random_state=0, n_jobs=1)
