"""A network's diagram: each unit as the feature that it has learned, and each link as its weight."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMenu

from losslab.core.analysis.classifier import headlines, units
from losslab.core.analysis.classifier.plane import verdicts_of
from losslab.core.analysis.classifier.units import MOST_SHOWN, Column, Unit
from losslab.core.base.arrays import largest
from losslab.core.base.files import Row
from losslab.core.base.numerals import fixed, rounded
from losslab.core.fast.examples import feature_name
from losslab.core.scene import layers, network_edits
from losslab.core.scene.network_edits import Parameter
from losslab.gui.kit.controls import add_action, button, row
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.words import worded
from losslab.gui.pages.classifier.diagram import Picture, Resize
from losslab.gui.pages.classifier.diagram_view import DiagramView, parameter_of
from losslab.gui.pages.classifier.frame import Frame
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store


class UnitsPanel(Panel):
    key = "units"
    pointed = Signal(object, str)  # a unit and its name, or None

    def __init__(self, store: Store, frame: Frame) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Learned features"))
        self._frame_in_view = frame
        self.columns: list[Column] = []
        self._limit = 1.0
        self.canvas = canvas = DiagramView(self._value_of, self._enter, self._reading_of)
        canvas.setAccessibleName(self.title.text())
        canvas.navigation.walk(self._name_of)
        canvas.navigation.describe = self._describe
        canvas.dragging.connect(store.set_dragging)
        canvas.pointed.connect(self._point)
        canvas.picked.connect(self._press)
        canvas.slid.connect(self._slide)
        canvas.deleted.connect(self._remove)
        store.jumped.connect(canvas.let_go)
        start_over = partial(store.attempt, self.tr("starting over"), layers.started)
        self.start_over = button(self.tr("Start over"), start_over, "small", self.tr("Go back to random weights"))
        self.start_over.setProperty(SCREEN_ONLY, True)
        self.body.removeWidget(self.hint)
        line = row(self.hint, self.start_over)
        line.setAlignment(self.start_over, Qt.AlignmentFlag.AlignRight)  # also when a lesson leaves the hint out
        self.body.addLayout(line)
        self.body.addWidget(canvas, 1)

    def subject(self) -> object:
        scene, frame = self.scene, self._frame_in_view
        points = scene.raw_examples, scene.data, scene.views.classifier, scene.classes
        return scene.model, scene.transform, points, frame.plane, frame.box, self.store.dragging

    def refresh(self) -> None:
        scene, frame = self.scene, self._frame_in_view
        if objection := units.objection(scene):
            self.columns = []
            self.canvas.show_picture(None)
            self.headline.say(worded(headlines.of_boundaries(scene, verdicts_of(scene))))
            self.hint.say(worded(objection))
            return
        self.columns = units.columns_of(scene, frame.plane, frame.box)
        weights = [W[:MOST_SHOWN, :MOST_SHOWN] for W in scene.model.weights]
        if not self.store.dragging:
            self._limit = max(1.0, rounded(max(map(largest, weights)), 2))
        self.canvas.show_picture(Picture(self.columns, weights, self._limit, self._buttons()))
        if self.leading:
            self.headline.say(worded(units.headline(scene, self.columns)))
        self.hint.say(self._explanation())

    def _explanation(self) -> str:
        tiles = self.tr(
            "A tile is a map of the plane, shaded where its value is large. A hidden unit is a weighted sum "
            "of the tiles to its left plus a bias, cut off at 0."
        )
        dead = [self.tr("A dead unit is 0 on every point.")] * any(column.dead.any() for column in self.columns)
        return " ".join([tiles, *dead, self.tr("Press Run, or drag a link.")])

    def _buttons(self) -> frozenset[Resize]:
        depth = len(hidden := self.columns[1:-1])
        allowed = {Resize(None, True): depth < layers.MOST_HIDDEN_LAYERS, Resize(None, False): depth > 0}
        for index, column in enumerate(hidden, 1):
            allowed |= {Resize(index, True): True, Resize(index, False): len(column) > 1}
        return frozenset(filter(allowed.get, allowed))

    # Edits

    def _value_of(self, parameter: Parameter) -> float:
        return network_edits.value_of(self.scene.model, parameter)

    def _enter(self, parameter: Parameter, value: float) -> None:
        self.store.edit(self.tr("the weights"), partial(network_edits.set_parameter, parameter=parameter, value=value))

    def _slide(self, parameter: Parameter, value: float) -> None:
        change = partial(network_edits.set_parameter, parameter=parameter, value=value)
        self.store.slide(self.tr("the weights"), change, parameter)

    def _press(self, part: Hashable) -> None:
        if not isinstance(part, Resize) or self.store.dragging:
            return
        if part.column is None:
            change = network_edits.add_layer if part.more else network_edits.remove_layer
            self.store.attempt(self.tr("the model"), change)
        elif part.more:
            self.store.attempt(self.tr("the model"), partial(network_edits.add_unit, layer=part.column - 1))
        else:
            self._remove(Unit(part.column, len(self.columns[part.column]) - 1))

    def _is_hidden(self, part: Hashable) -> bool:
        return isinstance(part, Unit) and 0 < part.column < len(self.columns) - 1

    def _remove(self, unit: Unit) -> None:
        if self._is_hidden(unit) and unit.row < len(self.columns[unit.column]):
            change = partial(network_edits.remove_unit, layer=unit.column - 1, unit=unit.row)
            self.store.attempt(self.tr("the model"), change)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        part = self.canvas.part_at(QPointF(self.canvas.mapFrom(self, event.pos())))
        if self.store.dragging or not (isinstance(part, Unit) and self._is_hidden(part)):
            super().contextMenuEvent(event)
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        add_action(menu, self.tr("Remove {unit}").format(unit=self._called(part)), partial(self._remove, part))
        menu.addSeparator()
        self.fill_menu(menu)
        menu.popup(event.globalPos())

    # Words

    def _point(self, part: Hashable) -> None:
        self.pointed.emit(*(part, self._called(part)) if isinstance(part, Unit) else (None, ""))

    def _called(self, unit: Unit) -> str:
        name = self.columns[unit.column].names[unit.row]
        if self._is_hidden(unit) and len(self.columns) > 3:
            return self.tr("{unit} of layer {layer}").format(unit=name, layer=unit.column)
        return name

    def _reading_of(self, part: Hashable) -> str:
        if (parameter := parameter_of(part)) is None:
            return ""
        (layer, row, column), value = parameter, fixed(self._value_of(parameter))
        name = self.columns[layer + 1].names[row]
        if isinstance(part, Unit):
            return self.tr("{unit}: bias {value}").format(unit=name, value=value)
        return f"{self.columns[layer].names[column]} → {name}: {value}"

    def _name_of(self, part: Unit | Parameter | Resize) -> str:
        if isinstance(part, Resize):
            if part.column is None:
                return self.tr("Add a layer") if part.more else self.tr("Remove the last hidden layer")
            text = self.tr("Add a unit to layer {layer}") if part.more else self.tr("Remove a unit from layer {layer}")
            return text.format(layer=part.column)
        if isinstance(part, Parameter):
            start, end = self._called(Unit(part.layer, part.column)), self._called(Unit(part.layer + 1, part.row))
            text = self.tr("Weight from {start} to {end}: {value}")
            return text.format(start=start, end=end, value=fixed(self._value_of(part)))
        if (bias := parameter_of(part)) is None:
            return self.tr("Input {name}").format(name=self._called(part))
        dead = self.columns[part.column].dead[part.row]
        text = self.tr("{unit}: dead, bias {value}") if dead else self.tr("{unit}: bias {value}")
        return text.format(unit=self._called(part), value=fixed(self._value_of(bias)))

    def _describe(self) -> str:
        if not self.columns:
            return self.hint.text
        inputs, *hidden, _ = self.columns
        text = self.tr("Hidden layer {layer}: {count} units, {dead} dead")
        return lines(
            [
                self.tr("Inputs: {names}").format(names=", ".join(inputs.names) + "…" * (len(inputs) > MOST_SHOWN)),
                *(text.format(layer=n, count=len(each), dead=each.dead.sum()) for n, each in enumerate(hidden, 1)),
                self.tr("Classes: {names}").format(names=", ".join(self.scene.classes)),
            ]
        )

    def numbers(self) -> list[Row]:
        """A block of rows for each layer: a row for each unit, with its bias and a weight for each of its inputs."""
        scene, rows = self.scene, list[Row]()
        sources = scene.network_input.features
        biases = network_edits.biases_of(scene.model) if self.columns else []
        for layer, (W, b, column) in enumerate(zip(scene.model.weights, biases, self.columns[1:], strict=False), 1):
            names = scene.classes if layer == len(biases) else tuple(feature_name(unit, "h") for unit in range(len(W)))
            rows.append(["layer", "unit", "dead", "bias", *sources])
            each = zip(names, column.dead.tolist(), b.tolist(), W.tolist(), strict=True)
            rows += [[layer, name, int(dead), bias, *weights] for name, dead, bias, weights in each]
            sources = names
        return rows
