"""The Gradients page, worked with the mouse and the keyboard."""

import math
from functools import partial

import oracle
import pytest
from driver import settle
from odd import ODD
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication

from losslab.core.io import scenefile
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, layers
from losslab.core.scene.transforms import Transform
from losslab.core.scene.views.gradients import BUGS
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.entry import Complaint
from losslab.gui.kit.plot import Plot
from losslab.gui.state import dialogs

HALF_DONE = """
import numpy as np
def svm_loss_naive(W, X, y, reg):
    return 0.0, np.zeros(W.shape)
"""


@pytest.fixture
def visit(open_window):
    return partial(open_window, size=(1280, 720), page="gradients")


@pytest.fixture
def user(visit):
    return visit()


def verdicts(page):
    return [" ".join(note.written) for note in page.check.verdicts]


def test_the_walk_fills_in_one_weight_at_a_time(user, page):
    unknown = page.walk.grid.written.count("?")
    assert {"5.1 − 5.266667", "0.5", "−0.3333"} <= set(page.secant.formula.written)
    for _ in range(4):
        user.click(page.walk.next)
    assert page.walk.grid.written.count("?") == unknown - 4
    assert "secant 1.0000" in page.secant.plot.written
    assert {"2.90", "right", "6.60"} <= set(page.analytic.grid.written)
    user.click(user.cell(page.walk.grid, 4, 1))
    user.keys("Down")
    assert page.walk.hint.text.startswith("Weight 6 of 12")


def test_a_secant_across_a_kink_disagrees_with_the_tangent(user, page):
    user.click(page.walk.h.field)
    user.keys("Ctrl+A")
    user.type("2")
    user.keys("Return")
    assert {"secant −0.1500", "tangent −0.3333"} <= set(page.secant.plot.written)
    user.click(page.walk.centred)
    assert {"L(w + h) − L(w − h)", "4"} <= set(page.secant.formula.written)


def test_the_ring_sets_h_and_the_ball_the_weight_while_the_axes_hold(user, page, store):
    plot, spans = page.secant.plot, page.secant.plot.spans
    user.press(user.point(plot, 1.5, 5.1))
    user.move(user.point(plot, 2.9, 5.1))
    assert store.scene.views.gradients.h == pytest.approx(1.9, abs=0.06)
    assert (plot.spans, store.scene.W[0, 0]) == (spans, 1)
    user.release(user.point(plot, 2.9, 5.1))
    user.keys("Ctrl+Z")
    user.drag(user.point(plot, 1, 5.27), user.point(plot, 0, 5.27))
    assert store.scene.W[0, 0] == pytest.approx(0, abs=0.05)
    assert store.scene.views.gradients.h is None


def test_the_line_on_the_error_plot_sets_h(user, page, store):
    plot = page.errors.plot
    user.drag(user.point(plot, math.log10(0.5), -8), user.point(plot, -5, -8))
    assert store.scene.views.gradients.h == pytest.approx(1e-5, rel=0.15)
    dragged = store.scene.views.gradients.h
    user.keys("Left")
    assert store.scene.views.gradients.h < dragged
    assert {"float32", "float64", "forward", "centred"} <= set(plot.written)


def test_the_check_tells_a_kink_from_a_bug(user, page):
    assert verdicts(page)[0].startswith("Good at 12 weights")
    user.click(page.check.kink)
    assert verdicts(page)[0].startswith("A kink, not a bug")
    user.choose(page.check.bugs, "A wrong factor")
    assert verdicts(page)[0].startswith("A kink or bend could hide a bug")
    assert verdicts(page)[1] == "Wrong at 9 of 9 weights: error up to 0.5."


def test_a_secret_bug_is_named_only_once_found(user, page, store):
    user.choose(page.check.bugs, "A secret one")
    names = {bug: str(title) for bug, title in BUGS.items()}
    answer = names.pop(store.scene.views.gradients.bug)
    assert any(verdict.startswith("Wrong") for verdict in verdicts(page))
    user.choose(page.check.bugs, list(names.values())[-1])
    assert page.check.hint.text.startswith("Not that one")
    user.choose(page.check.bugs, answer)
    assert page.check.hint.text == f"Found it. {answer}."


def test_a_data_set_is_sampled_and_checked_on_the_worker(visit):
    user = visit(open_scene("digits"))
    page = user.window.page
    assert f"uses 1,000 of {len(page.walk.scene.data.parts.train):,} training examples" in page.walk.sample.text
    assert page.cost.hint.text.startswith("651 evaluations")
    assert verdicts(page)[0].startswith("Good at 5")
    ball = user.point(page.secant.plot, page.store.scene.W[0, 0], page.secant.plot.spans[1][0])
    user.press(ball)
    user.move(ball - QPoint(30, 0))
    assert verdicts(page)[0] == ""  # the old one would be stale
    user.release(ball - QPoint(30, 0))
    user.idle()
    assert "sampled" in verdicts(page)[0]


