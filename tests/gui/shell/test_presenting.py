import os
import subprocess
import sys

import onscreen
import pytest
from driver import settle
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from losslab.gui.pages.catalogue import PAGES


def projector(open_window, size=(1024, 768)):
    user = open_window(size=size)
    user.window.stage.presenting = True  # as F5 does, on a screen of this size
    user.window.stage.changed.emit()
    settle()
    return user


def thickness(plot, color, x):
    """Count the pixels of one colour down a column of a plot."""
    image, column = plot.viewport().grab().toImage(), round(plot.chart.px(x))
    return sum(QColor(image.pixel(column, row)) == color for row in range(image.height()))


def test_f5_presents_and_escape_comes_back(user):
    size = user.window.size()
    user.keys("F5")
    assert user.window.isFullScreen() and user.window.header.present.isChecked()
    user.keys("Esc")
    assert not user.window.isFullScreen() and user.window.size() == size and not user.window.theme.projected


def test_presenting_enlarges_type_and_thickens_lines(open_window):
    desk = open_window(size=(1920, 1080)).window
    hall = projector(open_window, (1920, 1080)).window
    assert hall.page.bowl.title.fontInfo().pixelSize() >= 1.25 * desk.page.bowl.title.fontInfo().pixelSize()
    widths = [thickness(window.page.bowl.plot, window.theme.colors.text, 8) for window in (desk, hall)]
    assert widths[1] >= 2 * widths[0] > 0


@pytest.mark.parametrize("size", [(1024, 768), (1920, 1080)])
def test_a_clicker_reaches_every_plot_of_every_page_and_nothing_clips(open_window, size):
    user, seen = projector(open_window, size), set()
    for _ in range(30):
        user.idle()
        seen |= {(user.window.page_key, panel.key) for panel in user.window.page.shown}
        assert [fault for fault in onscreen.clipped(user.window) if fault != "SideCard scrolls"] == []
        user.keys("PgDown")
        if user.window.page_key == "images":
            break
    pages = {key: user.window.page_for(key) for key in PAGES if key != "images"}
    assert seen == {(key, each.key) for key, page in pages.items() for each in page.panels if page.suits(each)}


def test_any_panel_can_fill_the_screen(open_window):
    user = projector(open_window)
    window = user.window
    for key in ("workbench", "regularization", "gradients"):
        window.show_page(key)
        for panel in filter(window.page.suits, window.page.panels):
            window.store.spotlit.emit(panel.key)
            user.idle()
            assert onscreen.clipped(window) == [], panel.key
            assert panel.width() > 0.95 * window.width() and panel.height() > 0.9 * window.height(), panel.key
        user.keys("Esc")
        assert len(window.page.shown) > 3 and window.stage.presenting


def test_the_panel_under_the_mouse_fills_the_window_and_still_drags(preset_user):
    user, page, store = preset_user, preset_user.window.page, preset_user.window.store
    user.move(page.bowl.plot)
    user.keys("Ctrl+M")
    onscreen.clipped(user.window)
    assert page.shown == [page.bowl] and not user.window.header.isVisible()
    plot = page.bowl.plot
    user.drag(user.point(plot, 1, 15.8 / 3), user.point(plot, 2, 5))
    assert store.scene.W[0, 0] == pytest.approx(2, abs=0.03)
    user.keys("PgDown")
    assert page.shown == [page.probabilities]
    user.click(user.window.way_back)
    assert page.scores.isVisible()


def test_text_size_is_adjustable_and_remembered(user, open_window):
    title = user.window.page.bowl.title
    usual = title.fontInfo().pixelSize()
    user.keys("Ctrl+=", "Ctrl+=", "Ctrl+=")
    assert title.fontInfo().pixelSize() == pytest.approx(1.5 * usual, abs=1)
    assert [fault for fault in onscreen.clipped(user.window) if fault != "SideCard scrolls"] == []
    assert open_window().window.theme is user.window.theme


def test_a_panel_can_be_described_in_words(user, page):
    user.choose(page.bowl.more, "Describe")
    assert "5.27" in user.notice


def test_the_ball_is_drawn_and_dragged_where_its_numbers_say(preset_user):
    user, page, store = preset_user, preset_user.window.page, preset_user.window.store
    plot, ratio = page.bowl.plot, user.window.devicePixelRatioF()
    assert ratio == float(os.environ.get("QT_SCALE_FACTOR", "1"))
    user.drag(user.point(plot, 1, 15.8 / 3), user.point(plot, 3, 5))
    assert store.scene.W[0, 0] == pytest.approx(3, abs=0.05)
    beside_its_line = QPointF(plot.chart.px(store.scene.W[0, 0]) + 4, plot.chart.py(store.scene.result.total))
    assert (
        plot.viewport().grab().toImage().pixelColor((beside_its_line * ratio).toPoint())
        == user.window.theme.colors.accent
    )


def test_plots_stay_true_at_another_screen_scale():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", "ball_is_drawn"]
    run = subprocess.run(command, env=os.environ | {"QT_SCALE_FACTOR": "1.5"}, capture_output=True, text=True)
    assert "1 passed" in run.stdout, run.stdout
