"""The selected picture through each kind of features, and how well a linear classifier does on each."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt

from losslab.core.base.files import Row
from losslab.core.base.numerals import percent
from losslab.core.data.feature_images import FeatureImage, feature_image
from losslab.core.data.features import FEATURES
from losslab.core.scene import layers, recipes
from losslab.core.scene.scene import Scene
from losslab.core.training import fit, metrics
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.controls import button
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.pictures import draw_picture
from losslab.gui.kit.spoken import told
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import blend
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Panel
from losslab.gui.state.session import Session
from losslab.gui.state.worker import Task

LANE = "compare"


class FeaturesPanel(Panel):
    key = "features"

    def __init__(self, session: Session) -> None:
        super().__init__(session.store, "", framed=False)
        self._session = session
        self.title.setText(self.tr("Features"))
        self.compare = button("", self._toggle, "small", self.tr("Train once on each kind of features"))
        self.tools.addWidget(self.compare)
        self.canvas = Canvas(self._draw, height=170, least=112)
        self.canvas.picked.connect(self._adopt)
        self.canvas.setCursor(Qt.CursorShape.PointingHandCursor)
        self.canvas.navigation.walk(self._name_of)
        self.body.addWidget(self.canvas)
        self._trained: dict[str, Scene] = {}
        self._images: dict[str, FeatureImage] = {}
        self._ran_on: object = None
        self._shown: object = None

    def _toggle(self) -> None:
        if self._session.worker.busy(LANE):
            self._session.worker.cancel(LANE)
            self._follow_job()
        else:
            self._compare()

    def _compare(self) -> None:
        scene, keys = self.scene, list(self._images)

        def job(task: Task) -> None:
            trained: dict[str, Scene] = {}
            for key in keys:
                start = layers.started(recipes.with_features(scene, key, lambda _: task.check_cancelled()))
                trained[key] = metrics.with_end_records(start, fit.fit(start, lambda _: task.check_cancelled()).scene)
                task.publish(dict(trained))

        self._session.worker.submit(LANE, job, self._take, self._session.reporting(self._follow_job))
        self._take({})

    def _take(self, trained: dict[str, Scene]) -> None:
        self._trained = trained
        self._follow_job()

    def _follow_job(self) -> None:
        self._shown = None
        if self.scene.data:
            self.refresh()

    def _adopt(self, key: str) -> None:
        if self.scene.data and key == self.scene.data.pipeline.features and self.scene.run.steps:
            return
        if key in self._trained:
            self._session.runner.stop()
            self.store.attempt(self.tr("the features"), lambda _: self._trained[key])
        else:
            self._session.prepare(partial(recipes.with_features, features=key))

    def refresh(self) -> None:
        scene = self.scene
        assert scene.data and scene.examples.rows is not None
        dataset, row = scene.data.dataset, int(scene.examples.rows[scene.view.example])
        optimizer = scene.optimizer
        basis = (
            dataset,
            scene.model_kind,
            scene.data.pipeline.split,
            scene.objective.L,
            scene.objective.R,
            optimizer.method,
            optimizer.batch,
        )
        if basis != self._ran_on:
            self._session.worker.cancel(LANE)
            self._ran_on, self._trained, self._shown = basis, {}, None
        if (shown := (scene.data, row)) == self._shown:
            return
        self._shown, self._images = shown, {}
        if dataset.has_pictures:
            picture = scene.data.pictures(np.array([row]))
            self._images["pixels"] = picture[0]
            for key, kind in FEATURES.items():
                if kind.parts and not kind.objection(dataset):
                    values = np.concatenate([part.extract(picture)[0] for part in kind.parts])
                    self._images[key] = feature_image(values, key, picture.shape[1:])
        self.canvas.setVisible(dataset.has_pictures)
        validating = len(scene.data.parts.validation) > 0
        self.compare.setEnabled(dataset.has_pictures and validating)
        self.compare.setText(self.tr("Stop") if self._session.worker.busy(LANE) else self.tr("Compare"))
        if not dataset.has_pictures:
            self.hint.say(self.tr("HOG and hue need pictures. This is a table, so its columns are the features."))
        elif not validating:
            self.hint.say(self.tr("There are no validation examples to choose by."))
        elif self._trained or self._session.worker.busy(LANE):
            self.hint.say(self.tr("Validation accuracy on each. Click to adopt."))
        else:
            self.hint.say(self.tr("Click one to use it. Compare fills in each “?”."))
        self.hint.shrink()
        self.canvas.update()

    def _accuracy(self, key: str) -> float | None:
        return self._trained[key].run.history[-1].validation_accuracy if key in self._trained else None

    def _name_of(self, key: str) -> str:
        name, accuracy = worded(FEATURES[key].title), self._accuracy(key)
        if self.scene.data and key == self.scene.data.pipeline.features:
            name = self.tr("{name} (in use)").format(name=name)
        return told(name, self.tr("not compared yet") if accuracy is None else percent(accuracy))

    def _draw(self, painter: Sketch) -> None:
        if self._images:
            pitch = painter.bounds.width() / len(FEATURES)
            for place, key in enumerate(FEATURES):
                self._draw_column(painter, QRectF(place * pitch, 2, pitch, painter.bounds.height() - 2), key)

    def _draw_column(self, painter: Sketch, box: QRectF, key: str) -> None:
        theme, colors, x = painter.theme, painter.colors, box.center().x()
        side = min(box.width() - theme.px(8), box.height() * 0.47)
        frame = QRectF(x - side / 2, box.top() + theme.px(4), side, side)
        if self.scene.data and key == self.scene.data.pipeline.features:
            painter.box(box, colors.wash)
        title = worded(FEATURES[key].title)
        painter.text(
            x, frame.bottom() + theme.px(10), title, theme.small.fitted(title, box.width()), colors.text, CENTRE
        )
        if key not in self._images:
            painter.box(frame, colors.page)
            lines = theme.tiny.wrapped(self.tr("no hue in grey"), side - 4)
            for index, line in enumerate(lines):
                y = frame.center().y() + (index - (len(lines) - 1) / 2) * theme.px(13)
                painter.text(x, y, line, theme.tiny, colors.muted, CENTRE)
            return
        draw_picture(painter, frame, self._images[key], smooth=key != "pixels")
        painter.spot(box, key)
        floor, room = box.bottom() - theme.px(4), box.bottom() - frame.bottom() - theme.px(40)
        if (accuracy := self._accuracy(key)) is None:
            text = "…" if self._session.worker.busy(LANE) else "?"
            painter.text(x, floor - room / 2, text, theme.large, colors.muted, CENTRE)
            return
        height = room * accuracy / (max(self._accuracy(each) or 0 for each in self._trained) or 1)
        painter.qt.fillRect(
            QRectF(x - side / 3, floor - height, side * 2 / 3, height), blend(colors.accent, colors.card, 0.7)
        )
        painter.text(x, floor - height - theme.px(8), percent(accuracy), theme.small_bold, colors.text, CENTRE)

    def numbers(self) -> list[Row]:
        heading: Row = [self.tr("features"), self.tr("validation accuracy")]
        return [heading, *((key, self._accuracy(key) or 0.0) for key in self._trained)]
