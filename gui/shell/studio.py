"""A page that is on no screen, with a scene of its own: where `render` draws, and where films are made."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QLayout, QWidget

from losslab.core.analysis.workbench.examples import first_example
from losslab.core.base import check
from losslab.core.io import presets
from losslab.core.io.films import PAGE_SIZE, usual_size
from losslab.core.scene.scene import Scene
from losslab.gui.kit.canvas import Headline
from losslab.gui.kit.controls import caption, column
from losslab.gui.kit.slider import Setting
from losslab.gui.kit.style import dress
from losslab.gui.kit.theme import scale_for, theme_for, theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.catalogue import PAGES, home_of
from losslab.gui.panels import figure
from losslab.gui.panels.arrangement import GAP
from losslab.gui.panels.export import Shot, shot_of
from losslab.gui.panels.page import Page, Scope
from losslab.gui.panels.panel import Panel
from losslab.gui.shell.topic_bar import why_not_shared
from losslab.gui.state.language import sentences_in, spoken_language
from losslab.gui.state.session import Session
from losslab.gui.state.topic_scenes import FIRST_TOPIC

PAGE_ROOM = (1180, 660)  # the least room that a page is laid out in
_SPELT = str.maketrans(dict(zip("λδαβερ₁₂", ("lambda", "delta", "alpha", "beta", "eps", "rho", "1", "2"), strict=True)))


class Subject(NamedTuple):
    """What is to be drawn. With no scene, a topic shows its own example."""

    scene: Scene | None = None
    page: str | None = None
    topic: str | None = None
    panel: str | None = None
    built_in: bool = False  # whether the scene is a preset, whose names are to be translated


class Studio(QWidget):
    def __init__(self, subject: Subject, look: figure.Look, theme: str) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.pixels = size = look.size or usual_size(subject.panel)
        self.meanwhile: Callable[[], None] | None = None  # is called while work is awaited, and may give up
        self.panel: Panel | None = None
        self._look = look._replace(size=size)
        self.zoom = figure.zoom_for(size, figure.LEAST_ROOM if subject.panel else PAGE_ROOM)
        dress(self, theme_for(theme, figure.figure_scale(size) if subject.panel else scale_for(*size)))
        if subject.scene is None and not (subject.panel and subject.topic is None):
            self.session = Session(presets.translated(first_example(), worded), self, FIRST_TOPIC)
        else:
            scene = subject.scene or presets.preset(presets.DEFAULT)
            self.session = Session(presets.translated(scene, worded) if subject.built_in else scene, self)

    def set_up(self, subject: Subject) -> None:
        session = self.session
        page_key, page = self._page_for(subject.page, subject.topic)
        topic = (page.topic_for(session.store.scene) if session.scenes.sharing else None) or page.topic
        if subject.panel:
            panels = {panel.key: panel for panel in page.panels}
            self.panel = panels[check.choice("--panel", subject.panel, panels)]
            homes = (each for each in (topic, *page.topics.values()) if self.panel in each.panels)
            topic = next((each for each in homes if not each.objection(session.store.scene)), topic)
        if subject.topic:
            topic = page.topics[check.choice("--topic", subject.topic, page.topics)]
        self.page = page
        page.narrow(Scope(), topic)
        if subject.topic or not self.panel:
            session.scenes.show(topic.request(page_key)._replace(slow=False, begin=topic.finish))
        self.reason = why_not_shared(session)
        self._lay_out()
        if self.panel:
            if not topic.shows_surfaces or self.panel not in topic.panels:
                session.store.scene.require_examples()
            page.narrow(Scope(alone=self.panel.key))
            page.require_panels()
            page.setContentsMargins(-GAP, -GAP, -GAP, -GAP)
        self.resize(*(round(side / self.zoom) for side in self.pixels))
        self.show()
        self.setFocus()  # so that nothing in the picture wears a focus ring
        page.refresh()

    def _lay_out(self) -> None:
        title, reason = Headline(self._look.title or ""), caption(self.reason)
        heading = column(title, reason)
        heading.setContentsMargins(*(2 * GAP, GAP, GAP, 0) if title.text or self.reason else (0, 0, 0, 0))
        layout = column(heading, self.page, spacing=0)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        title.setVisible(bool(title.text) and not self.panel)
        reason.setVisible(bool(self.reason))

    def _page_for(self, page_key: str | None, topic_key: str | None) -> tuple[str, Page]:
        """With a topic and no page, it is the first page that has that topic."""
        home = home_of(self.session.store.scene)
        keys = list(PAGES) if topic_key and not page_key else [check.choice("--page", page_key or home, PAGES)]
        pages = {key: PAGES[key].build(self.session) for key in keys}
        for page in pages.values():
            page.setParent(self)
            page.hide()
        owners = {topic: key for key in reversed(keys) for topic in pages[key].topics}
        page_key = owners[check.choice("--topic", topic_key, sorted(owners))] if topic_key else keys[0]
        pages[page_key].show()
        return page_key, pages[page_key]

    def settle(self) -> None:
        """Let layouts and the worker finish. Each can give the other more to do."""
        for _ in range(3):
            self.session.worker.wait(self.meanwhile)
            QCoreApplication.processEvents()
        self.session.worker.wait(self.meanwhile)

    def sliders(self) -> dict[str, Setting]:
        """Return the topic's sliders, those under More too, by their English names in lower case with hyphens."""
        page, scope, size = self.page, self.page.scope, self.size()
        longest_first = sorted(sentences_in(spoken_language()).items(), key=lambda pair: -len(pair[0]))
        english = {said: source for source, said in longest_first}
        self.resize(*map(theme_of(self).px, PAGE_SIZE))
        found = [each for each in page.findChildren(Setting) if each.isVisible()]
        page.more.switch.setChecked(True)
        page.narrow(Scope())
        page.refresh()
        found += [each for each in page.findChildren(Setting) if each.isVisible()]
        page.more.switch.setChecked(False)
        self.resize(size)
        page.narrow(scope)
        page.refresh()
        sliders: dict[str, Setting] = {}
        for each in filter(Setting.isEnabled, found):
            name = english.get(each.name) or " ".join(english.get(word, word) for word in each.name.split())
            sliders.setdefault(_plain(name), each)
        return sliders

    @contextmanager
    def camera(self) -> Iterator[Callable[[str], Shot]]:
        """Yield a function that takes the picture as it is now. A panel's caption begins with the words given to it."""
        if not self.panel:
            yield lambda moment: shot_of(self, self.zoom)
            return
        with figure.posed(self.panel, self._look) as posed:
            yield lambda moment: posed.shot(self.settle, moment)


def _plain(name: str) -> str:
    return "-".join(re.findall(r"\w+", name.lower().translate(_SPELT)))


@contextmanager
def studio_for(subject: Subject, look: figure.Look, theme: str, settled: bool = True) -> Iterator[Studio]:
    studio = Studio(subject, look, theme)
    try:
        studio.set_up(subject)
        if settled:
            studio.settle()
        yield studio
    finally:
        studio.session.close()
        studio.close()
        studio.deleteLater()
