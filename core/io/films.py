"""The size of a picture or a film, and the files that a film is kept in: a GIF, or numbered frames."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from losslab.core.base import check
from losslab.core.base.files import check_outputs, staged
from losslab.core.base.messages import Refusal

Size = tuple[int, int]

PAGE_SIZE, PANEL_SIZE = (1440, 900), (720, 520)
FRAMES, MOST_FRAMES = 60, 2000
MOST_PIXELS = 2_500_000_000  # in all the frames together: 1,200 frames of 1920x1080
FRAME_MS, LAST_FRAME_MS = 70, 1200
SUFFIXES = (".gif", ".png", ".svg", ".pdf")
_UNCHANGED = 255  # the transparent entry of each frame's palette


def usual_size(panel: str | None) -> Size:
    return PANEL_SIZE if panel else PAGE_SIZE


def size_of(text: str) -> Size:
    match = re.fullmatch(r"\s*(\d{1,5})\s*[xX×]\s*(\d{1,5})\s*", text)
    if not match or not all(100 <= int(side) <= 8000 for side in match.groups()):
        raise Refusal("{text} is not a size such as 1440x900, with sides from 100 to 8000.", text=check.quoted(text))
    return int(match[1]), int(match[2])


def check_length(frames: float, size: Size) -> int:
    frames = check.whole("frames", frames, 1, MOST_FRAMES)
    if frames > (most := MOST_PIXELS // (size[0] * size[1])):
        raise Refusal(
            "A film of {width}x{height} can have at most {most} frames. Ask for fewer, or for a smaller size.",
            width=size[0],
            height=size[1],
            most=most,
        )
    return frames


def film_files(out: Path, frames: int) -> list[Path]:
    """Return the files of a film, once it is clear that they can be written. run.png becomes run-001.png and so on."""
    if out.suffix.lower() not in SUFFIXES:
        raise Refusal("{path}: the name of a film must end in .gif, or for frames in .png, .svg or .pdf.", path=out)
    digits = max(3, len(str(frames)))
    numbered = [out.with_stem(f"{out.stem}-{number:0{digits}}") for number in range(1, frames + 1)]
    paths = [out] if out.suffix.lower() == ".gif" else numbered
    for path in paths:
        check_outputs(path)
    return paths


def pause_after(frame: int, frames: int) -> int:
    """Return the milliseconds for which a frame stands, counting from 1. The last is held before the film repeats."""
    return LAST_FRAME_MS if frame == frames else FRAME_MS


def write_together(paths: Sequence[Path], contents: Sequence[bytes]) -> None:
    """No file appears until all are written. A film that ended early has fewer contents than paths."""
    with ExitStack() as files:
        for path, content in zip(paths, contents, strict=False):
            files.enter_context(staged(path, content))


class Gif:
    """Each frame is compressed as it comes, as its difference from the last, so a long film takes little memory."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []
        self._last: NDArray[np.uint8] | None = None

    def add(self, pixels: NDArray[np.uint8], milliseconds: int = FRAME_MS) -> None:
        """Add a frame of (height, width, 3) bytes."""
        from PIL import GifImagePlugin, Image

        changed = np.ones(pixels.shape[:2], bool) if self._last is None else (pixels != self._last).any(axis=2)
        changed[0, 0] |= not changed.any()  # a frame cannot be empty
        rows, columns = (np.flatnonzero(changed.any(axis=axis)) for axis in (1, 0))
        box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        reduced = Image.fromarray(pixels[box][changed[box]][None]).quantize(_UNCHANGED, Image.Quantize.MEDIANCUT)
        indices = np.full(changed[box].shape, _UNCHANGED, np.uint8)
        indices[changed[box]] = np.asarray(reduced)[0]
        frame = Image.fromarray(indices)
        frame.putpalette(bytes(reduced.getpalette() or ()).ljust(768, b"\0"))
        if self._last is None:
            self._parts += GifImagePlugin.getheader(frame.copy(), info={"loop": 0})[0]
        options = {"duration": milliseconds, "transparency": _UNCHANGED, "disposal": 1, "include_color_table": True}
        self._parts += GifImagePlugin.getdata(frame, (int(columns[0]), int(rows[0])), **options)
        self._last = pixels

    def content(self) -> bytes:
        return b"".join(self._parts) + b";"
