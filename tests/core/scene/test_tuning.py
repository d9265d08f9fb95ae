"""The automatic step sizes must not overshoot, whichever method is picked."""

import pytest

from losslab.core.analysis.optimizers.tracks import run_race
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, layers
from losslab.core.training import fit, metrics


@pytest.mark.parametrize("loss", ["softmax", "svm"])
def test_in_a_default_race_plain_descent_ends_below_its_start(loss):
    *_, race = run_race(edits.set_objective(open_scene("spirals"), loss=loss))
    for key in ("full", "minibatch", "momentum", "adam"):
        assert race[key].loss[-1] < 0.6 * race[key].loss[0], key


def test_a_small_network_learns_by_plain_descent():
    outcome = fit.fit(edits.set_optimizer(layers.with_hidden(open_scene("wine"), 4), method="sgd"))
    assert not outcome.diverged
    assert metrics.metrics_of(outcome.scene, "test").accuracy > 0.9
