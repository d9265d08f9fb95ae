"""Weights and products, drawn in the layout of the pictures that they belong to."""

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.data.feature_images import FeatureImage, hue_key, signed_map
from losslab.core.data.features import FEATURES, HUE
from losslab.core.data.pipeline import Prepared
from losslab.gui.kit.heat import signed
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.pictures import draw_picture
from losslab.gui.kit.theme import Colors

USUAL_REACH = 4  # in root mean squares. Beyond it colours are full, so that a few outliers do not pale the rest


def limit_of(values: Floats) -> float:
    """Return the size that is drawn at full strength."""
    largest = float(np.abs(values).max()) or 1.0
    return largest * min(1.0, USUAL_REACH * float(np.sqrt(np.mean((values / largest) ** 2)))) or 1.0


def in_colour(data: Prepared) -> bool:
    """Whether each pixel has three weights, which one diverging scale cannot show."""
    return data.pipeline.features == "pixels" and data.dataset.x.shape[3] == 3


def weights_picture(values: Floats, data: Prepared, limit: float, colors: Colors) -> FeatureImage:
    if in_colour(data):
        return np.asarray(127.5 * (1 + (values / limit).clip(-1, 1)), np.uint8).reshape(data.dataset.x.shape[1:])
    return products_picture(values, data, limit, colors)


def products_picture(values: Floats, data: Prepared, limit: float, colors: Colors) -> FeatureImage:
    features = data.pipeline.features
    picture = signed(signed_map(values, features, data.dataset.x.shape[1:]), limit, colors)
    return np.vstack([picture, hue_key(picture.shape[1])]) if HUE in FEATURES[features].parts else picture


def draw_framed(painter: Painter, box: QRectF, picture: FeatureImage, smooth: bool = False) -> QRectF:
    """Zero has the colour of the card, so a picture needs an edge. Return where it went."""
    target = draw_picture(painter, box, picture, smooth)
    painter.box(target.adjusted(-0.5, -0.5, 0.5, 0.5), None, painter.colors.border, radius=0)
    return target


def legend(data: Prepared) -> Message:
    if data.dataset.has_pictures and in_colour(data):
        return Message("In a template grey is zero, and each pixel has the colour that raises the score.")
    return Message("Blue is above zero and orange is below.")
