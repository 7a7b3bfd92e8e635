"""What an image looks like at a glance, without any pretrained model."""

import numpy as np
from PIL import Image
from scipy.fft import dctn

SIDE, DIRECTIONS, LEVELS = 64, 8, 4
FREQUENCIES = 16
LIKENESS = 0.9  # of two fingerprints; resizing and compression keep more, and another subject far less
BATCH = 1000


def glance(pixels: Image.Image) -> tuple[np.ndarray, np.ndarray]:
    """The outline, which is for the model, and a fingerprint, which finds copies."""
    colours = np.asarray(pixels.resize((SIDE, SIDE), Image.Resampling.BILINEAR), np.float32) / 256
    grey = colours.mean(axis=2)
    down, across = np.gradient(grey)
    direction = np.round(np.arctan2(down, across) * DIRECTIONS / np.pi).astype(int) % DIRECTIONS
    edges = np.eye(DIRECTIONS, dtype=np.float32)[direction] * np.hypot(down, across)[..., None]
    cells = [edges.reshape(n, SIDE // n, n, SIDE // n, -1).sum(axis=(1, 3)).ravel() for n in (4, 8)]
    shades = np.bincount(
        (colours * LEVELS).astype(int).reshape(-1, 3) @ LEVELS ** np.arange(3), None, LEVELS**3
    )
    outline = np.concatenate([*(unit(np.sqrt(each)) for each in cells), 0.5 * unit(np.sqrt(shades))])
    # Weighted by frequency, or the coarse shape that all scans of one organ share would decide.
    waves = dctn(grey)[:FREQUENCIES, :FREQUENCIES] * np.hypot(*np.mgrid[:FREQUENCIES, :FREQUENCIES])
    return unit(outline), unit(waves.ravel())


def similar_images(fingerprints: np.ndarray) -> np.ndarray:
    """Pairs of images, enough to link every set of near-duplicates."""
    pairs = [np.empty((0, 2), int)]
    for start in range(0, len(fingerprints), BATCH):
        likeness = np.tril(fingerprints[start : start + BATCH] @ fingerprints[: start + BATCH].T, start - 1)
        copies = np.flatnonzero(likeness.max(axis=1) >= LIKENESS)
        pairs.append(np.column_stack([start + copies, likeness[copies].argmax(axis=1)]))
    return np.vstack(pairs)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Of length 1 along the last axis, unless next to nothing."""
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(0.01)).astype(np.float32)
