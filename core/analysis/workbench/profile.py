"""Everything that is drawn along one weight: the examples' pieces, and their stack."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.base.arrays import Floats, zero_if_rounding
from losslab.core.fast.curves import Curves, Ramps, hinge_terms
from losslab.core.fast.margin_curves import curves_along
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Loss
from losslab.core.scene.scene import FEW, Scene, Weight

SAMPLES = 61  # points on a curve that bends
STEEP = 5  # a steep curve is shown up to about this many times its height now
MOST_KINKS = 40  # more than this are neither marked nor snapped to
MOST_VERTICES = 200  # more kinks than this lie closer together than the eye can tell

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Line:
    """A curve to draw, over values of the weight."""

    w: Floats
    loss: Floats

    @cached_property
    def shape(self) -> bytes:
        """Equal for curves that look alike, though rounding has told them apart."""
        mantissas, exponents = np.frexp([self.w, self.loss])  # as float32, all huge numbers would be alike
        return bytes(mantissas.astype(np.float32).tobytes() + exponents.tobytes())


@dataclass(frozen=True, eq=False)
class Piece:
    """One example's loss."""

    example: int
    line: Line
    kinks: Line


@dataclass(frozen=True, eq=False)
class Stack:
    """The total loss, and the layers that add up to it."""

    w: Floats
    shares: Floats  # (few, T): L_i / N, or its weighted share, for each example that is drawn
    data_loss: Floats
    total: Floats
    kinks: Line

    @property
    def others(self) -> Floats:
        """The share of the examples that are not drawn."""
        return zero_if_rounding(self.data_loss - self.shares.sum(axis=0), np.abs(self.data_loss))


def other_loss(scene: Scene) -> Loss:
    """Return the loss to lay over the chosen one: softmax, or over softmax the SVM."""
    return scene.objective.svm if scene.objective.loss == "softmax" else scene.objective.softmax


def differ_only_in(weights: Sequence[Weight], a: Scene, b: Scene) -> bool:
    """Return whether two scenes lie on the same curve, or map, of the loss over these weights."""
    if a.examples is not b.examples or a.objective != b.objective or a.W.shape != b.W.shape:
        return False
    changed = np.count_nonzero(a.W != b.W) + np.count_nonzero(a.b != b.b)
    return bool(changed == sum(a.value(weight) != b.value(weight) for weight in set(weights)))


def _few_curves(bowl: Bowl) -> Curves:
    scene, weight, few = bowl.scene, bowl.weight, bowl.scene.few
    if len(few) == len(scene.examples):
        return bowl.each
    scores, y = scene.result.scores[few], scene.examples.y[few]
    return curves_along(bowl.loss, scores, y, weight.row, scene.rates(weight)[few])


def fitting_span(bowl: Bowl) -> Span:
    """Return a range of the weight that holds its value now, the nearby kinks and the lowest point."""
    scene, unit = bowl.scene, bowl.unit
    spread = float(np.ptp(scene.result.scores[scene.few], axis=1).max()) + scene.objective.margin + 1
    reach = min(2 * spread * unit, 1e304)
    knees = _few_curves(bowl).knees()
    nearest = min(float(np.abs(knees).min(initial=np.inf)), reach)
    points = [0.0, *knees[np.abs(knees) <= max(reach / 2, nearest)]]
    if lowest := bowl.lowest:
        points += [end - bowl.now for end in (lowest.start, lowest.end) if abs(end - bowl.now) <= 20 * reach]
    pad = max(0.75 * (max(points) - min(points)), 2 * unit, 1e-3 * abs(bowl.now))
    return max(bowl.now + min(points) - pad, -1e306), min(bowl.now + max(points) + pad, 1e306)


