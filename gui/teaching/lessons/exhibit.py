"""What a step shows in place of panels, or above them: a picture, or code with its live values."""

from PySide6.QtCore import QBuffer, QByteArray, QRectF, QSize
from PySide6.QtGui import QImage, QImageReader, QPainter
from PySide6.QtWidgets import QFrame

from losslab.core.teaching.lessons import listings
from losslab.core.teaching.lessons.pictures import Picture
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.controls import column
from losslab.gui.kit.painter import CENTRE, Painter
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.theme import code_type, theme_of, type_of
from losslab.gui.state.store import Store
from losslab.gui.teaching.lessons.tutor import Tutor

LINE, LARGEST_TYPE, MOST_ENTRIES = 27, 26, 6  # the first two in unscaled pixels
MOST_ENLARGED = 3


def image_of(picture: Picture) -> QImage:
    """Return a null image if the picture is damaged past its header."""
    file = QBuffer()
    file.setData(QByteArray(picture.content))
    reader = QImageReader(file)
    reader.setAutoTransform(True)
    return reader.read()


def draw_listing(painter: Painter, rows: list[tuple[str, list[str]]]) -> None:
    """Draw lines of code, each with the fullest of its values that fits: beside it, or under it if there is room."""
    theme, colors, bounds = painter.theme, painter.colors, painter.bounds
    pad, longest = theme.px(12), max((code for code, _ in rows), key=len)
    under = bounds.height() / len(rows) >= theme.px(2.6 * LINE)
    pitch = min(bounds.height() / len(rows), theme.px(3.4 * LINE))
    room = bounds.width() * (0.9 if under else 0.48) - 2 * pad
    pixels = min(theme.px(LARGEST_TYPE), int(0.6 * pitch), int(20 * room / code_type(20).width(longest)))
    code, value = code_type(max(12, pixels)), type_of(max(12, int(pixels * (0.85 if under else 1))), False)
    edge = bounds.width() if under else code.width(longest) + 2 * pad
    top = bounds.center().y() - pitch * len(rows) / 2
    painter.box(QRectF(0, top, edge, pitch * len(rows)), colors.page)
    for index, (line, values) in enumerate(rows):
        y, drop = top + (index + 0.5) * pitch, 0.19 * pitch * (under and bool(values[0]))
        painter.text(pad, y - drop, line, code, colors.muted if line.startswith("#") else colors.text)
        left = pad + code.width(line[: len(line) - len(line.lstrip())] + "  ") if under else edge + pad
        text = next((each for each in values if left + value.width(each) <= bounds.width()), values[-1])
        painter.text(left, y + drop, text, value, colors.accent)


class Exhibit(QFrame):
    def __init__(self, tutor: Tutor, store: Store) -> None:
        super().__init__()
        self._tutor, self._store = tutor, store
        self.setObjectName("card")
        self.canvas = Canvas(self._draw)
        self.canvas.navigation.describe = lambda: lines(f"{code} — {values[0]}" for code, values in self._rows)
        self.body = column(self.canvas)
        self.body.setContentsMargins(13, 11, 13, 11)
        self.setLayout(self.body)
        self._picture: Picture | None = None
        self._image = QImage()
        self._rows: list[tuple[str, list[str]]] = []
        self._traced: object = None
        tutor.moved.connect(self.refresh)
        store.changed.connect(self.refresh)

    def refresh(self) -> None:
        step, scene = self._tutor.visit and self._tutor.visit.step, self._store.scene
        picture, listing = (step.picture, step.listing) if step else (None, "")
        if picture is not self._picture:
            self._picture, self._image = picture, image_of(picture) if picture else QImage()
        subject = listing and (listing, scene, self._store.mask)
        if subject != self._traced:
            self._traced, self._rows = subject, self._rows_of(listing) if listing and not scene.surface else []
            self.updateGeometry()
        self.canvas.setAccessibleName(picture.name if picture else self.tr("Code, and the values that it comes to"))
        self.canvas.update()

    def _rows_of(self, listing: str) -> list[tuple[str, list[str]]]:
        trace, mask = listings.trace(listing, self._store.scene), self._store.mask
        lengths = range(MOST_ENTRIES, 0, -1)
        given = "# " + self.tr("given"), [mask.given(listings.written(trace.inputs, most)) for most in lengths]
        return [
            given,
            *((code, [mask(listings.written(each, most)) for most in lengths]) for code, each in trace.lines),
        ]

    def sizeHint(self) -> QSize:
        return QSize(0, theme_of(self).px(LINE * len(self._rows)) + 24)

    def _draw(self, painter: Painter) -> None:
        bounds, image = painter.bounds, self._image
        if self._rows:
            draw_listing(painter, self._rows)
        elif not image.isNull():
            zoom = min(bounds.width() / image.width(), bounds.height() / image.height(), MOST_ENLARGED)
            place = QRectF(0, 0, zoom * image.width(), zoom * image.height())
            place.moveCenter(bounds.center())
            painter.qt.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.qt.drawImage(place, image)
        elif self._picture:
            words = self.tr("The picture “{name}” is damaged.").format(name=self._picture.name)
            painter.text(
                bounds.center().x(), bounds.center().y(), words, painter.theme.large, painter.colors.muted, CENTRE
            )
