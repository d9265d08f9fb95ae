"""A transform as a motion: every point glides from where it is to where the transform sends it."""

from dataclasses import dataclass

import numpy as np

from losslab.core.analysis.classifier.plane import Box, Plane, existing
from losslab.core.analysis.classifier.regions import Lines
from losslab.core.base.arrays import Floats
from losslab.core.scene.scene import Scene
from losslab.core.scene.transforms import Transform


def new_plane_of(scene: Scene) -> Plane:
    """Return the plane of two transformed features: those chosen, or those that part the classes best."""
    view, x, y = scene.views.classifier, scene.network_input.x, scene.network_input.y
    wanted = view.new_across, view.new_up
    if view.new_across == view.new_up and x.shape[1] > 2:
        centred = x - x.mean(axis=0)
        between = sum(centred[y == klass].sum(axis=0) ** 2 / (y == klass).sum() for klass in np.unique(y))
        explained = between / np.maximum((centred**2).sum(axis=0), 1e-300)  # the share of each feature's variance
        first, second = sorted(np.argsort(-explained, kind="stable")[:2].tolist())
        wanted = first, second
    return Plane(existing(wanted, x.shape[1]), (0.0,) * x.shape[1])


@dataclass(frozen=True)
class Morph:
    transform: Transform
    old: Plane
    new: Plane
    share: float

    def between(self, start: Floats, end: Floats) -> Floats:
        return (1 - self.share) * start + self.share * end

    def points(self, x: Floats) -> Floats:
        """Return where whole examples (N, D) have got to."""
        return self.between(self.old.flatten(x), self.new.flatten(self.transform(x)))

    def lines(self, lines: Lines) -> Lines:
        """Carry along lines drawn in the old plane. Polar coordinates tear them where θ jumps from π to -π."""
        if not lines:
            return []
        x = self.old.lift(np.vstack(lines))
        cuts = np.cumsum([len(line) for line in lines[:-1]], dtype=int)
        if self.transform.kind == "polar" and self.share:
            cuts = np.union1d(cuts, 1 + np.flatnonzero(np.abs(np.diff(self.transform(x)[:, 1])) > np.pi))
        return np.split(self.points(x), cuts)


def graph_paper(box: Box, count: int = 10, points: int = 60) -> Lines:
    """Return straight lines across and up the box, in enough pieces to bend."""
    across, up = (np.linspace(*span, points) for span in box)
    rows = [np.column_stack([across, np.full(points, y)]) for y in np.linspace(*box[1], count)]
    return rows + [np.column_stack([np.full(points, x), up]) for x in np.linspace(*box[0], count)]
