"""The pictures that a lesson carries in its "files"."""

import base64
import io
import warnings
from typing import Any, NamedTuple

from losslab.core.base import check
from losslab.core.base.messages import Refusal

MOST_BYTES, LONGEST_SIDE = 10_000_000, 4096


class Picture(NamedTuple):
    name: str
    content: bytes


def packed_picture(name: Any, files: Any) -> Picture:
    if check.spelt("picture", name) not in (files if isinstance(files, dict) else ()):
        raise Refusal('The picture {name} is not among the lesson\'s "files".', name=check.quoted(name))
    return checked_picture(name, decoded(name, files[name]))


def decoded(name: str, text: Any) -> bytes:
    """Return the content of one of a lesson's "files"."""
    try:
        return base64.b64decode(check.text(name, text), validate=True)
    except ValueError as error:
        raise Refusal("The packed file {name} is damaged.", name=check.quoted(name)) from error


def checked_picture(name: str, content: bytes) -> Picture:
    """Only the header is read, so a small file that unfolds into a vast picture costs nothing."""
    from PIL import Image

    too_large = Refusal(
        "The picture {name} is too large. It can have {megabytes} MB, and {side:,} pixels a side.",
        name=check.quoted(name),
        megabytes=MOST_BYTES // 10**6,
        side=LONGEST_SIDE,
    )
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(content), "r", ("PNG", "JPEG")) as image:
            size = image.size
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, ValueError) as error:
        raise Refusal("The picture {name} is not a PNG or a JPEG.", name=check.quoted(name)) from error
    if len(content) > MOST_BYTES or max(size) > LONGEST_SIDE:
        raise too_large
    return Picture(name, content)
