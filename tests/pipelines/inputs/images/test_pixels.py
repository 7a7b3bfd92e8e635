import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from pipelines.errors import InputError
from pipelines.inputs.images.pixels import read_pixels, to_webp


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def shown(content):
    return Image.open(io.BytesIO(to_webp(read_pixels(content))))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_a_photo_is_turned_upright_and_loses_its_metadata(format):
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription], exif[ExifTags.Base.Orientation] = "malignant", 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    photo = saved(Image.new("RGB", (40, 20)), format, exif=exif, xmp=b"malignant", icc_profile=profile)
    assert b"malignant" in photo
    assert b"malignant" not in to_webp(read_pixels(photo))
    assert shown(photo).size == (20, 40)
    assert not {"exif", "xmp", "icc_profile"} & shown(photo).info.keys()


def test_a_scan_slice_keeps_every_grey_level():
    levels = np.random.default_rng(0).integers(0, 256, (32, 32), dtype=np.uint8)
    assert (np.asarray(shown(saved(Image.fromarray(levels), "PNG")))[..., 0] == levels).all()


def test_sixteen_bits_are_spread_over_the_screens_range():
    radiograph = Image.fromarray(np.array([[1000, 2000, 4000]], dtype=np.uint16))
    assert np.asarray(shown(saved(radiograph, "TIFF")))[0, :, 0].tolist() == [0, 85, 255]


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_a_scan_in_which_zero_is_white_is_no_negative(depth):
    ramp = Image.fromarray(np.array([[0, 100, 255]], depth))
    black_is_zero = b"\x06\x01\x03\x00\x01\x00\x00\x00\x01"  # the TIFF tag, with its value last
    content = saved(ramp, "TIFF").replace(black_is_zero, black_is_zero[:-1] + b"\x00")
    assert np.asarray(shown(content))[0, :, 0].tolist() == [255, 155, 0]


@pytest.mark.parametrize("saturated", [1, 200])
def test_saturated_pixels_do_not_blacken_the_rest(saturated):
    levels = np.linspace(200, 3000, 1600).astype(np.uint16)
    levels[-saturated:] = 65535
    grey = np.asarray(shown(saved(Image.fromarray(levels.reshape(40, 40)), "PNG")))
    assert 120 < np.median(grey) < 150 and grey[-1, -1, 0] == 255


def test_what_transparency_hides_is_gone():
    assert shown(saved(Image.new("RGBA", (1, 1), (9, 9, 9, 0)), "PNG")).getpixel((0, 0)) == (255, 255, 255)


def test_what_cannot_be_shown_says_why():
    frame = Image.linear_gradient("L")
    for content, cause in [
        (b"<svg/>", "is not a PNG"),
        (saved(frame, "PNG")[:100], "damaged"),
        (saved(frame, "TIFF", save_all=True, append_images=[frame]), "several frames"),
        (saved(Image.new("1", (9000, 9000)), "PNG"), "80 megapixels"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_pixels(content)
