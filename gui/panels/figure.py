"""A panel as a figure for a paper: a title, its drawing, a legend if one is needed, and a caption.

The panel itself is drawn, so the figure has what the screen has, such as the zoom or a finished sweep. For that
moment it takes the figure's size and a theme that says so, and its controls are given no room.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QEvent, QLineF, QMargins, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QBoxLayout, QFrame, QLabel, QLineEdit, QWidget

from losslab.core.base.messages import Refusal
from losslab.core.io.films import Size
from losslab.gui.kit.canvas import Canvas, Note
from losslab.gui.kit.chart import Name
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.instructions import facts_of
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.slider import Setting
from losslab.gui.kit.theme import own_theme, scale_for, theme_for, theme_of
from losslab.gui.panels.export import SCREEN_ONLY, Shot, image_of
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker

LEAST_ROOM = (440, 330)  # a smaller figure is one of this size, shrunk
MARGINS = (13, 7, 13, 7)  # unscaled pixels
TITLE_LINE, LINE, SWATCH = 22, 17, 24
MOST_TRIES = 10
MOST_GROWTH = 6  # lines
MOST_WORDS = 0.7  # of the height
_CONTROLS = QAbstractButton | QAbstractSlider | QLineEdit | Setting


class Look(NamedTuple):
    """What the user may choose. None is the panel's own."""

    size: Size | None = None
    title: str | None = None
    caption: str | None = None


class Posable(QFrame):
    """What a figure needs of a panel."""

    store: Store
    title: QLabel
    headline: Note
    hint: Note
    body: QBoxLayout
    not_in_figures: Sequence[QWidget] = ()  # besides its controls

    def follow(self) -> None:
        raise NotImplementedError

    @property
    def drawings(self) -> list[Plot | Canvas]:
        parts = (each for each in self.findChildren(QWidget) if each.isVisibleTo(self))
        return [each for each in parts if isinstance(each, Plot | Canvas) and not isinstance(each, Note)]

    def figure_title(self) -> str:
        headline = facts_of(self.headline.text) if self.headline.isVisibleTo(self) else ""
        return headline or self.title.text() or self.accessibleName()

    def figure_caption(self) -> str:
        """Return the facts that the hint and the controls carry."""
        drawings = self.drawings
        said = [facts_of(self.hint.text)] * self.hint.isVisibleTo(self)
        said += [reading_of(each) for each in self.findChildren(Setting) if drawings and each.isVisibleTo(self)]
        for table in drawings:
            if isinstance(table, Grid) and table.scrolls:
                rows, columns = table.sheet.shape()
                text = self.tr("This is part of a table of {rows} by {columns}.")
                said.append(text.format(rows=f"{rows:,}", columns=f"{columns:,}"))
        *sentences, last = [each for each in said if each] or [""]
        return " ".join([*(each if each[-1] in ".?!。？！" else each + "." for each in sentences), last])


class Figure:
    """A panel while it is posed."""

    def __init__(self, panel: Posable, look: Look, size: Size, whole: Sequence[Grid]) -> None:
        """The figure grows, if it must, to keep all the rows of the `whole` tables."""
        self._whole = whole
        self._panel, self._look, self._size, self._theme = panel, look, size, theme_of(panel)
        self._margins = QMargins(*map(self._theme.px, MARGINS)) if look.size else panel.body.contentsMargins()
        self._width = panel.width() - self._margins.left() - self._margins.right()
        self._titled = bool(look.size) or panel.title.isVisibleTo(panel) or panel.headline.isVisibleTo(panel)
        self._above = self._below = 0  # these only grow, so that the drawing holds still through a film
        self.moment = ""  # which frame of a film this is
        self.legend: list[Name] = []

    @property
    def title(self) -> str:
        return self._panel.figure_title() * self._titled if self._look.title is None else self._look.title

    @property
    def caption(self) -> str:
        caption = self._panel.figure_caption() if self._look.caption is None else self._look.caption
        return caption if self.moment in caption else f"{self.moment} {caption}"

    def shot(self, settle: Callable[[], None] = lambda: None, moment: str = "") -> Shot:
        """Lay the figure out as it is now. `settle` waits for any work that its new shape sets off."""
        self.moment, self.legend = moment, []
        for _ in range(MOST_TRIES):  # only painting tells which names find no room, and a legend then takes some more
            self._lay_out()
            settle()
            image_of(self._panel, 1)
            plots = [each for each in self._panel.drawings if isinstance(each, Plot) and each.chart]
            names = (name for plot in plots if plot.chart for name in plot.chart.legend)
            self.legend = list({name.text: name for name in (*self.legend, *names)}.values())
            if self._room() == (self._above, self._below):
                break
        self._lay_out()
        return Shot(QSize(*self._size), self._paint)

    def _lines(self) -> tuple[list[str], list[str]]:
        """Return the lines of the title, and of the caption."""
        texts = ((self.title, self._theme.large_bold), (self.caption, self._theme.small))
        title, caption = (type_.wrapped(" ".join(text.split()), self._width) if text else [] for text, type_ in texts)
        return title, caption

    def _legend_rows(self) -> list[list[tuple[float, Name]]]:
        rows: list[list[tuple[float, Name]]] = []
        left = 0.0
        for name in self.legend:
            width = self._theme.px(SWATCH) + self._theme.small.width(name.text)
            if not rows or left + width > self._width:
                rows.append([])
                left = 0
            rows[-1].append((left, name))
            left += width + self._theme.px(14)
        return rows

    def _room(self) -> tuple[int, int]:
        """Return the pixels needed above the drawing, and below it."""
        (title, caption), px = self._lines(), self._theme.px
        below = px(LINE) * (len(caption) + len(self._legend_rows()))
        return max(self._above, px(TITLE_LINE) * len(title)), max(self._below, below)

    def _lay_out(self) -> None:
        self._above, self._below = self._room()
        if (self._look.title or self._look.caption) and self._above + self._below > MOST_WORDS * self._panel.height():
            raise Refusal("The title and the caption leave no room for the figure. Shorten them, or make it larger.")
        self._panel.body.setContentsMargins(self._margins + QMargins(0, self._above, 0, self._below))
        _lay_out_now()
        for _ in range(MOST_GROWTH):
            if any(table.down.maximum() for table in self._whole):
                self._size = self._size[0], self._size[1] + self._theme.px(LINE)
                self._panel.setFixedSize(*self._size)
                _lay_out_now()

    def _paint(self, qt: QPainter) -> None:
        panel, theme, px = self._panel, self._theme, self._theme.px
        qt.fillRect(0, 0, *self._size, theme.colors.card)
        qt.scale(self._size[0] / panel.width(), self._size[0] / panel.width())
        for part in panel.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if part.isVisible() and not (part.isWindow() or part.size().isEmpty()):
                QWidget.render(part, qt, part.pos(), renderFlags=QWidget.RenderFlag.DrawChildren)
        painter, (title, caption), left = Painter(qt, theme, QRectF(panel.rect())), self._lines(), self._margins.left()
        for index, line in enumerate(title):
            y = self._margins.top() + px(TITLE_LINE) * (index + 0.5)
            painter.text(left, y, line, theme.large_bold, theme.colors.text)
        y = panel.height() - self._margins.bottom() - self._below + px(LINE) / 2
        for row in self._legend_rows():
            for x, name in row:
                _paint_name(painter, left + x, y, name)
            y += px(LINE)
        for index, line in enumerate(caption):
            painter.text(left, y + px(LINE) * index, line, theme.small, theme.colors.muted)


