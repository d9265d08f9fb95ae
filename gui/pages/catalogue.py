"""The pages, in the order of their tabs. Each is imported and built only when first shown."""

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
    build: Callable[[Session], Page]


def _lazily(package: str, name: str) -> Callable[[Session], Page]:
    def build(session: Session) -> Page:
        page: Page = getattr(import_module(f"losslab.gui.pages.{package}.page"), name)(session)
        return page

    return build


def home_of(scene: Scene) -> str:
    """Return the page that can always show a scene."""
    return "optimizers" if scene.surface else "workbench"


PAGES = {
    "workbench": PageKind(lambda: QCoreApplication.translate("Pages", "Workbench"), _lazily("workbench", "Workbench")),
    "classifier": PageKind(
        lambda: QCoreApplication.translate("Pages", "Classifier"), _lazily("classifier", "ClassifierPage")
    ),
    "regularization": PageKind(
        lambda: QCoreApplication.translate("Pages", "Regularization"), _lazily("regularization", "RegularizationPage")
    ),
    "landscape": PageKind(
        lambda: QCoreApplication.translate("Pages", "Landscape"), _lazily("landscape", "LandscapePage")
    ),
    "gradients": PageKind(
        lambda: QCoreApplication.translate("Pages", "Gradients"), _lazily("gradients", "GradientsPage")
    ),
    "optimizers": PageKind(
        lambda: QCoreApplication.translate("Pages", "Optimizers"), _lazily("optimizers", "OptimizersPage")
    ),
    "images": PageKind(lambda: QCoreApplication.translate("Pages", "Images"), _lazily("images", "ImagesPage")),
}
