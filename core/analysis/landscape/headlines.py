"""The sentence over each topic's picture. A shape is named only where it holds; otherwise the numbers are given."""

import math

import numpy as np

from losslab.core.analysis.landscape.loss_slice import LossSlice
from losslab.core.analysis.landscape.shape import Chord, is_bowl, kinks, looks_smooth
from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import fixed
from losslab.core.ml.losses import Loss
from losslab.core.scene.objective import LOSSES
from losslab.core.scene.scene import Scene


def has_pictures(scene: Scene) -> bool:
    return bool(scene.data and scene.data.dataset.has_pictures)


def _faceted(scene: Scene, loss_slice: LossSlice, loss: Loss) -> bool:
    return scene.kind.convex and loss.piecewise_linear and not loss_slice.with_penalty


def _smooth(scene: Scene, loss_slice: LossSlice, loss: Loss) -> bool:
    return scene.kind.convex and loss.smooth and not loss_slice.with_penalty


def _extent(scene: Scene, losses: Floats) -> Message:
    flaw = scene.objective.flaw
    if flaw and not scene.objective.L.defined:  # a pole can lie between the points, so they give no range
        return flaw if np.isfinite(losses).all() else Message("In part of this slice, the formula is undefined.")
    return Message("{extent} {flaw}", extent=_range(losses), flaw=flaw) if flaw else _range(losses)


def _range(losses: Floats) -> Message:
    if not np.isfinite(losses).all():
        return Message("In part of this slice, the loss is too large to compute.")
    low, high = fixed(float(losses.min())), fixed(float(losses.max()))
    if low == high:
        return Message("All over this slice, the loss is {loss}.", loss=low)
    return Message("On this slice, the loss runs from about {low} to {high}.", low=low, high=high)


def along_a_line(scene: Scene, loss_slice: LossSlice, b: float, mean: Floats) -> Message:
    loss, count, span = loss_slice.objective.L, loss_slice.count, loss_slice.spans[0]
    if _smooth(scene, loss_slice, loss) and loss.is_bowl:
        return Message("Each example's loss is a smooth curve, and so is their mean.")
    places, jumps = kinks(loss_slice.scores.head(count), loss, span, b)
    if not (_faceted(scene, loss_slice, loss) and len(places)):
        return _extent(scene, mean)
    if count == 1:
        return Message("One example's loss is straight between its kinks.")
    if looks_smooth(places, jumps, span):
        return Message(
            "Each example's loss is straight between kinks. The mean of {count:,} is nearly smooth.", count=count
        )
    return Message("Each example's loss is straight between kinks, and so is the mean of {count:,}.", count=count)


def over_a_plane(scene: Scene, loss_slice: LossSlice, surface: LossMap) -> Message:
    count, faceted = loss_slice.count, _faceted(scene, loss_slice, loss_slice.objective.L)
    if faceted and count == 1 and 0 < np.ptp(surface.loss) < math.inf:
        return Message("One example's loss is made of flat facets.")
    if not (scene.kind.convex and loss_slice.objective.L.is_bowl and is_bowl(surface)):
        return _extent(scene, surface.loss)
    if not faceted:
        return Message("Over this plane, the loss is a bowl: it rises on every side.")
    if has_pictures(scene):
        return Message("One picture's loss is flat facets. The mean of {count:,} is a bowl.", count=count)
    return Message("One example's loss is flat facets. The mean of {count:,} is a bowl.", count=count)


def side_by_side(scene: Scene, loss_slice: LossSlice, here: list[float]) -> Message:
    if _faceted(scene, loss_slice, loss_slice.losses[0]):
        name = LOSSES["svm" if loss_slice.chosen else loss_slice.objective.loss].title
        return Message("The {loss} loss is made of flat facets. Softmax is smooth everywhere.", loss=name)
    if not np.isfinite(here[:2]).all():
        return _extent(scene, np.array(here[:2]))
    return Message(
        "At the ball, the loss is {left} on the left and {right} on the right.",
        left=fixed(here[0]),
        right=fixed(here[1]),
    )


def convexity(scene: Scene, surface: LossMap, chord: Chord | None) -> Message:
    if scene.kind.convex and scene.objective.L.convex:
        return Message("A linear model's loss is convex: no slice of it has a ridge.")
    if chord is None or scene.kind.convex:
        return _extent(scene, surface.loss)
    one, middle, other = map(fixed, chord.losses)
    return Message(
        "Not convex: halfway between losses of {one} and {other}, a network's loss is {middle}.",
        one=one,
        other=other,
        middle=middle,
    )


def needs_network(scene: Scene) -> Message | None:
    return Message("This topic needs a network, and your scene is linear.") if scene.kind.convex else None
