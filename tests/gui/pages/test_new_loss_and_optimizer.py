"""A loss and an optimizer that are given only a definition and a table entry each, and then work everywhere."""

from dataclasses import dataclass

import numpy as np
import onscreen
import pytest

from losslab.core.analysis.optimizers.racers import RACERS, all_racers
from losslab.core.analysis.report import report_numbers, report_text
from losslab.core.base.messages import Message
from losslab.core.io import presets, scenefile
from losslab.core.io.opening import open_scene
from losslab.core.ml.losses import Loss, one_hot
from losslab.core.ml.optimizers import Optimizer
from losslab.core.scene import edits, layers
from losslab.core.scene.objective import LOSSES, Choice
from losslab.core.scene.optimizer_settings import METHODS, Method
from losslab.core.training.descent import advance, descend
from losslab.core.training.fit import fit
from losslab.core.training.metrics import metrics_of
from losslab.core.training.sweep import sweep
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.panels.summaries import summary

FALSE_OF_SQUARES = (
    "never zero",
    "its hinges",
    "Hinge pieces",
    "facets",
    "each hinge",
    "p minus",
    "ln\u00a0C)",
    "Straight",
)


@dataclass(frozen=True)
class Squares(Loss):
    def with_gradient(self, scores, y):
        misses = scores - one_hot(y, scores.shape[1])
        return (misses**2).sum(axis=1), 2 * misses


@dataclass(frozen=True)
class RootMean(Optimizer):
    scale_invariant = True

    def direction(self, dw, state):
        mean_square = 0.9 * state[0] + 0.1 * dw**2 if state else dw**2
        return dw / (np.sqrt(mean_square) + 1e-8), (mean_square,)


@pytest.fixture(autouse=True)
def entries(monkeypatch):
    monkeypatch.setitem(LOSSES, "squares", Choice(Message("Squares"), Squares))
    monkeypatch.setitem(METHODS, "root_mean", Method(Message("RootMean"), RootMean()))
    for key, racer in all_racers().items():  # as happens at import
        monkeypatch.setitem(RACERS, key, racer)


def with_both(scene, method="root_mean"):
    return edits.set_optimizer(edits.set_objective(scene, loss="squares"), method=method)


def nine():
    return with_both(presets.preset("nine-points"))


def panel_of(user, key):
    return next(panel for panel in user.window.page.shown if panel.key == key)


@pytest.mark.parametrize("page", PAGES)
def test_every_page_shows_them_and_says_nothing_false(open_window, page):
    user = open_window(with_both(open_scene("iris")) if page == "images" else nine(), (1920, 1080), page)
    for _ in range(2):  # before and after a step
        user.idle()
        words = [*onscreen.texts(user.window.page), *map(summary, user.window.page.shown)]
        assert onscreen.nonsense(words) == []
        assert [text for text in words if any(claim in text for claim in FALSE_OF_SQUARES)] == []
        assert user.notice == ""
        user.keys("Ctrl+.")
    assert user.window.store.scene.run.steps > 0


def test_the_gradient_is_built_up_from_the_scores_and_not_from_probabilities(open_window):
    scene = nine()
    user = open_window(scene, (1920, 1080), "gradients")
    user.window.store.spotlit.emit("analytic")
    heading, *rows = panel_of(user, "analytic").sheet.table()
    scores, target, slopes = np.array([row[1:4] for row in rows], float).T
    assert heading[1:3] == ["s", "one-hot"]
    assert scores == pytest.approx(scene.result.scores[:, scene.view.weight.row])
    assert slopes == pytest.approx(2 * (scores - target))


def test_the_new_optimizer_can_race(open_window):
    scene = edits.set_view(nine(), "race", racers=["adam", "root_mean"])
    user = open_window(scene, (1920, 1080))
    user.click(user.topic("optimizers", "race").more.switch)
    standings = panel_of(user, "standings")
    _, *rows = standings.numbers()
    name, steps, loss, *_ = rows[-1]
    assert (len(rows), name, steps) == (2, "RootMean", 50) and loss < scene.result.total
    assert "RootMean" in onscreen.texts(standings)


@pytest.mark.parametrize("method", ["sgd", "momentum", "root_mean"])
def test_automatic_training_reaches_the_ridge_solution(method):
    scene = edits.set_optimizer(with_both(open_scene("iris"), method), batch=0)
    outcome, train = fit(scene), scene.data.parts.train
    x, target = scene.data.x(train), np.eye(3)[scene.data.dataset.y[train]]
    x, target = x - x.mean(axis=0), target - target.mean(axis=0)
    ridge = np.linalg.solve(x.T @ x + len(x) * scene.objective.lambda_ * np.eye(4), x.T @ target).T
    least, reached = (
        ((x @ W.T - target) ** 2).sum() / len(x) + scene.objective.lambda_ * (W**2).sum()
        for W in (ridge, outcome.scene.W)
    )
    assert outcome.diverged is None and reached == pytest.approx(least, rel=0.01)


@pytest.mark.parametrize("units", [0, 8])
def test_a_sweep_trains_them_as_a_single_run_does(units):
    scene = edits.set_optimizer(layers.with_hidden(with_both(open_scene("iris")), units), iterations=60)
    *_, grid = sweep(scene, (0.01, 0.03), (0.001,))
    alone = fit(grid.settings(0, 1)).scene
    assert pytest.approx(alone.W, abs=1e-3) == grid.scene(0, 1).W
    assert metrics_of(alone, "train").accuracy > 0.75


def test_files_and_reports_hold_them(tmp_path):
    scene = nine()
    scene = advance(scene, next(descend(scene)))
    scenefile.save(scene, tmp_path / "a.json")
    again = scenefile.load(tmp_path / "a.json")
    assert (again.objective.loss, again.optimizer.method) == ("squares", "root_mean")
    misses = scene.examples.x @ scene.W.T + scene.b - np.eye(3)[scene.examples.y]
    assert report_numbers(again)["losses"] == pytest.approx((misses**2).sum(axis=1))
    assert "Loss: Squares." in report_text(again)
