"""Vectors for each row's images."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from zipfile import ZipFile

import numpy as np
from PIL import Image

from pipelines.inputs.images.outlines import glance, similar_images, unit
from pipelines.inputs.images.pixels import read_pixels
from pipelines.inputs.images.summary import Picture
from pipelines.inputs.pretrained.networks import Network, running
from pipelines.inputs.pretrained.source import Source
from pipelines.progress import Progress

BATCH = 16
USUAL_SIDE = 224
DINO_SIDE = 154  # it takes any size, and this one is over twice as fast as the usual
IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


def image_arrays(
    archive: ZipFile, pictures: Sequence[Sequence[Picture]], source: Source | None, progress: Progress
) -> dict[str, np.ndarray]:
    """Each row's "outlines" and, with a model, "embeddings", averaged over its images.

    Also the "pairs" of rows that have an image in common, or nearly so.
    """
    names = [picture.name for own in pictures for picture in own]
    rows = np.repeat(np.arange(len(pictures)), list(map(len, pictures)))
    found: dict[str, list[np.ndarray]] = defaultdict(list)
    with running(source) if source else nullcontext() as network:
        for start in range(0, len(names), BATCH):
            progress(start / len(names), f"looking at image {start + 1:,} of {len(names):,}")
            inputs = []
            for name in names[start : start + BATCH]:
                pixels = read_pixels(archive.read(name))
                outline, fingerprint = glance(pixels)
                found["outlines"].append(outline)
                found["fingerprints"].append(fingerprint)
                inputs += [_model_input(pixels, source)] if source else []
            if network:
                found["embeddings"].extend(_embed(np.array(inputs, np.float32), network))
    arrays = {"pairs": rows[similar_images(np.array(found.pop("fingerprints")))]}
    for name, vectors in found.items():
        sums = np.zeros((len(pictures), len(vectors[0])), np.float32)
        np.add.at(sums, rows, np.array(vectors))
        arrays[name] = unit(sums)
    return arrays


def _model_input(pixels: Image.Image, source: Source) -> np.ndarray:
    """The whole image, squeezed into a square: a crop could cut off the finding."""
    config, scaling = source.settings("config.json"), IMAGENET | source.settings("preprocessor_config.json")
    side = config.get("vision_config", config).get("image_size", USUAL_SIDE)
    if config.get("model_type", "").startswith("dinov2"):
        side = DINO_SIDE
    levels = np.asarray(pixels.resize((side, side), Image.Resampling.BICUBIC)) / 255
    return ((levels - scaling["image_mean"]) / scaling["image_std"]).transpose(2, 0, 1)


def _embed(inputs: np.ndarray, network: Network) -> np.ndarray:
    states = network({"pixel_values": inputs})
    if states.ndim == 3:  # a transformer: its summary, and the mean of its patches
        return unit(np.hstack([unit(states[:, 0]), unit(states[:, 1:].mean(axis=1))]))
    return unit(states.reshape(*states.shape[:2], -1).mean(axis=2))
