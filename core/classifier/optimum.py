"""The best linear SVM and the best softmax classifier for the same points, by Newton's method.

Gradient descent would not do here: it jitters round the hinge's kinks, so the SVM's boundary would never
be seen to hold still. Each kink is rounded off on its costly side instead, ever more tightly. A safe
example still has exactly no loss and no gradient, so moving it changes nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from losslab.core.arrays import Floats, Ints
from losslab.core.classifier.plane import Verdicts
from losslab.core.examples import Examples
from losslab.core.losses import Hinge, one_hot
from losslab.core.objective import Objective

USUAL_LAMBDA = 0.01
MOST_WEIGHTS = 250
ROUNDINGS = (1e-1, 1e-2, 1e-3, 1e-4)  # how far each kink is rounded off, as a share of the margin
FLAT = 1e-7  # a gradient this short is the bottom
NOISE = 1e-7  # as a share of the scores
FEW_STEPS, MOST_STEPS = 7, 100  # for each rounding

# From scores (C, N) to the summed loss, its slopes (C, N), and a function for its curvatures (C, C, N).
Curved = Callable[[Floats], tuple[float, Floats, Callable[[], Floats]]]


@dataclass(frozen=True, eq=False)
class Optimum:
    W: Floats
    b: Floats
    settled: bool = True  # false if Newton's method ran out of steps

    def distance_from(self, other: "Optimum") -> float:
        return float(np.linalg.norm(np.column_stack([self.W - other.W, self.b - other.b])))

    def is_like(self, other: "Optimum", examples: Examples) -> bool:
        """Whether the two differ by no more than the solver's noise."""
        if self.W.shape != other.W.shape:
            return False
        mine, theirs = examples.scores(self.W, self.b), examples.scores(other.W, other.b)
        return bool(np.abs(mine - theirs).max() <= NOISE * np.abs(mine).max())

    def verdicts(self, objective: Objective, examples: Examples) -> Verdicts:
        verdicts = Verdicts.of(objective.L, examples.scores(self.W, self.b), examples.y)
        if isinstance(objective.L, Hinge):  # those on a rounded kink are on the margin, not inside it
            inside = verdicts.losses > verdicts.threshold + len(self.W) * ROUNDINGS[-1] * objective.margin
            return replace(verdicts, losses=np.where(inside, verdicts.losses, verdicts.threshold))
        return verdicts


def rival_objective(objective: Objective, loss: str) -> Objective:
    """Both rivals get an L2 penalty. Without one, separable points have no single best W."""
    strength = objective.lambda_ if objective.penalty == "l2" and objective.lambda_ > 0 else USUAL_LAMBDA
    return replace(objective, loss=loss, penalty="l2", lambda_=strength)


def optimum(
    objective: Objective,
    examples: Examples,
    classes: int,
    start: Optimum | None = None,
    pause: Callable[[], None] = lambda: None,
) -> Optimum:
    """Minimize the SVM or softmax loss plus lambda sum(W^2). A `start` only saves time: the answer is the same."""
    bowl = _Bowl.standardized(examples.x, objective.lambda_)
    if isinstance(hinge := objective.L, Hinge):
        widths = [share * (hinge.margin or 1) for share in ROUNDINGS]
        stages = [partial(_rounded_hinge, hinge, width, examples.y) for width in widths]
    else:
        stages = [partial(_softmax, examples.y)]

    V: Floats = np.zeros((classes, len(bowl.z)))
    settled = False
    if start and start.W.shape == (classes, len(bowl.mean)):
        warm = np.column_stack([start.W * bowl.spread, start.b + start.W @ bowl.mean])
        if bowl.at(stages[-1], warm)[0] < bowl.at(stages[-1], V)[0]:
            near, settled = bowl.descend(stages[-1], warm, pause, FEW_STEPS)  # enough, if the same hinges are active
            V = near if settled else warm
    for loss in [] if settled else stages:
        V, settled = bowl.descend(loss, V, pause, MOST_STEPS)

    W = V[:, :-1] / bowl.spread
    b = V[:, -1] - W @ bowl.mean
    if isinstance(hinge, Hinge) and settled:
        b = b + _to_the_middle(hinge.gaps(examples.scores(W, b), examples.y) + hinge.margin, examples.y, widths[-1])
    best = Optimum(W, b - b.mean(), settled)
    return start if start and start.settled and settled and best.is_like(start, examples) else best


