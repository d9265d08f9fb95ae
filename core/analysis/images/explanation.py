"""One prediction taken apart: each score is a sum of products of a feature and a weight, plus a bias."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.messages import Message
from losslab.core.base.numerals import MINUS, brief
from losslab.core.scene.scene import Scene

MOST_DECIMALS = 7


@dataclass(frozen=True, eq=False)
class Explanation:
    x: Floats  # what the last layer reads, (D,)
    W: Floats
    b: Floats
    truth: int

    @cached_property
    def scores(self) -> Floats:
        return np.asarray(self.W @ self.x + self.b)

    @property
    def guess(self) -> int:
        return int(self.scores.argmax())

    @cached_property
    def rival(self) -> int:
        """The wrong class with the highest score."""
        return int(np.where(np.arange(len(self.b)) == self.truth, -np.inf, self.scores).argmax())

    @property
    def pair(self) -> list[int]:
        """The true class and its rival, with the guess first."""
        return [self.truth, self.rival] if self.guess == self.truth else [self.rival, self.truth]

    @cached_property
    def products(self) -> Floats:
        """For the pair, (2, D)."""
        return np.asarray(self.W[self.pair] * self.x)

    def strongest(self, count: int) -> Ints:
        """Return the features with the largest products, in their own order."""
        return np.sort(np.argsort(-np.abs(self.products).max(axis=0), kind="stable")[:count])

    @cached_property
    def _decimals(self) -> int:
        """Enough to give the pair's scores two digits, and to tell them apart."""
        high, low = self.scores[self.pair].tolist()
        for decimals in range(2, MOST_DECIMALS):
            apart = high == low or round(high, decimals) != round(low, decimals)
            if apart and not 0 < max(abs(high), abs(low)) < 10 ** (1 - decimals):
                return decimals
        return MOST_DECIMALS

    def written(self, value: float) -> str:
        if not abs(value) < 1e6:
            return brief(value)
        return f"{round(float(value), self._decimals) + 0.0:.{self._decimals}f}".replace("-", MINUS)

    def written_sum(self, klass: int) -> tuple[str, str, str]:
        """Return the sum of the products, the bias and the score. The first is rounded so that they add up."""
        bias, score = (round(float(each[klass]), self._decimals) for each in (self.b, self.scores))
        return self.written(score - bias), self.written(bias), self.written(score)


def explain(scene: Scene) -> Explanation:
    """Explain the selected example."""
    index = scene.view.example
    return Explanation(scene.examples.x[index], scene.W, scene.b, int(scene.examples.y[index]))


def explanation_headline(scene: Scene, explanation: Explanation) -> Message:
    own, other = explanation.scores[[explanation.truth, explanation.rival]]
    templates = scene.kind.has_templates and scene.data and scene.data.dataset.has_pictures
    if own == other:
        sentence = Message("This example of {truth} scores {own}, level with {rival}.")
    elif templates and own < other:
        sentence = Message("This {truth} scores higher on the {rival} template than on its own: {other} against {own}.")
    elif templates:
        sentence = Message("This {truth} scores highest on its own template: {own}, against {other} for {rival}.")
    elif own < other:
        sentence = Message("This example of {truth} is taken for {rival}, which scores {other} against {own}.")
    else:
        sentence = Message("This example of {truth} is classified rightly: {own}, against {other} for {rival}.")
    return sentence.given(
        truth=scene.classes[explanation.truth],
        rival=scene.classes[explanation.rival],
        own=explanation.written(own),
        other=explanation.written(other),
    )
