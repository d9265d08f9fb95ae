"""Where the Workbench's numbers come from, when they come from a data set."""

from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QMenu

from losslab.core.base.files import Row
from losslab.core.data.features import FEATURES
from losslab.core.scene import reshape
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.controls import add_action
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.thumbnails import draw_example
from losslab.gui.state.store import Store

SIDE = 50


class OriginPanel(Panel):
    key = "origin"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "", framed=False)
        self.setAccessibleName(self.tr("Where the numbers come from"))
        self.picture = Canvas(self._draw, height=SIDE)
        self.title.hide()
        self.body.removeWidget(self.hint)
        self.heading.insertWidget(0, self.picture)
        self.heading.insertWidget(1, self.hint, 1000)
        self.heading.setSpacing(8)

    def refresh(self) -> None:
        data = self.scene.data
        self.picture.setVisible(data is not None)
        self.more.setVisible(data is not None)
        if note := self.scene.kind.says.last_layer_note:
            self.hint.say(worded(note))
        elif data:
            text = self.tr("Showing {count} of the {total} training examples. {features}: {steps}.")
            if len(self.scene.examples) == len(data.parts.train):
                text = self.tr("All {total} training examples. {features}: {steps}.")
            features = (
                worded(FEATURES[data.pipeline.features].title) if data.dataset.has_pictures else self.tr("Columns")
            )
            count, total = f"{len(self.scene.examples):,}", f"{len(data.parts.train):,}"
            self.hint.say(text.format(count=count, total=total, features=features, steps=worded(data.described())))
        self.picture.setFixedWidth(theme_of(self).px(SIDE))
        self.picture.update()

    def _draw(self, painter: Painter) -> None:
        scene = self.scene
        if scene.data and scene.examples.rows is not None:
            draw_example(painter, QRectF(painter.bounds), scene.data, int(scene.examples.rows[scene.view.example]))

    def fill_menu(self, menu: QMenu) -> None:
        detach = partial(self.store.attempt, self.tr("the copying"), reshape.detached)
        add_action(menu, self.tr("Copy these examples into the scene, to edit them"), detach)

    def numbers(self) -> list[Row]:
        return [[self.hint.text]]
