import io

import numpy as np
import pytest
from pydicom import Dataset
from pydicom.uid import RLELossless, SecondaryCaptureImageStorage

from pipelines.errors import InputError
from pipelines.inputs.images.pixels import read_pixels, to_webp

LEVELS = np.array([[0, 900, 1064, 1200, 3000]], np.uint16)
SOFT_TISSUE = {
    "RescaleSlope": 1,
    "RescaleIntercept": -1024,
    "WindowCenter": [40, -600],
    "WindowWidth": [400, 1500],
}


def dicom(levels=LEVELS, style="MONOCHROME2", compressed=False, **header):
    file, content = Dataset(), io.BytesIO()
    file.update({"SOPClassUID": SecondaryCaptureImageStorage, "StudyDescription": "malignant", **header})
    file.set_pixel_data(levels, style, 8 * levels.itemsize)
    if compressed:
        file.compress(RLELossless)
    file.save_as(content, enforce_file_format=True)
    return content.getvalue()


@pytest.mark.parametrize(
    ("options", "greys"),
    [
        (SOFT_TISSUE, [0, 23, 128, 215, 255]),
        (SOFT_TISSUE | {"compressed": True}, [0, 23, 128, 215, 255]),
        (SOFT_TISSUE | {"style": "MONOCHROME1"}, [255, 232, 127, 40, 0]),
        ({"levels": np.array([[0, 200, 1000]], np.uint16)}, [0, 51, 255]),
        ({"levels": np.array([[0, 200, 1000]], np.uint16), "style": "MONOCHROME1"}, [255, 204, 0]),
        ({"levels": np.array([[[10, 20, 30], [200, 0, 0]]], np.uint8), "style": "RGB"}, [10, 200]),
    ],
)
def test_it_looks_as_in_a_viewer_and_keeps_no_header(options, greys):
    pixels = read_pixels(dicom(**options))
    assert np.asarray(pixels)[0, :, 0].tolist() == greys
    assert not pixels.info and b"malignant" not in to_webp(pixels)


def test_several_frames_are_refused():
    with pytest.raises(InputError, match="several frames"):
        read_pixels(dicom(np.zeros((2, 4, 4), np.uint16)))


def test_a_file_that_is_cut_anywhere_gets_a_message():
    content = dicom(**SOFT_TISSUE)
    for end in range(132, len(content), 7):
        with pytest.raises(InputError):
            read_pixels(content[:end])
