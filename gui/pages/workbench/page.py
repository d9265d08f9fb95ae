"""The Workbench page: tables and controls down the side, four plots, and the formula underneath."""

from losslab.core.analysis.workbench.examples import first_example
from losslab.gui.kit.theme import theme_of
from losslab.gui.pages.workbench.bowl import BowlPanel
from losslab.gui.pages.workbench.examples import ExamplesPanel
from losslab.gui.pages.workbench.formula import FormulaStrip
from losslab.gui.pages.workbench.jiggle import JigglePanel
from losslab.gui.pages.workbench.origin import OriginPanel
from losslab.gui.pages.workbench.pieces import PiecesPanel
from losslab.gui.pages.workbench.probabilities import ProbabilitiesPanel
from losslab.gui.pages.workbench.weight_axis import WeightAxis
from losslab.gui.panels.arrangement import beside, leaves, stacked
from losslab.gui.panels.descent_controls import DescentControls
from losslab.gui.panels.objective_controls import ObjectiveControls
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.scores import ScoresPanel
from losslab.gui.panels.topic import Topic
from losslab.gui.panels.weights import WeightsPanel
from losslab.gui.state.session import Session


class Workbench(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store = session.store
        self.axis = WeightAxis(store, self)
        self.scores, self.weights, self.examples = (
            ScoresPanel(store),
            WeightsPanel(store),
            ExamplesPanel(store),
        )
        self.objective, self.descent = ObjectiveControls(store, beside_svm=True), DescentControls(store, session.runner)
        self.pieces, self.bowl = PiecesPanel(store, self.axis), BowlPanel(store, self.axis, session.worker)
        self.probabilities, self.jiggle = ProbabilitiesPanel(store), JigglePanel(store)
        self.formula, self.origin = FormulaStrip(store), OriginPanel(store)
        plots = stacked(beside(self.pieces, self.bowl), beside(self.probabilities, self.jiggle), shares=(10, 11))
        controls: list[Panel] = [self.origin, self.scores, self.weights, self.examples, self.objective]
        layout = stacked(beside(self.side, plots, shares=(0, 1)), self.formula, shares=(1, 0))
        topic = Topic(
            "all-four",
            self.tr("All four"),
            first_example,
            layout,
            None,
            controls,
            foot=self.descent,
            least_room=(1080, 620),
        )
        cards = [each for each in leaves(layout) if isinstance(each, Panel) and each is not self.formula]
        self.compose(controls, cards, [topic], self.descent, self.formula)
        self.axis.moved.connect(self.refresh)

    def suits(self, panel: Panel) -> bool:
        return panel is not self.origin or bool(self.store.scene.data or self.store.scene.kind.says.last_layer_note)

    def refresh(self) -> None:
        self.axis.refresh()
        self.scores.sheet.follow()
        rows = 2 * len(self.store.scene.examples) + len(self.store.scene.classes)
        self.examples.use_room(self.height() >= theme_of(self).px(500 + 35 * rows))
        super().refresh()

    def fitting_side_width(self) -> int:
        """Widen the side for many classes, as far as the plots can spare the room."""
        spare = min(self.width() - theme_of(self).px(790), round(0.46 * self.width()))
        return max(super().fitting_side_width(), min(self.scores.grid.full_width() + 28, spare))
