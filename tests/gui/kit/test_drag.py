"""A plain canvas with handles, and the ways in which a drag ends."""

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication
from shiboken6 import delete

from losslab.gui.kit.canvas import Canvas

LEFT, RIGHT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.NoButton
PRESS, MOVE, RELEASE = QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove, QEvent.Type.MouseButtonRelease


def send(widget, kind, x, button, buttons):
    at = QPointF(x, 50)
    QApplication.sendEvent(widget, QMouseEvent(kind, at, at, button, buttons, Qt.KeyboardModifier.NoModifier))


@pytest.fixture
def line():
    canvas, heard = Canvas(lambda sketch: [sketch.handle(x, 50) for x in (40, 100)]), []
    canvas.dragging.connect(heard.append)
    canvas.dragged.connect(lambda *where: heard.append(where))
    canvas.resize(200, 100)
    canvas.show()
    canvas.grab()
    yield canvas, heard
    delete(canvas)


@pytest.mark.parametrize(
    "end",
    [lambda it: send(it, RELEASE, 133, LEFT, NONE), lambda it: send(it, MOVE, 150, NONE, NONE), Canvas.hide],
    ids=["released", "released elsewhere", "hidden"],
)
def test_a_handle_follows_the_mouse_without_jumping_until_the_drag_ends(line, end):
    canvas, heard = line
    send(canvas, PRESS, 103, LEFT, LEFT)
    send(canvas, RELEASE, 103, RIGHT, LEFT)
    send(canvas, MOVE, 133, NONE, LEFT)
    end(canvas)
    send(canvas, MOVE, 160, NONE, LEFT)
    assert heard == [True, (1, 130, 50), False]


@pytest.mark.parametrize(("x", "button"), [(70, LEFT), (100, RIGHT)])
def test_only_the_left_button_on_a_handle_drags(line, x, button):
    canvas, heard = line
    send(canvas, PRESS, x, button, button)
    send(canvas, MOVE, 133, NONE, button)
    assert heard == []
