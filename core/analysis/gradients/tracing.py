"""The paths from the loss back to one gradient, and which rows and columns of a large chain are worth showing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from losslab.core.analysis.gradients.chain import Chain, Node
from losslab.core.base.arrays import Floats
from losslab.core.scene.scene import BIAS, Scene

MOST_CLASSES, MOST_UNITS = 4, 3  # on show
MOST_FEATURES = {1: 6, 2: 3}  # by the number of layers


class Shown(NamedTuple):
    classes: tuple[int, ...]
    units: tuple[int, ...]
    features: tuple[int, ...]

    def rows(self, key: str) -> tuple[int, ...]:
        return (0,) if key == "L" else self.units if key in ("hidden_W", "z", "h") else self.classes

    def columns(self, key: str) -> tuple[int, ...]:
        return self.units if key == "W" and self.units else self.features


class Term(NamedTuple):
    """One path's share of a gradient: the gradient of an entry in the next stage, times the local slope."""

    source: int
    upstream: float
    factor: float


class Sum(NamedTuple):
    """A gradient as the sum over its paths. Those through rows that are not on show make up the `rest`."""

    node: Node
    terms: tuple[Term, ...]
    elided: int = 0
    rest: float = 0.0

    @property
    def paths(self) -> int:
        return len(self.terms) + self.elided

    @property
    def single(self) -> Term | None:
        return self.terms[0] if len(self.terms) == self.paths == 1 else None


@dataclass(frozen=True, eq=False)
class Trace:
    chain: Chain
    node: Node
    shown: Shown
    sums: dict[str, list[Sum]]  # for the traced number and each stage after it, by key
    stage: int  # how many steps of the way forward and back have been taken

    @property
    def complete(self) -> bool:
        return self.stage == self.chain.last_stage

    def step_of(self, key: str, backward: bool) -> int:
        """Return the step at which these values, or their gradients, are first known."""
        chain = self.chain
        if backward:
            return len(chain.stages) + len(chain.after(key))
        return len(chain.stages) - len(chain.after(key)) if key in chain.stages else 0

    def knows(self, key: str, backward: bool) -> bool:
        return self.stage >= self.step_of(key, backward)

    def passes(self, node: Node) -> bool:
        return node.key == "L" or any(each.node == node for each in self.sums.get(node.key, ()))


def traced_node(scene: Scene, chain: Chain) -> Node:
    """Return what the scene asks to be traced, or if the chain has no such number, the selected weight."""
    wanted = scene.views.gradients.trace
    return Node(*wanted) if wanted and chain.has(Node(*wanted)) else Node("W", *scene.view.weight)


@np.errstate(all="ignore")
def trace_of(scene: Scene, chain: Chain, shown: Shown | None = None) -> Trace:
    node, stage = traced_node(scene, chain), scene.views.gradients.stage
    shown, nodes = shown or _worth_showing(chain, node), [node]
    sums: dict[str, list[Sum]] = {}
    for following in chain.after(node.key):
        found = [sum_of(chain, each, shown) for each in nodes]
        sums |= {nodes[0].key: found} if nodes else {}
        nodes = [Node(following.key, row) for row in sorted({term.source for each in found for term in each.terms})]
    return Trace(chain, node, shown, sums, chain.last_stage if stage is None else min(stage, chain.last_stage))


@np.errstate(all="ignore")
def sum_of(chain: Chain, node: Node, shown: Shown) -> Sum:
    """Paths that add nothing are left out, unless there is no other: then they show where the gradient was stopped."""
    following = chain.after(node.key)[0]
    upstream = following.gradients
    if layer := chain.layers.get(node.key):
        return Sum(node, (Term(node.row, float(upstream[node.row]), layer.input(node.column)),))
    onward = chain.stages[node.key].onward
    assert onward
    factors, rows = onward.slopes(node.row), shown.rows(following.key)
    sources = np.flatnonzero((upstream != 0) & (factors != 0)).tolist()
    if not sources:
        present = [row for row in rows if row != following.absent]
        sources = [row for row in present if factors[row]] or [node.row if node.row in present else present[0]]
    elided = [row for row in sources if row not in rows]
    terms = tuple(Term(row, float(upstream[row]), float(factors[row])) for row in sources if row in rows)
    return Sum(node, terms, len(elided), float(upstream[elided] @ factors[elided]))


def _worth_showing(chain: Chain, node: Node) -> Shown:
    """The right class and the traced number come first, and then the largest gradients and inputs."""
    rows, columns = [node.row] * (node.key != "L"), [node.column] * (chain.is_matrix(node.key) and node.column != BIAS)
    hidden, most_features = chain.stages.get("h"), MOST_FEATURES[len(chain.layers)]
    of_a_unit = node.key in ("hidden_W", "z", "h")
    classes = _largest(chain.stages["s"].gradients, MOST_CLASSES, [chain.y, *rows * (not of_a_unit)])
    units = _largest(hidden.gradients, MOST_UNITS, rows if of_a_unit else columns) if hidden else ()
    return Shown(classes, units, _largest(chain.first.x, most_features, columns * (node.key == chain.first.key)))


def _largest(sizes: Floats, most: int, first: list[int]) -> tuple[int, ...]:
    order = np.argsort(-np.abs(sizes), kind="stable")[:most].tolist()
    return tuple(sorted(list(dict.fromkeys([*first, *order]))[:most]))
