"""Works a window as a user does. Events enter at the window, so Qt itself finds the widget under the mouse."""

import time

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from losslab.gui.state.store import borrowed

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


def settle():
    """Let layouts and painting catch up."""
    for _ in range(3):
        QCoreApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait_for(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.002)
        QCoreApplication.processEvents()
    settle()


def open_menu():
    return [each for each in QApplication.topLevelWidgets() if isinstance(each, QMenu) and each.isVisible()]


class Driver:
    def __init__(self, window):
        self.window = window
        self.handle = window.windowHandle()

    def at(self, widget, point=None):
        assert widget.isVisible(), f"{widget} is not on show"
        point = widget.rect().center() if point is None else QPointF(point).toPoint()
        return widget.mapTo(self.window, point)

    def cell(self, grid, row, column):
        return self.at(grid, grid.frame.box(row, column).center())

    def point(self, plot, x, y):
        return self.at(plot.viewport(), QPointF(plot.chart.px(x), plot.chart.py(y)))

    def _place(self, target):
        return target if isinstance(target, QPoint) else self.at(target)

    def move(self, target):
        QTest.mouseMove(self.handle, self._place(target))
        settle()

    def press(self, target):
        self.move(target)
        QTest.mousePress(self.handle, LEFT, PLAIN, self._place(target))

    def release(self, target):
        QTest.mouseRelease(self.handle, LEFT, PLAIN, self._place(target))
        settle()

    def click(self, target, modifier=PLAIN):
        QTest.mouseClick(self.handle, LEFT, modifier, self._place(target))
        settle()

    def double_click(self, target):
        QTest.mouseDClick(self.handle, LEFT, PLAIN, self._place(target))
        settle()

    def drag(self, start, end, moves=6):
        self.press(start)
        for step in range(1, moves + 1):
            self.move(start + (end - start) * (step / moves))
        self.release(end)

    def scroll(self, target, notches):
        place = QPointF(self._place(target))
        QTest.wheelEvent(self.handle, place, QPoint(0, 120 * notches))
        settle()

    def keys(self, *chords):
        for chord in chords:
            QTest.keySequence(self.handle, QKeySequence(chord))
            settle()

    def type(self, text):
        for letter in text:
            event = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_unknown, PLAIN, letter)
            QApplication.sendEvent(self.window.focusWidget(), event)
        settle()

    def enter(self, target, text):
        """Click a cell or a field, type, and press Enter."""
        self.click(target)
        self.type(text)
        self.keys("Return")

    def choose(self, button, *path):
        """Open a button's menu, and click down the path of entries."""
        button.menu().popup(button.mapToGlobal(button.rect().bottomLeft()))
        self.pick(button.menu(), *path)

    def menu(self, *path):
        """Click down the path of entries, starting in the menu bar."""
        top = next(each for each in self.window.menus.actions() if each.text().replace("&", "") == path[0])
        top.menu().popup(self.window.mapToGlobal(QPoint(20, 20)))
        self.pick(top.menu(), *path[1:])

    def pick(self, menu, *path):
        for text in path:
            settle()
            found = [each for each in menu.actions() if each.text().startswith(text)]
            assert found, f"{text!r} is not among {[each.text() for each in menu.actions()]}"
            QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(found[0]).center())
            if menu := found[0].menu():
                wait_for(menu.isVisible)
        self.window.activateWindow()
        settle()

    def show(self, scene, page):
        """Put a scene on a page of this window, and return the page once it has caught up."""
        self.window.store.resume(borrowed(scene))
        self.window.session.page_wanted.emit(page)
        self.idle()
        return self.window.page

    def arrive(self):
        """Wait for a topic's example, and stop any run that it begins with."""
        wait_for(lambda: not self.window.session.scenes.loading)
        self.window.session.runner.stop()

    def topic(self, page, key):
        self.window.show_page(page, self.window.page_for(page).topics[key])
        self.arrive()
        self.idle()
        return self.window.page

    def idle(self):
        """Wait for the worker, and skip to the end of any animation."""
        session = self.window.session
        wait_for(lambda: session.animation.finish() or not session.worker.busy())

    @property
    def notice(self):
        notices = self.window.notices
        return notices.label.text() if notices.isVisible() else ""
