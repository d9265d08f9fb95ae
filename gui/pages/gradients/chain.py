"""The chain rule: one example's values on their way to the loss, and the gradients on their way back."""

import math
from functools import partial

from PySide6.QtGui import QResizeEvent

from losslab.core.analysis.gradients import chain_edits, chain_words
from losslab.core.analysis.gradients.chain import INPUT, Node, chain_of
from losslab.core.analysis.gradients.chain_words import derivative, number
from losslab.core.analysis.gradients.nudge import nudge_of
from losslab.core.analysis.gradients.tracing import Shown, trace_of
from losslab.core.base.arrays import largest
from losslab.core.base.files import Row
from losslab.core.scene.scene import BIAS
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.sheet import step_for
from losslab.gui.kit.spoken import lines, told
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.gradients.chain_drawing import Drawing
from losslab.gui.pages.gradients.chain_layout import Place, fitting_theme
from losslab.gui.pages.gradients.number_canvas import Editable, NumberCanvas
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store

LEAST_FOR_HINT = 420  # unscaled pixels of height


class ChainPanel(Panel):
    key = "chain"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("The chain rule"))
        self.hint.say(
            self.tr(
                "Values flow to the right, and gradients back to the left. Click a gradient to trace it. "
                "Drag or type a weight or an input."
            )
        )
        self.canvas = NumberCanvas(self._draw, self._editable)
        self.canvas.dragging.connect(self._hold)
        self.canvas.picked.connect(self._trace)
        self.canvas.navigation.walk(self._told)
        self.canvas.navigation.describe = lambda: lines(map(self._told, self._places()))
        store.jumped.connect(self.canvas.drop_typing)
        self.product, self.test, self.context = Note(), Note(), Note()
        self.body.addWidget(self.canvas, 1)
        self.body.addSpacing(4)
        for note in (self.product, self.test, self.context):
            note.enlarge(note is not self.context)
            self.body.addWidget(note)
        self._earlier, self._own_input = "", False
        self._held: Shown | None = None  # the rows and columns on show, which hold still through a drag

    def refresh(self) -> None:
        scene, colors = self.scene, theme_of(self).colors
        chain = chain_of(scene)
        self.trace = trace = trace_of(scene, chain, self._held)
        self._own_input = chain_edits.can_set(scene, chain, Node(INPUT))
        before = chain_edits.loss_before(scene)
        text = self.tr("step {count:,}: {loss}")
        self._earlier = text.format(count=before[0], loss=number(before[1])) if before else ""
        self.headline.say(worded(chain_words.headline(trace)))
        if trace.knows(trace.node.key, backward=True):
            nudge = nudge_of(chain, trace.node, scene.objective.L.smooth)
            self.product.say(chain_words.product(trace), colors.softmax, strong=True)
            self.test.say(worded(chain_words.tested(chain, trace.node, nudge)), colors.text)
        else:
            self.product.say(f"{derivative(chain, trace.node)} = ?", colors.softmax, strong=True)
            self.test.say(self.tr("Stage {stage} of {count}.").format(stage=trace.stage, count=chain.last_stage))
        self.context.say(" ".join(map(worded, chain_words.context(scene, trace))))
        self.canvas.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.hint.setVisible(self.height() >= theme_of(self).px(LEAST_FOR_HINT))

    def _hold(self, dragging: bool) -> None:
        self._held = self.trace.shown if dragging else None
        self.store.set_dragging(dragging)

    def _draw(self, painter: Sketch) -> None:
        painter.theme = fitting_theme(painter.theme, painter.bounds, self.trace)
        Drawing(painter, self.trace, self._own_input, self._earlier).draw()

    def _is_there(self, node: Node) -> bool:
        """The keys may still be on a number that an edit has since taken away."""
        chain = self.trace.chain
        return node.column < len(chain.first.x) if node.key == INPUT else chain.has(node)

    def _trace(self, place: Place) -> None:
        if self._is_there(place.node):
            self.store.select(partial(chain_edits.trace, node=place.node))

    def _editable(self, place: Place) -> Editable | None:
        chain, node = self.trace.chain, place.node
        if place.backward or not self._is_there(node) or not chain_edits.can_set(self.scene, chain, node):
            return None
        is_input = node.key == INPUT
        label = self.tr("the input") if is_input else self.tr("the weight")

        def change(value: float, nudge: bool) -> None:
            self.store.edit(label, partial(chain_edits.set_number, node=node, value=value), node if nudge else None)

        step = step_for(largest(chain.first.x if is_input else chain.layers[node.key].W))
        return Editable(chain.name(node), chain.value(node), step, change)

    def _nodes(self) -> list[Node]:
        """Return the numbers on show, in the order of the way forward."""
        chain, shown = self.trace.chain, self.trace.shown
        nodes = [Node(INPUT, 0, column) for column in shown.features]
        for key in chain.keys:
            columns = (*shown.columns(key), BIAS) if chain.is_matrix(key) else (0,)
            nodes += filter(chain.has, (Node(key, row, column) for row in shown.rows(key) for column in columns))
        return nodes

    def _places(self) -> list[Place]:
        nodes = self._nodes()
        gradients = [Place(node, True) for node in reversed(nodes) if node.key != INPUT]
        return [Place(node, False) for node in nodes] + gradients

    def _told(self, place: Place) -> str:
        (node, backward), chain = place, self.trace.chain
        value = number(chain.gradient(node) if backward else chain.value(node))
        name = derivative(chain, node) if backward else chain.name(node)
        return told(name, value if self.trace.knows(node.key, backward) else "?")

    def numbers(self) -> list[Row]:
        self.refresh()
        chain, rows = self.trace.chain, list[Row]([["name", "value", "gradient"]])
        for node in self._nodes():
            pair = chain.value(node), math.nan if node.key == INPUT else chain.gradient(node)
            rows.append([chain.name(node), *(each if math.isfinite(each) else "" for each in pair)])
        return rows
