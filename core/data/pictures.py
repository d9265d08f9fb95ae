"""Picture files of any kind and size, as arrays of one size."""

import io
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median_low

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

LONGEST_SIDE = 64
KINDS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM")  # never EPS, for which Pillow runs another program
ON_ITS_SIDE = (5, 6, 7, 8)  # values of the EXIF orientation

Size = tuple[int, int]  # width, height


class Unreadable(Exception):
    """A picture file that is damaged, enormous, or not a picture."""


def upright_size(file: Path | bytes) -> Size:
    with _opened(file) as image:
        turned = image.getexif().get(ExifTags.Base.Orientation) in ON_ITS_SIDE
        return (image.height, image.width) if turned else image.size


def common_size(sizes: Sequence[Size]) -> Size:
    """Return the size that most pictures have, or else a typical square, scaled down if it is large."""
    (width, height), count = Counter(sizes).most_common(1)[0]
    if 2 * count <= len(sizes):
        width = height = median_low(min(size) for size in sizes)
    scale = min(1, LONGEST_SIDE / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def decoded(file: Path | bytes, size: Size) -> tuple[NDArray[np.uint8], bool]:
    """Return a picture as (height, width, 3) bytes, upright, and whether it had to be scaled and cropped."""
    with _opened(file) as image:
        image.draft(None, (2 * max(size), 2 * max(size)))  # a large JPEG decodes much faster at a fraction of its size
        ImageOps.exif_transpose(image, in_place=True)
        rgb = _as_rgb(image)
        resized = rgb.size != size
        return np.asarray(ImageOps.fit(rgb, size) if resized else rgb), resized


@contextmanager
def _opened(file: Path | bytes) -> Iterator[Image.Image]:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(file) if isinstance(file, bytes) else file, formats=KINDS) as image,
        ):
            yield image
    except Exception as error:  # each decoder has its own ways to fail
        raise Unreadable from error


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255, where they need scaling
        values = np.nan_to_num(np.asarray(image, np.float32))
        white = 65535 if image.mode != "F" else 1 if values.max() <= 1 else 255
        image = Image.fromarray(np.rint(values.clip(0, white) * (255 / white)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
