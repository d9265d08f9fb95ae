"""Momentum and Adam, worked as a user would."""

import numpy as np
import onscreen
import pytest
from driver import wait_for
from odd import ODD
from PySide6.QtCore import QPoint

from losslab import cli
from losslab.core.io import presets, scenefile
from losslab.core.scene import edits
from losslab.core.scene.views.paths import gradient_methods
from losslab.core.teaching.lessons import lessonfile
from losslab.gui.pages.optimizers import playback
from losslab.gui.panels.summaries import summary
from losslab.gui.state.store import borrowed

TOPIC = "momentum-and-adam"


@pytest.fixture
def panels(user):
    return user.topic("optimizers", TOPIC).surfaces


def test_it_opens_on_a_zigzag_and_a_click_takes_a_step_apart(user, panels):
    assert panels.map.headline.text.startswith("Plain descent zigzags, and takes 54 steps")
    assert {"v ← 0.6 v + g", "carry = 0.6 × last step", "(0.699, 0.944)", "(0.46, −1.87)"} <= set(
        panels.step.canvas.written
    )
    user.click(user.point(panels.map.plot, -9 * 0.925**2, 1.6 * 0.875**2))
    assert panels.step.title.text() == "Plain descent, from step 2 to 3"
    user.click(panels.methods.switches["adam"])
    assert panels.step.title.text() == "Adam, from step 2 to 3"
    assert "mean M = m / 0.271" in panels.step.canvas.written
    assert "Adam" in panels.map.plot.written
    assert all(len(summary(each).splitlines()) > 2 for each in user.window.page.shown if each in panels.drawings)


def test_a_drag_redraws_every_path_on_still_axes_and_is_undone(user, panels, store):
    plot, spans = panels.map.plot, panels.map.plot.spans
    user.press(user.point(plot, -9, 1.6))
    user.move(end := user.point(plot, -4, -2))
    for path in panels.map.paths.values():
        assert (path.steps, path.points[0].tolist()) == (60, pytest.approx([-4, -2], abs=0.03))
    user.release(end)
    assert plot.spans == spans
    user.keys("Ctrl+Z")
    assert store.scene.surface.start == (-9, 1.6)
    user.enter(panels.choice.narrowness.field, "30")
    assert panels.map.headline.text.startswith("Plain descent blows up")


def test_the_run_keys_play_the_paths_and_train_nothing(user, panels, store, monkeypatch):
    for keys, taken in (("Ctrl+.", 4), ("Ctrl+,", 3), ("Ctrl+Shift+R", 0)):
        user.keys(keys)
        assert panels.step.title.text() == f"Momentum, from step {taken} to {taken + 1}"
    monkeypatch.setattr(playback, "PLAY_SECONDS", 0.05)
    user.keys("Ctrl+R")
    wait_for(lambda: not panels.player.playing)
    assert panels.step.title.text() == "Momentum, from step 59 to 60"
    assert (store.scene.run.steps, store.unsaved) == (0, False)


def test_a_line_follows_its_points(user, panels, store):
    user.choose(panels.choice.choice, "Fitting a line")
    assert "zigzags" in panels.map.headline.text
    user.drag(user.point(panels.fit.plot, 3.8, 4.2), user.point(panels.fit.plot, 3.8, 1))
    x, y = np.array(store.scene.surface.points).T
    assert y[-1] == pytest.approx(1, abs=0.05)
    assert panels.controller.function.lowest_at[0] == pytest.approx(np.polyfit(x, y, 1)[::-1])
    user.click(panels.choice.standardize)
    assert "zigzags" not in panels.map.headline.text
    user.enter(panels.fit.fields[1], "5")
    assert store.scene.surface.points[-1][1] == 5


