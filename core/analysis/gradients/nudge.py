"""Testing one gradient of the chain: add a little to its number, and see how the loss moves."""

import math
from typing import Literal, NamedTuple

import numpy as np

from losslab.core.analysis.gradients.chain import Chain, Node
from losslab.core.base.arrays import largest, zero_if_rounding

TRIES = 5  # each with a tenth of the nudge before
CLOSE = 2e-3  # the relative error at which a slope confirms a gradient


class Nudge(NamedTuple):
    h: float
    before: float
    after: float
    right: float  # the slope on adding h
    left: float  # and on taking it away
    verdict: Literal["agrees", "kink", "blurred"] = "blurred"


@np.errstate(all="ignore")
def nudge_of(chain: Chain, node: Node, smooth: bool) -> Nudge:
    """Take the largest nudge, from 0.001 down, that confirms the gradient on both sides. `smooth` is of the loss."""
    gradient, before, scores = chain.gradient(node), chain.loss_after(node, 0), chain.stages["s"]
    size = abs(before) + (1 + largest(scores.values)) * float(np.abs(scores.gradients).sum())  # of what gets rounded
    size = max(size, 1.0) if before else size  # a logarithm near 0 is that of a number near 1
    layer = chain.layers.get(node.key)
    start = 3 + max(0, math.floor(math.log10(abs(layer.input(node.column)) or 1))) if layer else 3
    tried = []
    for h in (10.0**-power for power in range(start, start + TRIES)):
        after, behind = chain.loss_after(node, h), chain.loss_after(node, -h)
        right, left = (zero_if_rounding(np.array([after - before, before - behind]), size) / h).tolist()
        tried.append(Nudge(h, before, after, right, left))
        if all(abs(slope - gradient) <= CLOSE * abs(gradient) for slope in (right, left)):
            return tried[-1]._replace(verdict="agrees")

    # Where the loss only bends, the two sides close on each other as h shrinks. At a kink they stay apart.
    gaps = [each.right - each.left for each in tried]
    can_kink = not smooth or node.key in ("hidden_W", "z")
    if can_kink and gaps[-1] and abs(gaps[-1] - gaps[-2]) < 0.1 * abs(gaps[-1]):
        steady = (each for each, gap in zip(tried, gaps, strict=True) if abs(gap - gaps[-1]) <= CLOSE * abs(gaps[-1]))
        return next(steady, tried[-1])._replace(verdict="kink")
    return min(tried, key=lambda each: abs(each.right - gradient) if math.isfinite(each.right) else math.inf)
