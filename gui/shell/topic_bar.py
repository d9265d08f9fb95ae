"""The row of a page's topics, with the scene's name and the switch that shares it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from losslab.core.io import presets
from losslab.gui.kit.controls import MenuButton, add_action, button, caption, column, row, switch
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.panels.arrangement import GAP
from losslab.gui.panels.page import Page
from losslab.gui.state.session import Session

SPACING = 6
MOST_TOPICS = 6


def why_not_shared(session: Session) -> str:
    if not (objection := session.scenes.objection):
        return ""
    return session.tr("This topic shows its own example. {cause}").format(cause=worded(objection))


class TopicBar(QWidget):
    topic_chosen = Signal(str)
    preset_chosen = Signal(str)

    def __init__(self, session: Session, page: Callable[[], Page]) -> None:
        """`page` returns the page on show."""
        super().__init__()
        self._session, self._scenes, self._page = session, session.scenes, page
        self.setObjectName("page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.pills = [switch("", partial(self._choose, index), "pill") for index in range(MOST_TOPICS)]
        self.topic_menu = MenuButton("", self._fill_topics, name=self.tr("Topic"))
        self.presets = MenuButton("", self._fill_presets, name=self.tr("Scene"))
        self.presets.setToolTip(self.tr("Open a preset or a data set"))
        self.share = button("", self._switch_sharing)
        self.reason = caption("")
        self.reason.setWordWrap(True)
        self.summary = caption("", "title")
        top = row(*self.pills, self.topic_menu, None, self.summary, None, self.presets, self.share, spacing=SPACING)
        layout = column(top, self.reason, spacing=SPACING)
        layout.setContentsMargins(GAP, GAP - 2, GAP, 0)
        self.setLayout(layout)
        self.name, self.in_lesson = "", False

    def _choose(self, index: int, _: bool) -> None:
        self.topic_chosen.emit(list(self._page().topics)[index])

    def _fill_topics(self, menu: QMenu) -> None:
        for key, topic in self._page().topics.items():
            add_action(menu, topic.title, partial(self.topic_chosen.emit, key), topic is self._page().topic)

    def _fill_presets(self, menu: QMenu) -> None:
        if self._scenes.shared and not self._scenes.sharing:
            add_action(menu, self.tr("The scene that was shared last"), partial(self._scenes.set_sharing, True))
            menu.addSeparator()
        for name, title in presets.PRESETS.items():
            add_action(menu, worded(title), partial(self.preset_chosen.emit, name))
        menu.addSeparator()
        self._session.opener.fill_data_menu(menu)

    def _switch_sharing(self) -> None:
        self._scenes.set_sharing(False) if self._scenes.sharing else self._scenes.share()

    def refresh(self) -> None:
        """As room runs out, the scene's name is shortened, and then the topics fold into a menu."""
        page, theme, scenes = self._page(), theme_of(self), self._scenes
        topics = list(page.topics.values())
        self.share.setText(self.tr("Topics' own examples") if scenes.sharing else self.tr("Use on every page"))
        self.share.setEnabled(scenes.sharing or not scenes.loading)
        self.reason.setText(why_not_shared(self._session))
        self.reason.setVisible(bool(scenes.objection) and not self.in_lesson)
        for part in (self.presets, self.share):
            part.setHidden(self.in_lesson)
        for pill, topic in zip(self.pills, topics, strict=False):
            pill.setText(topic.title)
            pill.setChecked(topic is page.topic)
        room = self.width() - 2 * GAP - (self.share.sizeHint().width() + theme.px(46)) * (not self.in_lesson)
        pills = sum(pill.sizeHint().width() + SPACING for pill in self.pills[: len(topics)])
        folded = room - pills < theme.px(60) * (not self.in_lesson)
        for index, pill in enumerate(self.pills):
            pill.setVisible(index < len(topics) and not folded)
        self.topic_menu.setVisible(folded)
        self.topic_menu.show_choice(page.topic.title)
        room -= self.topic_menu.sizeHint().width() if folded else pills
        self.presets.show_choice("…" if scenes.loading else theme.body.elided(self.name, min(room, theme.px(260))))
        self.summary.setText(page.topic.summary)
        room -= self.presets.sizeHint().width() + self.summary.sizeHint().width()
        self.summary.setVisible(room > 0 and bool(page.topic.summary))

    def resizeEvent(self, event: object) -> None:
        self.refresh()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())
