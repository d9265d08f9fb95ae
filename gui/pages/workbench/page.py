"""The Workbench page: how scores become a loss, in four plots at once or one idea at a time."""

from losslab.core.analysis.workbench.boundaries import no_boundaries
from losslab.core.analysis.workbench.examples import first_example, hinge_example, outlier_example, softmax_example
from losslab.gui.kit.theme import theme_of
from losslab.gui.pages.workbench.boundaries import BoundariesPanel
from losslab.gui.pages.workbench.bowl import BowlPanel
from losslab.gui.pages.workbench.compare_controls import CurveControls, OutlierControls
from losslab.gui.pages.workbench.comparison import Fits, LossesBanner
from losslab.gui.pages.workbench.examples import ExamplesPanel
from losslab.gui.pages.workbench.formula import FormulaStrip
from losslab.gui.pages.workbench.hinge import HingePanel
from losslab.gui.pages.workbench.jiggle import JigglePanel
from losslab.gui.pages.workbench.margins import MarginsPanel
from losslab.gui.pages.workbench.origin import OriginPanel
from losslab.gui.pages.workbench.pieces import PiecesPanel
from losslab.gui.pages.workbench.probabilities import ProbabilitiesPanel
from losslab.gui.pages.workbench.product import ProductPanel
from losslab.gui.pages.workbench.shares import SharesPanel
from losslab.gui.pages.workbench.slopes import SlopesPanel
from losslab.gui.pages.workbench.weight_axis import WeightAxis
from losslab.gui.panels.arrangement import beside, leaves, stacked
from losslab.gui.panels.descent_controls import DescentControls
from losslab.gui.panels.objective_controls import ObjectiveControls
from losslab.gui.panels.page import Page, Scope
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.scores import ScoresPanel
from losslab.gui.panels.topic import Topic
from losslab.gui.panels.weights import WeightsPanel
from losslab.gui.state.session import Session

LEAST_FOR_NOTES = 450  # unscaled pixels: in a lower page, the pictures of Compare losses need all their room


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
        sheet = self.scores.sheet
        self.probabilities, self.jiggle = ProbabilitiesPanel(sheet), JigglePanel(sheet)
        self.product, self.hinge = (
            ProductPanel(sheet, self.weights.sheet, self.examples.grid.sheet),
            HingePanel(sheet),
        )
        self.shares, self.slopes = SharesPanel(store), SlopesPanel(store)
        self.formula, self.origin = FormulaStrip(store), OriginPanel(store)
        sections = [self.origin, self.scores, self.weights, self.examples, self.objective, self.shares, self.slopes]
        pictures = [self.product, self.hinge, self.pieces, self.bowl, self.probabilities, self.jiggle]
        self.fits = Fits(store, session.worker, self)
        self.banner, self.margins = LossesBanner(store, self.fits), MarginsPanel(store)
        self.boundaries = BoundariesPanel(store, self.fits)
        self.curves, self.outlier = CurveControls(store), OutlierControls(store)
        sections += [self.curves, self.outlier]
        pictures += [self.banner, self.margins, self.boundaries]
        self.compose(sections, pictures, self._topics(), self.descent, self.formula)
        self.axis.moved.connect(self.refresh)
        self.fits.arrived.connect(self._follow)

    def _topics(self) -> list[Topic]:
        four = stacked(beside(self.pieces, self.bowl), beside(self.probabilities, self.jiggle), shares=(10, 11))
        return [
            Topic(
                "all-four",
                self.tr("All four"),
                first_example,
                stacked(beside(self.side, four, shares=(0, 1)), self.formula, shares=(1, 0)),
                controls=[self.origin, self.scores, self.weights, self.examples, self.objective],
                folded=["margin", "penalty", "scaling", "gradients", "temperature"],
                foot=self.descent,
                summary=self.tr("A loss says how bad the scores are. Drag a score."),
                least_room=(1080, 620),
            ),
            Topic(
                "scores-to-loss",
                self.tr("Scores to loss"),
                hinge_example,
                beside(stacked(self.product, self.hinge, shares=(2, 3)), self.side, shares=(1, 0)),
                self.hinge,
                controls=[self.origin, self.scores, self.weights, self.examples, self.objective],
                folded=["loss", "penalty", "scaling", "gradients"],
                least_room=(0, 500),
            ),
            Topic(
                "pieces-and-bowl",
                self.tr("Pieces and bowl"),
                first_example,
                beside(self.pieces, self.bowl, self.side, shares=(6, 5, 0)),
                self.pieces,
                controls=[self.origin, self.weights, self.scores, self.objective],
                more=[self.examples],
                folded=["penalty", "scaling"],
                foot=self.descent,
                least_room=(1000, 0),
            ),
            Topic(
                "softmax",
                self.tr("Softmax"),
                softmax_example,
                beside(self.probabilities, self.side, shares=(1, 0)),
                self.probabilities,
                controls=[self.origin, self.scores, self.shares],
                more=[self.weights, self.objective],
                foot=self.descent,
                folded=["step-size"],
            ),
            Topic(
                "jiggle",
                self.tr("Jiggle"),
                first_example,
                beside(self.jiggle, self.side, shares=(1, 0)),
                self.jiggle,
                controls=[self.origin, self.scores, self.objective, self.slopes],
                more=[self.weights],
                folded=["loss", "penalty", "step-size"],
                foot=self.descent,
            ),
            Topic(
                "compare-losses",
                self.tr("Compare losses"),
                outlier_example,
                stacked(self.banner, beside(self.margins, self.boundaries), self.side, shares=(0, 1, 0)),
                self.banner,
                controls=[self.curves, self.outlier],
                more=[self.objective, self.descent],
                columns=2,
            ),
        ]

    def suits(self, panel: Panel) -> bool:
        if panel is self.boundaries:
            return not no_boundaries(self.store.scene)
        return panel is not self.origin or bool(self.store.scene.data or self.store.scene.kind.says.last_layer_note)

    def refresh(self) -> None:
        self.axis.refresh()
        self.scores.sheet.follow()
        rows = 2 * len(self.store.scene.examples) + len(self.store.scene.classes)
        # The height of the rest of the side card:
        others = 540 if self.more.unfolded else 330 if self.topic.lead is self.hinge else 450
        self.examples.use_room(self.height() >= theme_of(self).px(others + 35 * rows))
        for note in (self.margins.hint, self.boundaries.hint, self.boundaries.tally):
            note.setVisible(self.height() >= theme_of(self).px(LEAST_FOR_NOTES) or self.scope != Scope())
        self.weights.plotted = bool(self.scope.only) or self.bowl in leaves(self.topic.plan)
        super().refresh()

    def fitting_side_width(self) -> int:
        """Widen the side for many classes, as far as the plots can spare the room."""
        if self.scores.pictured:
            return super().fitting_side_width()
        spare = min(self.width() - theme_of(self).px(790), round(0.46 * self.width()))
        return max(super().fitting_side_width(), min(self.scores.grid.full_width() + 28, spare))
