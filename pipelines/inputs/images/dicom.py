"""A single-frame DICOM file as a viewer would show it. Nothing of the header is kept."""

import io
import warnings
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from pipelines.errors import InputError

if TYPE_CHECKING:
    from pydicom import Dataset

DEFLATED = b"1.2.840.10008.1.2.1.99"  # would be unpacked whole, to any size


def is_dicom(content: bytes) -> bool:
    return content[128:132] == b"DICM"


def read_dicom(content: bytes, most_pixels: int) -> tuple[Image.Image, bool]:
    """The image, in raw levels if the file has no window, and whether those are still to be inverted."""
    from pydicom import dcmread

    unreadable = InputError(
        "is a DICOM file that is damaged or compressed in a rare way; save it uncompressed"
    )
    if DEFLATED in content[:2000]:
        raise unreadable
    try:
        with warnings.catch_warnings(action="ignore"):  # they would quote the header in a log
            file = dcmread(io.BytesIO(content))
            if "Rows" not in file:
                raise InputError("is a DICOM file without an image")
            if int(file.get("NumberOfFrames") or 1) > 1:
                raise InputError("has several frames; save each as its own file")
            if file.Rows * file.Columns > most_pixels:
                raise Image.DecompressionBombError
            return _shown(file)
    except (InputError, Image.DecompressionBombError):
        raise
    except Exception:  # pydicom passes on whatever a damaged header leads to
        raise unreadable from None


def _shown(file: "Dataset") -> tuple[Image.Image, bool]:
    from pydicom.pixels import apply_color_lut, apply_modality_lut

    levels, style = file.pixel_array, file.PhotometricInterpretation
    if style == "PALETTE COLOR":
        colours = apply_color_lut(levels, file)
        return _image(colours / np.iinfo(colours.dtype).max), False
    if levels.ndim == 3:
        return _image(levels / (2**file.BitsStored - 1)), False
    inverted = style == "MONOCHROME1" or file.get("PresentationLUTShape") == "INVERSE"
    levels = apply_modality_lut(levels, file).astype(np.float32)
    shares = _windowed(levels, file)
    if shares is None:
        return Image.fromarray(levels), inverted
    return _image(1 - shares if inverted else shares), False


def _windowed(levels: np.ndarray, file: "Dataset") -> np.ndarray | None:
    """From 0 to 1, by the file's first window. pydicom's own would leave the scale to be guessed."""
    from pydicom.pixels import apply_voi

    if tables := file.get("VOILUTSequence"):
        return apply_voi(levels.round().astype(np.int32), file) / (2 ** tables[0].LUTDescriptor[2] - 1)
    if file.get("WindowCenter") is None or not file.get("WindowWidth"):
        return None
    centre, width = (float(np.ravel(value)[0]) for value in (file.WindowCenter, file.WindowWidth))
    if file.get("VOILUTFunction") == "SIGMOID":
        return 0.5 + 0.5 * np.tanh(2 * (levels - centre) / width)
    if file.get("VOILUTFunction") == "LINEAR_EXACT" or width <= 1:
        return 0.5 + (levels - centre) / width
    return 0.5 + (levels - centre + 0.5) / (width - 1)


def _image(shares: np.ndarray) -> Image.Image:
    return Image.fromarray((255 * shares.clip(0, 1)).round().astype(np.uint8))
