"""The points in their new coordinates, and the morph that takes them there."""

import numpy as np
from PySide6.QtCore import QEasingCurve, QVariantAnimation
from PySide6.QtGui import QHideEvent

from losslab.core.analysis.classifier.morph import Morph, graph_paper, new_plane_of
from losslab.core.analysis.classifier.plane import Box, Plane, box_round, verdicts_of
from losslab.core.analysis.classifier.regions import Lines, Regions, linear_regions
from losslab.core.scene import edits
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import button, row
from losslab.gui.kit.plane_plot import paint_hairlines, paint_lines
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.theme import faded
from losslab.gui.pages.classifier.board import Board
from losslab.gui.pages.classifier.controls import AxisButtons
from losslab.gui.pages.classifier.frame import Frame
from losslab.gui.pages.classifier.region_map import RegionMap, paint_regions
from losslab.gui.panels import export
from losslab.gui.panels.panel import Playable
from losslab.gui.state.session import Session

MORPH_MS = 2200


class TransformedPanel(Board):
    key = "transformed"

    def __init__(self, session: Session, frame: Frame) -> None:
        super().__init__(session.store, frame, "", original=False)
        self.title.setText(self.tr("Transformed"))
        self.plot.setAccessibleName(self.title.text())
        self._region_map = RegionMap(self.store, session.worker, "classifier-morph", self.catch_up)
        self._new = Plane((0, 1), (0.0, 0.0))
        self._box: Box = ((0, 1), (0, 1))
        self._subject: object = None
        self._regions: Regions | None = None
        self._paper: Lines = []
        self._papered: object = None  # what the paper was bent by
        self._borders: Lines = []
        self.axes = AxisButtons(self.store, "new_across", "new_up")
        self.axes.setProperty(export.SCREEN_ONLY, True)
        self.tools.addWidget(self.axes)
        self.morph = self.wired(Setting(self.tr("Morph"), Scale(0, 1, 0.01), self._set_morph))
        self.film = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=MORPH_MS)
        self.film.setEasingCurve(QEasingCurve.Type.InOutSine)
        self.film.valueChanged.connect(lambda share: self._set_morph(round(share, 3)))
        self.play = button(self.tr("▶ Play"), self.film.start, "primary")
        self.morph.dragging.connect(self.film.stop)
        self.store.jumped.connect(self.film.stop)
        self.body.addLayout(row(self.play, self.morph, spacing=10))

    def _set_morph(self, share: float) -> None:
        self.store.select(lambda scene: edits.set_view(scene, "classifier", morph=share))

    def playable(self) -> Playable:
        playing = self.film.state() == self.film.State.Running
        return Playable(self.film.start, lambda: self.film.setCurrentTime(MORPH_MS), playing)

    def hideEvent(self, event: QHideEvent) -> None:
        self.film.stop()

    def refresh(self) -> None:
        scene, frame, view = self.scene, self.frame, self.scene.views.classifier
        subject = (self.store.document, scene.transform, scene.network_input.features, view.new_across, view.new_up)
        if subject != self._subject:
            self._new = new_plane_of(scene)
        if subject != self._subject or not self.store.dragging:
            self._subject, self._box = subject, box_round(self._new.flatten(scene.network_input.x))
        morph = Morph(scene.transform, frame.plane, self._new, view.morph)
        (x0, x1), (y0, y1) = morph.between(np.array(frame.box), np.array(self._box)).tolist()
        self.places, self.verdicts = morph.points(scene.raw_examples.x), verdicts_of(scene)
        self.plot.redraw((x0, x1), (y0, y1))
        self._name_axes(morph)
        self.morph.show_value(view.morph)
        self.axes.show_axes(scene.network_input.features, self._new.axes)

        features = len(scene.network_input.features)
        whole = features <= 2 and scene.kind.has_templates  # this plane is then all that the linear model sees
        arrived = whole and view.morph == 1
        self.arrows.follow(self._new if arrived else None, self.plot.spans, view.arrows)
        if (morph, frame.box) != self._papered:
            self._papered, self._paper = (morph, frame.box), morph.lines(graph_paper(frame.box))
        self._borders, self._regions = [], None
        if arrived:
            self._regions = linear_regions(*self._new.restrict(scene.W, scene.b), self.plot.spans, scene.objective.L)
        else:
            self._region_map.follow(scene, frame.plane, frame.box)
            self._borders = morph.lines(self._region_map.regions.borders if self._region_map.regions else [])
        if whole:
            text = self.tr("In the new coordinates, the same boundary is straight. The faint lines are the old grid.")
            self.hint.say(text)
        elif features <= 2:
            self.hint.say(self.tr("The hidden layer can bend the boundary in the new coordinates too."))
        else:
            text = self.tr("Two of the {count} new features. The old grid and the boundary are carried along.")
            self.hint.say(text.format(count=features))

    def _name_axes(self, morph: Morph) -> None:
        old = [*(self.scene.raw_examples.features[axis] for axis in morph.old.axes), "0"]
        new = [*(self.scene.network_input.features[axis] for axis in morph.new.axes), "0"]
        titles = [
            a if morph.share == 0 else b if morph.share == 1 else f"{a} → {b}" for a, b in zip(old, new, strict=False)
        ]
        self.plot.x_title, self.plot.y_title = map(self.frame.titled, titles[:2])

    def regions(self) -> Regions | None:
        return self._regions

    def paint_ground(self, chart: Chart) -> None:
        if self._regions:
            paint_regions(chart, self._regions, self.margins)
        paint_hairlines(chart, self._paper, faded(chart.colors.muted, 0.25))
        paint_lines(chart, self._borders, faded(chart.colors.text, 0.85), 1.6)
