"""Opening the window, and saying why if it never appears. Only Qt is imported here, since any import may fail."""

import builtins
import logging
import sys
import traceback
from pathlib import Path

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from losslab.core.scene.scene import Scene

log = logging.getLogger("losslab")


def launch(scene: Scene | None = None, path: Path | None = None) -> int:
    # PySide reads the source of every module that is imported, for a feature that LossLab does not use.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    try:
        from losslab.gui.shell.app import start

        app = start(scene, path)
    except Exception as error:
        _report(error)
        return 1
    return app.exec()


def _report(error: Exception) -> None:
    details, cause = "".join(traceback.format_exception(error)), f"{type(error).__name__}: {error}"[:400]
    print(f"{details}losslab: could not start: {cause}", file=sys.stderr, flush=True)
    if log.handlers:
        log.error("Could not start", exc_info=error)
    app = QApplication.instance() or QApplication(["losslab"])
    text = QCoreApplication.translate("App", "LossLab could not start.\n\n{error}").format(error=cause)
    box = QMessageBox(QMessageBox.Icon.Critical, "LossLab", text, QMessageBox.StandardButton.Close)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    box.exec()
    app.quit()
