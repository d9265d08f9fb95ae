"""How much memory it takes to keep a scene, given that scenes share most of their parts."""

import sys
from dataclasses import is_dataclass

import numpy as np

from losslab.core.scene.scene import Scene


def bytes_beyond(scene: Scene, other: Scene) -> int:
    """Return the bytes that `scene` holds and `other` does not: weights, trail, results and data."""
    seen = set(map(id, other.run.trail))  # a long trail is mostly shared, and too slow to look into at every edit
    _bytes_under(other, seen)
    return _bytes_under(scene, seen)


def _bytes_under(root: object, seen: set[int]) -> int:
    """Add up the objects under `root` that are not yet in `seen`, and put them in."""
    waiting, size = [root], 0
    while waiting:
        if id(part := waiting.pop()) in seen:
            continue
        seen.add(id(part))
        size += sys.getsizeof(part)
        if isinstance(part, np.ndarray):
            waiting.append(part.base)  # a view keeps the whole array alive
        elif isinstance(part, tuple | list):
            waiting += part if part and not isinstance(part[0], str | int | float) else ()
        elif is_dataclass(part):
            waiting += vars(part).values()
    return size
