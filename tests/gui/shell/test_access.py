"""The app without a mouse, and without sight."""

import numpy as np
import pytest
from driver import open_menu, settle
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAccessible, QImage, QKeySequence, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QLineEdit, QWidget

from losslab.core.analysis.gradients.differences import h_of
from losslab.core.data.dataset import Source
from losslab.core.io import presets
from losslab.gui.kit.canvas import Canvas, Note
from losslab.gui.kit.navigation import KeyboardNavigation
from losslab.gui.kit.plot import Plot
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.panels.summaries import summary

NAME, VALUE, DESCRIPTION = QAccessible.Text.Name, QAccessible.Text.Value, QAccessible.Text.Description


def heard(widget, kind):
    return QAccessible.queryAccessibleInterface(widget).text(kind)


def go_to(user, key):
    if key == "images":
        user.window.session.opener.open_source(Source(name="digits"))
        user.idle()
    user.window.show_page(key)
    user.idle()
    return user.window.page


def panel(page, key):
    return next(each for each in page.panels if each.key == key)


def press(user, widget, *keys):
    widget.setFocus(Qt.FocusReason.TabFocusReason)
    user.keys(*keys)


def luminances(widget):
    image = widget.grab().toImage().convertedTo(QImage.Format.Format_RGBX8888)
    rgb = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3]
    shares = np.arange(256) / 255
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    return linear[rgb] @ (0.2126, 0.7152, 0.0722) + 0.05


def is_operated(widget):
    """Judge by what the mouse can do to it, whatever its focus policy says."""
    if isinstance(widget, Canvas) and widget.painter and widget.painter._targets:
        return True
    in_a_table = isinstance(widget.parentWidget(), Canvas) or widget.parentWidget().objectName().startswith("qt_")
    return isinstance(widget, QAbstractButton | QLineEdit | QAbstractSlider | Plot) and not in_a_table


def is_in_sight(widget):
    around = widget
    while around := around.parentWidget():
        if not around.rect().contains(widget.mapTo(around, widget.rect().center())):
            return False
    return True


@pytest.mark.parametrize(
    ("theme", "preset"), [("light", "cat-car-frog"), ("dark", "cat-car-frog"), ("light", "network-spirals")]
)
def test_tab_reaches_every_control_in_order_and_shows_where_it_is(theme, preset, open_window):
    user = open_window(presets.preset(preset), size=(1280, 720))
    window = user.window
    window.stage.choose_theme(theme)
    faults = []
    for key in PAGES:
        page, stops = go_to(user, key), []
        while True:
            QTest.keyClick(user.handle, Qt.Key.Key_Tab)
            if (stop := window.focusWidget()) in stops:
                break
            stops.append(stop)
            if not (page.isAncestorOf(stop) or key == "workbench"):
                continue  # the header is the same on every page
            name, focused = heard(stop, NAME), luminances(stop)
            if not any(map(str.isalpha, name)):
                faults.append((key, type(stop).__name__, name, "has no name"))
            if not is_in_sight(stop):
                faults.append((key, name, "is scrolled out of sight"))
            stop.clearFocus()
            ratios = focused / luminances(stop)
            stop.setFocus(Qt.FocusReason.TabFocusReason)
            if (changed := (np.maximum(ratios, 1 / ratios) >= 3).sum()) < 60:
                faults.append((key, name, f"focus changes only {changed} pixels by 3:1"))
        assert stop is stops[0], f"{key}: trapped at {heard(stop, NAME)}"
        controls = [each for each in page.findChildren(QWidget) if each.isVisible() and each.isEnabled()]
        faults += [
            (key, heard(each, NAME), "is missed") for each in controls if is_operated(each) and each not in stops
        ]
        for card in page.shown:
            inside = [each for each in stops if card.isAncestorOf(each)]
            boxes = [QRect(each.mapTo(card, QPoint()), each.size()) for each in inside]
            for before, after, each in zip(boxes, boxes[1:], inside[1:], strict=False):
                if after.top() < before.bottom() and after.left() < before.right():
                    faults.append((key, heard(each, NAME), "is neither below nor to the right of the last"))
    assert not faults, "\n".join(map(str, faults))


def test_every_drawing_has_a_name_and_a_summary(user):
    for key in PAGES:
        for card in go_to(user, key).shown:
            text = summary(card)
            for each in filter(QWidget.isVisible, card.findChildren(QWidget)):
                if isinstance(each, Note):
                    assert heard(each, NAME) == each.text
                    assert each.text in text
                elif isinstance(each, Canvas | Plot) and each.height():
                    assert heard(each, NAME), (key, card.key)
                    assert heard(each, DESCRIPTION), (key, card.key)
                    assert heard(each, DESCRIPTION) in text


def test_the_words_are_true_at_once_and_cost_a_drag_nothing(preset_user, monkeypatch):
    user, page = preset_user, preset_user.window.page
    grid, plot = page.scores.grid, page.bowl.plot
    assert "frog — cat: 2.2; car: 2.5; frog: −3.1; SVM: 12.90" in heard(grid, DESCRIPTION)
    assert "5.27, slope −0.33; lowest 4.78 at 2.45" in heard(plot, DESCRIPTION)
    plot.setFocus()
    QTest.keyClick(user.handle, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)  # and no frame is painted
    total = user.window.store.scene.result.total
    assert total < 5.2
    assert heard(plot, VALUE).startswith(f"{total:.2f}, slope")
    press(user, grid, "Home")
    assert heard(grid, VALUE).startswith("cat; car: 5.1; 5.1: violates the margin by")

    for asked in ("summary", "spot_name"):
        monkeypatch.setattr(KeyboardNavigation, asked, lambda *_: pytest.fail("put into words, with no one listening"))
    start = user.at(plot.viewport(), plot.chart.handles[0][0].center())
    user.drag(start, start + QPoint(-60, 0))
    assert user.window.store.scene.result.total > total