def _paint_name(painter: Painter, x: float, y: float, name: Name) -> None:
    px = painter.theme.px
    if name.filled:
        painter.box(QRectF(x, y - px(6), px(SWATCH - 6), px(12)), name.color, radius=0)
    elif name.klass is None:
        painter.pen(name.color, 2.2, name.dashed)
        painter.qt.drawLine(QLineF(x, y, x + px(SWATCH - 6), y))
    else:
        painter.marker(x + px(SWATCH / 2), y, name.klass)
    painter.text(x + px(SWATCH), y, name.text, painter.theme.small, painter.colors.text)


def _lay_out_now() -> None:
    for _ in range(2):  # a new width may give a sentence another line
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def reading_of(setting: Setting) -> str:
    text = QCoreApplication.translate("Figure", "{name}: {value}.")
    return text.format(name=setting.name, value=setting.slider.reading)


def zoom_for(size: Size, least: Size) -> float:
    """A small picture is a larger one, shrunk."""
    return min(1.0, size[0] / least[0], size[1] / least[1])


def figure_scale(size: Size) -> float:
    return scale_for(size[0] * 5 // 2, size[1] * 2)


def _left_out(panel: Posable) -> list[QWidget]:
    """A panel that has no drawing is nothing but its controls, so it keeps them."""
    controls = _CONTROLS if panel.drawings else ()
    parts = (each for each in panel.findChildren(QWidget) if each.property(SCREEN_ONLY) or isinstance(each, controls))
    return list(dict.fromkeys([panel.title, panel.headline, panel.hint, *panel.not_in_figures, *parts]))


def _follow_theme(panel: Posable) -> None:
    for canvas in panel.findChildren(Canvas):
        canvas.updateGeometry()
    panel.follow()


@contextmanager
def posed(panel: Posable, look: Look) -> Iterator[Figure]:
    """Make a panel ready to be drawn as a figure, and afterwards put everything back."""
    theme, size = theme_of(panel), look.size or (panel.width(), panel.height())
    zoom, scale = (zoom_for(size, LEAST_ROOM), figure_scale(size)) if look.size else (1, theme.scale)
    whole = [each for each in panel.drawings if isinstance(each, Grid) and not (each.scrolls or look.size)]
    with ExitStack() as undo:

        def fix_size(widget: QWidget, width: int, height: int) -> None:
            undo.callback(widget.setGeometry, widget.geometry())
            undo.callback(widget.setMinimumSize, widget.minimumSize())
            undo.callback(widget.setMaximumSize, widget.maximumSize())
            widget.setFixedSize(width, height)

        if (focused := panel.window().focusWidget()) and panel.isAncestorOf(focused):
            undo.callback(focused.setFocus)
            focused.clearFocus()
        for drawing in panel.drawings:
            drawing.pointed.emit(None)
        panel.store.hover(None)
        undo.callback(_lay_out_now)
        undo.callback(_follow_theme, panel)
        if (parent := panel.parentWidget()) and (around := parent.layout()):
            undo.callback(around.invalidate)
            undo.callback(around.setEnabled, True)
            around.setEnabled(False)
        undo.callback(panel.body.setContentsMargins, panel.body.contentsMargins())
        undo.enter_context(own_theme(panel, theme_for(theme.name, scale, figure=True)))
        for each in _left_out(panel):
            fix_size(each, 0, 0)
        fix_size(panel, round(size[0] / zoom), round(size[1] / zoom))
        _follow_theme(panel)
        yield Figure(panel, look, size, whole)


@contextmanager
def figure_of(panel: Posable, look: Look) -> Iterator[Shot]:
    """Pose a panel. Work that its new shape sets off is waited for, but not work that was under way already."""
    worker = panel.window().findChild(Worker)
    idle = worker is not None and not (worker.busy() or panel.store.running)
    with posed(panel, look) as figure:
        yield figure.shot(worker.wait if worker and idle else lambda: None)
