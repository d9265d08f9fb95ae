"""The decision regions, which give way to one unit's feature while the diagram points at it."""

from PySide6.QtGui import QImage

from losslab.core.analysis.classifier import units
from losslab.core.analysis.classifier.patterns import validation_points
from losslab.core.analysis.classifier.regions import Regions
from losslab.core.analysis.classifier.units import Unit
from losslab.core.base.arrays import Floats
from losslab.core.base.numerals import fixed
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.theme import theme_of
from losslab.gui.pages.classifier.diagram import feature_image, paint_feature
from losslab.gui.pages.classifier.frame import Frame
from losslab.gui.pages.classifier.plane import PlanePanel
from losslab.gui.state.session import Session

TINT = 0.55  # pale enough for the points to stand out


class UnitPlanePanel(PlanePanel):
    def __init__(self, session: Session, frame: Frame) -> None:
        super().__init__(session, frame)
        self._usual_title, self._name = self.title.text(), ""
        self._unit: Unit | None = None
        self.feature: QImage | None = None
        self._unseen: list[tuple[float, float, int]] = []  # the validation points on show, with their classes

    def show_unit(self, unit: Unit | None, name: str) -> None:
        if unit != self._unit:
            self._unit, self._name = unit, name
            self.catch_up()

    def subject(self) -> object:
        return super().subject(), self._unit, self.rings, self.scene.data

    def refresh(self) -> None:
        super().refresh()
        scene, plane, unit = self.scene, self.frame.plane, self._unit
        self._unseen = []
        if scene.views.classifier.validation and (points := validation_points(scene)) is not None:
            self._unseen = list(zip(*plane.flatten(points.x).T.tolist(), points.y.tolist(), strict=True))
        if unit and (values := units.large_map(scene, plane, self.plot.spans, unit)) is not None:
            self._show_feature(values, unit.row if unit.column == len(scene.model.weights) else None)
        else:
            self.feature = None
            self.title.setText(self._usual_title)

    def _show_feature(self, values: Floats, klass: int | None) -> None:
        self._values = values, klass
        self.feature = feature_image(values, klass, theme_of(self).colors, TINT)
        if klass is None:
            text = self.tr("{unit}: from {low} to {high}")
        else:
            text = self.tr("Softmax for {unit}: from {low} to {high}")
        name = theme_of(self).bold.elided(self._name, self.width() / 3)
        self.title.setText(text.format(unit=name, low=fixed(values.min()), high=fixed(values.max())))

    def regions(self) -> Regions | None:
        return super().regions() if self.feature is None else None

    def key_lines(self) -> list[tuple[str, int | None, bool]]:
        return super().key_lines() if self.feature is None else []

    def paint_ground(self, chart: Chart) -> None:
        if self.feature is None:
            super().paint_ground(chart)
        elif chart.on_screen:
            chart.picture(self.feature, *self.plot.spans)
        else:
            paint_feature(chart, chart.area, *self._values, TINT)
        for x, y, klass in self._unseen:
            chart.marker(round(chart.px(x)), round(chart.py(y)), klass, 2.5)
