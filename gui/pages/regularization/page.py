"""The Regularization page: why to prefer some weights, what that does, and how strongly to prefer them."""

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from losslab.core.analysis.regularization import examples, noise
from losslab.core.analysis.regularization.geometry import is_solvable
from losslab.core.analysis.regularization.regions import has_regions
from losslab.core.analysis.regularization.strength import studied
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.scene.scene import Scene
from losslab.gui.kit.canvas import Note
from losslab.gui.pages.regularization.controls import ShapeControls, StrengthControls
from losslab.gui.pages.regularization.doubling import DoublingPanel
from losslab.gui.pages.regularization.fit_plots import CoefficientsPanel, ErrorsPanel
from losslab.gui.pages.regularization.geometry import GeometryPanel
from losslab.gui.pages.regularization.leads import LeadsPanel
from losslab.gui.pages.regularization.lengths import LengthsPanel, has_arrows
from losslab.gui.pages.regularization.noise_controls import NoiseControls, NoiseRunControls
from losslab.gui.pages.regularization.noise_curves import NoiseCurvesPanel
from losslab.gui.pages.regularization.noise_draw import NoiseDrawPanel
from losslab.gui.pages.regularization.overfitting import OverfittingPanel
from losslab.gui.pages.regularization.paths import AccuracyPanel, PathPanel, Tracer
from losslab.gui.pages.regularization.posterior import PosteriorPanel
from losslab.gui.pages.regularization.prior import PriorPanel
from losslab.gui.pages.regularization.regions import RegionsPanel
from losslab.gui.pages.regularization.spread import SpreadPanel
from losslab.gui.pages.regularization.squares import SquaresPanel
from losslab.gui.panels.arrangement import beside, leaves, stacked
from losslab.gui.panels.objective_controls import ObjectiveControls
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.placeholders import Cover
from losslab.gui.panels.side import GROWS
from losslab.gui.panels.topic import Topic
from losslab.gui.state.session import Session


def _unsolvable(scene: Scene) -> Message | None:
    if flaw := scene.objective.flaw:
        return Message("{flaw} No weights can be called the best.", flaw=flaw)
    return None if is_solvable(scene) else Message("This scene's numbers are too large or too small for a penalty.")


def _unvalidated(scene: Scene) -> Message | None:
    if scene.data and len(scene.data.parts.validation):
        return _unsolvable(scene)
    return Message("This scene has no validation split. A data set can have one.")


class NoBowl(Cover):
    def _words(self) -> str:
        return self.tr("This needs a loss that is convex and never negative.")


class RegularizationPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store, worker, self._tracer = session.store, session.worker, Tracer(session, self)
        self.objective, self.preview = ObjectiveControls(store), Note()
        self.objective.body.addWidget(self.preview)
        self.strength, self.shapes, self.spread = StrengthControls(store), ShapeControls(store), SpreadPanel(store)
        self.doubling, self.leads = DoublingPanel(store), LeadsPanel(store)
        self.geometry_panel, self.overfitting = GeometryPanel(store, worker), OverfittingPanel(store)
        self.coefficients, self.errors = CoefficientsPanel(store), ErrorsPanel(store)
        self.path, self.accuracy = PathPanel(session, self._tracer), AccuracyPanel(session, self._tracer)
        self.regions = RegionsPanel(store, self._tracer)
        self.posterior, self.prior = PosteriorPanel(store, worker), PriorPanel(store)
        self.noise, self.noise_run = NoiseControls(store), NoiseRunControls(store)
        self.noise_draw, self.noise_curves = NoiseDrawPanel(store), NoiseCurvesPanel(session)
        self.squares, self.lengths = SquaresPanel(store), LengthsPanel(store)
        self._solvable = True
        self._traced = (self.path, self.accuracy, self.regions)
        self._sceneless = (self.objective, self.spread, self.squares, self.overfitting, self.coefficients, self.errors)
        self._noisy = (self.noise, self.noise_run, self.noise_draw, self.noise_curves)
        self.leads.setProperty(GROWS, True)
        sections = [self.objective, self.strength, self.shapes, self.spread, self.leads, self.noise, self.noise_run]
        pictures = [self.doubling, self.geometry_panel, self.overfitting, self.coefficients, self.errors]
        later = [*self._traced, self.posterior, self.prior, self.noise_draw, self.noise_curves]
        later += [self.squares, self.lengths]
        self.compose(sections, [*pictures, *later], self._topics())

    def _topics(self) -> list[Topic]:
        return [
            Topic(
                "w-and-2w",
                self.tr("W and 2W"),
                examples.zero_loss,
                beside(self.doubling, self.side, shares=(1, 0)),
                self.doubling,
                controls=[self.objective, self.leads],
                folded=["loss", "margin"],
                objection=_unsolvable,
            ),
            Topic(
                "spread-or-sparse",
                self.tr("Spread or sparse"),
                examples.similar_features,
                stacked(self.geometry_panel, self.side, shares=(1, 0)),
                self.geometry_panel,
                controls=[self.strength, self.shapes],
                more=[self.spread, self.objective, self.path, self.accuracy, self.squares, self.lengths],
                columns=3,
                objection=_unsolvable,
            ),
            Topic(
                "overfitting",
                self.tr("Overfitting"),
                examples.noisy_points,
                beside(self.overfitting, stacked(self.coefficients, self.errors), shares=(2, 1)),
                self.overfitting,
            ),
            Topic(
                "choosing-lambda",
                self.tr("Choosing λ"),
                examples.noisy_rings,
                stacked(
                    beside(self.accuracy, stacked(self.regions, self.path), shares=(2, 1)), self.side, shares=(1, 0)
                ),
                self.accuracy,
                controls=[self.objective],
                columns=2,
                folded=["loss", "margin"],
                objection=_unvalidated,
            ),
            Topic(
                "as-a-prior",
                self.tr("As a prior"),
                examples.little_evidence,
                stacked(self.posterior, self.side, shares=(1, 0)),
                self.posterior,
                controls=[self.objective],
                more=[self.prior],
                folded=["loss", "margin"],
                columns=2,
                objection=_unsolvable,
            ),
            Topic(
                "noise",
                self.tr("Noise"),
                examples.garments,
                stacked(beside(self.noise_draw, self.noise_curves, shares=(3, 2)), self.side, shares=(1, 0)),
                self.noise_curves,
                controls=[self.noise, self.noise_run],
                columns=2,
                objection=noise.objection,
                slow=True,
            ),
        ]

    def suits(self, panel: Panel) -> bool:
        if panel is self.regions and not has_regions(self.store.scene):
            return False
        if panel is self.lengths and not has_arrows(self.store.scene):
            return False
        if panel in self._noisy:
            return noise.objection(self.store.scene) is None
        stays = panel in (self.strength, self.shapes) and bool(self.store.scene.objective.flaw)  # and so does More
        return self._solvable or panel in self._sceneless or stays

    def _arrange_topic(self, wanted: list[Panel]) -> None:
        """Pictures that a formula rules out keep their places, so that the controls hold still as it is typed."""
        cards = [each for each in leaves(self.topic.plan) if isinstance(each, Panel) and each not in wanted]
        super()._arrange_topic(wanted + cards * bool(self.store.scene.objective.flaw))

    def _face(self, panel: Panel, framed: bool) -> QWidget:
        if self.suits(panel) or not self.store.scene.objective.flaw:
            return super()._face(panel, framed)
        if panel.title not in self.covers:  # the panel itself is the key of a lesson's cover
            self.covers[panel.title] = NoBowl(self)
        return self.covers[panel.title].standing_for(panel, framed, low=False)

    def refresh(self) -> None:
        objective, self._solvable = self.store.scene.objective, is_solvable(self.store.scene)
        if any(panel in self._traced for panel in self._wanted()):
            self._tracer.refresh()
        else:
            self._tracer.rest()
        text = self.tr("No penalty is chosen. The plots preview L2 at λ = {value}.")
        if objective.flaw:
            text = self.tr("No weights can be called the best, so the plots are left out.")
        elif not self._solvable:
            text = self.tr("This scene's numbers are too large or too small for a penalty, so its plots are left out.")
        self.preview.setVisible(objective.penalty == "none" or not self._solvable)
        self.preview.say(text.format(value=brief(studied(objective).lambda_)), strong=True)
        self.preview.shrink()
        super().refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._tracer.rest()  # a long solve would slow the page that is now on show
