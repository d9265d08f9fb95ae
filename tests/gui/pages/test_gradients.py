"""The Gradients page, worked with the mouse and the keyboard."""

import math
from decimal import Decimal

import oracle
import pytest
from driver import settle
from odd import ODD
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication

from losslab.core.analysis.gradients.examples import curved_loss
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
from itertools import cycle

import numpy as np
def svm_loss_naive(W, X, y, reg):
    return 0.0, np.zeros(W.shape)
"""


@pytest.fixture
def visit(open_window):
    def visited(scene, topic="secant", more=False):
        user = open_window(scene, size=(1366, 768))
        page = user.topic("gradients", topic)
        if more:
            user.click(page.more.switch)
            user.idle()
        return user

    return visited


@pytest.fixture
def user(visit):
    return visit(open_scene("cat-car-frog"))


def unfold(user, topic):
    page = user.topic("gradients", topic)
    user.click(page.more.switch)
    user.idle()


def verdicts(page):
    return [" ".join(note.written) for note in page.check.verdicts]


def test_the_walk_fills_in_one_weight_at_a_time(user, page):
    unfold(user, "secant")
    page.side.scroller.ensureWidgetVisible(page.walk.next)
    unknown = page.walk.grid.written.count("?")
    assert {"5.1 − 5.266667", "0.5", "−0.3333"} <= set(page.secant.formula.written)
    for _ in range(4):
        user.click(page.walk.next)
    assert page.walk.grid.written.count("?") == unknown - 4
    assert "secant 1.0000" in page.secant.plot.written
    user.click(user.cell(page.walk.grid, 4, 1))
    user.keys("Down")
    assert page.walk.hint.text.startswith("Weight 6 of 12")
    user.keys("Up")
    page.more.buttons[page.analytic].click()
    settle()
    assert {"2.90", "right", "6.60"} <= set(page.analytic.grid.written)


def test_the_analytic_table_keeps_its_headings_whole_when_it_fills_a_small_window(open_window):
    user = open_window(curved_loss(), size=(1024, 768))
    page = user.topic("gradients", "secant")
    user.window.stage.spotlight("analytic")
    user.idle()
    assert {"one-hot", "= product"} <= set(page.analytic.grid.written)


def test_a_secant_across_a_kink_disagrees_with_the_tangent(user, page):
    user.click(page.difference.choice.h.field)
    user.keys("Ctrl+A")
    user.type("2")
    user.keys("Return")
    assert {"secant −0.1500", "tangent −0.3333"} <= set(page.secant.plot.written)
    user.click(page.difference.choice.centred)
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
    plot = user.topic("gradients", "how-small-an-h").errors.plot
    user.drag(user.point(plot, math.log10(0.5), -8), user.point(plot, -5, -8))
    assert store.scene.views.gradients.h == pytest.approx(1e-5, rel=0.15)
    dragged = store.scene.views.gradients.h
    user.keys("Left")
    assert store.scene.views.gradients.h < dragged
    assert {f"{kind}, float{bits}" for kind in ("forward", "centred") for bits in (32, 64)} <= set(plot.written)


def test_the_check_tells_a_kink_from_a_bug(user, page):
    user.topic("gradients", "find-the-bug")
    assert verdicts(page)[0].startswith("Good at 12 weights")
    user.click(page.check.kink)
    assert verdicts(page)[0].startswith("A kink, not a bug")
    user.click(page.suspects.bugs["penalty_factor"])
    assert verdicts(page)[0].startswith("A kink or bend could hide a bug")
    assert verdicts(page)[1] == "Wrong at 9 of 9 weights: relative error up to 0.5."


def test_the_way_to_a_kink_waits_until_the_bug_is_known(open_window):
    user = open_window()
    page = user.topic("gradients", "find-the-bug")
    assert not page.check.kink.isVisible()
    user.click(page.suspects.answer)
    assert page.check.kink.isVisible()


def test_a_secret_bug_is_named_only_once_found(user, page, store):
    store.spotlit.emit("check")  # alone, as in a lesson, it has its own menu
    settle()
    user.choose(page.check.bugs, "A secret one")
    names = {bug: str(title) for bug, title in BUGS.items()}
    answer = names.pop(store.scene.views.gradients.bug)
    assert any(verdict.startswith("Wrong") for verdict in verdicts(page))
    user.choose(page.check.bugs, list(names.values())[-1])
    assert page.check.hint.text.startswith("Not that one")
    user.choose(page.check.bugs, answer)
    assert page.check.hint.text == f"Found it. {answer}."


def test_a_data_set_is_sampled_and_checked_on_the_worker(visit):
    user = visit(open_scene("digits"), more=True)
    page = user.window.page
    assert f"uses 1,000 of {len(page.walk.scene.data.parts.train):,} training examples" in page.walk.sample.text
    assert page.cost.hint.text.startswith("651 evaluations")
    user.topic("gradients", "find-the-bug")
    assert verdicts(page)[0].startswith("Good at 5")
    page.store.set_dragging(True)
    page.store.edit("", lambda scene: edits.scale_weights(edits.set_objective(scene, loss="softmax"), 2))
    settle()
    assert verdicts(page)[0] == ""  # the old one would be stale
    page.store.set_dragging(False)
    user.idle()
    assert "sampled" in verdicts(page)[0]


@pytest.mark.parametrize("topic", ["secant", "how-small-an-h", "find-the-bug", "analytic", "walk", "cost"])
def test_every_kind_of_scene_draws_and_exports(user, page, store, tmp_path, topic):
    if topic not in page.topics:
        store.spotlit.emit(topic)
    else:
        user.topic("gradients", topic)
    scenes = [open_scene(name) for name in ("overflow", "jiggle-triples", "zero-loss")]
    scenes += [edits.scale_weights(store.scene, 1e150), oracle.scene_of(x=[[0]], y=[0], W=[[0], [0]])]
    for scene in scenes:
        for loss, penalty in zip(oracle.LOSS_NAMES, oracle.PENALTY_NAMES * 2, strict=False):
            changed = edits.choose_penalty(edits.set_objective(scene, loss=loss), penalty)
            store.edit("", lambda _, changed=changed: changed)
            settle()
            shown = " ".join(
                text for kind in (Canvas, Plot) for each in page.findChildren(kind) for text in each.written
            )
            assert "NaN" not in shown
            assert "∞" not in shown
    for panel in page.shown:
        panel.captured(tmp_path / "numbers.csv")()
        assert "nan" not in (tmp_path / "numbers.csv").read_text(encoding="utf-8")


def test_own_code_runs_on_request_and_can_be_cancelled(user, page, tmp_path, monkeypatch):
    panel, path = user.topic("gradients", "check-your-code").own_code, tmp_path / "linear_svm.py"
    monkeypatch.setattr(dialogs, "ask_to_open", lambda *_: path)
    path.write_text(HALF_DONE)
    user.click(panel.choose)
    user.idle()
    assert panel.results.written[:2] == ["unfinished", "svm_loss_naive"]
    path.write_text("def (")
    user.click(panel.again)
    user.idle()
    assert "line 1: SyntaxError" in panel.hint.text
    path.write_text(HALF_DONE + "while True: pass")
    user.click(panel.again)
    assert panel.headline.text == "Running linear_svm.py…"
    user.click(panel.cancel)
    assert not user.window.session.worker.busy()
    assert panel.name.text().startswith("A sample")


def test_a_network_on_transformed_points_is_checked_in_both_layers(visit):
    user = visit(layers.with_transform(open_scene("nine-points"), Transform("polar")), "find-the-bug", more=True)
    page = user.window.page
    for switch in (page.model.kinds["network"], page.model.dropout, page.model.batch_norm):
        page.side.scroller.ensureWidgetVisible(switch)
        user.click(switch)
    user.idle()
    assert all(text.startswith("Good") for text in verdicts(page))
    assert {row[1].split("[")[0] for row in page.check.numbers()[1:]} == {"W", "b", "hidden_W", "hidden_b", "gain"}
    user.click(page.check.kink)
    user.idle()
    assert verdicts(page)[0].startswith("A kink, not a bug")
    page.suspects.bugs["flipped_sign"].click()
    user.idle()
    assert [text.split()[0] for text in verdicts(page)] == ["Wrong", "Good"]
    unfold(user, "secant")
    assert "last layer" in page.walk.hint.text


def test_what_is_lost_to_rounding_or_overflow_is_named(visit):
    user = visit(ODD["huge weights"]())
    page = user.window.page
    assert "less than its rounding" in page.secant.hint.text
    user.topic("gradients", "how-small-an-h")
    assert "float32 overflows" in page.errors.plot.written


def test_a_smooth_loss_is_never_said_to_have_a_kink(visit):
    user = visit(edits.set_objective(ODD["huge examples, tiny weights"](), loss="softmax"), "find-the-bug")
    assert user.window.page.check.verdicts[0].text.startswith("No bug: a sharp bend")


def test_with_room_each_example_has_its_share_of_the_slope(user):
    user.window.store.spotlit.emit("analytic")
    user.idle()
    written = user.window.page.analytic.bars.written
    assert written[:6] == ["cat ÷ 3", "−0.6667", "car ÷ 3", "0.0000", "frog ÷ 3", "0.3333"]


def test_a_speck_beside_larger_numbers_reads_as_nearly_zero(visit):
    scene = scenefile.from_document({"x": [[2], [3e-5]], "y": [0, 0], "W": [[0], [0]]})
    window = visit(scene).window
    window.store.spotlit.emit("analytic")
    settle()
    panel = window.page.analytic
    assert panel.grid.written.count("≈ 0") == 2 and panel.numbers()[2][-1] == -3e-5


def test_the_walk_takes_one_pasted_number_and_refuses_a_block(user):
    grid, store = user.window.page.walk.grid, user.window.store
    store.spotlit.emit("walk")
    settle()
    user.click(user.cell(grid, 1, 0))
    QGuiApplication.clipboard().setText("−2,5\n")
    user.keys("Ctrl+V")
    assert "−2.5" in grid.written and store.scene.W[0, 1] == -2.5
    QGuiApplication.clipboard().setText("1\t2")
    user.keys("Ctrl+V")
    assert "one number at a time" in user.window.findChild(Complaint).text() and store.scene.W[0, 1] == -2.5


def test_the_secant_opens_far_from_the_tangent_and_closes_on_it(visit):
    user = visit(None)
    panel = user.window.page.secant
    assert {"secant 1.4077", "tangent 0.5415", "run h = 3.5", "rise 4.927"} <= set(panel.plot.written)
    user.drag(user.point(panel.plot, 4.5, 5.87), user.point(panel.plot, 0.9, 1))
    assert float(panel.formula.written[-1]) == pytest.approx(0.5415, abs=0.005)


def test_the_v_names_its_sides_and_the_digits_subtract_by_hand(visit):
    user = visit(None, "how-small-an-h")
    page = user.window.page
    assert {"h too small: rounding", "h too large: truncation"} <= set(page.errors.plot.written)
    assert {"forward: w to w + h", "centred: w − h to w + h"} <= set(page.errors.plot.written)
    assert page.errors.headline.text.startswith("h = 1e−12 is too small")
    after, before, rise = (Decimal(line.text) for line in page.digits.lines[:3])
    assert after - before == rise
    user.drag(user.point(page.errors.plot, -12, -8), user.point(page.errors.plot, -1, -8))
    assert "too large: truncation" in page.errors.headline.text
    user.click(page.errors.float32)
    assert "centred, float32" in page.errors.plot.written


def test_the_bug_that_is_planted_at_first_can_be_guessed_and_mended(visit):
    user = visit(None, "find-the-bug")
    check, suspects = user.window.page.check, user.window.page.suspects
    assert check.headline.text.startswith("This gradient has a bug: 15 of 27")
    user.click(suspects.bugs["flipped_sign"])
    assert check.hint.text.startswith("Not that one")
    assert not any(each.isChecked() for each in suspects.bugs.values())
    user.click(suspects.bugs["missing_mean"])
    assert check.hint.text == "Found it. A missing 1/N."
    user.click(suspects.mend)
    assert check.headline.text.startswith("All 27 slopes")


def test_a_dropped_solution_takes_the_place_of_the_sample(visit, tmp_path):
    user = visit(None, "check-your-code")
    panel, path, data = user.window.page.own_code, tmp_path / "mine.py", QMimeData()
    assert panel.results.written[:2] == ["wrong", "svm_loss_naive"]
    path.write_text(HALF_DONE)
    data.setUrls([QUrl.fromLocalFile(path)])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(9, 9), Qt.DropAction.CopyAction, data, Qt.MouseButton.NoButton, Qt.KeyboardModifier(0))
        QGuiApplication.sendEvent(panel, event)
    user.idle()
    assert (panel.headline.text, panel.listing.toPlainText()) == ("mine.py: 0 of 1 right.", HALF_DONE)
