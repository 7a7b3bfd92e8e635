"""Zip files of synthetic images."""

import io
from zipfile import ZipFile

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
