"""What a panel shows, in words. A screen reader gets the same words, part by part."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QLabel, QLayout, QPushButton, QWidget

from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.base.arrays import Floats
from losslab.core.base.numerals import brief
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.slider import Setting
from losslab.gui.kit.spoken import Spoken, lines, told
from losslab.gui.kit.theme import mask_of


def summary(panel: QWidget) -> str:
    """Return a panel's title, notes, drawings and settings as plain lines, from the top down."""
    title = panel.findChild(QLabel, "title")
    heading = (title.text() if title else "") or panel.accessibleName()
    return lines(map(mask_of(panel), [heading, *_said(panel.layout())]))


def _said(part: QWidget | QLayout | None) -> Iterator[str]:
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from _said(item.widget() or item.layout())
    elif part is None or part.isHidden():
        return
    elif isinstance(part, Note):
        yield part.text
    elif isinstance(part, Setting):
        yield told(part.slider.accessibleName(), part.slider.reading)
    elif isinstance(part, NumberField):
        yield told(part.accessibleName(), part.text())
    elif isinstance(part, Spoken):
        yield part.spoken_summary()
    elif isinstance(part, QPushButton):
        if part.isChecked():
            yield QCoreApplication.translate("Summaries", "Chosen: {name}").format(name=part.text())
        elif getattr(part, "name", ""):
            yield part.accessibleName()
    else:
        yield from _said(part.layout())


def course(name: str, x: Floats, y: Floats) -> str:
    """Say where a curve starts, where it ends and where it is lowest."""
    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    if not len(y):
        return ""
    if y.min() == y.max():
        return QCoreApplication.translate("Summaries", "{name}: flat at {value}").format(name=name, value=brief(y[0]))
    text = QCoreApplication.translate("Summaries", "{name}: from {first} to {last}, lowest {least} near {where}")
    first, last, least, where = (brief(float(each), 3) for each in (y[0], y[-1], y.min(), x[y.argmin()]))
    return text.format(name=name, first=first, last=last, least=least, where=where)


def relief(surface: LossMap) -> str:
    """Say how low and how high a map goes, and where its bottom is."""
    loss = np.where(np.isfinite(surface.loss), surface.loss, np.nan)
    if np.isnan(loss).all():
        return ""
    row, column = np.unravel_index(np.nanargmin(loss), loss.shape)
    text = QCoreApplication.translate(
        "Summaries", "On the map, the loss runs from {least} near ({x}, {y}) up to {most}"
    )
    numbers = (loss[row, column], surface.across[column], surface.up[row], np.nanmax(loss))
    least, x, y, most = (brief(float(each), 3) for each in numbers)
    return text.format(least=least, x=x, y=y, most=most)
