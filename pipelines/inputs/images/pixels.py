"""An uploaded image reduced to its pixels: names, comments and camera data can all give a label away."""

import io

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps

from pipelines.errors import InputError
from pipelines.inputs.images.dicom import is_dicom, read_dicom

FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF")
MAX_PIXELS = 80_000_000
LONGEST_SIDE = 2560
LOSSLESS_PIXELS = 1024 * 1024
WHITE_IS_ZERO = 0


def read_pixels(content: bytes) -> Image.Image:
    """Upright, in sRGB, on white, and with nothing attached."""
    too_large = InputError(f"has more than {MAX_PIXELS // 10**6} megapixels")
    try:
        if is_dicom(content):
            return _flattened(_displayable(*read_dicom(content, MAX_PIXELS)))
        image = Image.open(io.BytesIO(content), formats=FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise too_large
        # A phone's JPEG (MPO) has further frames that are only previews and depth maps.
        if image.format != "MPO" and getattr(image, "n_frames", 1) > 1:
            raise InputError("has several frames; save each as its own file")
        tags = getattr(image, "tag_v2", {})
        inverted = tags.get(ExifTags.Base.PhotometricInterpretation) == WHITE_IS_ZERO
        return _flattened(_displayable(ImageOps.exif_transpose(image), inverted))
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, ImageCms.PyCMSError):
        raise InputError("is damaged, or is not a PNG, JPEG, WebP, TIFF, BMP, GIF or DICOM image") from None


def to_webp(pixels: Image.Image, longest_side: int = LONGEST_SIDE) -> bytes:
    """Small images, such as scan slices, are kept exactly."""
    pixels.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    encoded = io.BytesIO()
    if pixels.width * pixels.height <= LOSSLESS_PIXELS:
        pixels.save(encoded, "WEBP", lossless=True, quality=25, method=1)
    else:
        pixels.save(encoded, "WEBP", quality=92, method=2)
    return encoded.getvalue()


def shown_size(pixels: Image.Image) -> tuple[int, int]:
    scale = min(1, LONGEST_SIDE / max(pixels.size))
    return max(1, round(pixels.width * scale)), max(1, round(pixels.height * scale))


def is_grey(pixels: Image.Image) -> bool:
    colours = np.asarray(pixels.resize((32, 32), Image.Resampling.NEAREST))
    return bool(np.ptp(colours, axis=2).max() <= 4)  # JPEG tints a little


def _displayable(image: Image.Image, inverted: bool) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # a plain conversion clips a 16-bit radiograph to white
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32))
        low, high = _window(levels)
        grey = ((levels.clip(low, high) - low) * (255 / (high - low or 1))).round().astype(np.uint8)
        return Image.fromarray(255 - grey if inverted else grey)  # Pillow inverts only up to 8 bits
    if image.mode in ("RGB", "CMYK") and (profile := image.info.get("icc_profile")):
        srgb = ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    return image


def _window(levels: np.ndarray) -> tuple[float, float]:
    """The darkest and lightest level, leaving out dead or saturated pixels that lie far from all the rest."""
    between = levels[(levels > levels.min()) & (levels < levels.max())]
    low, high = np.percentile(between, [0.1, 99.9]) if between.size else (0, 0)
    if span := high - low:
        levels = levels[(levels >= low - 2 * span) & (levels <= high + 2 * span)]
    return float(levels.min()), float(levels.max())


def _flattened(image: Image.Image) -> Image.Image:
    canvas = Image.new("RGB", image.size, "white")
    if image.has_transparency_data:
        image = image.convert("RGBA")
        canvas.paste(image, mask=image)
    else:
        canvas.paste(image)
    return canvas
