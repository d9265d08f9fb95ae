import numpy as np
import onscreen
import pytest
from driver import settle
from odd import ODD
from PySide6.QtCore import QPoint

from losslab.core.io import presets, scenefile
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits
from losslab.core.training.descent import descend
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.plot import Plot
from losslab.gui.pages.optimizers import controller


@pytest.fixture
def on_page(open_window):
    def opened(scene, topic="race"):
        user = open_window(scene, (1440, 1300))
        user.click(user.topic("optimizers", topic).more.switch)
        return user

    return opened


def fill_with(user, panel):
    user.click(user.window.page.more.buttons[panel])
    user.idle()
    return panel


@pytest.fixture
def user(on_page):
    return on_page(presets.preset("nine-points"))


def standing(page, name):
    shown = page.standings.canvas.written
    return shown[shown.index(name) + 1 :][:3]


def test_the_standings_are_those_of_a_real_descent_at_any_moment(user, page, store):
    steps = descend(store.scene)
    losses = [f"{next(steps).loss:.3f}" for _ in range(50)]
    assert standing(page, "Full batch")[:2] == ["50", losses[49]]
    user.enter(page.scrubber.moment.field, "7")
    assert standing(page, "Full batch")[:2] == ["7", losses[6]]
    assert not store.unsaved


def test_the_whole_race_follows_the_step_size_during_the_drag(user, page):
    slider = page.controls.step_size.slider
    start, before, spans = (
        QPoint(round(slider.x_of(slider.value())), 10),
        standing(page, "Adam"),
        page.paths.plot.spans,
    )
    user.press(user.at(slider, start))
    user.move(user.at(slider, start - QPoint(25, 0)))
    assert standing(page, "Adam")[0] == "50" and standing(page, "Adam") != before
    assert page.paths.plot.spans == spans
    during = standing(page, "Adam")
    user.release(user.at(slider, start - QPoint(25, 0)))
    user.idle()
    assert standing(page, "Adam") == during


def test_dragging_the_start_moves_the_weights_and_every_path(user, page, store):
    plot, before = page.paths.plot, store.scene.W
    start = user.point(plot, 0, 0)
    user.drag(start, start + QPoint(10, -15))
    user.idle()
    assert not np.allclose(store.scene.W, before)
    assert all(np.array_equal(track.W[0], store.scene.W) for track in page.controller.race.values())
    user.keys("Ctrl+Z")
    assert store.scene.W is before


def test_the_loss_against_examples_and_seconds(user, page):
    user.click(page.curves.axes["examples"])
    assert (page.curves.plot.x_title, page.curves.plot.spans[0]) == ("examples seen", (0, 3))  # up to 50 x 9
    user.click(page.curves.axes["seconds"])
    assert page.curves.plot.x_title == "seconds" and len(page.curves.plot.written) == 7


def test_the_step_size_table_and_the_cloud(user, page):
    user.click(user.topic("optimizers", "step-size").more.switch)
    table = fill_with(user, page.step_sizes).table.written
    assert table[:2] == ["1e−10", "6.2667"] and float(table[table.index("0.1") + 1]) < 6.2
    user.keys("Esc")
    user.topic("optimizers", "minibatches")
    wide = page.cloud.arrows.std(axis=0).sum()
    user.enter(page.cloud.batch.field, "256")
    assert page.cloud.arrows.std(axis=0).sum() < wide / 4


def test_a_long_race_waits_for_its_button(on_page, monkeypatch):
    monkeypatch.setattr(controller, "UNASKED_WORK", 1000)
    user = on_page(open_scene("digits"))
    page = user.window.page
    assert page.paths.hint.text.startswith("Press Race")
    user.click(page.controls.start)
    user.idle()
    assert float(standing(page, "Momentum")[2].rstrip("%")) > 90 > float(standing(page, "Random search")[2].rstrip("%"))


def test_one_click_runs_the_notes_protocols(on_page, tmp_path):
    y = np.arange(100) % 10
    np.savez(tmp_path / "set.npz", x=np.random.default_rng(0).integers(0, 256, (10, 32, 32, 3), dtype=np.uint8)[y], y=y)
    user = on_page(open_scene(str(tmp_path / "set.npz")), "guessing")
    panel = fill_with(user, user.window.page.protocols)
    user.click(panel.start)
    user.idle()
    assert {"15.5% published", "21.4% published", f"{panel.accuracies['local']:.1%} here"} <= set(panel.canvas.written)
    assert panel.accuracies["local"] > 0.5


@pytest.mark.parametrize(
    "document",
    [
        {"x": [[0]], "y": [0], "W": [[0], [0]]},
        {"scores": [[10, -100]], "y": [0]},
        {"scores": [[1e300, -1e300, 0]], "y": [2]},
        {"x": [[1e-300], [1e100]], "y": [0, 1], "W": [[1], [2]], "loss": "squared_hinge"},
    ],
)
def test_odd_scenes_race_without_nonsense(on_page, document):
    user = on_page(scenefile.from_document(document))
    user.window.store.edit("", lambda scene: edits.set_view(scene, "race", axis="seconds"))
    for topic in user.window.page.topics:
        assert onscreen.nonsense(onscreen.texts(user.topic("optimizers", topic))) == []
    settle()
    shown = [text for kind in (Plot, Canvas) for each in user.window.page.findChildren(kind) for text in each.written]
    assert "Adam" in shown and not [text for text in shown if "nan" in text.lower()]


def test_a_network_races_with_all_its_weights(user, page, store):
    user.click(page.model.kinds["network"])
    user.click(page.model.batch_norm)
    user.idle()
    assert page.controller.race["adam"].W[0].size + 1 == store.scene.model.size == 3 * 16 + 3 + 16 * 4
    assert float(standing(page, "Adam")[1]) < store.scene.result.total / 2
    before, start = store.scene.model.first.W, user.point(page.paths.plot, 0, 0)
    user.drag(start, start + QPoint(15, 5))
    assert not np.allclose(store.scene.model.first.W, before)


def test_a_scene_with_nowhere_to_go_says_so(on_page):
    user = on_page(ODD["one example"]())
    page = user.window.page
    assert page.paths.hint.text.startswith("No descent leaves")
    assert "Batches of 1: " in page.controls.hint.text
    assert user.topic("optimizers", "minibatches").cloud.headline.text == "Every example's gradient is zero here."


def test_huge_examples_have_a_loss_and_a_spread(on_page):
    user = on_page(edits.set_objective(ODD["huge examples"](), loss="softmax"), "minibatches")
    page = user.window.page
    assert page.cloud.headline.text.startswith("A batch") and "∞" not in page.cloud.headline.text
    user.click(user.topic("optimizers", "step-size").more.switch)
    assert "2.5e299" in fill_with(user, page.step_sizes).hint.text


def test_the_cloud_fills_its_axes_and_is_then_seen_to_tighten(on_page):
    user = on_page(edits.set_view(open_scene("digits"), "race", cloud_batch=32), "minibatches")
    cloud = user.window.page.cloud
    spans = cloud.plot.spans
    assert 0.5 < np.ptp(np.append(cloud.arrows[:, 0], 0)) / np.ptp(spans[0]) <= 1
    user.enter(cloud.batch.field, "512")
    assert cloud.plot.spans == spans
