"""What several of the page's panels do alike: changing h, and writing numbers that may have overflowed."""

import math
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication

from losslab.core.analysis.gradients.differences import h_of
from losslab.core.base.numerals import fixed, rounded
from losslab.core.scene import edits
from losslab.core.scene.views.gradients import LEAST_H, MOST_H
from losslab.gui.kit.slider import Scale
from losslab.gui.state.store import Store

H_SCALE = Scale(1e-14, 10)
NEARLY_ZERO = "≈ 0"


def set_h(store: Store, h: float) -> None:
    if h != h_of(store.scene):
        label = QCoreApplication.translate("Gradients", "the step h")
        store.edit(label, lambda scene: edits.set_view(scene, "gradients", h=h), "h")


def slide_h(store: Store, h: float) -> None:
    """Follow a drag or an arrow key, which stops at the limits where a typed number would be refused."""
    set_h(store, min(max(rounded(h, 2), LEAST_H), MOST_H))


def nudge_h(store: Store, stops: int) -> None:
    slide_h(store, H_SCALE.nudged(h_of(store.scene), stops))


def slope_text(value: float) -> str:
    return fixed(value, 4 if abs(value) < 1000 else 1)


def is_negligible(value: float, largest: float) -> bool:
    """Return whether, beside the largest of its kind, a number would only catch the eye with its exponent."""
    return 0 < abs(value) < min(0.001, largest / 100)


def written(value: float, write: Callable[[float], str] = slope_text) -> str:
    if math.isnan(value):
        return QCoreApplication.translate("Gradients", "undefined")
    return write(value) if math.isfinite(value) else QCoreApplication.translate("Gradients", "too large")
