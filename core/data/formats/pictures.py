"""Picture files of any kind and size, as arrays of one size."""

import io
import re
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median_low

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, ImageOps, TiffImagePlugin

LONGEST_SIDE = 64
KINDS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM")  # never EPS, for which Pillow runs another program
ON_ITS_SIDE = (5, 6, 7, 8)  # values of the EXIF orientation
USUAL_WHITES = (1, 255, 65535)
OVERSHOOT = 0.02  # resampling leaves values a little outside their range
NO_DATA = 1e30  # maps mark their gaps with the largest float
WIDE_COLOUR = re.compile(r"(RGB[AX]?;16)([BLN])")  # Pillow's names for 16 bits a channel, with the byte order
BIG_ENDIAN = re.compile(r"([IF];\d+)B([SF])")  # and for big-endian signed integers and floats

Size = tuple[int, int]  # width, height
Range = tuple[float, float]  # the values of black and white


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


def extremes(file: Path | bytes) -> dict[str, Range]:
    """Return a picture's least and greatest value under its kind of number, or nothing if it has 8 bits a channel."""
    with _opened(file) as image:
        if not (kind := _wide_kind(image)):
            return {}
        values = _wide_values(image, file)
        known = values[~np.isnan(values)]
        return {kind: (float(known.min()), float(known.max()))}


def common_range(spans: Sequence[Range]) -> Range:
    """Return a usual range if the values fill an eighth of it, and else their own: 12 bits are often stored in 16."""
    least, greatest = min(0, *(span[0] for span in spans)), max(span[1] for span in spans)
    for white in USUAL_WHITES:
        if least >= -OVERSHOOT * white and white / 8 <= greatest <= (1 + OVERSHOOT) * white:
            return 0, white
    return least, greatest if greatest > least else least + 1


def decoded(file: Path | bytes, size: Size, ranges: Callable[[], dict[str, Range]]) -> tuple[NDArray[np.uint8], bool]:
    """Return a picture as (height, width, 3) bytes, upright, and whether it had to be scaled and cropped.

    `ranges` gives the set's range for each kind of number, and is called only for more than 8 bits a channel.
    """
    with _opened(file) as image:
        if not (kind := _wide_kind(image)):
            return _fitted(_upright(image, size), size)
    span = ranges().get(kind)
    if span is None:  # no picture of this kind has a value that can be read
        raise Unreadable
    with _opened(file) as image:
        if kind == "colour" and span == (0, 65535):  # the high bytes, which Pillow gives, are already right
            return _fitted(_upright(image, size), size)
        black, white = span
        values = np.nan_to_num(_wide_values(image, file), nan=black).clip(black, white)
        scaled = Image.fromarray(np.rint((values - black) * (255 / (white - black))).astype(np.uint8))
        if image.mode == "RGBA":
            scaled.putalpha(image.getchannel("A"))
        return _fitted(scaled, size)


def decoded_plainly(file: Path | bytes, size: Size) -> tuple[NDArray[np.uint8], bool]:
    """Decode it as format 1 scenes have it: white is 65,535 for integers, and 1 or 255 for each picture of floats."""
    with _opened(file) as opened:
        image = _upright(opened, size)
        if image.mode.startswith(("I", "F")):
            values = np.nan_to_num(np.asarray(image, np.float32))
            white = 65535 if image.mode != "F" else 1 if values.max() <= 1 else 255
            image = Image.fromarray(np.rint(values.clip(0, white) * (255 / white)).astype(np.uint8))
        return _fitted(image, size)


@contextmanager
def _opened(file: Path | bytes) -> Iterator[ImageFile.ImageFile]:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(file) if isinstance(file, bytes) else file, formats=KINDS) as image,
        ):
            yield image
    except Exception as error:  # each decoder has its own ways to fail
        raise Unreadable from error


def _upright(image: Image.Image, size: Size | None = None) -> Image.Image:
    if size:
        image.draft(None, (2 * max(size), 2 * max(size)))  # a large JPEG decodes much faster at a fraction of its size
    ImageOps.exif_transpose(image, in_place=True)
    return image


def _fitted(image: Image.Image, size: Size) -> tuple[NDArray[np.uint8], bool]:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    rgb = image if image.mode == "RGB" else image.convert("RGB")
    resized = rgb.size != size
    return np.asarray(ImageOps.fit(rgb, size) if resized else rgb), resized


def _wide_kind(image: ImageFile.ImageFile) -> str:
    """Name the kind of number in a picture with more than 8 bits a channel, which Pillow would clip or truncate."""
    if image.mode.startswith(("I", "F")):
        return "float" if image.mode == "F" else "integer"
    return "colour" if image.tile and WIDE_COLOUR.search(str(image.tile[0].args)) else ""


def _wide_values(image: ImageFile.ImageFile, file: Path | bytes) -> NDArray[np.float32]:
    """Return the values as they are stored, upright, with NaN for gaps."""
    if image.tile and image.tile[0].codec_name == "libtiff":  # it gives this machine's byte order, whatever the file's
        _set_raw_mode(image, lambda mode: BIG_ENDIAN.sub(r"\1N\2", mode))
    stored = np.asarray(_upright(image))
    if stored.ndim == 3:
        stored = stored[..., :3].astype(np.uint16) << 8 | _low_bytes(file)[..., :3]
    elif isinstance(image, TiffImagePlugin.TiffImageFile) and image.mode == "I":
        is_signed = 2 in image.tag_v2.get(TiffImagePlugin.SAMPLEFORMAT, ())
        stored = stored if is_signed else stored.view(np.uint32)  # Pillow takes all 32-bit integers for signed
    values = stored.astype(np.float32)
    values[np.abs(values) > NO_DATA] = np.nan
    return values


def _low_bytes(file: Path | bytes) -> NDArray[np.uint8]:
    """Pillow keeps only the high bytes of 16-bit colour. Told the opposite byte order, it gives the low ones."""
    opposite = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}
    with _opened(file) as image:
        _set_raw_mode(image, lambda mode: WIDE_COLOUR.sub(lambda match: match[1] + opposite[match[2]], mode))
        return np.asarray(_upright(image))


def _set_raw_mode(image: ImageFile.ImageFile, change: Callable[[str], str]) -> None:
    """Change how Pillow will unpack the stored bytes of a picture that it has not yet decoded."""
    image.tile = [
        tile._replace(args=(change(args[0]), *args[1:]) if isinstance(args := tile.args, tuple) else change(str(args)))
        for tile in image.tile
    ]
