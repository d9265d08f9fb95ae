"""The points, over what the scene's own weights make of the plane."""

from losslab.core.analysis.classifier import headlines, moves
from losslab.core.analysis.classifier.plane import verdicts_of
from losslab.core.analysis.classifier.regions import Regions
from losslab.core.analysis.classifier.tethers import tethers_of
from losslab.core.analysis.underflow import loss_text, total_text
from losslab.core.base.numerals import fixed
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import row
from losslab.gui.kit.words import worded
from losslab.gui.pages.classifier.board import Board
from losslab.gui.pages.classifier.frame import Frame
from losslab.gui.pages.classifier.recall import RecallNote
from losslab.gui.pages.classifier.region_map import RegionMap
from losslab.gui.state import runner
from losslab.gui.state.session import Session


class PlanePanel(Board):
    key = "plane"

    def __init__(self, session: Session, frame: Frame) -> None:
        super().__init__(session.store, frame, "")
        self.title.setText(self.tr("Decision regions"))
        self.plot.setAccessibleName(self.title.text())
        self.region_map = RegionMap(self.store, session.worker, "classifier-plane", self.plot.redraw)
        self.switches = {
            name: self.view_switch(name, text, tip, "classifier")
            for name, text, tip in (
                ("probabilities", self.tr("Probabilities"), self.tr("Shade by the softmax of the scores")),
                ("arrows", self.tr("Arrows"), self.tr("Show each class's weights, and where its score is zero")),
                ("margins", self.tr("Margins"), self.tr("Show where each class's points clear the margin")),
            )
        }
        self._worker, self.summary, self.recall = session.worker, Note(), RecallNote()
        for each in self.switches.values():  # the headline needs the whole of the title line
            self.tools.removeWidget(each)
        self.body.addLayout(row(self.summary, *self.switches.values(), spacing=4))
        self.body.addWidget(self.recall)

    def subject(self) -> object:
        """The picture owes nothing to the penalty or the optimizer."""
        scene, store = self.scene, self.store
        model = scene.raw_examples, scene.model, scene.transform, scene.classes, scene.objective.L
        view = scene.views.classifier, scene.view, self.frame.plane, self.frame.box, self.plot.size()
        return model, view, store.document, store.dragging, store.running and self._worker.busy(runner.LANE)

    def follow(self) -> None:
        super().follow()
        self._sum_up()

    def refresh(self) -> None:
        scene, linear = self.scene, self.scene.inputs is None
        self.show_plane(verdicts := verdicts_of(scene))
        self.recall.tell(scene, verdicts)
        self.tethers = tethers_of(scene, self.frame.plane, verdicts)
        self.headline.say(worded(headlines.of_boundaries(scene, verdicts)))
        self.region_map.follow(scene, self.frame.plane, self.plot.spans)
        self.arrows.follow(self.frame.plane if linear else None, self.plot.spans, scene.views.classifier.arrows)
        self.switches["arrows"].setVisible(linear)
        self.switches["margins"].setVisible(scene.objective.L.has_margin)
        self._sum_up()

    def _sum_up(self) -> None:
        scene, result = self.scene, self.scene.result
        if (scene.W[0] == scene.W).all() and (scene.b[0] == scene.b).all():
            self.hint.say(self.tr("All the scores are tied, and a tie goes to the first class."))
        elif not moves.is_editable(scene):
            self.hint.say(self.tr("Click a point to see its loss, or press Run."))
        elif self.arrows.shown:
            self.hint.say(
                self.tr("Drag a point, an arrow or its line. Double-click to add a point; right-click for more.")
            )
        elif self.leading and not scene.kind.has_templates and scene.run.trail:
            self.hint.say(self.tr("Press Reset and then Run to watch the hidden units learn, or drag a point."))
        elif self.leading and scene.inputs is None:
            self.hint.say(
                self.tr("The class with the top score wins each region. Drag a point across a boundary, or press Run.")
            )
        else:
            self.hint.say(self.tr("Drag a point. Double-click to add one; right-click for more."))
        if scene.objective.penalized:
            text = self.tr("{right} of {count} right · data loss {loss} + penalty {penalty} = {total}")
        else:
            text = self.tr("{right} of {count} right · loss {loss}")
        text = text.format(
            right=f"{self.verdicts.right if self.verdicts else 0:,}",
            count=f"{len(scene.raw_examples):,}",
            loss=loss_text(scene),
            penalty=fixed(result.penalty),
            total=total_text(scene),
        )
        self.summary.say(text, strong=True)

    def regions(self) -> Regions | None:
        return self.region_map.regions

    def paint_ground(self, chart: Chart) -> None:
        self.region_map.paint(chart, self.margins)

    def key_lines(self) -> list[tuple[str, int | None, bool]]:
        lines: list[tuple[str, int | None, bool]] = [(self.tr("boundary"), None, False)]
        if self.arrows.shown:
            lines.append((self.tr("score = 0"), 0, False))
        if len(self.tethers.examples) or (self.scene.views.classifier.margins and self.scene.objective.L.has_margin):
            lines.append((self.tr("margin"), 0, True))
        return lines
