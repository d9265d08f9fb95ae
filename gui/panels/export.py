"""Pictures of widgets, as PNG, SVG or PDF. They are painted by the same code as the screen."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPicture
from PySide6.QtWidgets import QWidget

from losslab.core.base.files import Row, table_text, write_atomically
from losslab.core.base.messages import Refusal
from losslab.gui.kit.theme import theme_of

SCREEN_ONLY = "screenOnly"  # a widget with this property is left out of pictures
DOTS_PER_INCH = 96


@contextmanager
def _tidied(widget: QWidget) -> Iterator[None]:
    hidden = [each for each in widget.findChildren(QWidget) if each.property(SCREEN_ONLY) and each.isVisible()]
    for each in hidden:
        policy = each.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        each.setSizePolicy(policy)
        each.hide()
    try:
        yield
    finally:
        for each in hidden:
            each.show()


class Shot(NamedTuple):
    """Something that can be painted, in any format."""

    size: QSize
    paint: Callable[[QPainter], None]


def shot_of(widget: QWidget, zoom: float = 1) -> Shot:
    """Return a widget as the screen shows it."""

    def paint(qt: QPainter) -> None:
        with _tidied(widget):
            qt.scale(zoom, zoom)
            qt.fillRect(widget.rect(), theme_of(widget).colors.card)
            widget.render(qt, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)

    return Shot(widget.size() * zoom, paint)


def _paint(shot: Shot, device: QPaintDevice) -> None:
    with QPainter(device) as qt:
        shot.paint(qt)


def image_of(subject: QWidget | Shot, zoom: float = 2) -> QImage:
    shot = subject if isinstance(subject, Shot) else shot_of(subject)
    image = QImage(shot.size * zoom, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(zoom)
    _paint(shot, image)
    return image


def _svg(shot: Shot, buffer: QBuffer) -> None:
    from PySide6.QtSvg import QSvgGenerator

    recording = QPicture()  # painted directly, the generator puts the clips of child widgets in the wrong place
    _paint(shot, recording)
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the first version with clipping
    generator.setOutputDevice(buffer)
    generator.setResolution(recording.logicalDpiX())
    generator.setSize(shot.size)
    generator.setViewBox(QRect(QPoint(), shot.size))
    generator.setTitle("LossLab")
    generator.setDescription("")
    with QPainter(generator) as qt:
        recording.play(qt)


def _pdf(shot: Shot, buffer: QBuffer) -> None:
    writer = QPdfWriter(buffer)
    writer.setCreator("LossLab")
    writer.setResolution(DOTS_PER_INCH)
    inches, exactly = QSizeF(shot.size) / DOTS_PER_INCH, QPageSize.SizeMatchPolicy.ExactMatch
    writer.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exactly))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as qt:
        qt.setRenderHint(QPainter.RenderHint.LosslessImageRendering)  # or a template would become a JPEG
        shot.paint(qt)


PICTURES = (".png", ".svg", ".pdf")
Writing = Callable[[], None]


def encoding(shot: Shot, path: Path, zoom: float) -> Callable[[], bytes]:
    """Take a picture in the format that the suffix names. `zoom` is a PNG's pixels per screen pixel.

    Compressing it takes longer, so that is left for any thread to do.
    """
    if (suffix := path.suffix.lower()) not in PICTURES:
        raise Refusal("{path}: the name of a picture must end in .png, .svg or .pdf.", path=path)
    if suffix == ".png":
        image = image_of(shot, zoom)
        return lambda: _bytes_of(lambda buffer: image.save(buffer, "PNG"))  # type: ignore[call-overload]
    content = _bytes_of(partial(_svg if suffix == ".svg" else _pdf, shot))
    return lambda: content


def picture(subject: QWidget | Shot, path: Path, zoom: float = 2) -> Writing:
    encode = encoding(subject if isinstance(subject, Shot) else shot_of(subject), path, zoom)
    return lambda: write_atomically(path, encode())


def _bytes_of(write: Callable[[QBuffer], object]) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    write(buffer)
    return bytes(buffer.data().data())


def table(rows: list[Row], path: Path) -> Writing:
    return lambda: write_atomically(path, table_text(rows).encode("utf-8-sig"))  # without a BOM, Excel garbles Chinese
