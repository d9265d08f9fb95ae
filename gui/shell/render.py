"""Drawing a page or a panel into a file, with no display."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop
from PySide6.QtWidgets import QWidget

from losslab.core.analysis.workbench.examples import first_example
from losslab.core.base import check
from losslab.core.io import presets
from losslab.core.scene.scene import Scene
from losslab.gui.kit.controls import caption, column
from losslab.gui.kit.style import dress
from losslab.gui.kit.theme import scale_for, theme_for
from losslab.gui.kit.words import worded
from losslab.gui.pages.catalogue import PAGES, home_of
from losslab.gui.panels import export
from losslab.gui.panels.arrangement import GAP
from losslab.gui.panels.page import Page, Scope
from losslab.gui.shell.app import application
from losslab.gui.shell.topic_bar import why_not_shared
from losslab.gui.state.language import use_language
from losslab.gui.state.session import Session
from losslab.gui.state.topic_scenes import FIRST_TOPIC

PAGE_SIZE, PANEL_SIZE = (1440, 900), (720, 520)
PAGE_ROOM, PANEL_ROOM = (1180, 660), (440, 330)  # the least room that each is laid out in


def render(
    scene: Scene | None,
    out: Path,
    page_key: str | None,
    panel_key: str | None,
    size: tuple[int, int] | None,
    theme: str,
    language: str,
    built_in: bool = False,
    topic_key: str | None = None,
) -> None:
    """With no scene, a topic shows its own example."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application()
    use_language(language)
    width, height = size or (PANEL_SIZE if panel_key else PAGE_SIZE)
    least = PANEL_ROOM if panel_key else PAGE_ROOM
    zoom = min(1.0, width / least[0], height / least[1])  # a small picture is a larger one, shrunk
    scale = scale_for(width * 5 // 2, height * 2) if panel_key else scale_for(width, height)

    stage = QWidget()
    dress(stage, theme_for(theme, scale))
    if scene is None and not (panel_key and topic_key is None):
        session = Session(presets.translated(first_example(), worded), stage, FIRST_TOPIC)
    else:
        scene = scene or presets.preset(presets.DEFAULT)
        session = Session(presets.translated(scene, worded) if built_in else scene, stage)
    try:
        page_key, page = _page_for(page_key, topic_key, session, stage)
        topic = (page.topic_for(session.store.scene) if session.scenes.sharing else None) or page.topic
        if topic_key:
            topic = page.topics[check.choice("--topic", topic_key, page.topics)]
        page.narrow(Scope(), topic)
        if topic_key or not panel_key:
            session.scenes.show(topic.request(page_key)._replace(slow=False, begin=topic.finish))
        reason = caption(why_not_shared(session))
        reason.setContentsMargins(GAP, GAP, GAP, 0)
        stage.setLayout(column(reason, page, spacing=0))
        reason.setVisible(bool(reason.text()))
        if reason.text():
            print(f"losslab: {reason.text()}", file=sys.stderr)
        panels = {panel.key: panel for panel in page.panels}
        if panel_key:
            panel_key = check.choice("--panel", panel_key, panels)
            if not page.topic.shows_surfaces or panels[panel_key] not in page.topic.panels:
                session.store.scene.require_examples()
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


def _page_for(page_key: str | None, topic_key: str | None, session: Session, stage: QWidget) -> tuple[str, Page]:
    """With a topic and no page, it is the first page that has that topic."""
    home = home_of(session.store.scene)
    keys = list(PAGES) if topic_key and not page_key else [check.choice("--page", page_key or home, PAGES)]
    pages = {key: PAGES[key].build(session) for key in keys}
    for page in pages.values():
        page.setParent(stage)
        page.hide()
    owners = {topic: key for key in reversed(keys) for topic in pages[key].topics}
    page_key = owners[check.choice("--topic", topic_key, sorted(owners))] if topic_key else keys[0]
    pages[page_key].show()
    return page_key, pages[page_key]


def _settle(session: Session) -> None:
    """Let layouts and the worker finish."""
    while session.worker.busy():
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    for _ in range(3):
        QCoreApplication.processEvents()
