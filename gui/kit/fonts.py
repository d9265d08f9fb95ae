"""Giving Qt the fonts to draw with."""

import os
from pathlib import Path

from PySide6.QtGui import QFontDatabase, QFontMetrics, QGuiApplication

from losslab import resources
from losslab.gui.kit.theme import type_of


def load_fonts() -> None:
    """With no display, Qt on Windows knows none of the system's fonts, which a name in another script needs."""
    if QGuiApplication.platformName() == "offscreen" and (windows := os.environ.get("WINDIR")):
        for file in sorted(Path(windows, "Fonts").glob("*.[ot]t[fc]")):
            QFontDatabase.addApplicationFont(str(file))
    for file in (resources.FOLDER / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFontFromData(file.read_bytes())  # by name, only a path in Windows' code page opens


def undrawable(text: str) -> str:
    """Return the characters that no font has, each once. They are drawn as boxes."""
    metrics = QFontMetrics(type_of(13, False).font)
    letters = (each for each in dict.fromkeys(text) if each.isprintable() and not each.isspace())
    return "".join(each for each in letters if not metrics.inFontUcs4(ord(each)))
