"""Damage tracking: finding what an edit has changed on the screen, so that the rest need not be painted again.

On a screen at 200%, painting pixels and sending them to the display is about half of a frame.
"""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QRegion

Part = tuple[object, QRectF]  # a subject and a box: the part looks the same for as long as both stay equal


class Damage:
    def __init__(self) -> None:
        self._layout: object = None
        self._parts: Sequence[Part] = ()

    def region(self, whole: QRect, layout: object, parts: Sequence[Part]) -> QRegion:
        """Return where the parts that have changed were and are, or the whole if there is another layout or no part."""
        before, same_layout = self._parts, layout == self._layout
        self._layout, self._parts = layout, parts
        if not (same_layout and len(before) == len(parts) > 0):
            return QRegion(whole)
        region = QRegion()
        for old, new in zip(before, parts, strict=True):
            if old != new:
                region += (old[1] | new[1]).toAlignedRect()
        return region
