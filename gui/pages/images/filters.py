"""A convolution's first filters, each over its output on the selected picture."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.images.templates import Filters
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.data.feature_images import FeatureImage
from losslab.gui.kit.heat import signed
from losslab.gui.kit.painter import CENTRE, Painter
from losslab.gui.kit.theme import Colors
from losslab.gui.kit.words import worded
from losslab.gui.pages.images.tiling import tiling
from losslab.gui.panels.signed_pictures import draw_framed, limit_of

CAPTION = 24  # unscaled pixels


class Tile(NamedTuple):
    title: Message
    picture: FeatureImage


def filter_tiles(filters: Filters, colors: Colors) -> list[tuple[Tile, Tile]]:
    """Return a pair for the picture, and one for each filter. The filters share a scale, and so do the outputs."""

    def drawn(values: Floats, limit: float) -> FeatureImage:
        if values.shape[2:] == (3,):
            return np.asarray(127.5 * (1 + (values / limit).clip(-1, 1)), np.uint8)
        return signed(values.reshape(*values.shape[:2], -1).sum(axis=2), limit, colors)

    x = drawn(filters.x, limit_of(filters.x))
    pairs = [(Tile(Message("the picture"), filters.picture), Tile(Message("its x"), x))]
    limits = limit_of(filters.weights), limit_of(filters.outputs)
    for number, (weights, output) in enumerate(zip(filters.weights, filters.outputs, strict=True)):
        upper = Tile(Message("filter {number}", number=number), drawn(weights, limits[0]))
        pairs.append((upper, Tile(Message("its output"), drawn(output, limits[1]))))
    return pairs


def draw_filters(painter: Painter, pairs: list[tuple[Tile, Tile]]) -> None:
    theme, width, height = painter.theme, painter.bounds.width(), painter.bounds.height()
    caption, gap = theme.px(CAPTION), theme.px(10)
    columns, rows = tiling(len(pairs), width, height / 2, 1, caption)
    pitch, line = width / columns, height / rows
    side = max(8.0, min((line - gap) / 2 - caption, pitch - gap))
    for place, pair in enumerate(pairs):
        x, top = (place % columns + 0.5) * pitch, (place // columns + 0.5) * line - side - caption
        for index, (title, picture) in enumerate(pair):
            box = QRectF(x - side / 2, top + caption + index * (side + caption), side, side)
            draw_framed(painter, box, picture)
            type_, color = (theme.body, painter.colors.muted) if index else (theme.bold, painter.colors.text)
            painter.text(x, box.top() - caption / 2, type_.elided(worded(title), pitch), type_, color, CENTRE)
