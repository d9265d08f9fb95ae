"""Where the app keeps its own files."""

import os
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from PySide6.QtCore import QSettings, QStandardPaths

from losslab.core.base.messages import Refusal, concerning


def data_folder() -> Path:
    """Return the folder for settings, unsaved work and the log. LOSSLAB_HOME overrides it."""
    usual = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation), "LossLab")
    return Path(os.environ.get("LOSSLAB_HOME") or usual)


class _Settings(QSettings):
    def value(self, key: Any, default: Any = None, type: Any = None) -> Any:
        """Only text and whole numbers are ever stored. Anything else is damage, and counts as not set."""
        try:
            found = super().value(key)
        except Exception:  # a damaged @Variant fails in whatever way its type does
            return default
        return found if isinstance(found, str | int) and "\0" not in str(found) else default


def settings() -> QSettings:
    return _Settings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat)


def why_settings_are_unwritten() -> Refusal | None:
    """Qt does not always say that writing them failed, and never why, so this tries a write of its own."""
    file = Path(settings().fileName())
    try:
        with concerning(file):
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("ab"), TemporaryFile(dir=file.parent) as probe:
                probe.write(file.read_bytes() + b"\n")
    except Refusal as refusal:
        return refusal
    return None


def last_folder() -> Path:
    """Return where a file dialog should start."""
    return Path(str(settings().value("folder", str(Path.home()))))


def remember_folder(file: Path) -> None:
    settings().setValue("folder", str(file.parent))
