"""Choosing the language of the interface."""

from PySide6.QtCore import QCoreApplication, QTranslator

from losslab import resources
from losslab.core.messages import Refusal


def use_language(code: str) -> None:
    if code == "en":
        return
    translator = QTranslator(QCoreApplication.instance())
    if not translator.load(str(resources.FOLDER / "translations" / f"{code}.qm")):
        raise Refusal('This LossLab has no translation for "{code}".', code=code)
    QCoreApplication.installTranslator(translator)
