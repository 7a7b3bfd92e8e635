"""Zip files of synthetic images."""

import io
from zipfile import ZipFile

import numpy as np
import pandas as pd
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image


def zip_of_images(widths):
    """An upload in which each image is known by its width; None makes a file that is no image."""
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, width in widths.items():
            with archive.open(name, "w") as file:
                if width:
                    Image.new("RGB", (width, 1)).save(file, "PNG")
    return SimpleUploadedFile("images.zip", content.getvalue())


def patterns(rows=90):
    """A table with a tenth of its labels wrong, the right ones, and a zip of noisy stripes for its ids.

    The last row's image is a smaller JPEG of the first's, under another label. The second row has two.
    """
    random, content = np.random.default_rng(0), io.BytesIO()
    truth = np.resize(["upright", "level", "slanted"], rows)
    down, across = np.mgrid[:96, :96]
    slopes, images = {"upright": across, "level": down, "slanted": (down + across) / 1.4}, {}
    for row, kind in [*enumerate(truth[:-1]), (1, truth[1])]:
        blots = Image.fromarray(random.normal(0, 40, (12, 12)).astype("f")).resize((96, 96))
        levels = 128 + 50 * np.sin(slopes[kind] * random.uniform(1, 1.3)) + np.asarray(blots)
        name = f"S{row:03}_b.png" if f"S{row:03}.png" in images else f"S{row:03}.png"
        images[name] = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    images[f"S{rows - 1:03}.jpg"] = images["S000.png"].resize((80, 80))
    with ZipFile(content, "w") as archive:
        for name, image in images.items():
            with archive.open(name, "w") as file:
                image.save(file, "PNG" if name.endswith("png") else "JPEG")
    given = np.where(np.arange(rows) % 11 == 5, np.roll(truth, 1), truth)
    truth[-1] = truth[0]
    table = pd.DataFrame({"scan": [f"S{row:03}" for row in range(rows)], "stripes": given})
    return table, table.assign(stripes=truth), content.getvalue()