def test_a_formula_applies_as_it_is_typed_and_is_saved(user, panels, answer_with, tmp_path, open_window):
    user.choose(panels.choice.choice, "Your own formula")
    user.click(panels.choice.formula.line)
    user.keys("Ctrl+A")
    user.type("log(x) + y^")
    assert "position" in panels.choice.formula.reason.text
    user.type("2")
    assert panels.map.headline.text.startswith("The loss is undefined at the start")
    assert "undefined" in panels.map.plot.written
    user.drag(user.point(panels.map.plot, -4.5, 1.8), user.point(panels.map.plot, 5, 1))
    path = answer_with(tmp_path / "mine.losslab")
    user.keys("Ctrl+S")
    other = open_window(scenefile.load(path)).window
    assert other.page.topic.key == TOPIC
    assert other.page.surfaces.map.headline.text == panels.map.headline.text
    assert other.page.surfaces.map.spans == panels.map.spans


def test_the_surface_turns_and_its_start_can_be_dragged_in_three_dimensions(user, panels, store):
    user.click(panels.choice.in_3d)
    solid = panels.map.solid
    start = user.at(solid, solid.painter.handles[0][1])
    user.drag(start, start + QPoint(60, 20))
    assert store.scene.surface.start[0] > -8.5
    user.drag(user.at(solid), user.at(solid) + QPoint(40, 0))
    assert store.scene.views.paths.turn == 320
    assert {"Plain descent", "Momentum", "start"} <= set(solid.written)


def test_an_open_scene_lends_two_weights_and_is_left_alone_by_a_surface(open_window):
    user = open_window(scene := presets.preset("cat-car-frog"))
    panels, store = user.topic("optimizers", TOPIC).surfaces, user.window.store
    user.click(panels.methods.switches["newton"])
    assert panels.map.paths["newton"].losses[0] == pytest.approx(scene.result.total)
    user.choose(panels.choice.choice, "Saddle")
    assert "ends on a saddle" in panels.map.headline.text
    user.choose(panels.choice.choice, "Two weights of the open scene")
    assert (store.scene.W is scene.W, store.scene.optimizer) == (True, scene.optimizer)


def test_no_other_topic_shows_a_surfaces_blank_example(user, store, tmp_path):
    window = user.window
    window.filing.show(scenefile.from_document({"surface": "saddle"}))
    assert window.page.topic.key == TOPIC
    for place in (("workbench", "all-four"), ("optimizers", "race")):
        user.topic(*place)
        assert store.scene.surface is None
        assert "is a surface" in window.topic_bar.reason.text()
    steps = [{"scene": {"surface": "plateau"}, "page": "optimizers"}]
    window.dock.tutor.go(lessonfile.from_document({"steps": steps}, tmp_path), 0)
    user.idle()
    user.keys("Ctrl+1")
    assert (window.page.topic.key, store.scene.surface.name) == (TOPIC, "plateau")


ODD_SURFACES = [
    *({"formula": text, "start": [1, 1]} for text in ("0", "1/x + 1/y", "sqrt(-1 - x^2)", "exp(x^9) - 1e300*y")),
    {"formula": "x*y", "start": [1e100, -1e-300]},
    {"points": [[1, 1], [1, 1]], "error": "absolute", "standardize": True},
]


def test_odd_surfaces_and_scenes_show_no_nonsense(user, panels, store):
    scenes = [scenefile.from_document({"surface": each, "optimizer": {"step_size": 9}}) for each in ODD_SURFACES]
    for index, scene in enumerate([*scenes, *scenes, *(make() for make in list(ODD.values())[::3])]):
        view = {"methods": gradient_methods(), "in_3d": len(scenes) <= index < 2 * len(scenes), "picked": "newton"}
        store.resume(borrowed(edits.set_view(edits.set_view(scene, "race", steps=5), "paths", **view)))
        user.idle()
        assert panels.map.headline.text.endswith(".")
        assert not onscreen.nonsense(onscreen.texts(user.window.page))


def test_render_draws_the_topic_with_and_without_a_file(tmp_path):
    (file := tmp_path / "a.json").write_text('{"surface": "saddle", "optimizer": {"method": "newton"}}')
    out = tmp_path / "a.svg"
    for arguments, text in (([str(file)], "ends on a saddle"), (["--topic", TOPIC], "zigzags")):
        assert cli.main(["render", *arguments, "--out", str(out)]) == 0
        assert text in out.read_text("utf-8")
    assert cli.main(["render", str(file), "--page", "workbench", "--panel", "bowl", "--out", str(out)]) == 2
