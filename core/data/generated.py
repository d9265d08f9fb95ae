"""Points in the plane, or small pictures, made from a seed. Each pattern places an example, given its class."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState  # its stream is frozen, so a saved scene reopens the same in any NumPy

from losslab.core.base import check
from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.messages import Message
from losslab.core.data import limits
from losslab.core.data.contents import Contents
from losslab.core.data.dataset import Source

SIDE = 24  # of a picture
DECIMALS = 6  # sines differ in their last bits from one machine to another, and the checksum must not


def blobs(y: Ints, random: RandomState) -> Floats:
    """Three clouds, which straight lines can separate."""
    return _polar(0.7, np.pi / 2 + y * 2 * np.pi / 3) + random.normal(0, 0.1, (len(y), 2))


def rings(y: Ints, random: RandomState) -> Floats:
    """One circle inside another."""
    return _polar(0.4 + 0.6 * y, random.uniform(0, 2 * np.pi, len(y)))


def spirals(y: Ints, random: RandomState) -> Floats:
    """Three arms that wind out from the centre."""
    radius = random.uniform(0.15, 1.3, len(y))
    return _polar(radius, 3 * radius + y * 2 * np.pi / 3)


def xor(y: Ints, random: RandomState) -> Floats:
    """Class 1 where the coordinates differ in sign, and class 0 where they agree."""
    sign = 2 * random.randint(2, size=len(y)) - 1
    return np.column_stack([sign, sign * (1 - 2 * y)]) * random.uniform(0.15, 1, (len(y), 2))


def stripes(y: Ints, random: RandomState) -> Floats:
    """Pictures whose class is a colour and a direction. Stripes lie anywhere, so no pixel tells the direction."""
    down, across = np.indices((SIDE, SIDE))
    along = np.where(y[:, None, None] % 2, across, down)
    waves = 0.6 + 0.4 * np.sin(along * random.uniform(0.7, 1.3, (len(y), 1, 1)) + random.uniform(0, 7, (len(y), 1, 1)))
    colors = np.array([(0.95, 0.45, 0.2), (0.2, 0.45, 0.95)])[y // 2] + random.uniform(-0.1, 0.1, (len(y), 3))
    return np.asarray(waves[..., None] * colors[:, None, None])


@dataclass(frozen=True)
class Pattern:
    title: Message
    classes: tuple[str, ...]
    place: Callable[[Ints, RandomState], Floats]
    most: int = limits.MOST_EXAMPLES


PATTERNS = {
    "blobs": Pattern(Message("Blobs"), ("A", "B", "C"), blobs),
    "rings": Pattern(Message("Rings"), ("inner", "outer"), rings),
    "spirals": Pattern(Message("Spirals"), ("A", "B", "C"), spirals),
    "xor": Pattern(Message("XOR"), ("same", "different"), xor),
    "stripes": Pattern(
        Message("Coloured stripes"), ("warm level", "warm upright", "cool level", "cool upright"), stripes, 10_000
    ),
}
IN_A_PLANE = ("blobs", "rings", "xor", "spirals")  # the easiest first


def generate(source: Source) -> Contents:
    pattern = PATTERNS[source.name]
    count = check.whole("count", source.count, len(pattern.classes), pattern.most)
    noise = check.number("noise", source.noise, 0, 1000)
    random = RandomState(check.whole("seed", source.seed) % 2**32)
    y = np.arange(count) % len(pattern.classes)
    x = pattern.place(y, random)
    x = x + noise * random.standard_normal(x.shape)
    if x.ndim > 2:
        return Contents((255 * x.clip(0, 1)).round().astype(np.uint8), y, pattern.classes)
    return Contents(x.round(DECIMALS) + 0.0, y, pattern.classes, features=("x1", "x2"))


def _polar(radius: Floats | float, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
