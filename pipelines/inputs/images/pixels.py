"""An uploaded image reduced to its pixels: names, comments and camera data can all give a label away."""

import io

import numpy as np
from PIL import Image, ImageCms, ImageOps

from pipelines.errors import InputError

FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF")
MAX_PIXELS = 80_000_000
LONGEST_SIDE = 2560
LOSSLESS_PIXELS = 1024 * 1024


def read_pixels(content: bytes) -> Image.Image:
    """Upright, in sRGB, on white, and with nothing attached."""
    too_large = InputError(f"has more than {MAX_PIXELS // 10**6} megapixels")
    try:
        image = Image.open(io.BytesIO(content), formats=FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise too_large
        # A phone's JPEG (MPO) has further frames that are only previews and depth maps.
        if image.format != "MPO" and getattr(image, "n_frames", 1) > 1:
            raise InputError("has several frames; save each as its own file")
        return _flattened(_displayable(ImageOps.exif_transpose(image)))
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, ImageCms.PyCMSError):
        raise InputError("is damaged, or is not a PNG, JPEG, WebP, TIFF, BMP or GIF image") from None


def to_webp(pixels: Image.Image, longest_side: int = LONGEST_SIDE) -> bytes:
    """Small images, such as scan slices, are kept exactly."""
    pixels.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    encoded = io.BytesIO()
    if pixels.width * pixels.height <= LOSSLESS_PIXELS:
        pixels.save(encoded, "WEBP", lossless=True, quality=25, method=1)
    else:
        pixels.save(encoded, "WEBP", quality=92, method=2)
    return encoded.getvalue()


def _displayable(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # a plain conversion clips a 16-bit radiograph to white
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32))
        levels = (levels - levels.min()) * (255 / (np.ptp(levels) or 1))
        return Image.fromarray(levels.round().astype(np.uint8))
    if image.mode in ("RGB", "CMYK") and (profile := image.info.get("icc_profile")):
        srgb = ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    return image


def _flattened(image: Image.Image) -> Image.Image:
    canvas = Image.new("RGB", image.size, "white")
    if image.has_transparency_data:
        image = image.convert("RGBA")
        canvas.paste(image, mask=image)
    else:
        canvas.paste(image)
    return canvas
