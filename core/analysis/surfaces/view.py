"""Which part of a surface to map, and where on it to name each path."""

import numpy as np

from losslab.core.analysis.optimizers.guessing import map_spans
from losslab.core.analysis.surfaces.paths import Path, Paths
from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.base.arrays import Flags, Floats
from losslab.core.base.numerals import rounded
from losslab.core.scene.scene import Scene
from losslab.core.scene.surface import Spans

_ALONG = np.linspace(0, 1, 49)


def spans_of(scene: Scene, paths: Paths | None = None) -> Spans:
    """Return the user's ranges, or else ones that hold the start and, on a typed formula, where the paths settle."""
    if scene.views.paths.range:
        return scene.views.paths.range
    if not scene.surface:
        return map_spans(scene)
    usual, held = scene.surface.kind.spans, [scene.surface.start]
    if paths and not usual:
        held += [path.points[-1] for path in paths.by_method.values() if _settles(path)]
    furthest = np.abs(held).max(axis=0)
    reach = [rounded(1.25 * max(each, 0.4 * furthest.max()), 2) or 2.0 for each in furthest]
    across, up = (
        (low, high) if low <= value <= high else (min(low, -far), max(high, far))
        for (low, high), value, far in zip(usual or [(-each, each) for each in reach], held[0], reach, strict=True)
    )
    return across, up


def _settles(path: Path) -> bool:
    if path.cut_short or not path.steps or path.losses[-1] > path.losses[0]:
        return False
    lately, in_all = (np.abs(path.points[-1] - path.points[index]).max() for index in (path.steps * 3 // 4, 0))
    return bool(lately < 0.1 * in_all)


def without_poles(surface: LossMap) -> LossMap:
    """Cut off spikes, such as those of 1/x, which would leave all the rest of a map one colour."""
    finite = np.sort(surface.loss[np.isfinite(surface.loss)])
    if not len(finite):
        return surface
    low, high = finite[len(finite) // 25], finite[-1 - len(finite) // 25]
    room = 3 * (high - low) or np.inf
    return LossMap(surface.across, surface.up, surface.loss.clip(low - room, high + room))


def inside(points: Floats, spans: Spans) -> Flags:
    (left, right), (bottom, top) = spans
    x, y = points.T
    return np.asarray((left <= x) & (x <= right) & (bottom <= y) & (y <= top))


def name_places(paths: dict[str, Path], spans: Spans) -> dict[str, Floats]:
    """Return for each path one of its points that is far from the other paths, the start and earlier names."""
    sizes, lines, corners = np.ptp(spans, axis=1), {}, {}
    for key, path in paths.items():
        shown = path.points[inside(path.points, spans)]
        points = (shown if len(shown) else path.points[:1]) / sizes @ (1, 0.5j)  # a map is about twice as wide as tall
        way = np.concatenate([[0], np.abs(points[1:] - points[:-1]).cumsum()])
        even = way[-1] * _ALONG
        lines[key], corners[key] = np.interp(even, way, points), points[way.searchsorted(even[::2])]
    places: dict[str, complex] = {}
    for key, own in corners.items():
        others = np.concatenate([own[:1], list(places.values()), *(lines[each] for each in lines if each != key)])
        apart = np.abs(own[:, None] - others).min(axis=1).clip(0, 0.1)
        places[key] = own[(apart - 0.02 * np.abs(_ALONG[::2] - 0.5)).argmax()]
    return {key: np.array([place.real, 2 * place.imag]) * sizes for key, place in places.items()}
