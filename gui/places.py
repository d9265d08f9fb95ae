"""Where the app keeps its own files."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths


def data_folder() -> Path:
    """Return the folder for settings, unsaved work and the log. LOSSLAB_HOME overrides it."""
    usual = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation), "LossLab")
    return Path(os.environ.get("LOSSLAB_HOME") or usual)


def settings() -> QSettings:
    return QSettings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat)


def last_folder() -> Path:
    """Return where a file dialog should start."""
    return Path(str(settings().value("folder", str(Path.home()))))


def remember_folder(file: Path) -> None:
    settings().setValue("folder", str(file.parent))
