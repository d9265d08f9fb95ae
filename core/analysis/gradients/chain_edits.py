"""The edits that are made on the chain rule's picture. Each returns a new scene."""

from dataclasses import replace

import numpy as np

from losslab.core.analysis.gradients.chain import INPUT, Chain, Node, Weights, chain_of
from losslab.core.analysis.gradients.examples import ROUND_W
from losslab.core.analysis.gradients.tracing import traced_node
from losslab.core.base.arrays import Floats
from losslab.core.fast.network import Network
from losslab.core.ml.layers import Linear, ReLU
from losslab.core.scene import edits, layers
from losslab.core.scene.kinds import NETWORK
from losslab.core.scene.scene import BIAS, Scene, Step, Weight
from losslab.core.training.descent import advance

ROUND_W1 = np.array([[1, 1, -1], [-1, 0.5, 0.5], [1, -1.5, 0.5]])
ROUND_W2 = np.array([[1, 0.5, 1], [1.5, -1, 2], [0.5, 1, -1]])
SIGNS = np.array([1, -1, 1])  # of the small network's sums: its middle unit is dead


def can_set(scene: Scene, chain: Chain, node: Node) -> bool:
    """An input can be set only if it is as the user gave it."""
    if node.key == INPUT:
        return not (scene.data or chain.first.index or node.column == BIAS) and scene.transform.kind == "none"
    return chain.is_matrix(node.key)


def set_number(scene: Scene, node: Node, value: float) -> Scene:
    if node.key == INPUT:
        return edits.set_feature(scene, scene.view.example, node.column, value)
    layer = chain_of(scene).layers[node.key]
    W, b = layer.W.copy(), layer.b.copy()
    if node.column == BIAS:
        b[node.row] = value
    else:
        W[node.row, node.column] = value
    return edits.set_model(scene, _with_layer(scene.model, layer, W, b))


def _with_layer(model: Network, layer: Weights, W: Floats, b: Floats) -> Network:
    changed = list(model.layers)
    changed[layer.index] = replace(changed[layer.index], W=W, b=b)  # type: ignore[call-arg]
    return Network(changed)


def trace(scene: Scene, node: Node) -> Scene:
    """Trace a number's gradient. An input stands for a weight that it multiplies."""
    if node.key == INPUT:
        chain = chain_of(scene)
        old = traced_node(scene, chain)
        node = Node(chain.first.key, old.row if old.key == chain.first.key else 0, node.column)
    if node.key == "W":  # which the other topics then follow too
        return edits.set_view(edits.select_weight(scene, Weight(node.row, node.column)), "gradients", trace=None)
    return edits.set_view(scene, "gradients", trace=node)


def move_stage(scene: Scene, by: int) -> Scene:
    """Going on from the end starts again."""
    last, stage = chain_of(scene).last_stage, scene.views.gradients.stage
    stage = ((last if stage is None else min(stage, last)) + by) % (last + 1)
    return edits.set_view(scene, "gradients", stage=None if stage == last else stage)


@np.errstate(all="ignore")
def take_step(scene: Scene) -> Scene:
    """Take a step of stochastic gradient descent on the selected example, with just the gradients of its chain."""
    model = scene.model
    for layer in chain_of(scene).layers.values():
        db = scene.optimizer.step_size * layer.out.gradients
        model = _with_layer(model, layer, scene.objective.R.project(layer.W - np.outer(db, layer.x)), layer.b - db)
    return advance(scene, Step(scene.run.steps + 1, model, history=scene.run.history))


@np.errstate(all="ignore")
def loss_before(scene: Scene) -> tuple[int, float] | None:
    """Return the step before this one, if there was one, and the selected example's loss then."""
    if not scene.run.trail:
        return None
    step, example = scene.run.trail[-1], scene.network_input.take(np.array([scene.view.example]))
    return step.count, float(scene.objective.L(step.model.scores(example), example.y)[0])


def with_depth(scene: Scene, two_layers: bool) -> Scene:
    """Start afresh with one layer or two. Unless there is a data set to learn, the weights are round numbers."""
    if scene.data:
        return layers.with_hidden(scene, NETWORK.usual_units[1] * two_layers)
    fresh, x = layers.with_hidden(scene, len(SIGNS) * two_layers), scene.network_input.x[scene.view.example]
    classes = len(scene.classes)
    if not two_layers:
        return edits.with_weights(fresh, _tiled(ROUND_W, classes, len(x)), np.zeros(classes))
    W1 = _tiled(ROUND_W1, len(SIGNS), len(x))
    z = W1 @ x
    first = Linear(W1 * np.where(z * SIGNS < 0, -1, 1)[:, None], np.where(z == 0, SIGNS, 0.0))
    model = Network.of(first, ReLU(), Linear(_tiled(ROUND_W2, classes, len(SIGNS)), np.zeros(classes)))
    return trace(edits.set_model(fresh, model), Node("hidden_W"))


def _tiled(pattern: Floats, rows: int, columns: int) -> Floats:
    return pattern[np.arange(rows) % len(pattern)][:, np.arange(columns) % pattern.shape[1]]
