"""The kinds of features that can be taken from a data set, and their names."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.data.dataset import Dataset
from losslab.core.ml.features import DIRECTIONS, HUES, Pictures, cells_along, hog, hue_histogram

Brightness = tuple[float, float]  # the values that stand for black and for white


def _hog_names(shape: tuple[int, ...]) -> list[str]:
    cells = np.ndindex(cells_along(shape[0]), cells_along(shape[1]), DIRECTIONS)
    return [f"{row},{column} {(2 * direction + 1) * 90 // DIRECTIONS}°" for row, column, direction in cells]


def _hue_names(shape: tuple[int, ...]) -> list[str]:
    return [f"hue {(2 * index + 1) * 180 // HUES}°" for index in range(HUES)]


@dataclass(frozen=True)
class Extractor:
    extract: Callable[[Pictures], Floats]
    names: Callable[[tuple[int, ...]], list[str]]  # from the shape of one picture
    needs_colour: bool = False


@dataclass(frozen=True)
class Features:
    title: Message
    parts: tuple[Extractor, ...] = ()  # none means the numbers as they are

    def objection(self, dataset: Dataset) -> Message | None:
        """Return why these features cannot be taken from this data, if they cannot."""
        if self.parts and not dataset.has_pictures:
            return Message("{features} needs pictures, and this is a table.", features=self.title)
        if any(part.needs_colour for part in self.parts) and dataset.x.shape[3] == 1:
            return Message("{features} needs colour, and these pictures are grey.", features=self.title)
        return None

    def names(self, dataset: Dataset) -> tuple[str, ...]:
        shape = dataset.x.shape[1:]
        if self.parts:
            return tuple(name for part in self.parts for name in part.names(shape))
        if not dataset.has_pictures:
            return dataset.features
        channels = [""] if shape[2] == 1 else [" R", " G", " B"]
        return tuple(f"{row},{column}{channels[channel]}" for row, column, channel in np.ndindex(shape))


HOG, HUE = Extractor(hog, _hog_names), Extractor(hue_histogram, _hue_names, needs_colour=True)

FEATURES = {
    "pixels": Features(Message("Pixels")),
    "hue": Features(Message("Hue"), (HUE,)),
    "hog": Features(Message("HOG"), (HOG,)),
    "hog+hue": Features(Message("HOG + hue"), (HOG, HUE)),
}


def brightness_of(batches: Iterable[NDArray[Any]]) -> Brightness:
    """Return the range of some pictures' values. Bytes that reach their upper half are taken to run to 255."""
    darkest, brightest = 0.0, -np.inf
    for pictures in batches:
        darkest, brightest = min(darkest, float(pictures.min())), max(brightest, float(pictures.max()))
        if pictures.dtype == np.uint8 and brightest > 127:
            return 0, 255
    return darkest, brightest


def as_bytes(pictures: NDArray[Any], darkest: float, brightest: float) -> Pictures:
    """Return pictures with this range of values stretched over 0 to 255."""
    if pictures.dtype == np.uint8 and (darkest, brightest) == (0, 255):
        return pictures
    stretched = (pictures.astype(np.float32) - darkest) * (255 / ((brightest - darkest) or 1))
    return np.asarray(np.rint(stretched.clip(0, 255)), np.uint8)
