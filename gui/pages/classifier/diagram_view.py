"""The mouse and the keys on a network's diagram: pointing at its parts, and dragging, nudging and typing numbers."""

from collections.abc import Callable, Hashable

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent

from losslab.core.analysis.classifier.units import Unit
from losslab.core.base.numerals import short, stepped
from losslab.core.scene.network_edits import Parameter
from losslab.core.scene.scene import BIAS
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.drag import Drag
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.layer import exporting
from losslab.gui.kit.ranges import round_step, snapped
from losslab.gui.kit.spoken import announce
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import theme_of
from losslab.gui.pages.classifier.diagram import Picture, paint_diagram, paint_reading
from losslab.gui.pages.classifier.diagram_layout import DiagramLayout

Key = Qt.Key
NUDGES = {Key.Key_Plus: 1, Key.Key_Equal: 1, Key.Key_Minus: -1}
CLICK = 4  # pixels: a shorter move is no drag
SWEEP = 120  # unscaled pixels of a drag, which change a weight by as much as the widest link stands for


def parameter_of(part: Hashable) -> Parameter | None:
    """Return the number that a part stands for: a link's weight, or a unit's bias. An input has none."""
    if isinstance(part, Unit):
        return Parameter(part.column - 1, part.row, BIAS) if part.column else None
    return part if isinstance(part, Parameter) else None


class DiagramView(Canvas):
    slid = Signal(object, float)  # a parameter, and the value that it was dragged or nudged to
    deleted = Signal(object)  # a unit

    def __init__(
        self,
        value_of: Callable[[Parameter], float],
        enter: Callable[[Parameter, float], None],
        reading_of: Callable[[Hashable], str],
    ) -> None:
        """`enter` takes a typed value, and may refuse it. `reading_of` gives the label for a part."""
        super().__init__(self._paint)
        self._value_of, self._reading_of = value_of, reading_of
        self.grows = True
        self.picture: Picture | None = None
        self.places: DiagramLayout | None = None  # as it was painted last
        self.lit: Hashable = None  # the part that is pointed at
        self._typed: Hashable = None  # the part whose number is in the field
        self._held: tuple[Parameter, float, QPointF] | None = None  # with its value and the mouse at the press
        self._slide, self._moved = Drag(self.dragging.emit), False
        self.field = NumberField(self.tr("Weight"), lambda value: enter(self._typed_parameter, value), width=76)
        self.field.setParent(self)
        self.field.closes = True
        self.field.hide()
        self.field.finished.connect(self._close_field)
        self.field.nudged.connect(self._nudge_field)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.pointed.connect(self._light)
        self.picked.connect(self._open_field)

    def show_picture(self, picture: Picture | None) -> None:
        sizes = [[len(column) for column in each.columns] if each else [] for each in (self.picture, picture)]
        self.picture = picture
        if sizes[0] != sizes[1]:
            self.painter = self.places = None  # until the next frame, its parts would be those of another network
            self.let_go()
        self.update()

    def let_go(self) -> None:
        """Forget what is pointed at, held or half typed."""
        self._held = None
        self._slide.end()
        if self._typed is not None:
            self.field.discard()
        self.pointed.emit(None)

    def _light(self, part: Hashable) -> None:
        if part != self.lit:
            self.lit = part
            self.update()

    def _place_of(self, part: Hashable) -> QPointF | None:
        if self.places and isinstance(part, Parameter) and part in self.places.links:
            return self.places.links[part].center()
        tiles = (tile for unit, tile in self.places.units() if unit == part) if self.places else ()
        return next((QPointF(tile.center().x(), tile.top()) for tile in tiles), None)

    def _paint(self, sketch: Sketch) -> None:
        if self.picture:
            on_screen = not exporting(sketch, self)
            lit = self._typed or self.lit
            self.places = paint_diagram(sketch, self.picture, lit, with_buttons=on_screen)
            if (place := self._place_of(lit)) is not None and (text := self._reading_of(lit)):
                paint_reading(sketch, place, text)

    # Typing

    @property
    def _typed_parameter(self) -> Parameter:
        parameter = parameter_of(self._typed)
        assert parameter
        return parameter

    def _open_field(self, part: Hashable) -> None:
        if (parameter := parameter_of(part)) and (place := self._place_of(part)) is not None:
            self._typed, size = part, self.field.sizeHint()
            left = min(max(0, int(place.x()) - size.width() // 2), self.width() - size.width())
            self.field.setGeometry(left, int(place.y()) - 4, size.width(), size.height())
            self.field.setAccessibleName(self._reading_of(part))
            self.field.show_number(short(self._value_of(parameter)))
            self.field.show()
            self.field.setFocus()
            self.field.selectAll()
            self.update()

    def _close_field(self) -> None:
        part, self._typed = self._typed, None
        if self.field.hasFocus():
            self.setFocus()
            self.navigation.link = part  # the keys go on from here
            self.pointed.emit(part)
        self.field.hide()
        self.update()

    def _nudge(self, parameter: Parameter, steps: int) -> None:
        if self.picture:
            self.slid.emit(parameter, stepped(self._value_of(parameter), round_step(self.picture.limit / 50), steps))

    def _nudge_field(self, steps: int) -> None:
        self._nudge(self._typed_parameter, steps)
        self.field.show_number(short(self._value_of(self._typed_parameter)))
        self.field.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        part = self.navigation.link if self._place_of(self.navigation.link) is not None else None
        if event.key() in NUDGES and (parameter := parameter_of(part)):
            self._nudge(parameter, NUDGES[Key(event.key())])
            announce(self)
        elif event.key() in (Key.Key_Delete, Key.Key_Backspace) and isinstance(part, Unit) and not self._held:
            self.deleted.emit(part)
        else:
            super().keyPressEvent(event)

    # Dragging

    def part_at(self, point: QPointF) -> Hashable:
        return self.painter.link_at(point) if self.painter else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self.pointed.emit(part := self.part_at(event.position()))
        if parameter := parameter_of(part):
            self._held, self._moved = (parameter, self._value_of(parameter), event.position()), False
            self._slide.press(event, start=False)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (point := self._slide.move(event)) is None or not (self._held and self.picture):
            self._held = None
            super().mouseMoveEvent(event)
            self.setCursor(Qt.CursorShape.SizeVerCursor if parameter_of(self.lit) else Qt.CursorShape.ArrowCursor)
            return
        (parameter, value, start), limit = self._held, self.picture.limit
        self._moved |= (point - start).manhattanLength() >= CLICK
        if self._moved:
            self._slide.start()
            change = limit * (start.y() - point.y()) / theme_of(self).px(SWEEP)
            self.slid.emit(parameter, snapped(value + change, (0, limit), 100))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._slide.release(event)
        if self._held and not self._slide.active:
            self._held = None
            if not self._moved:
                self.picked.emit(self.lit)

    def hideEvent(self, event: QHideEvent) -> None:
        self.let_go()