def test_every_kind_of_scene_draws_and_exports(user, page, store, tmp_path):
    scenes = [open_scene(name) for name in ("overflow", "jiggle-triples", "zero-loss")]
    scenes += [edits.scale_weights(store.scene, 1e150), oracle.scene_of(x=[[0]], y=[0], W=[[0], [0]])]
    for scene in scenes:
        for loss, penalty in zip(oracle.LOSS_NAMES, oracle.PENALTY_NAMES, strict=True):
            changed = edits.choose_penalty(edits.set_objective(scene, loss=loss), penalty)
            store.edit("", lambda _, changed=changed: changed)
            settle()
            shown = " ".join(
                text for kind in (Canvas, Plot) for each in page.findChildren(kind) for text in each.written
            )
            assert "NaN" not in shown
            assert "∞" not in shown
    for panel in page.panels:
        panel.captured(tmp_path / "numbers.csv")()
        assert "nan" not in (tmp_path / "numbers.csv").read_text(encoding="utf-8")


def test_own_code_runs_on_request_and_can_be_cancelled(user, page, tmp_path, monkeypatch):
    panel, path = page.own_code, tmp_path / "linear_svm.py"
    monkeypatch.setattr(dialogs, "ask_to_open", lambda *_: path)
    path.write_text(HALF_DONE)
    user.click(panel.choose)
    user.idle()
    assert panel.results.written[:2] == ["svm_loss_naive", "unfinished"]
    path.write_text("def (")
    user.click(panel.again)
    user.idle()
    assert "line 1: SyntaxError" in panel.hint.text
    path.write_text("while True: pass")
    user.click(panel.again)
    assert panel.hint.text == "Running linear_svm.py…"
    user.click(panel.cancel)
    assert not user.window.session.worker.busy()
    assert panel.hint.text.startswith("Pick your")


def test_a_network_on_transformed_points_is_checked_in_both_layers(visit):
    user = visit(layers.with_transform(open_scene("nine-points"), Transform("polar")))
    page = user.window.page
    for switch in (page.model.kinds["network"], page.model.dropout, page.model.batch_norm):
        user.click(switch)
    user.idle()
    assert "last layer" in page.walk.hint.text and all(text.startswith("Good") for text in verdicts(page))
    assert {row[1].split("[")[0] for row in page.check.numbers()[1:]} == {"W", "b", "hidden_W", "hidden_b", "gain"}
    user.click(page.check.kink)
    user.idle()
    assert verdicts(page)[0].startswith("A kink, not a bug")
    user.choose(page.check.bugs, "A flipped sign")
    user.idle()
    assert [text.split()[0] for text in verdicts(page)] == ["Wrong", "Good"]


def test_what_is_lost_to_rounding_or_overflow_is_named(visit):
    user = visit(ODD["huge weights"]())
    page = user.window.page
    assert "less than its rounding" in page.secant.hint.text
    assert "float32 overflows" in page.errors.plot.written


def test_a_smooth_loss_is_never_said_to_have_a_kink(visit):
    user = visit(edits.set_objective(ODD["huge examples, tiny weights"](), loss="softmax"))
    assert user.window.page.check.verdicts[0].text.startswith("No bug: a sharp bend")


def test_with_room_each_example_has_its_share_of_the_slope(visit):
    user = visit()
    user.window.store.spotlit.emit("analytic")
    user.idle()
    written = user.window.page.analytic.bars.written
    assert written[:6] == ["cat ÷ 3", "−0.6667", "car ÷ 3", "0.0000", "frog ÷ 3", "0.3333"]


def test_a_speck_beside_larger_numbers_reads_as_nearly_zero(visit):
    scene = scenefile.from_document({"x": [[2], [3e-5]], "y": [0, 0], "W": [[0], [0]]})
    panel = visit(scene).window.page.analytic
    assert panel.grid.written.count("≈ 0") == 2 and panel.numbers()[2][-1] == -3e-5


def test_the_walk_takes_one_pasted_number_and_refuses_a_block(user):
    grid, store = user.window.page.walk.grid, user.window.store
    user.click(user.cell(grid, 1, 0))
    QGuiApplication.clipboard().setText("−2,5\n")
    user.keys("Ctrl+V")
    assert "−2.5" in grid.written and store.scene.W[0, 1] == -2.5
    QGuiApplication.clipboard().setText("1\t2")
    user.keys("Ctrl+V")
    assert "one number at a time" in user.window.findChild(Complaint).text() and store.scene.W[0, 1] == -2.5
