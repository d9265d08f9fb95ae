"""The language of the interface."""

import json

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QObject, QTranslator

from losslab import resources
from losslab.gui.state.places import settings

LANGUAGES = {"en": "English", "zh": "简体中文"}


def sentences_in(code: str) -> dict[str, str]:
    """Return the translation of each English sentence."""
    return {} if code == "en" else json.loads((resources.FOLDER / "translations" / f"{code}.json").read_bytes())


class Catalogue(QTranslator):
    """Looks a sentence up whichever class says it, so that the core's messages and the panels' share one file."""

    def __init__(self, code: str, parent: QObject) -> None:
        super().__init__(parent)
        self._sentences = sentences_in(code)

    def isEmpty(self) -> bool:
        return False

    def translate(self, context: str, source: str, /, disambiguation: str | None = None, n: int = -1) -> str | None:
        return self._sentences.get(source) or None


def chosen_language() -> str:
    """Return the user's choice, or else the system's language if LossLab speaks it."""
    wishes = [str(settings().value("language", "")), *(name.split("-")[0] for name in QLocale.system().uiLanguages())]
    return next((code for code in wishes if code in LANGUAGES), "en")


def spoken_language() -> str:
    """Return the language that is in use."""
    app = QCoreApplication.instance()
    return str((app and app.property("language")) or "en")


def use_language(code: str) -> None:
    """Set the language of the windows made from now on."""
    app = QCoreApplication.instance()
    assert app
    app.setProperty("language", code)
    for old in app.findChildren(QTranslator):
        app.removeTranslator(old)
        old.deleteLater()
    if code != "en":
        qt_own = QTranslator(app)
        qt_own.load(QLocale(code), "qtbase", "_", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
        app.installTranslator(qt_own)
        app.installTranslator(Catalogue(code, app))
