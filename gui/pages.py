"""The pages, in the order of their tabs. Each is imported and built only when first shown."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QCoreApplication

from losslab.gui.panel import Page
from losslab.gui.session import Session


@dataclass(frozen=True)
class PageKind:
    title: Callable[[], str]
    build: Callable[[Session], Page]


def _workbench(session: Session) -> Page:
    from losslab.gui.workbench.page import Workbench

    return Workbench(session)


def _images(session: Session) -> Page:
    from losslab.gui.images.page import ImagesPage

    return ImagesPage(session)


PAGES = {
    "workbench": PageKind(lambda: QCoreApplication.translate("Pages", "Workbench"), _workbench),
    "images": PageKind(lambda: QCoreApplication.translate("Pages", "Images"), _images),
}
