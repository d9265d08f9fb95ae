"""Every number of the chain rule, against differences of the scene's own loss and plain loops."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from losslab.core.analysis.gradients import chain_edits, chain_words
from losslab.core.analysis.gradients.chain import Node, chain_of, in_training
from losslab.core.analysis.gradients.examples import one_cat
from losslab.core.analysis.gradients.nudge import nudge_of
from losslab.core.analysis.gradients.tracing import sum_of, trace_of
from losslab.core.base.messages import Refusal
from losslab.core.io.scenefile import from_document, to_document
from losslab.core.scene import edits, layers
from losslab.core.scene.objective import LOSSES
from losslab.core.scene.scene import BIAS
from losslab.core.training.descent import back, descend

SETTINGS = [
    *({"loss": name} for name in LOSSES),
    {"loss": "softmax", "smoothing": 0.2},
    {"loss": "svm", "include_correct": True, "mean_over_classes": True, "margin": 2},
    {"loss": "structured", "include_correct": True},
    {"loss": "one_vs_all", "mean_over_classes": True},
    {"loss": "custom", "formula": "max(0, 1 - m)^2 + sin(m)"},
]


def random_scene(rng, settings, units, classes=3, features=3):
    sizes = 10.0 ** rng.integers(-3, 4, features)
    document = {"x": rng.normal(size=(4, features)) * sizes, "y": rng.integers(classes, size=4)}
    document |= {"W": rng.normal(size=(classes, units or features)) / (1 if units else sizes)}
    document |= {"b": rng.normal(size=classes), "class_weights": rng.uniform(0.5, 3, classes)}
    document = {key: value.tolist() for key, value in document.items()}
    if units:
        W = rng.normal(size=(units, features)) / sizes / features**0.5
        document["hidden"] = {"W": W.tolist(), "b": rng.normal(size=units).tolist(), "dropout": 0.25 * (units == 4)}
    document |= {"formula": "log(1 + exp(-m))"} if settings.get("loss") == "custom" else {}
    document |= {"penalty": "l2", "lambda": 0.1, "view": {"examples": [int(rng.integers(4))]}}
    return from_document(document | settings)


def nodes_of(chain):
    for key, layer in chain.layers.items():
        yield from (Node(key, row, column) for row in range(len(layer.W)) for column in range(BIAS, len(layer.x)))
    for key, stage in chain.stages.items():
        yield from filter(chain.has, (Node(key, row) for row in range(len(stage.values))))


def traced(scene, node):
    scene = chain_edits.trace(scene, node)
    return trace_of(scene, chain_of(scene))


def by_hand(text):
    """Work out written arithmetic as a sum of products, and return it with the size of its parts."""
    text = text.replace("−", "-").replace("… = ", "").replace("(", "").replace(")", "")
    inner, _, outer = text.lstrip("[").partition("]")
    scale = np.prod([float(each) for each in outer.split(" × ")[1:]])
    parts = [scale * np.prod([float(each) for each in part.split(" × ")]) for part in inner.split(" + ")]
    return sum(parts), sum(map(abs, parts))


@pytest.mark.parametrize("units", [0, 4])
@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_every_gradient_is_the_slope_of_the_loss(rng, settings, units):
    for _ in range(2):
        scene = random_scene(rng, settings, units)
        chain, example = chain_of(scene), scene.view.example
        stages = list(chain.stages.values())
        assert stages[-1].values[0] == pytest.approx(scene.result.losses[example])
        for stage, following in pairwise(stages):
            assert stage.onward.forward(stage.values) == pytest.approx(following.values)
        for node in nodes_of(chain):
            gradient, layer = chain.gradient(node), chain.layers.get(node.key)
            if layer:
                h = 1e-6 / np.abs(1 if node.column == BIAS else layer.all_inputs[:, node.column]).max().clip(1e-4)
                up, down = (chain_edits.set_number(scene, node, chain.value(node) + d).result for d in (h, -h))
                close = {"rel": 1e-4, "abs": 1e-13 * (1 + up.total) / h}
                assert gradient == pytest.approx((up.losses - down.losses)[example] / (2 * h), **close)
                rises = np.array([up.data_loss - down.data_loss, up.penalty - down.penalty])
                assert in_training(scene, chain, node) == pytest.approx(rises / (2 * h), **close)
            else:
                h = 1e-6 * min(1, abs(chain.value(node)) or 1)
                slope = (chain.loss_after(node, h) - chain.loss_after(node, -h)) / (2 * h)
                assert gradient == pytest.approx(slope, rel=1e-3, abs=1e-13 / h)
            nudge = nudge_of(chain, node, scene.objective.L.smooth)
            assert nudge.verdict == "agrees" or abs(gradient) < 1e-4 or abs(gradient) > 1e4, (node, nudge)
            if nudge.verdict == "agrees":
                assert (nudge.after - nudge.before) / nudge.h == pytest.approx(gradient, rel=3e-3, abs=1e-9)


@pytest.mark.parametrize("units", [0, 7])
@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_sums_are_complete_and_the_words_true_however_much_is_elided(rng, settings, units):
    scene = random_scene(rng, settings, units, classes=7, features=8)
    chain, elided = chain_of(scene), 0
    for node in list(nodes_of(chain))[:-1]:
        if node.key in chain.layers and rng.random() < 0.8:
            continue
        trace, gradient = traced(scene, node), chain.gradient(node)
        assert trace.node == node
        assert node.row in trace.shown.rows(node.key)
        assert node.key not in chain.layers or node.column in (*trace.shown.columns(node.key), BIAS)
        for total in (each for sums in trace.sums.values() for each in sums):
            parts = [term.upstream * term.factor for term in total.terms] + [total.rest]
            assert sum(parts) == pytest.approx(chain.gradient(total.node), abs=1e-12 * sum(map(abs, parts)))
            elided += total.elided
        _, *workings, result = re.split(r"(?<!…) = ", chain_words.product(trace))
        assert workings
        for value, size in map(by_hand, workings):
            assert value == pytest.approx(gradient, abs=0.12 * size)
        assert by_hand(result)[0] == pytest.approx(gradient, rel=0.05)

        said = str(chain_words.headline(trace))
        assert said.endswith(f" = {result}.")
        scores, y, j = scene.result.scores[scene.view.example], chain.y, node.row
        if share := re.search(r"(?:took|has) ([\d.]+)%", said):
            assert float(share[1]) == pytest.approx(100 / np.exp(scores - scores[j]).sum(), abs=0.051)
        if "is dead" in said or "is on" in said:
            z = scene.model.first.W[j] @ scene.raw_examples.x[scene.view.example] + scene.model.first.b[j]
            assert ("is on" in said) == (z > 0)
        if "” violates" in said or "keeps" in said:
            gap = scores[j] - scores[y] if scene.objective.L.shift_invariant else scores[j] * (-1 if j == y else 1)
            assert ("violates" in said) == (gap + scene.objective.margin > 0)
        for stage in range(1, chain.last_stage):
            name, *_, value = str(chain_words.headline(replace(trace, stage=stage))).split(": ")[1][:-1].split(" = ")
            told = next(each for each in nodes_of(chain) if chain.name(each) == name.removeprefix("∂L/∂"))
            assert trace.step_of(told.key, "∂" in name) == stage
            assert value == chain_words.number(chain.gradient(told) if "∂" in name else chain.value(told))
    assert elided or not units or scene.objective.L.has_margin  # few hinges may be active


@pytest.mark.parametrize(
    ("loss", "symbol"),
    {"softmax": "p", "svm": "u", "one_vs_all": "u", "logistic": "σ", "custom": "m", "squared_error": "r"}.items(),
)
def test_the_middle_stage_suits_the_loss(loss, symbol):
    assert chain_of(edits.set_objective(one_cat(), loss=loss)).stages["middle"].symbol == symbol


def test_a_probability_that_underflows_gives_way_to_margins():
    scene = edits.scale_weights(one_cat(), 1000)
    assert chain_words.product(trace_of(scene, chain_of(scene))) == "∂L/∂W[car, x₀] = 1 × (−1) × (−1) × 2 = 1 × 2 = 2"


def test_a_nudge_owns_up_to_a_kink_and_to_rounding():
    on_hinge = edits.set_objective(chain_edits.set_number(one_cat(), Node("W", 1, BIAS), -2.9), loss="svm")
    on_relu = chain_edits.set_number(chain_edits.with_depth(one_cat(), True), Node("hidden_W", 1, BIAS), 1)
    for scene, node, slope in ((on_hinge, Node("W", 1, 0), 2), (on_relu, Node("hidden_W", 1, 0), -2.62)):
        chain = chain_of(scene)
        nudge = nudge_of(chain, node, scene.objective.L.smooth)
        assert (nudge.verdict, nudge.left, chain.gradient(node)) == ("kink", 0, 0)
        assert nudge.right == pytest.approx(slope, abs=0.01)
        assert "is on a kink" in str(chain_words.tested(chain, node, nudge))
    assert nudge_of(chain_of(edits.scale_weights(one_cat(), 10)), Node("W", 2, 0), True).verdict == "blurred"


@pytest.mark.parametrize("two_layers", [False, True])
def test_with_one_example_the_step_is_the_apps_own_step_of_descent(two_layers):
    scene = chain_edits.with_depth(one_cat(), two_layers)
    stepped = chain_edits.take_step(scene)
    assert stepped.model.flat() == pytest.approx(next(descend(scene)).model.flat())
    assert chain_edits.loss_before(stepped) == (0, pytest.approx(scene.result.total))
    assert (back(stepped).model.flat() == scene.model.flat()).all()


def test_the_small_network_has_one_dead_unit_on_any_example(rng):
    for scene in (one_cat(), *(random_scene(rng, {}, 0, 5, features) for features in range(1, 6))):
        chain = chain_of(chain_edits.with_depth(scene, True))
        assert list(map(chain.is_dead, range(3))) == [False, True, False]


def test_behind_batch_normalization_only_the_last_layer_is_shown(rng):
    scene = layers.set_hidden(random_scene(rng, {"loss": "softmax"}, 4), batch_norm=True)
    chain = chain_of(scene)
    trace = trace_of(scene, chain)
    assert list(chain.layers) == ["W"]
    assert not chain_edits.can_set(scene, chain, Node("x"))
    assert "Earlier layers are left out" in " ".join(map(str, chain_words.context(scene, trace)))
    assert sum_of(chain, Node("W", 0, 1), trace.shown).single.factor == scene.examples.x[scene.view.example, 1]


def test_the_trace_and_the_stage_are_saved_and_checked():
    scene = chain_edits.move_stage(chain_edits.with_depth(one_cat(), True), -1)
    view = from_document(to_document(scene)).views.gradients
    assert (view.trace, view.stage) == (("hidden_W", 0, 0), 9)
    stale = edits.set_view(one_cat(), "gradients", trace=["z", 7, 0], stage=99)
    assert trace_of(stale, chain_of(stale)).node == Node("W", 1, 0)
    for bad in ({"trace": ["q", 0, 0]}, {"trace": ["s", -1, 0]}, {"trace": "s"}, {"stage": 0.5}):
        with pytest.raises(Refusal, match=next(iter(bad))):
            edits.set_view(scene, "gradients", **bad)
