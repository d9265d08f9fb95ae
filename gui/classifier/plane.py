"""The points, over what the scene's own weights make of the plane."""

from losslab.core.classifier.plane import verdicts_of
from losslab.core.losses import Hinge
from losslab.core.numerals import fixed
from losslab.gui.classifier.board import Board
from losslab.gui.classifier.frame import Frame
from losslab.gui.classifier.terrain import Terrain
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.chart import Chart
from losslab.gui.session import Session


class PlanePanel(Board):
    key = "plane"

    def __init__(self, session: Session, frame: Frame) -> None:
        super().__init__(session.store, frame, "")
        self.title.setText(self.tr("Decision regions"))
        self.plot.setAccessibleName(self.title.text())
        self.terrain = Terrain(self.store, session.worker, "classifier-plane", self.plot.redraw)
        self.switches = {
            name: self.view_switch(name, text, tip, "classifier")
            for name, text, tip in (
                ("probabilities", self.tr("Probabilities"), self.tr("Shade by the softmax of the scores")),
                ("arrows", self.tr("Arrows"), self.tr("Show each class's weights, and where its score is zero")),
                ("margins", self.tr("Margins"), self.tr("Show where each class's points have no hinge loss")),
            )
        }
        self.summary = Note()
        self.body.insertWidget(2, self.summary)

    def refresh(self) -> None:
        scene, verdicts = self.scene, verdicts_of(self.scene)
        linear, result = scene.inputs is None, scene.result
        self.show_plane(verdicts)
        self.terrain.follow(scene, self.frame.plane, self.plot.spans)
        self.arrows.follow(self.frame.plane if linear and scene.classifier.arrows else None, self.plot.spans)
        self.switches["arrows"].setVisible(linear)
        self.switches["margins"].setVisible(isinstance(scene.objective.L, Hinge))
        self.hint.say(
            self.tr("Drag a point, an arrow or its line. Double-click to add a point; right-click for more.")
            if self.arrows.shown
            else self.tr("Drag a point. Double-click to add one; right-click for more.")
        )
        text = self.tr("{right} of {count} right · data loss {loss} + penalty {penalty} = {total}").format(
            right=verdicts.right,
            count=len(scene.own),
            loss=fixed(result.data_loss, 3),
            penalty=fixed(result.penalty, 3),
            total=fixed(result.total, 3),
        )
        self.summary.say(text, strong=True)

    def paint_ground(self, chart: Chart) -> None:
        self.terrain.paint(chart, self.scene.classifier.margins)

    def key_lines(self) -> list[tuple[str, int | None, bool]]:
        lines: list[tuple[str, int | None, bool]] = [(self.tr("boundary"), None, False)]
        if self.arrows.shown:
            lines.append((self.tr("score = 0"), 0, False))
        if self.scene.classifier.margins and isinstance(self.scene.objective.L, Hinge):
            lines.append((self.tr("margin"), 0, True))
        return lines