def _to_the_middle(terms: Floats, y: Ints, width: float) -> Floats:
    """Return the change in the biases that centres them among all those that are equally good, as libsvm does.

    They stay the best for as long as no term (N, C) crosses a kink. That limits each difference b_j - b_k.
    """
    classes, present, near = terms.shape[1], np.unique(y), 1e-3 * width
    may_rise = np.where(terms > width - near, np.inf, np.maximum(0, -terms))
    may_fall = np.where(terms < near, np.inf, np.maximum(0, terms - width))
    room = np.full((classes, classes), np.inf)  # [k, j]: how far b_j may gain on b_k
    for k in present:
        room[k] = np.minimum(room[k], may_rise[y == k].min(axis=0))
        room[:, k] = np.minimum(room[:, k], may_fall[y == k].min(axis=0))
    np.fill_diagonal(room, 0)
    for k in range(classes):  # a limit also holds by way of a third class
        room = np.minimum(room, room[:, [k]] + room[k])
    middle = room[present].mean(axis=0)  # each row is a corner of the range
    return middle if np.isfinite(middle).all() else np.zeros(classes)


@dataclass(frozen=True, eq=False)
class _Bowl:
    """The same problem in standardized coordinates, with the bias as one more weight."""

    mean: Floats
    spread: Floats
    z: Floats  # (D + 1, N)
    strengths: Floats  # (D + 1,) of the penalty on each column of weights
    sizes: Floats  # (D + 1,) of the rows of z, by which a gradient is long or short

    @staticmethod
    def standardized(x: Floats, lambda_: float) -> "_Bowl":
        mean, deviation = x.mean(axis=0), x.std(axis=0)
        spread = np.hypot(deviation, np.sqrt(lambda_))
        z = np.vstack([((x - mean) / spread).T, np.ones(len(x))])
        sizes = np.where(deviation > 1e-8 * spread, deviation / spread, 1)
        return _Bowl(mean, spread, z, np.append(lambda_ / spread**2, 0), np.append(sizes, 1))

    def at(self, loss: Curved, V: Floats) -> tuple[float, Floats, Callable[[], Floats]]:
        total, slopes, curvatures = loss(V @ self.z)
        count, pull = self.z.shape[1], self.strengths * V
        return total / count + float((pull * V).sum()), slopes @ self.z.T / count + 2 * pull, curvatures

    def descend(self, loss: Curved, V: Floats, pause: Callable[[], None], steps: int) -> tuple[Floats, bool]:
        value, gradient, curvatures = self.at(loss, V)
        for _ in range(steps):
            steepness = float(np.linalg.norm(gradient))
            flat = np.linalg.norm(gradient / self.sizes) < FLAT
            pause()
            blocks = np.array([(each[:, None] * self.z) @ self.z.T for each in curvatures()]) / self.z.shape[1]
            hessian = blocks.transpose(0, 2, 1, 3).reshape(V.size, V.size)
            damping = 0.01 * steepness + 1e-10  # the biases have directions with no curvature at all
            hessian = hessian + np.diag(np.tile(2 * self.strengths, len(V)) + damping)
            step = np.linalg.solve(hessian, gradient.ravel()).reshape(V.shape)
            if flat:  # one more step leaves no trace of where the descent began
                return V - step, True
            for _ in range(40):  # shorten the step until it leads downhill
                trial = self.at(loss, V - step)
                if trial[0] <= value - 1e-4 * float((gradient * step).sum()) + 1e-15 * value:
                    break
                step /= 3
            else:
                break
            V, (value, gradient, curvatures) = V - step, trial
        return V, False


def _softmax(y: Ints, scores: Floats) -> tuple[float, Floats, Callable[[], Floats]]:
    right, shifted = one_hot(y, len(scores)).T, scores - scores.max(axis=0)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=0))
    p = np.exp(log_p)
    return -float((log_p * right).sum()), p - right, lambda: p[:, None] * (np.eye(len(p))[:, :, None] - p)


def _rounded_hinge(hinge: Hinge, width: float, y: Ints, scores: Floats) -> tuple[float, Floats, Callable[[], Floats]]:
    """Each hinge's slope rises from 0 to 1 over `width`, not all at once."""
    right, share = one_hot(y, len(scores)).T, hinge.share(len(scores))
    terms = (scores - (scores * right).sum(axis=0) + hinge.margin) * ~right
    slopes = (terms / width).clip(0, 1)

    def curvatures() -> Floats:
        bends = ((terms > 0) & (terms < width)) * (share / width)
        own = np.eye(len(scores))[:, :, None] * (bends + right * bends.sum(axis=0))
        return np.asarray(own - bends[:, None] * right - right[:, None] * bends)

    total = float((slopes * (terms - slopes * width / 2)).sum())
    return share * total, share * (slopes - right * slopes.sum(axis=0)), curvatures
