"""The pages, in the order of their tabs. Each is imported and built only when it is first needed."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from PySide6.QtCore import QCoreApplication

from losslab.core.scene.scene import Scene
from losslab.gui.panels.page import Page
from losslab.gui.state.session import Session


@dataclass(frozen=True)
class PageKind:
    title: Callable[[], str]
    package: str
    class_name: str

    @property
    def module(self) -> str:
        return f"losslab.gui.pages.{self.package}.page"

    def build(self, session: Session) -> Page:
        page: Page = getattr(import_module(self.module), self.class_name)(session)
        return page


def home_of(scene: Scene) -> str:
    """Return the page that can always show a scene."""
    return "optimizers" if scene.surface else "workbench"


PAGES = {
    "workbench": PageKind(lambda: QCoreApplication.translate("Pages", "Workbench"), "workbench", "Workbench"),
    "classifier": PageKind(lambda: QCoreApplication.translate("Pages", "Classifier"), "classifier", "ClassifierPage"),
    "regularization": PageKind(
        lambda: QCoreApplication.translate("Pages", "Regularization"), "regularization", "RegularizationPage"
    ),
    "landscape": PageKind(lambda: QCoreApplication.translate("Pages", "Landscape"), "landscape", "LandscapePage"),
    "gradients": PageKind(lambda: QCoreApplication.translate("Pages", "Gradients"), "gradients", "GradientsPage"),
    "optimizers": PageKind(lambda: QCoreApplication.translate("Pages", "Optimizers"), "optimizers", "OptimizersPage"),
    "images": PageKind(lambda: QCoreApplication.translate("Pages", "Images"), "images", "ImagesPage"),
}