@dataclass(frozen=True, eq=False)
class Profile:
    """One loss along one weight, over a span of its values. Each part is computed when first asked for."""

    bowl: Bowl
    span: Span

    @cached_property
    def _curves(self) -> Curves:
        return _few_curves(self.bowl)

    def heights(self, losses: Floats, now: Floats | float) -> Span:
        """Return a range that holds zero and some losses on this curve, but for those near a pole or far up a wall."""
        losses = losses[np.isfinite(losses)]
        if self._curves.steep and len(losses):
            most = max(STEEP * (1 + float(np.abs(now).max())), 4 * float(np.quantile(np.abs(losses), 0.25)))
            losses = losses.clip(-most, most)
        return float(losses.min(initial=0)), float(losses.max(initial=0))

    def _inside(self, ts: Floats) -> Floats:
        low, high = (end - self.bowl.now for end in self.span)
        return np.asarray(ts[(low <= ts) & (ts <= high)])

    def _marks(self, ts: Floats, loss: Floats) -> Line:
        """Return points that the weight can be set to, so one at zero must be at exactly zero."""
        return Line(zero_if_rounding(self.bowl.now + ts, abs(self.bowl.now)), loss)

    def _vertices(self, knees: Floats, straight: bool) -> Floats:
        """Return the points to draw through: the knees, and evenly spaced ones if the curve bends."""
        knees = self._inside(knees)
        if len(knees) > MOST_VERTICES:
            knees, straight = knees[:0], False
        low, high = (end - self.bowl.now for end in self.span)
        even = (
            [low, high]
            if straight
            else np.linspace(low, high, SAMPLES if self.bowl.loss.convex else 4 * SAMPLES).tolist()
        )
        return np.array(sorted({*even, *knees.tolist(), *[0.0] * (low <= 0 <= high and not straight)}))

    @cached_property
    def _sampled(self) -> tuple[Floats, Floats]:
        """The points (T,) to draw the pieces through, and their losses (few, T) there."""
        ts = self._vertices(self._curves.knees(), self._curves.straight)
        return ts, self._curves.values(ts)

    @cached_property
    def pieces(self) -> list[Piece]:
        (ts, values), pieces = self._sampled, []
        for row, example in enumerate(self.bowl.scene.few):
            at = np.concatenate([ts[:1], self._inside(self._curves.kinks(row)), ts[-1:]])
            corners = self._marks(at, np.interp(at, ts, values[row]))
            exact = self._curves.straight and len(ts) < SAMPLES
            line = corners if exact else Line(self.bowl.now + ts, values[row])
            pieces.append(Piece(example, line, Line(corners.w[1:-1], corners.loss[1:-1])))
        return pieces

    @property
    def table(self) -> Floats:
        """A row for each point that any piece is drawn through: the weight, and then each piece's loss."""
        ts, values = self._sampled
        return np.column_stack([self.bowl.now + ts, values.T])

    @cached_property
    def piece_slopes(self) -> list[tuple[float, float]]:
        """Each piece's slopes just left and just right of the weight now."""
        left, right = (self._curves.slopes(np.zeros(1), side)[:, 0].tolist() for side in (-1, 1))
        return list(zip(left, right, strict=True))

    def subgradients(self, moved: Bowl) -> tuple[float, float]:
        """Return the slopes either side of a ball that has moved along this curve. Only a kink needs a fresh look."""
        t = moved.now - self.bowl.now
        if np.abs(self.bowl.kinks - t).min(initial=np.inf) <= 1e-9 * (self.span[1] - self.span[0] + abs(moved.now)):
            return moved.subgradients
        slope = float(self.bowl.slopes(np.array([t]), 1)[0])
        return slope, slope

    def terms(self, example: int, most: int, also: int | None = None) -> dict[int, Line]:
        """Return an example's largest hinges by class, and `also` that class's. Not every loss is made of hinges."""
        scene, weight, loss = self.bowl.scene, self.bowl.weight, self.bowl.loss
        if not isinstance(loss, Hinge):
            return {}
        row, classes = [example], len(scene.classes)
        y = scene.examples.y[row]
        offsets, rates = hinge_terms(loss, scene.result.scores[row], y, weight.row, scene.rates(weight)[row])
        ramps = Ramps.summed(offsets.T, rates.T, loss.power, loss.share(classes))
        ts = self._vertices(ramps.knees(), ramps.straight)
        values = ramps.values(ts)
        peaks, counted = values.max(axis=1), loss.counted(y, classes)[0]
        largest = [j for j in np.argsort(-peaks, kind="stable")[:most].tolist() if peaks[j]]
        wanted = {*largest, also} if also is not None and also < classes and counted[also] else largest
        return {j: Line(self.bowl.now + ts, values[j]) for j in sorted(wanted)}

    @cached_property
    def stack(self) -> Stack:
        bowl = self.bowl
        count, straight = len(bowl.scene.examples), bowl.data.straight and not bowl.penalized
        if count <= FEW and not bowl.penalized:  # it then bends just where the pieces do
            ts, values = self._sampled
        else:
            knees = bowl.kinks if bowl.data.smooth or bowl.data.straight else np.union1d(bowl.kinks, bowl.knees)
            ts = self._vertices(knees, straight)
            values = self._curves.values(ts)
        shares = values * bowl.loss.weights(bowl.scene.examples.y)[bowl.scene.few, None] / count
        data_loss = shares.sum(axis=0) if count <= FEW else bowl.data.values(ts)[0]
        total = data_loss + bowl.penalty(ts)
        marked = bowl.kinks.searchsorted(ts, "right") > bowl.kinks.searchsorted(ts)
        return Stack(bowl.now + ts, shares, data_loss, total, self._marks(ts[marked], total[marked]))
