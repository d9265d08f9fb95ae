"""Some pictures through each kind of features, and how well the same classifier does on each."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt

from losslab.core.analysis.images.examples import without_pictures
from losslab.core.analysis.images.headlines import features_headline
from losslab.core.base.files import Row
from losslab.core.base.numerals import percent
from losslab.core.data.feature_images import FeatureImage, feature_image
from losslab.core.data.features import FEATURES
from losslab.core.data.pipeline import Prepared
from losslab.core.data.reading import GENERATED
from losslab.core.scene import layers, recipes
from losslab.core.scene.scene import Scene
from losslab.core.scene.tuning import usual_lambda
from losslab.core.training import fit, metrics
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.controls import button
from losslab.gui.kit.painter import CENTRE, RIGHT
from losslab.gui.kit.pictures import draw_picture, rows_in
from losslab.gui.kit.spoken import told
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import blend
from losslab.gui.kit.words import worded
from losslab.gui.pages.images.controller import adopted, starts_unasked
from losslab.gui.panels.panel import Panel
from losslab.gui.state.latest import CancelCheck, Latest
from losslab.gui.state.session import Session

MOST_PICTURES = 4


def _train_on_each(scene: Scene, keys: list[str], check_cancelled: CancelCheck) -> Iterator[dict[str, Scene]]:
    trained: dict[str, Scene] = {}
    for key in keys:
        start = layers.started(recipes.with_features(scene, key, lambda _: check_cancelled()))
        trained[key] = metrics.with_end_records(start, fit.fit(start, lambda _: check_cancelled()).scene)
        yield dict(trained)


def _recipe(scene: Scene, data: Prepared) -> object:
    """Return what the accuracies depend on. Settings that follow the features are left out, so adopting keeps them."""
    objective, optimizer = scene.objective, scene.optimizer
    own_lambda = None if objective.lambda_ == usual_lambda(data, scene.kind) else objective.lambda_
    if optimizer.automatic:
        optimizer = replace(optimizer, step_size=1.0, iterations=0, spread=0)
    split, model = (data.pipeline.split, data.split_checksum), (scene.model_kind, layers.switches_of(scene.model))
    return data.dataset, split, model, objective.L, objective.R, own_lambda, optimizer, scene.seed


class FeaturesPanel(Panel):
    key = "features"

    def __init__(self, session: Session) -> None:
        super().__init__(session.store, "")
        self._session = session
        self.title.setText(self.tr("Features"))
        self.compare = button("", self._toggle, "small", self.tr("Train once on each kind of features"))
        self.tools.addWidget(self.compare)
        self.canvas = Canvas(self._draw)
        self.canvas.grows = True
        self.canvas.picked.connect(self._adopt)
        self.canvas.setCursor(Qt.CursorShape.PointingHandCursor)
        self.canvas.navigation.walk(self._name_of)
        self.body.addWidget(self.canvas, 1)
        self._comparison = Latest[dict[str, Scene]](
            "compare", self.store, session.worker, self._show, on_end=session.reporting(self._show)
        )
        self._images: dict[str, list[FeatureImage]] = {}
        self._sizes: dict[str, int] = {}
        self._labels: list[int] = []
        self._pictured: object = None
        self.bands: dict[str, QRectF] = {}

    @property
    def _trained(self) -> dict[str, Scene]:
        return self._comparison.result or {}

    @property
    def _accuracies(self) -> dict[str, float]:
        return {key: scene.run.history[-1].validation_accuracy or 0.0 for key, scene in self._trained.items()}

    def _toggle(self) -> None:
        if self._comparison.busy:
            self._comparison.stop()
        else:
            self._comparison.result = None
            self._comparison.start(partial(_train_on_each, self.scene, list(self._images)))
        self._show()

    def _adopt(self, key: str) -> None:
        if self.scene.data and key == self.scene.data.pipeline.features and self.scene.run.steps:
            return
        if key in self._trained:
            self._session.runner.stop()
            self.store.attempt(self.tr("the features"), partial(adopted, self._trained[key]))
        else:
            self._session.prepare(partial(recipes.with_features, features=key))

    def refresh(self) -> None:
        scene, data = self.scene, self.scene.data
        assert data and scene.examples.rows is not None
        row = int(scene.examples.rows[scene.view.example])
        if (pictured := (data.dataset, data.pipeline.split, row)) != self._pictured:
            self._pictured, self._images = pictured, {}
            if data.dataset.has_pictures:
                self._extract(data, row)
        job = partial(_train_on_each, scene, list(self._images))
        self._comparison.follow(_recipe(scene, data), job, wait=not (self._images and starts_unasked(self)))
        self._show()

    def _extract(self, data: Prepared, selected: int) -> None:
        """Take the features of the selected picture, and of one from each of some other classes."""
        train, y = data.watched.train, data.dataset.y
        firsts = train[np.unique(y[train], return_index=True)[1]]
        rows = np.array([selected, *firsts[y[firsts] != y[selected]]][:MOST_PICTURES])
        pictures, self._labels = data.pictures(rows), y[rows].tolist()
        self._images["pixels"], self._sizes["pixels"] = list(pictures), pictures[0].size
        for key, kind in FEATURES.items():
            if kind.parts and not kind.objection(data.dataset):
                values = np.hstack([part.extract(pictures) for part in kind.parts])
                self._images[key] = [feature_image(each, key, pictures.shape[1:]) for each in values]
                self._sizes[key] = values.shape[1]

    def _show(self) -> None:
        if (data := self.scene.data) is None:
            return
        validating, busy = len(data.parts.validation) > 0, self._comparison.busy
        objection = without_pictures(self.scene)
        self.compare.setEnabled(validating and not objection)
        self.compare.setText(self.tr("Stop") if busy else self.tr("Compare"))
        self.headline.say(worded(features_headline(self._accuracies)))
        if not data.dataset.has_pictures:
            self.hint.say(self.tr("HOG and hue need pictures. This is a table, so its columns are the features."))
        elif objection:
            self.hint.say(worded(objection))
        elif not validating:
            self.hint.say(self.tr("There are no validation examples to choose by."))
        elif not (self._trained or busy):
            self.hint.say(self.tr("Click one to use it. Compare fills in each “?”."))
        elif "hue" in self._images and self.leading and data.dataset.source.name in GENERATED:
            self.hint.say(
                self.tr(
                    "The stripes lie anywhere, so no pixel tells their direction. "
                    "HOG (histograms of oriented gradients) sees which way edges run, and hue sees colours. "
                    "Warm stripes are brighter, which gives HOG a clue to the colour too. Drag Noise."
                )
            )
        elif "hue" in self._images:
            self.hint.say(
                self.tr(
                    "HOG (histograms of oriented gradients) sees which way edges run, and hue sees colours. "
                    "Click a row."
                )
            )
        else:
            self.hint.say(self.tr("HOG sees which way edges run. Grey pictures have no hue. Click a row to use it."))
        self.canvas.update()

    def _name_of(self, key: str) -> str:
        name, accuracy = worded(FEATURES[key].title), self._accuracies.get(key)
        if self.scene.data and key == self.scene.data.pipeline.features:
            name = self.tr("{name} (in use)").format(name=name)
        return told(name, self.tr("not compared yet") if accuracy is None else percent(accuracy))

    def _draw(self, painter: Sketch) -> None:
        if not self._images or self.scene.data is None:
            return
        theme, colors, width, head = painter.theme, painter.colors, painter.bounds.width(), painter.theme.px(22)
        bands = rows_in(painter.bounds.adjusted(0, head, 0, 0), len(self._images))
        self.bands, left = dict(zip(self._images, bands, strict=True)), theme.px(104)
        pitch = min(0.64 * (width - left) / len(self._labels), max(bands[0].height(), theme.px(130)))
        side, bars = max(8.0, min(pitch, bands[0].height()) - theme.px(6)), left + pitch * len(self._labels)
        for place, klass in enumerate(self._labels):
            x = left + (place + 0.5) * pitch
            name = self.scene.classes[klass]
            painter.name(x, head / 2, name, theme.small.fitted(name, pitch - theme.px(16)), klass, pitch, CENTRE)
        painter.text(bars + theme.px(12), head / 2, self.tr("validation accuracy"), theme.small, colors.muted)
        for key, band in self.bands.items():
            y = band.center().y()
            if key == self.scene.data.pipeline.features and not theme.figure:
                painter.box(band, colors.wash)
            painter.text(theme.px(8), y - theme.px(9), worded(FEATURES[key].title), theme.large_bold, colors.text)
            size = self.tr("{count} numbers").format(count=f"{self._sizes[key]:,}")
            painter.text(theme.px(8), y + theme.px(10), size, theme.small, colors.muted)
            for place, image in enumerate(self._images[key]):
                frame = QRectF(left + (place + 0.5) * pitch - side / 2, y - side / 2, side, side)
                draw_picture(painter, frame, image, smooth=key != "pixels")
            self._draw_accuracy(painter, band.adjusted(bars + theme.px(12), 0, -theme.px(8), 0), key)
            painter.spot(band, key)

    def _draw_accuracy(self, painter: Sketch, box: QRectF, key: str) -> None:
        theme, colors, accuracies, y = painter.theme, painter.colors, self._accuracies, box.center().y()
        height = min(0.5 * box.height(), theme.px(34))
        track = QRectF(box.left(), y - height / 2, max(1.0, box.width() - theme.px(64)), height)
        painter.qt.fillRect(track, colors.border)
        if key not in accuracies:
            painter.text(box.right(), y, "…" if self._comparison.busy else "?", theme.large, colors.muted, RIGHT)
            return
        track.setWidth(track.width() * accuracies[key])
        best = accuracies[key] == max(accuracies.values())
        painter.qt.fillRect(track, blend(colors.accent, colors.card, 1 if best else 0.5))
        painter.text(box.right(), y, percent(accuracies[key]), theme.large_bold, colors.text, RIGHT)

    def numbers(self) -> list[Row]:
        return [[self.tr("features"), self.tr("validation accuracy")], *self._accuracies.items()]
