"""The Chain rule topic, worked with real events."""

import onscreen
import pytest
from driver import settle
from odd import ODD
from PySide6.QtCore import QPoint, Qt

from losslab import cli
from losslab.core.analysis.gradients import chain_edits
from losslab.core.analysis.gradients.chain import Node
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits
from losslab.core.scene.objective import LOSSES
from losslab.core.teaching.lessons.course import course
from losslab.gui.pages.gradients.chain_layout import Place
from losslab.gui.panels.summaries import summary


@pytest.fixture
def page(user):
    return user.topic("gradients", "chain-rule")


def cell(user, *node, backward=False):
    canvas, place = user.window.page.chain.canvas, Place(Node(*node), backward)
    return user.at(canvas, next(spot.box for spot in canvas.painter.spots() if spot.link == place).center())


def test_it_opens_on_a_traced_product_that_a_nudge_confirms(user, page):
    chain = page.chain
    assert list(page.topics).index("chain-rule") == 2
    assert chain.headline.text.startswith("“car” took 86.9% of the probability from “cat”")
    assert chain.product.text == "∂L/∂W[car, x₀] = 1 × (−7.69) × (−0.113) × 2 = 0.869 × 2 = 1.74"
    assert chain.test.text.endswith("from 2.040355 to 2.042093. That is a slope of 1.74.")
    assert {"∂p/∂s = −p[cat] p[car]", "× (−0.113)", "∂s/∂W = x₀", "× 2"} <= set(chain.canvas.written)
    assert "∂L/∂s[cat]: −0.87" in summary(chain)
    assert ["W[car, x₀]", 2.6, pytest.approx(1.738, abs=1e-3)] in chain.numbers()
    assert onscreen.clipped(user.window) == []


def test_paths_add_up_and_a_dead_relu_stops_them(user, page):
    chain = page.chain
    user.click(list(page.layers.kinds.values())[1])
    assert {"(−0.882) × 1 + 0.876 × 1.5 + 0.0059 × 0.5", "dead"} <= set(chain.canvas.written)
    user.click(cell(user, "hidden_W", 1, 0, backward=True))
    assert chain.headline.text.startswith("h₁ is dead here: its ReLU passes on none of the −1.31")
    assert chain.product.text.endswith("] × 0 × 2 = 0")
    assert "× 0" in chain.canvas.written
    assert "the loss stays" in chain.test.text
    user.enter(cell(user, "hidden_W", 1, -1), "1")
    assert "b₁[h₁] is on a kink" in chain.test.text
    user.click(next(iter(page.layers.kinds.values())))
    assert "2.04" in chain.canvas.written


def test_stages_reveal_values_and_then_gradients(user, page):
    results, seen = ["5.1", "0.13", "2.04", "−7.69", "−0.87", "1.74"], []
    for _ in range(7):
        user.click(page.stages.on)
        seen.append([each for each in results if each in page.chain.canvas.written])
    assert seen == [results[:count] for count in range(7)]
    user.click(page.stages.back)
    assert page.chain.headline.text == "One stage back: ∂L/∂s[car] = −7.69 × (−0.113) = 0.869."
    assert "1.74" not in summary(page.chain)


def test_weights_and_inputs_are_dragged_typed_and_undone(user, page, store):
    start = cell(user, "W", 0, 1)
    user.drag(start, start + QPoint(40, 0))
    assert store.scene.W[0, 1] == 1.3
    assert "4.2" in page.chain.canvas.written
    user.enter(cell(user, "x", 0, 2), "-0,5")
    assert store.scene.examples.x.tolist() == [[2, 1, -0.5]]
    user.enter(cell(user, "W", 2, 0), "1e")
    assert page.chain.canvas.editor.property("refused")
    user.keys("Esc", "Ctrl+Z", "Ctrl+Z")
    assert (store.scene.W[0, 1], store.scene.W[2, 0], store.scene.examples.x[0, 2]) == (0.3, 1.4, 1)


def test_the_keys_reach_trace_and_change_numbers(user, page, store):
    canvas = page.chain.canvas
    canvas.setFocus(Qt.FocusReason.TabFocusReason)
    user.keys("N", "Down", "Shift+Up")
    assert canvas.spoken_value() == "W[car, x₀]: 2.7"
    user.type("3")
    user.keys("Return", "Down", "Down", "Down", "Return")
    assert store.scene.W[1, 0] == 3
    assert page.chain.product.text.startswith("∂L/∂W[cat, x₀] = ")


def test_the_step_lowers_the_loss_and_shows_what_it_was(user, page, store):
    user.click(page.stages.step)
    assert store.scene.W[1, 0] == pytest.approx(2.6 - 0.1738, abs=1e-4)
    assert {"step 0: 2.04", "1.09"} <= set(page.chain.canvas.written)
    user.keys("Ctrl+Z")
    assert store.scene.W[1, 0] == 2.6


def test_a_data_set_is_elided_and_its_rows_hold_still_in_a_drag(user, page, store):
    user.window.filing.show(open_scene("digits"))
    user.idle()
    user.click(page.more.switch)
    user.enter(page.layers.example, "3")
    assert store.scene.examples.names[2] in page.chain.context.text
    assert {"+6", "6 of 64 inputs"} <= set(page.chain.canvas.written)
    shown = page.chain.trace.shown
    start = cell(user, "W", shown.classes[1], shown.features[0])
    user.press(start)
    shown, W = page.chain.trace.shown, store.scene.W
    user.move(start + QPoint(60, 0))
    assert (page.chain.trace.shown, store.scene.W is W) == (shown, False)
    user.release(start)


def test_odd_scenes_make_sense_under_every_loss(user, page):
    for index, (name, make) in enumerate(ODD.items()):
        scene = edits.set_objective(make(), loss="svm" if "huge" in name else list(LOSSES)[index % len(LOSSES)])
        for each in (scene, chain_edits.with_depth(scene, True)):
            user.window.filing.show(each)
            settle()
            assert page.chain.isVisible()
            assert onscreen.nonsense([*onscreen.texts(page), summary(page.chain)]) == [], name
            assert onscreen.missing_glyphs(page.chain.canvas.written) <= set("字长"), name


def test_it_renders_from_the_command_line(tmp_path):
    assert cli.main(["render", "--topic", "chain-rule", "--out", str(tmp_path / "a.svg")]) == 0
    assert "−7.69" in (tmp_path / "a.svg").read_text("utf-8")


def test_two_layers_wrap_where_one_row_would_be_too_small_to_read(user):
    lesson = next(each for each in course() if each.key == "chain-rule")
    user.window.resize(1024, 768)
    user.window.dock.tutor.go(lesson, len(lesson.steps) - 1)
    user.idle()
    hidden, score = cell(user, "h", 0), cell(user, "s", 0)
    assert hidden.x() == pytest.approx(score.x(), abs=1) and hidden.y() < score.y()
    assert user.window.page.chain.canvas.painter.theme.px(12) >= 11 and onscreen.clipped(user.window) == []
