"""Planes through all of a model's weights, hidden layer and all."""

import numpy as np

from losslab.core.analysis.landscape.plane import Direction, Plane, flat, heights, perpendicular_pair
from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.messages import Message
from losslab.core.fast.examples import Examples
from losslab.core.fast.grid_sums import CancelCheck
from losslab.core.fast.network import Network
from losslab.core.fast.network_plane import UnitPlane
from losslab.core.fast.score_plane import ScorePlane
from losslab.core.ml.convolution import Convolution
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.scene import Scene

Scores = ScorePlane | UnitPlane


class _NetworkPlanes:
    """Planes through any model. All its parameters are laid out as one row of a `Plane`'s W and b."""

    def __init__(self, like: Network) -> None:
        self.like = like

    @property
    def dimensions(self) -> int:
        """How many parameters a random direction moves."""
        return self.like.size

    def pair(self) -> tuple[Floats, Floats]:
        numbers = self.like.flat()
        return numbers[None, :-1], numbers[-1:]

    def _parts(self, plane: Plane) -> list[Network]:
        return [from_pair(self.like, part.W, part.b) for part in (plane, plane.first, plane.second)]

    def scores(self, plane: Plane, x: Floats, y: Ints) -> Scores:
        return UnitPlane.of(self._parts(plane), x, y)

    def penalized(self, plane: Plane) -> Plane:
        start, *axes = (np.concatenate(part.weights[::-1], axis=None)[None] for part in self._parts(plane))
        return Plane(start, np.zeros(1), *(Direction(axis, np.zeros(1)) for axis in axes))

    def heights(
        self,
        objective: ObjectiveSettings,
        inputs: Examples,
        plane: Plane,
        a: Floats,
        b: Floats,
        with_penalty: bool,
        check_cancelled: CancelCheck,
    ) -> Floats:
        if self.like.find(Convolution):  # there is no quick form
            rows = [[from_pair(self.like, *plane.at(p, q)).scores(inputs) for q in b] for p in a]
            loss = np.array([[objective.L.mean(objective.L(each, inputs.y), inputs.y) for each in row] for row in rows])
        else:
            loss = self.scores(plane, inputs.x, inputs.y).mean_loss(objective.L, a, b, check_cancelled)
        return loss + self.penalized(plane).penalty(objective, a, b, check_cancelled) if with_penalty else loss

    def work(self, objective: ObjectiveSettings) -> int:
        """Return about how many scores' worth of work each example makes on a map."""
        return 12 * len(self.like.W) + 2 * self.like.units

    def map_points(self, examples: Examples, budget: int) -> int:
        """Return how many points each way a map has time for. Here each costs as much as a linear model's row."""
        return int(np.clip(np.sqrt(20 * budget / examples.x.size), 9, 41))

    def random_pair(self, rng: np.random.Generator) -> list[Floats]:
        # A network is not convex because its layers multiply, which shows in a plane where each can move without the
        # other. Two unrelated directions would average that away, into a bowl.
        drawn = np.split(rng.standard_normal(self.like.size), [self.like.head.size])
        upper, lower = (part / (2**0.5 * np.linalg.norm(part)) for part in drawn)
        return [np.concatenate([upper, lower]), np.concatenate([-upper, lower])]


class _LinearPlanes(_NetworkPlanes):
    """The fast path: a linear model's scores are affine all over a plane."""

    @property
    def dimensions(self) -> int:
        return self.like.W.size

    def pair(self) -> tuple[Floats, Floats]:
        return self.like.W, self.like.b

    def scores(self, plane: Plane, x: Floats, y: Ints) -> Scores:
        return plane.scores(x, y)

    def penalized(self, plane: Plane) -> Plane:
        return plane

    def heights(
        self,
        objective: ObjectiveSettings,
        inputs: Examples,
        plane: Plane,
        a: Floats,
        b: Floats,
        with_penalty: bool,
        check_cancelled: CancelCheck,
    ) -> Floats:
        return heights(objective, inputs, plane, a, b, with_penalty, check_cancelled)

    def work(self, objective: ObjectiveSettings) -> int:
        return len(self.like.W) * objective.entry.work

    def map_points(self, examples: Examples, budget: int) -> int:
        return int(np.clip(budget / (len(examples) * len(self.like.W)), 9, 71))

    def random_pair(self, rng: np.random.Generator) -> list[Floats]:
        """As in the course's notes, the biases stay put."""
        return [flat(each, np.zeros_like(self.like.b)) for each in perpendicular_pair([], self.like.W.size, rng)]


def without_planes(scene: Scene) -> Message | None:
    return scene.kind.says.no_planes


def planes_of(like: Network) -> _NetworkPlanes:
    return _LinearPlanes(like) if like.is_linear else _NetworkPlanes(like)


def as_pair(weights: Network) -> tuple[Floats, Floats]:
    """Return weights as the W and b that a `Plane` works with."""
    return planes_of(weights).pair()


def from_pair(like: Network, W: Floats, b: Floats) -> Network:
    return like.from_flat(flat(W, b))


def scores_over(like: Network, plane: Plane, x: Floats, y: Ints) -> Scores:
    """Return a model's scores all over the plane, for x as it reaches the first layer."""
    return planes_of(like).scores(plane, x, y)


def penalized_part(like: Network, plane: Plane) -> Plane:
    """Return the plane as the penalty sees it: its W is every layer's weights, and no bias or gamma."""
    return planes_of(like).penalized(plane)


def model_heights(
    objective: ObjectiveSettings,
    inputs: Examples,
    like: Network,
    plane: Plane,
    a: Floats,
    b: Floats,
    with_penalty: bool,
    check_cancelled: CancelCheck = lambda: None,
) -> Floats:
    """Return `heights` for any model. A network is taken at test time."""
    return planes_of(like).heights(objective, inputs, plane, a, b, with_penalty, check_cancelled)