def test_a_slider_tells_its_number_and_takes_long_steps(user, page):
    slider = page.descent.step_size.slider
    assert heard(slider, VALUE) == "0.1"
    press(user, slider, "Shift+Left")
    assert heard(slider, VALUE) == "0.01"
    assert user.window.store.scene.optimizer.step_size == 0.01


def test_tiles_and_cells_are_walked_and_entered(user, store):
    page = go_to(user, "images")
    confusion, sweep, gallery = (panel(page, key) for key in ("confusion", "sweep", "gallery"))
    press(user, confusion.canvas, "Right", "Right", "Right", "Down", "Up", "Up", "Down")
    assert confusion.hint.text.startswith("1 taken for 2:")
    assert heard(confusion.canvas, VALUE) == confusion.hint.text
    press(user, sweep.canvas, "N", "Return")  # there is nothing to adopt yet
    assert confusion.hint.text.startswith("Validation")
    assert store.scene.run.steps == 0
    press(user, sweep.start, "Space")
    user.idle()
    press(user, sweep.canvas, "N", "Right", "Down", "Return")
    adopted = store.scene.optimizer.step_size, store.scene.objective.lambda_
    assert adopted == (sweep.result.step_sizes[1], sweep.result.lambdas[2])
    press(user, panel(page, "features").canvas, "N", "N", "Space")
    user.idle()
    assert store.scene.data.pipeline.features == "hog"
    easiest = list(gallery.tiles)[len(gallery.tiles) // 2]
    press(user, gallery.canvas, "N", "Down", "Return")
    assert store.scene.examples.rows[store.scene.view.example] == easiest
    assert user.window.page is user.window.pages["workbench"]


def test_links_in_plots_light_up_and_are_chosen(user, page, store):
    user.topic("workbench", "softmax")
    press(user, page.shares.canvas, "P")
    assert store.link == (2, 2)
    assert heard(page.shares.canvas, VALUE) == "a frog as frog, the right class: 0.002"
    user.keys("Return")
    assert store.scene.view.example == 2
    user.keys("Tab")
    assert store.link is None
    press(user, panel(go_to(user, "gradients"), "check").plots[0], "P", "Return")
    assert store.scene.name(store.scene.view.weight) == "b[frog]"


def test_both_handles_of_the_secant_move(user, store):
    plot = panel(go_to(user, "gradients"), "secant").plot
    press(user, plot, "Left")
    h = h_of(store.scene)
    assert h < 0.5
    assert store.scene.W[0, 0] == 1
    user.keys("N", "Right")
    assert h_of(store.scene) == h
    assert store.scene.W[0, 0] > 1


def test_zooming_panning_probing_and_turning(user, page, store):
    plot = page.bowl.plot
    (low, high), W = plot.spans[0], store.scene.W
    press(user, plot, "+")
    start, end = plot.spans[0]
    assert end - start == pytest.approx(0.8 * (high - low))
    assert -start / (end - start) == pytest.approx(-low / (high - low), abs=0.01)  # about the ball
    user.keys("Ctrl+Right")
    assert plot.spans[0][0] == pytest.approx(start + 0.1 * (end - start))
    user.keys("Home")
    assert plot.spans[0] == (low, high)
    user.click(user.window.topic_bar.share)
    page = go_to(user, "landscape")
    press(user, panel(page, "mean-map").plot, "Alt+Right", "Alt+Up")
    assert "at (0.5, 0.5)" in heard(panel(page, "mean-map").plot, VALUE)
    assert store.scene.W is W
    turn = store.scene.views.landscape.turn
    press(user, panel(page, "hinge-bowl").canvas, "Left")
    assert store.scene.views.landscape.turn == turn + 5


def test_menus_open_on_the_cell_or_point_that_the_keys_are_on(open_window):
    user = open_window(presets.preset("nine-points"))
    press(user, user.window.page.scores.grid, "Home", "End", "Shift+F10")
    (menu,) = open_menu()
    assert f"Remove example “{user.window.store.scene.examples.names[8]}”" in [each.text() for each in menu.actions()]
    menu.close()
    plot = panel(go_to(user, "classifier"), "plane").plot
    user.window.activateWindow()
    press(user, plot, "N", "N", "P")
    assert user.window.store.scene.view.example == 0
    user.keys("Shift+F10")
    user.pick(*open_menu(), "Delete")
    assert len(user.window.store.scene.raw_examples) == 8


def test_escape_is_the_windows_unless_something_is_being_typed(user, page):
    for action in user.window.actions():
        action.setShortcuts([])
    for each in user.window.findChildren(QShortcut):
        each.setEnabled(False)
    escapes = []
    QShortcut(QKeySequence("Esc"), user.window).activated.connect(lambda: escapes.append(1))
    press(user, page.scores.grid, "Return", "Esc")
    assert not page.scores.grid.editor.isVisible()
    press(user, page.descent.step_size.field)
    user.type("7")
    user.keys("Esc")
    settle()
    assert (escapes, page.descent.step_size.field.text()) == ([], "0.1")
    user.keys("Esc")
    assert escapes == [1]
