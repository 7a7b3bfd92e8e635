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
