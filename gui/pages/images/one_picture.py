"""One prediction, explained as picture times template."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.images.explanation import Explanation, explain, explanation_headline
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.data.dataset import Dataset
from losslab.core.data.feature_images import FeatureImage, feature_image
from losslab.core.data.features import FEATURES
from losslab.core.data.pipeline import Prepared
from losslab.core.scene import edits
from losslab.core.scene.scene import Weight
from losslab.gui.kit.canvas import Canvas, Note
from losslab.gui.kit.controls import button
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.pictures import rows_in
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.images.controller import MetricsController
from losslab.gui.pages.images.data_controls import label_of, left_out_of
from losslab.gui.pages.images.example_strip import ExampleStrip
from losslab.gui.pages.images.gallery import open_on_workbench
from losslab.gui.pages.images.products import Pixel, draw_product_table, draw_products, draw_scores
from losslab.gui.pages.images.training_controls import TrainButton
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.signed_pictures import (
    draw_framed,
    in_colour,
    legend,
    limit_of,
    products_picture,
    weights_picture,
)
from losslab.gui.state.opener import is_users_table
from losslab.gui.state.session import Session

SCORES_SHARE, PICTURE_SHARE = 0.32, 0.2  # of the width


class OnePicturePanel(Panel):
    key = "prediction"
    explanation: Explanation

    def __init__(self, session: Session, controller: MetricsController) -> None:
        super().__init__(session.store, "")
        self.title.setText(self.tr("One prediction"))
        self._controller = controller
        self.train = TrainButton(session)
        self.workbench = button(self.tr("On the Workbench"), lambda: open_on_workbench(session), "small")
        for tool in (self.train, self.workbench):
            tool.setProperty(SCREEN_ONLY, True)
            self.tools.addWidget(tool)
        self.canvas = Canvas(self._draw)
        self.canvas.grows = True
        self.canvas.pointed.connect(self._hover)
        self.canvas.picked.connect(partial(self._plot_weight, session))
        self.canvas.navigation.walk(self._name_of)
        self.canvas.navigation.describe = self._describe
        self.columns, self.steps, self.strip = Note(), Note(), ExampleStrip(self.store, controller)
        self.not_in_figures = [self.strip]
        self.body.addWidget(self.canvas, 1)
        for part in (self.columns, self.steps, self.strip):
            self.body.addWidget(part)
        self._inputs: list[tuple[str, FeatureImage]] = []  # the picture and its features, with their captions
        self._products: list[list[FeatureImage]] = []  # a template and its products, for each class of the pair

    def subject(self) -> object:
        scene = self.scene
        about_training = scene.optimizer.iterations, self.store.running
        return self._controller.marks, scene.examples, scene.view, scene.classes, scene.objective.L, about_training

    def refresh(self) -> None:
        scene, data = self.scene, self.scene.data
        assert data and scene.examples.rows is not None
        explanation = self.explanation = explain(scene)
        self._inputs, self._products = [], []
        if data.dataset.has_pictures:
            self._prepare_pictures(data, int(scene.examples.rows[scene.view.example]))
        self.headline.say(worded(explanation_headline(scene, explanation)))
        steps = worded(data.described())
        if note := scene.kind.says.last_layer_note:
            self.steps.say(worded(note) + " " + self.tr("The first layer reads {steps}.").format(steps=steps))
        else:
            colours = self._products and in_colour(data)
            products = self.tr("Each pixel's three products are added: blue is above zero.") if colours else ""
            self.steps.say(f"{self.tr('Preprocessing: {steps}.').format(steps=steps)} {products}")
        self._name_columns(data.dataset)
        self.train.refresh()
        self.train.setVisible(self.store.running or scene.run.steps < scene.optimizer.iterations)
        self._hover(None)
        self.strip.refresh()
        self.canvas.update()

    def _name_columns(self, dataset: Dataset) -> None:
        preview = dataset.preview if is_users_table(dataset) else None
        self.columns.setVisible(preview is not None)
        if preview:
            parts = [label_of(preview), *[left_out_of(preview)] * bool(preview.left_out)]
            self.columns.say(" · ".join(map(worded, parts)), theme_of(self).colors.text, strong=True)

    def _prepare_pictures(self, data: Prepared, row: int) -> None:
        explanation, colors, features = self.explanation, theme_of(self).colors, data.pipeline.features
        self._inputs = [(self.tr("the picture"), data.pictures(np.array([row]))[0])]
        if features != "pixels":
            image = feature_image(data.raw[row], features, data.dataset.x.shape[1:])
            self._inputs.append((worded(FEATURES[features].title), image))
        if self.scene.kind.has_templates:
            weights, products = explanation.W[explanation.pair], explanation.products
            limits = limit_of(weights), limit_of(products) * (3 if in_colour(data) else 1)
            self._products = [
                [weights_picture(template, data, limits[0], colors), products_picture(each, data, limits[1], colors)]
                for template, each in zip(weights, products, strict=True)
            ]

    def _hover(self, pixel: Pixel | None) -> None:
        data = self.scene.data
        pixels = data and self._products and data.pipeline.features == "pixels"
        if data and pixels and pixel and np.less(pixel[1:], data.dataset.x.shape[1:3]).all():
            self.hint.say(self._name_of(pixel))
            return
        if not self.scene.run.steps:
            advice = self.tr("No step has been taken yet. Press Train, and then click an example below.")
        elif pixels:
            advice = self.tr(
                "Click another picture below. Hover over a pixel for its product, or click it to plot its weight."
            )
        else:
            advice = self.tr("Click another example in the strip below.")
        self.hint.say(f"{worded(legend(data))} {advice}" if data and self.scene.kind.has_templates else advice)

    def _weight_of(self, pixel: Pixel) -> Weight:
        """Of a pixel in colour, it is the first channel's."""
        assert self.scene.data
        _, _, width, channels = self.scene.data.dataset.x.shape
        return Weight(self.explanation.pair[pixel.line], (pixel.row * width + pixel.column) * channels)

    def _plot_weight(self, session: Session, pixel: Pixel) -> None:
        self.store.select(partial(edits.select_weight, weight=self._weight_of(pixel)))
        open_on_workbench(session)

    def _name_of(self, pixel: Pixel) -> str:
        assert self.scene.data
        explanation, channels, (klass, start) = (
            self.explanation,
            self.scene.data.dataset.x.shape[3],
            self._weight_of(pixel),
        )
        x, weights = explanation.x[start : start + channels], explanation.W[klass, start : start + channels]
        return self.tr("Row {row}, column {column}, for {name}: x × weight = {terms} = {product}").format(
            row=pixel.row,
            column=pixel.column,
            name=self.scene.classes[klass],
            terms=" + ".join(f"{brief(value, 3)} × {brief(each, 3)}" for value, each in zip(x, weights, strict=True)),
            product=brief(float(x @ weights), 3),
        )

    def _describe(self) -> str:
        text = self.tr("{name}: the products add up to {total}, the bias is {bias}, and the score is {score}")
        sums = {klass: self.explanation.written_sum(klass) for klass in self.explanation.pair}
        return lines(
            text.format(name=self.scene.classes[klass], total=total, bias=bias, score=score)
            for klass, (total, bias, score) in sums.items()
        )

    def _draw(self, painter: Sketch) -> None:
        scene, width, height = self.scene, painter.bounds.width(), painter.bounds.height()
        if scene.data is None:
            return
        left, right = PICTURE_SHARE * width * bool(self._inputs), (1 - SCORES_SHARE) * width
        middle = QRectF(left, 0, right - left - painter.theme.px(24), height)
        if self._inputs:
            self._draw_inputs(painter, QRectF(0, 0, left, height))
        if self._products:
            draw_products(painter, middle, scene, self.explanation, self._products)
        else:
            draw_product_table(painter, middle, scene, self.explanation)
        draw_scores(painter, QRectF(right, 0, width - right - 2, height), scene, self.explanation)

    def _draw_inputs(self, painter: Sketch, box: QRectF) -> None:
        theme, colors, line = painter.theme, painter.colors, painter.theme.px(20)
        bands = rows_in(box.adjusted(0, 0, 0, -line), len(self._inputs))
        for index, (band, (title, picture)) in enumerate(zip(bands, self._inputs, strict=True)):
            side = max(8.0, min(band.width() - theme.px(10), band.height() - line))
            frame = QRectF(band.center().x() - side / 2, band.center().y() - (side - line) / 2, side, side)
            painter.text(frame.center().x(), frame.top() - line / 2, title, theme.small, colors.muted, CENTRE)
            draw_framed(painter, frame, picture, smooth=index > 0)
        label = self.tr("label: {name}").format(name=self.scene.classes[self.explanation.truth])
        label = theme.bold.elided(label, box.width())
        painter.text(box.center().x(), frame.bottom() + 0.6 * line, label, theme.bold, colors.text, CENTRE)
        if self.scene.data and self.scene.data.pipeline.preprocessing != "none" and len(self._inputs) == 1:
            note = self.tr("The mean picture is subtracted first, so black can count as negative.")
            for index, text in enumerate(theme.small.wrapped(note, box.width())):
                if (y := frame.bottom() + (1.7 + 0.8 * index) * line) < box.bottom():
                    painter.text(box.center().x(), y, text, theme.small, colors.muted, CENTRE)

    def numbers(self) -> list[Row]:
        explanation, pair = self.explanation, self.explanation.pair
        columns = np.vstack([explanation.x, explanation.W[pair], explanation.products]).T.tolist()
        names = [self.scene.classes[klass] for klass in pair]
        return [
            ["", "x", *(f"W[{name}]" for name in names), *(f"x × W[{name}]" for name in names)],
            *([name, *values] for name, values in zip(self.scene.examples.features, columns, strict=True)),
            [self.tr("bias"), "", "", "", *explanation.b[pair].tolist()],
            [self.tr("score"), "", "", "", *explanation.scores[pair].tolist()],
        ]
