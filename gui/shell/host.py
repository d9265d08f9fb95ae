"""What the presenter's tools ask of the main window."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMainWindow, QWidget

from losslab.gui.kit.theme import Theme
from losslab.gui.panels.page import Page
from losslab.gui.panels.topic import Topic
from losslab.gui.shell.pointer import Pointer
from losslab.gui.shell.stage import Stage
from losslab.gui.state.session import Session
from losslab.gui.state.store import Store

if TYPE_CHECKING:
    from losslab.gui.teaching.lessons.dock import Dock
    from losslab.gui.teaching.lessons.tutor import Visit


class Host(QMainWindow):
    session: Session
    store: Store
    stage: Stage
    theme: Theme
    pointer: Pointer
    page_area: QWidget  # all that is beside a step's words

    @property
    def page(self) -> Page:
        raise NotImplementedError

    @property
    def dock(self) -> "Dock":
        raise NotImplementedError

    @property
    def visit(self) -> "Visit | None":
        raise NotImplementedError

    def neighbouring_topic(self, direction: int) -> tuple[str, Topic]:
        raise NotImplementedError

    def turn_topic(self, direction: int) -> None:
        raise NotImplementedError
