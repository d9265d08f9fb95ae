"""Drawing a page or a panel into a file, with no display."""

import os
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop
from PySide6.QtWidgets import QWidget

from losslab.core.base import check
from losslab.core.io import presets
from losslab.core.scene.scene import Scene
from losslab.gui.kit.controls import column
from losslab.gui.kit.style import dress
from losslab.gui.kit.theme import scale_for, theme_for
from losslab.gui.kit.words import worded
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.panels import export
from losslab.gui.panels.arrangement import GAP
from losslab.gui.panels.page import Scope
from losslab.gui.shell.app import application
from losslab.gui.state.language import use_language
from losslab.gui.state.session import Session

PAGE_SIZE, PANEL_SIZE = (1440, 900), (720, 520)
PAGE_ROOM, PANEL_ROOM = (1180, 660), (440, 330)  # the least room that each is laid out in


def render(
    scene: Scene,
    out: Path,
    page_key: str,
    panel_key: str | None,
    size: tuple[int, int] | None,
    theme: str,
    language: str,
    built_in: bool = False,
) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application()
    use_language(language)
    page_key = check.choice("--page", page_key, PAGES)
    width, height = size or (PANEL_SIZE if panel_key else PAGE_SIZE)
    least = PANEL_ROOM if panel_key else PAGE_ROOM
    zoom = min(1.0, width / least[0], height / least[1])  # a small picture is a larger one, shrunk
    scale = scale_for(width * 5 // 2, height * 2) if panel_key else scale_for(width, height)

    stage = QWidget()
    dress(stage, theme_for(theme, scale))
    session = Session(presets.translated(scene, worded) if built_in else scene, stage)
    try:
        page = PAGES[page_key].build(session)
        stage.setLayout(column(page))
        panels = {panel.key: panel for panel in page.panels}
        if panel_key:
            panel_key = check.choice("--panel", panel_key, panels)
            page.narrow(Scope(alone=panel_key))
            page.require_panels()
            page.setContentsMargins(-GAP, -GAP, -GAP, -GAP)
        stage.setFixedSize(round(width / zoom), round(height / zoom))
        stage.show()
        stage.setFocus()  # so that nothing in the picture wears a focus ring
        page.refresh()
        _settle(session)
        if panel_key and out.suffix.lower() == ".csv":
            panels[panel_key].captured(out)()
        else:
            export.picture(stage, out, zoom)()
    finally:
        session.close()
        stage.close()
        stage.deleteLater()


def _settle(session: Session) -> None:
    """Let layouts and the worker finish."""
    while session.worker.busy():
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    for _ in range(3):
        QCoreApplication.processEvents()
