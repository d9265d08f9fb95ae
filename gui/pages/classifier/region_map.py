"""What lies under the points: regions or probabilities, borders and margins."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QCoreApplication, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath

from losslab.core.analysis.classifier.plane import Box, Plane
from losslab.core.analysis.classifier.regions import Regions, ScoreGrid, linear_regions, score_grid, traced_regions
from losslab.core.base.arrays import Floats
from losslab.core.scene.scene import Scene
from losslab.gui.kit.bands import paint_bands
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.plane_plot import paint_lines
from losslab.gui.kit.polygons import polygon_of
from losslab.gui.kit.theme import Theme, blend, faded
from losslab.gui.state import runner
from losslab.gui.state.latest import Latest
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker

COARSE, FINE = 48, 200  # points along each side of a grid
FRAME_WORK = 150_000  # how many numbers a grid may work out within a frame
STRONGEST, SHADES = 0.45, 16  # the tint of a certain class, and the steps up to it in a figure
REST_SECONDS = 0.05  # refining between the moves of a pan would only slow it


@dataclass(frozen=True, eq=False)
class RegionData:
    regions: Regions
    grid: ScoreGrid | None


class RegionMap:
    """A linear model's regions are exact. Any other's are coarse at once, and fine when the scene holds still."""

    def __init__(self, store: Store, worker: Worker, lane: str, ready: Callable[[], None]) -> None:
        self._store, self._worker = store, worker
        self._latest = Latest[RegionData](lane, store, worker, ready, delay=REST_SECONDS)

    def follow(self, model: Scene, plane: Plane, box: Box) -> None:
        """`model` is the scene whose weights, transform and loss are drawn."""
        shaded = model.views.classifier.probabilities
        work = len(plane.origin) + sum(model.W.shape) + sum(W.size for W in model.model.weights[:-1]) / 8
        self._latest.follow(
            (model.model, plane, box, model.transform, model.objective.L, shaded),
            partial(_region_data, model, plane, box, FINE),
            cheap=model.inputs is None and not shaded,
            coarse=lambda: _region_data(model, plane, box, int(np.clip(np.sqrt(FRAME_WORK / work), 6, COARSE))),
            wait=self._store.dragging or (self._store.running and self._worker.busy(runner.LANE)),
        )

    @property
    def data(self) -> RegionData | None:
        return self._latest.result

    @property
    def regions(self) -> Regions | None:
        return self.data.regions if self.data else None

    def paint(self, chart: Chart, margins: Container[int]) -> None:
        if self.data is None:
            return
        chart.qt.setClipRect(chart.area.toRect())
        if self.data.grid:
            _shade(chart, self.data.grid)
        paint_regions(chart, self.data.regions, margins, filled=not self.data.grid)


def _region_data(
    model: Scene, plane: Plane, box: Box, side: int, check_cancelled: Callable[[], None] = lambda: None
) -> RegionData:
    shaded, loss = model.views.classifier.probabilities, model.objective.L
    scored = partial(score_grid, lambda places: model.scores_at(plane.lift(places)), box, side, check_cancelled)
    if model.inputs is None:
        return RegionData(linear_regions(*plane.restrict(model.W, model.b), box, loss), scored() if shaded else None)
    grid = scored()
    return RegionData(traced_regions(grid, loss), grid if shaded else None)


def paint_regions(chart: Chart, regions: Regions, margins: Container[int], filled: bool = True) -> None:
    """`margins` holds the classes whose margin is drawn."""
    colors, qt = chart.colors, chart.qt
    qt.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # the borders cover the steps
    qt.setPen(Qt.PenStyle.NoPen)
    for klass, outlines in enumerate(regions.areas if filled else []):
        path = QPainterPath()
        for outline in outlines:
            path.addPolygon(polygon_of(chart.px(outline[:, 0]), chart.py(outline[:, 1])))
        qt.fillPath(path, blend(colors.of(klass), colors.card, 0.17))
    qt.setRenderHint(QPainter.RenderHint.Antialiasing)
    for klass, lines in enumerate(regions.margins):
        paint_lines(chart, lines if klass in margins else [], colors.of(klass), dashed=True)
    paint_lines(chart, regions.borders, faded(colors.text, 0.85), 1.6)


def name_regions(chart: Chart, homes: dict[int, Floats], classes: tuple[str, ...], taken: Floats) -> None:
    """Write in each region whose it is, so that colour does not stand alone."""
    theme, type_ = chart.theme, chart.theme.small
    xs, ys = chart.px(taken[:, 0]), chart.py(taken[:, 1])
    for klass, (x, y) in homes.items():
        name = brief_name(theme, classes[klass])
        for text in (QCoreApplication.translate("RegionMap", "{name} wins").format(name=name), name):
            box = QRectF(0, 0, type_.width(text) + theme.px(26), type_.height + theme.px(4))
            box.moveCenter(QPointF(chart.px(x), chart.py(y)))
            box.moveLeft(min(max(box.left(), chart.area.left()), chart.area.right() - box.width()))
            if not ((abs(xs - box.center().x()) < box.width() / 2) & (abs(ys - box.center().y()) < box.height())).any():
                break  # or else the name alone, which is shorter
        if chart.area.contains(box):
            chart.box(box, faded(chart.colors.card, 0.7), radius=9)
            chart.name(box.center().x(), chart.py(y), text, type_, klass, box.width(), CENTRE)
            for across in np.linspace(box.left() + box.height() / 2, box.right() - box.height() / 2, 3):
                chart.keep_clear(chart.data_at(QPointF(across, 0))[0], y, 9)


def brief_name(theme: Theme, name: str) -> str:
    return theme.small_bold.elided(name, theme.px(90))


def _shade(chart: Chart, grid: ScoreGrid) -> None:
    if not chart.on_screen:
        p, colors, shares = grid.probabilities, chart.colors, np.arange(1, SHADES) / SHADES
        for klass, lead in enumerate((p - 1 / len(p)) / (1 - 1 / len(p)) * (p == p.max(axis=0))):
            tints = (blend(colors.of(klass), colors.card, STRONGEST * share) for share in shares)
            bands = zip(shares - 0.5 / SHADES, tints, strict=True)
            paint_bands(chart, chart.px(grid.across), chart.py(grid.up), lead, bands)
        return
    across, up = ((1.5 * at[0] - at[1] / 2, 1.5 * at[-1] - at[-2] / 2) for at in (grid.across, grid.up))
    chart.picture(_shades(grid, chart.theme), across, up)


@lru_cache(maxsize=2)
def _shades(grid: ScoreGrid, theme: Theme) -> QImage:
    """Tint each place with its likeliest class: not at all when all are alike, and fully when it is certain."""
    p, colors = grid.probabilities[:, ::-1], theme.colors
    tints = np.array([colors.of(klass).getRgb() for klass in range(len(p))], float)
    card, lead = np.array(colors.card.getRgb(), float), (p.max(axis=0) - 1 / len(p)) / (1 - 1 / len(p))
    pixels = (card + STRONGEST * lead[:, :, None] * (np.tensordot(p, tints, (0, 0)) - card)).round().astype(np.uint8)
    image = QImage(pixels.tobytes(), len(grid.across), len(grid.up), QImage.Format.Format_RGBX8888)
    return image.convertedTo(QImage.Format.Format_RGB32)
