from itertools import cycle, islice

import numpy as np
import pytest

from losslab.core.analysis.optimizers.cloud import cloud
from losslab.core.analysis.optimizers.line_search import line_search
from losslab.core.analysis.optimizers.protocols import protocol
from losslab.core.analysis.optimizers.quick import quick_race
from losslab.core.analysis.optimizers.race_map import map_of, plane_for, projection_of
from losslab.core.analysis.optimizers.tracks import run_race
from losslab.core.io import presets
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits
from losslab.core.scene.objective import LOSSES, PENALTIES
from losslab.core.training import fit, metrics, search
from losslab.core.training.descent import descend


def nine(loss="svm", penalty="l2"):
    return edits.set_objective(presets.preset("nine-points"), loss=loss, penalty=penalty)


def total(scene, W, b):
    return scene.with_head(W, b).result.total


@pytest.mark.parametrize(("loss", "penalty"), list(zip(LOSSES, cycle(PENALTIES))))
@pytest.mark.parametrize("method", search.SEARCHES)
def test_a_search_equals_the_plain_loop(method, loss, penalty):
    scene = edits.set_optimizer(nine(loss, penalty), method=method, step_size=0.7)
    W, b = scene.W, scene.b
    for _, draws_W, draws_b in islice(search._tries(scene), 10):
        for new_W, new_b in zip(draws_W, draws_b, strict=True):
            new_W, new_b = (W + new_W, b + new_b) if method == "local" else (new_W, new_b)
            new_W = scene.objective.R.project(new_W)
            if total(scene, new_W, new_b) < total(scene, W, b):
                W, b = new_W, new_b
    *_, last = islice(descend(scene), 10 * search.BLOCK)
    assert not np.array_equal(W, scene.W)
    assert np.allclose(last.model.W, W) and last.loss == pytest.approx(total(scene, W, b))


def test_the_protocols_beat_guessing_and_use_every_training_example():
    dataset = open_scene("fashion-mnist").data.dataset
    for method in search.SEARCHES:
        scene = edits.set_optimizer(protocol(dataset, method), iterations=200)
        assert len(scene.data.parts.train) == 10_000
        assert metrics.metrics_of(fit.fit(scene).scene, "test").accuracy > 0.13


@pytest.mark.parametrize(("loss", "penalty"), list(zip(LOSSES, cycle(PENALTIES))))
def test_the_quick_race_equals_each_racer_run_alone(loss, penalty):
    scene = nine(loss, penalty)
    *_, alone = run_race(scene)
    for key, track in quick_race(scene).items():
        assert np.allclose(track.W, alone[key].W, atol=1e-6), key
        assert np.array_equal(track.W[0], scene.W)
        assert track.loss[-1] == pytest.approx(total(scene, track.W[-1], track.b[-1]))
        assert np.all(np.diff(alone[key].seconds) > 0)
    assert [track.batch for track in alone.values()] == [9, 9, 9, 3, 1, 3, 3]


def test_a_racer_that_diverges_stops_at_its_last_finite_step():
    scene = edits.set_optimizer(nine(), step_size=100)
    for race in (quick_race(scene), list(run_race(scene))[-1]):
        assert race["full"].diverged and not race["local"].diverged
        assert len(race["full"].steps) < 20 and np.isfinite(race["full"].loss).all()


def test_the_map_goes_through_the_start_and_holds_most_of_the_movement():
    scene = nine("softmax")
    race = quick_race(scene)
    plane = plane_for(scene, race)
    projection = projection_of(race, plane)
    assert 0.7 < projection.held <= 1
    assert projection.paths["adam"][-1] == pytest.approx(plane.place_of(race["adam"].W[-1], race["adam"].b[-1]))
    surface = map_of(scene, plane, ((-1, 2), (-3, 1)))
    assert surface.loss[0, -1] == pytest.approx(total(scene, *plane.at(2, -3)))


@pytest.mark.parametrize("penalty", PENALTIES)
def test_the_table_is_the_loss_after_one_real_step(penalty):
    scene = nine("squared_hinge", penalty)
    table = line_search(scene).table
    assert [power for power, _ in table[:10]] == list(range(-10, 0))
    for power, loss in table[:11]:
        step = next(descend(edits.set_optimizer(scene, step_size=10.0**power)))
        assert loss == pytest.approx(total(scene, step.model.W, step.model.b), rel=1e-9)


def test_the_cloud_is_centred_on_the_gradient_and_tightens_as_one_over_root_batch():
    scene = nine("softmax", "none")
    result = cloud(scene)
    assert result.true == pytest.approx([np.hypot(np.linalg.norm(scene.result.dW), np.linalg.norm(scene.result.db)), 0])
    for size in (1, 16, 256):
        misses = np.vstack([result.arrows(size, seed) - result.true for seed in range(30)])
        assert np.sqrt((misses**2).sum(axis=1).mean()) == pytest.approx(result.spread(1) / np.sqrt(size), rel=0.1)
