"""What a user can read in a window, and whether any of it is cut off."""

import re
from functools import cache

import numpy as np
from driver import settle
from PySide6.QtCore import QCoreApplication, QPoint, QRect
from PySide6.QtGui import QImage, QRawFont
from PySide6.QtWidgets import QAbstractButton, QLabel, QLineEdit, QPushButton, QWidget

from losslab import resources
from losslab.core.base.markup import runs
from losslab.gui.kit import painter, placement
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.prose import Prose, formula
from losslab.gui.kit.stamps import Stamps
from losslab.gui.panels.side import Scroller
from losslab.gui.teaching.lessons.exhibit import Exhibit

OPTIMIZERS = {"nesterov", "adagrad", "rmsprop", "adamw"}  # which have no Chinese names
# What stays in Latin letters in Chinese too.
UNTRANSLATED = {"losslab", "svm", "softmax", "hog", "sgd", "adam", "relu", "cifar", "fashion", "mnist", "nan", "esc"}
NOTATION = {"max", "exp", "log", "float", "map", "python"}


def visible(root):
    return [each for each in root.findChildren(QWidget) if each.isVisible()]


def texts(root):
    found = []
    for widget in visible(root):
        if isinstance(widget, Prose):
            found += [run.text for run in runs(widget.text) if run.kind in ("plain", "bold")]
        elif isinstance(widget, QLabel | QAbstractButton):
            found.append(widget.text())
        elif isinstance(widget, QLineEdit):
            found += [widget.text(), widget.placeholderText()]
        else:
            found += getattr(widget, "written", [])
    return [text for text in found if text]


def english_in(root):
    code = {text for each in root.findChildren(Exhibit) for text in each.canvas.written}
    words = {
        word.lower()
        for text in set(texts(root)) - code
        for word in re.findall(r"[A-Za-z]{3,}", re.sub(r"[a-z_]+\.py", "", text))
    }
    return words - UNTRANSLATED - NOTATION - OPTIMIZERS


@cache
def _is_bundled(letter):
    return any(font.supportsCharacter(ord(letter)) for font in _fonts())


@cache
def _fonts():
    return [QRawFont(str(file), 12) for file in (resources.FOLDER / "fonts").glob("*-Regular.otf")]


def missing_glyphs(strings):
    return {letter for text in strings for letter in text if not letter.isspace() and not _is_bundled(letter)}


def broken_formulas(root):
    found = [run for each in visible(root) if isinstance(each, Prose) for run in runs(each.text)]
    untypeset = [run.text for run in found if run.kind in ("formula", "display") and not formula(run.text)]
    return untypeset + [run.text for run in found if run.kind in ("plain", "bold") and set(run.text) & set("${}\\*")]


def clipped(window):
    """Describe everything that is cut short, squeezed, pushed out of its parent or scrolled out of sight."""
    for _ in range(3):  # a new height passes through several layouts
        settle()
    faults = []
    for widget in visible(window):
        name = f"{type(widget).__name__} {widget.accessibleName()}"
        parent = widget.parentWidget()
        scrolled = isinstance(parent.parentWidget(), Scroller) if parent else False
        if not (widget.isWindow() or scrolled or parent.rect().adjusted(-1, -1, 1, 1).contains(widget.geometry())):
            faults.append(f"{name} sticks out of {type(parent).__name__}")
        elif isinstance(widget, QLabel | QPushButton) and widget.width() < widget.minimumSizeHint().width() - 6:
            faults.append(f"“{widget.text()}” is squeezed")
        elif isinstance(widget, Prose) and widget.height() < widget.heightForWidth(widget.width()) - 1:
            faults.append(f"“{widget.text}” is cut off")
        elif isinstance(widget, Note) and any(line.endswith(" …") for line in widget.written):
            faults.append(f"“{widget.text}” is cut short")
        elif isinstance(widget, Scroller) and widget.verticalScrollBar().maximum():
            faults.append(f"{type(parent).__name__} scrolls")
    return faults


def pixels(widget):
    """Return the pixels that were last put on the screen. `grab` would paint them afresh."""
    window = widget.window()
    image = window.screen().grabWindow(window.winId()).toImage()
    image = image.copy(QRect(widget.mapTo(window, QPoint()), widget.size())).convertToFormat(QImage.Format.Format_RGB32)
    return np.array(image.constBits(), dtype=np.int16)


def paint_repeatably(monkeypatch):
    """Keep painting again from moving a label, or from stamping text, whose edges then differ a little."""
    monkeypatch.setattr(placement, "MOVING_SECONDS", 1e9)
    monkeypatch.setattr(placement, "RETHINK_EVERY", 10**9)
    monkeypatch.setattr(painter, "_stamps", Stamps())
    monkeypatch.setattr(painter, "LARGEST_TEXT", 0)


def is_stale(widget):
    """Return whether painting it all again changes more than a speck."""
    for _ in range(5):  # a layout or a frame may still be on its way, but no timer must fire
        QCoreApplication.sendPostedEvents()
    shown = pixels(widget)
    for part in (widget, *widget.findChildren(QWidget)):  # a widget leaves its opaque children as they are
        part.repaint()
    return np.count_nonzero(np.abs(pixels(widget) - shown) > 8) > 24


def nonsense(strings):
    """Return the texts that hold a number which is none. A loss that has really overflowed is written ∞."""
    return [text for text in strings if re.search(r"(?<![A-Za-z])(nan|NaN|inf|None(?! ▾|$))(?![A-Za-z])", text, re.M)]
