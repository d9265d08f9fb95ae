"""Edits made in a plane: to a point, to a class's weight arrow, and to its zero-score line."""

from dataclasses import replace

import numpy as np

from losslab.core.analysis.classifier.plane import Box, Plane
from losslab.core.base.arrays import Floats
from losslab.core.data.generated import PATTERNS
from losslab.core.scene import edits, reshape
from losslab.core.scene.scene import Scene


def is_editable(scene: Scene) -> bool:
    """Made-up points are there to be played with, but real data changes only when the user asks for a copy."""
    return scene.data is None or scene.data.dataset.source.name in PATTERNS


def editable(scene: Scene) -> Scene:
    if scene.data and is_editable(scene):
        return reshape.detached(scene)
    scene.require_own_examples()
    return scene


def _pinned(scene: Scene, plane: Plane) -> Scene:
    """Save the plane's axes, since ones chosen from the examples could change as a point is edited."""
    if len(plane.origin) <= 2:
        return scene
    return edits.set_view(scene, "classifier", across=plane.axes[0], up=plane.axes[1])


def move_point(scene: Scene, plane: Plane, example: int, place: Floats) -> Scene:
    scene = _pinned(editable(scene), plane)
    x = scene.raw_examples.x.copy()
    x[example, plane.axes] = place[: len(plane.axes)]
    return scene.with_examples(replace(scene.raw_examples, x=x))


def add_point(scene: Scene, plane: Plane, place: Floats, klass: int) -> Scene:
    return reshape.add_point(_pinned(editable(scene), plane), plane.lift(place[None])[0], klass)


def foot(w: Floats, b: float, near: Floats) -> Floats | None:
    """Return the nearest point of the line w . x + b = 0, or None if w = 0 and there is no line."""
    square = float(w @ w)
    return near - (w @ near + b) / square * w if square > 1e-200 else None


def place_line(scene: Scene, plane: Plane, klass: int, w: Floats, through: Floats) -> Scene:
    """Give a class these weights along the plane, and the bias that makes its score zero at `through`."""
    W, b = scene.W.copy(), scene.b.copy()
    W[klass, plane.axes] = w[: len(plane.axes)]
    b[klass] = 0.0 - W[klass] @ plane.lift(through[None])[0]
    return edits.with_weights(scene, W, b)


def centre_of(box: Box) -> Floats:
    return np.asarray(np.mean(box, axis=1))
