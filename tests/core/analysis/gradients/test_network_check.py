"""The gradient check on a network, and the step that suits a scene."""

import numpy as np
import pytest

from losslab.core.analysis.gradients.audit import audit, beside_kink, name_of
from losslab.core.analysis.gradients.bugs import plant
from losslab.core.analysis.gradients.checker import Grade, Place
from losslab.core.analysis.gradients.cost import measure
from losslab.core.analysis.gradients.differences import h_of, secant, weight_at
from losslab.core.io.opening import open_scene
from losslab.core.io.presets import preset
from losslab.core.ml.layers import BatchNorm
from losslab.core.scene import edits, layers
from losslab.core.scene.objective import LOSSES
from losslab.core.scene.views.gradients import BUGS
from losslab.core.training import descent


def network(loss="softmax", seed=0, steps=3, batch_norm=True):
    scene = edits.set_seed(edits.set_objective(preset("nine-points"), loss=loss), seed)
    scene = layers.set_hidden(layers.with_hidden(scene, 6), dropout=0.25, batch_norm=batch_norm)
    for _ in range(steps):
        scene = descent.advance(scene, next(descent.descend(scene)))
    return scene


@pytest.mark.parametrize("loss", LOSSES)
def test_a_right_gradient_passes_in_every_array(loss):
    for seed in range(6):
        result = audit(network(loss, seed, steps=seed, batch_norm=seed != 3))
        assert max(result.data.worst.grade, result.penalty.worst.grade) < Grade.SUSPECT and not result.data.blind
    assert {entry.place.array for entry in result.data.entries} == {0, 1, 2, 3, 4}
    assert {entry.place.array for entry in result.penalty.entries} == {0, 3}


@pytest.mark.parametrize("bug", list(BUGS)[1:])
def test_a_planted_bug_shows_in_both_layers_of_its_own_part(bug):
    result = audit(plant(network(), bug))
    broken, sound = (result.penalty, result.data) if bug == "penalty_factor" else (result.data, result.penalty)
    assert {entry.place.array for entry in broken.entries if entry.grade == Grade.WRONG} >= {0, 3}
    assert sound.worst.grade < Grade.SUSPECT


def test_a_mistake_in_the_real_backward_pass_is_caught(monkeypatch):
    scene, backward = network(), BatchNorm.backward

    def without_gamma(self, dout, cache):
        dx, (dbeta, dgamma) = backward(self, dout, cache)
        return dx, (dbeta, 0 * dgamma)

    monkeypatch.setattr(BatchNorm, "backward", without_gamma)
    wrong = [entry.place for entry in audit(scene).data.entries if entry.grade == Grade.WRONG]
    assert wrong and all(name_of(scene, place).startswith("gain[h") for place in wrong)


@pytest.mark.parametrize("batch_norm", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_a_relu_kink_is_no_bug(seed, batch_norm):
    check = audit(beside_kink(network(seed=seed, batch_norm=batch_norm))).data
    assert check.worst.grade == {entry.place: entry.grade for entry in check.entries}[Place(1, (0,))] == Grade.KINK


def test_every_relu_exactly_on_its_kink_is_no_bug():
    scene = network(batch_norm=False)
    *hidden, W, b = scene.model.parameters
    scene = scene.with_model(scene.model.with_parameters([*map(np.zeros_like, hidden), W, b]))
    assert audit(scene).data.worst.grade == Grade.KINK


def test_the_cost_counts_every_layer():
    assert measure(network(), budget=0).evaluations == 3 * 6 + 3 + 6 * 2 + 6 + 6 + 1


def test_the_usual_h_suits_the_scene():
    images = open_scene("fashion-mnist")
    weights = [weight_at(images, position) for position in range(300, 7000, 500)]
    assert max(abs(secant(images, each).slope - images.gradient(each)) for each in weights) < 1e-3
    assert h_of(preset("cat-car-frog")) == h_of(edits.set_view(images, "gradients", h=0.5)) == 0.5
