"""What the Optimizers page says, against numbers worked out in plain loops."""

import numpy as np
import oracle
import pytest
from readings import numbers_in, written_as

from losslab.core.analysis.optimizers.racers import RACERS
from losslab.core.io import presets
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits
from losslab.gui.panels.page import Scope


def total_at(scene, W, b):
    return float(oracle.total(scene.with_head(W, b)))


def gradient_of(scene):
    slopes = [oracle.slope(scene, weight, scene.value(weight), 1) for weight in oracle.weights(scene)]
    return np.reshape(slopes, (len(scene.W), -1))


def after_a_step(scene, gradient, size):
    W = scene.W - size * gradient[:, :-1]
    if scene.objective.penalty == "max_norm":
        W = np.array([row * min(1, scene.objective.radius / np.linalg.norm(row)) for row in W])
    return total_at(scene, W, scene.b - size * gradient[:, -1])


@pytest.fixture
def show(open_window):
    """Show panels of several topics at once, as a lesson does."""
    user = open_window(presets.preset("nine-points"), (1920, 1080))

    def shown(scene):
        page = user.show(scene, "optimizers")
        page.narrow(Scope(only=("standings", "paths", "race-loss", "step-sizes", "cloud")))
        user.idle()
        return page

    return shown


@pytest.mark.parametrize("penalty", oracle.PENALTY_NAMES)
def test_every_number_and_sentence_on_random_scenes(show, penalty):
    rng = np.random.default_rng(oracle.PENALTY_NAMES.index(penalty))
    for loss in oracle.LOSS_NAMES:
        sizes = 10.0 ** rng.integers(-3, 6, 2)
        keys = {"x": rng.normal(size=(6, 2)) * sizes, "W": rng.normal(size=(3, 2)) / sizes, "race": {"steps": 12}}
        scene = oracle.random_scene(rng, shape=(6, 3, 2), loss=loss, penalty=penalty, **keys)
        page = show(scene)
        check_step_sizes(page.step_sizes, scene)
        check_cloud(page.cloud, scene)
        check_race(page, scene)


def check_step_sizes(panel, scene):
    now, gradient = float(oracle.total(scene)), gradient_of(scene)
    assert numbers_in(panel.hint.text) == [written_as(now, 4)]
    too_long = np.linalg.norm(scene.W, axis=1).max() > scene.objective.radius
    assert ("Max norm" in panel.hint.text) == (too_long and scene.objective.penalty == "max_norm")
    cells = panel.table.written
    for size, cell in zip(cells[::2], cells[1::2], strict=True):
        after = after_a_step(scene, gradient, numbers_in(size)[0])
        assert numbers_in(cell) == [written_as(after, 4 if after < 100 else 1)]
        assert ("↑" in cell) == (after > now) or after == pytest.approx(now, rel=1e-11)
    curve = {size: after_a_step(scene, gradient, size) for size in 10**panel.latest.result.powers}
    (label,) = panel.plot.chart.labelled
    if label == "none of these helps":
        assert min(curve.values()) >= now * (1 - 1e-11)
    else:
        named = next(size for size in curve if size == pytest.approx(numbers_in(label)[0], rel=0.03))
        assert curve[named] == pytest.approx(min(curve.values()), rel=1e-9) and curve[named] < now


def check_cloud(panel, scene):
    bare = edits.set_objective(scene, penalty="none")
    each = np.array([gradient_of(bare.with_examples(bare.examples.take(np.array([row])))) for row in range(6)])
    true = each.mean(axis=0)
    spread, length = numbers_in(panel.hint.text)
    assert length == pytest.approx(np.linalg.norm(true), rel=0.06)
    along = ((each - true) * true).sum(axis=(1, 2)) / np.linalg.norm(true)
    in_all = np.sqrt(((each - true) ** 2).sum(axis=(1, 2)).mean() / 4)
    assert 0.94 * np.sqrt((along**2).mean() / 4) <= spread <= 1.06 * in_all  # a plane lies between a line and it all
    assert ("Data loss only" in panel.hint.text) == (oracle.penalty(scene) > 0)


def check_race(page, scene):
    shares = []
    for key, track in page.controller.race.items():
        words = page.controller.describe(key)
        if "diverged" in words:
            assert numbers_in(words) == [len(track.steps)]
        else:
            end = scene.with_head(track.W[-1], track.b[-1])
            right = np.mean(oracle.floats(oracle.scores(end)).argmax(axis=1) == scene.examples.y)
            assert numbers_in(words) == [12, written_as(float(oracle.total(end)), 3), round(100 * right, 1)]
        moves = np.array([np.append(W - scene.W, b - scene.b) for W, b in zip(track.W, track.b, strict=True)])
        if RACERS[key].method not in ("random", "local") and moves.any():
            axes = [np.append(each.W, each.b) for each in (page.controller.plane.first, page.controller.plane.second)]
            shares.append(((moves @ np.linalg.qr(np.transpose(axes))[0]) ** 2).sum() / (moves**2).sum())
    assert numbers_in(page.paths.hint.text) == ([round(100 * np.mean(shares))] if shares else [])


def test_with_no_step_max_norm_has_not_yet_shortened_the_weights(show):
    page = show(edits.set_objective(presets.preset("cat-car-frog"), penalty="max_norm", radius=3))
    assert (
        page.step_sizes.hint.text == "With no step the loss is 5.2667. ↑ is worse. Max norm shortens W after any step."
    )


def test_a_loss_on_a_sample_says_so(show):
    scene = edits.set_view(open_scene("digits"), "race", steps=2)
    page = show(scene)
    rows = scene.data.watched.train
    expected = float(oracle.total(scene.with_examples(scene.data.examples(rows[:20]))))  # tiny weights: all alike
    assert numbers_in(page.step_sizes.hint.text) == [len(rows), pytest.approx(expected, abs=1e-3)]


def test_a_racer_has_not_diverged_until_it_has(show):
    scene = edits.set_objective(presets.preset("nine-points"), penalty="l2", lambda_=100)
    W, b, count = scene.W, scene.b, 0
    while total_at(scene, W, b) <= 1e9 * float(oracle.total(scene)):
        gradient = gradient_of(scene.with_head(W, b)) * scene.optimizer.step_size
        W, b, count = W - gradient[:, :-1], b - gradient[:, -1], count + 1
    for step, words in ((count - 1, f"at step {count - 1}: loss"), (count, f"diverged at step {count}")):
        page = show(edits.set_view(scene, "race", moment=step / scene.views.race.steps))
        assert words in page.controller.describe("full")
        cells = page.standings.canvas.written
        shown = cells[cells.index("Full batch") + 1 :]
        assert (shown[0], shown[1] == "diverged") == (str(step), step == count)


def test_descents_that_blow_up_at_once_are_not_said_to_stay_put(show):
    scene = edits.set_objective(presets.preset("nine-points"), penalty="l2", lambda_=1)
    assert "diverge at once" in show(edits.set_optimizer(scene, step_size=1e12)).paths.hint.text


def test_the_softmax_gradient_is_never_called_zero(show):
    assert "too small" in show(oracle.scene_of(scores=[[800, 0]], y=[0], loss="softmax")).cloud.hint.text


def test_seconds_are_called_timed_only_when_they_were(show):
    page = show(edits.set_view(presets.preset("nine-points"), "race", axis="seconds"))
    assert page.curves.hint.text.startswith("As timed")
    page.store.set_dragging(True)
    page.store.edit("", lambda scene: edits.set_optimizer(scene, step_size=0.2))
    assert page.curves.hint.text.startswith("Not timed")
    page.store.set_dragging(False)
