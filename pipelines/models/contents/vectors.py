"""Add what is slow to compute, and so is computed once: embeddings, and all that comes from images."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from zipfile import ZipFile

import numpy as np
import pandas as pd

from pipelines.inputs.images.embedding import image_arrays
from pipelines.inputs.images.summary import Picture
from pipelines.inputs.pretrained.source import Source
from pipelines.inputs.texts.embedding import embed_texts
from pipelines.labelled import LabelledData
from pipelines.models.contents.copies import find_copies
from pipelines.progress import Progress

Arrays = dict[str, np.ndarray]
# Gives the arrays that the function computes, or those that it has kept under this key.
Remember = Callable[[str, Callable[[], Arrays]], Arrays]


def afresh(key: str, compute: Callable[[], Arrays]) -> Arrays:
    return compute()


def with_text_embeddings(
    data: LabelledData, source: Source, progress: Progress, remember: Remember = afresh
) -> LabelledData:
    def embed(texts: pd.Series) -> Arrays:
        return {"embeddings": embed_texts(texts, source, progress)}

    assert data.contents
    found = [
        remember(f"{name} {source.model}", partial(embed, texts))
        for name, texts in data.contents.texts.items()
    ]
    return _with(data, [arrays["embeddings"] for arrays in found])


def with_images(
    data: LabelledData,
    archive: ZipFile,
    pictures: Sequence[Sequence[Picture]],
    source: Source | None,
    progress: Progress,
    remember: Remember = afresh,
) -> LabelledData:
    """`pictures` has those of each row."""
    assert data.contents
    arrays = remember(
        f"{source and source.model}", partial(image_arrays, archive, pictures, source, progress)
    )
    data = replace(data, copies=find_copies(data.contents.texts, data.features, arrays["pairs"]))
    return _with(data, [arrays[name] for name in ("outlines", "embeddings") if name in arrays])


def _with(data: LabelledData, vectors: list[np.ndarray]) -> LabelledData:
    assert data.contents
    return replace(data, contents=replace(data.contents, vectors=(*data.contents.vectors, *vectors)))
