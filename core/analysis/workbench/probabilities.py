"""Softmax in slow motion, and cross-entropy taken apart."""

from dataclasses import dataclass

import numpy as np

from losslab.core.analysis.underflow import FAINT, faint_text
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief, fixed
from losslab.core.ml.losses import Softmax, log_softmax
from losslab.core.scene.scene import Scene

EXPONENTS = np.log([np.finfo(float).tiny, np.finfo(float).max])  # beyond these, exp underflows or overflows


@dataclass(frozen=True, eq=False)
class SoftmaxSteps:
    """One example's way from scores to probabilities."""

    scores: Floats
    tempered: Floats | None  # scores / T, unless T is 1
    shifted: Floats | None  # minus the largest, if exp could not cope otherwise
    exps: Floats
    log_p: Floats

    @property
    def p(self) -> Floats:
        return np.exp(self.log_p)


def softmax_steps(scores: Floats, temperature: float = 1.0) -> SoftmaxSteps:
    tempered = np.clip(scores, -1e307 * min(1, temperature), 1e307 * min(1, temperature)) / temperature
    shifted = None if EXPONENTS[0] <= tempered.max() < EXPONENTS[1] else tempered - tempered.max()
    exps = np.exp(tempered if shifted is None else shifted)
    log_p = log_softmax(tempered[None])[0]
    return SoftmaxSteps(scores, None if temperature == 1 else tempered, shifted, exps, log_p)


@dataclass(frozen=True)
class CrossEntropy:
    """H(P, Q) = H(P) + KL(P, Q), where P is the truth and Q the prediction."""

    total: float
    entropy: float
    divergence: float


def cross_entropy(target: Floats, log_q: Floats) -> CrossEntropy:
    possible = target > 0  # 0 ln 0 counts as 0
    p, log_q = target[possible], log_q[possible]
    divergence = float(p @ (np.log(p) - log_q))
    return CrossEntropy(0.0 - float(p @ log_q), 0.0 - float(p @ np.log(p)), max(0.0, divergence))


def share_and_loss(steps: SoftmaxSteps, right: int) -> tuple[str, str]:
    """Write p and -ln p so that one can be checked from the other, even where p would round to 0 or 1."""
    log_p = float(steps.log_p[right])
    if -log_p < FAINT:
        loss = faint_text(Softmax(), -log_p, steps.log_p[None], np.array([right]), np.ones(1))
        return f"(1 − {loss})", loss
    loss = fixed(-log_p, 3)
    if log_p > -5e-4:
        return f"(1 − {fixed(-float(np.expm1(log_p)), 3)})", loss
    return f"exp({fixed(log_p, 3)})" if log_p < -700 else brief(float(np.exp(log_p)), 3), loss


def softmax_headline(scene: Scene, steps: SoftmaxSteps) -> Message:
    right = int(scene.examples.y[scene.view.example])
    share, loss = share_and_loss(steps, right)
    said = Message("The right class, {name}, gets a share of {share}, so the softmax loss is {loss}.")
    if scene.objective.softmax.target(np.array([right]), len(scene.classes)).all():
        said = Message("The right class, {name}, gets a share of {share}. Without smoothing, that would cost {loss}.")
    if steps.tempered is not None:
        said = Message("At this temperature {name} gets a share of {share}, which would cost {loss}.")
    return said.given(name=scene.classes[right], share=share, loss=loss)
