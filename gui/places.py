"""Where the app keeps its own files."""

import os
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, QStandardPaths

from losslab.core.files import write_atomically
from losslab.core.messages import Message, Refusal, concerning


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


def why_settings_are_unwritten() -> Message | None:
    """Qt says only that writing them failed, so the cause is found by writing their like."""
    stored = settings()
    stored.sync()
    if stored.status() != QSettings.Status.AccessError:
        return None
    file = Path(stored.fileName())
    try:
        with concerning(file):
            content = file.read_bytes() if file.exists() else b"\n"
        write_atomically(file, content)
    except Refusal as refusal:
        return refusal
    return Message("{path} cannot be written.", path=file)


def last_folder() -> Path:
    """Return where a file dialog should start."""
    return Path(str(settings().value("folder", str(Path.home()))))


def remember_folder(file: Path) -> None:
    settings().setValue("folder", str(file.parent))
