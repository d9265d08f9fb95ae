"""Asking for a file name, or for leave to drop work."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from losslab.gui.state.places import last_folder, remember_folder

_ALSO = {".losslab": (".json",)}


def ask_to_open(parent: QWidget, title: str, filters: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(last_folder()), filters)
    return _remembered(name)


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, str(last_folder())))


def ask_to_save(parent: QWidget, title: str, suggestion: Path | str, kind: str) -> Path | None:
    """Ask where to save. The dialog itself adds the suffix, so that it can warn before replacing a file."""
    suffix = Path(suggestion).suffix
    dialog = QFileDialog(parent, title, str(last_folder() / suggestion), f"{kind} (*{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    name = dialog.selectedFiles()[0] if dialog.exec() else ""
    dialog.deleteLater()
    if name and Path(name).suffix.lower() not in (suffix, *_ALSO.get(suffix, ())):  # as with "lecture3.2"
        name += suffix
        if Path(name).exists():
            return ask_to_save(parent, title, name, kind)
    return _remembered(name)


def ask_to_discard(parent: QWidget, warning: str) -> bool:
    Button = QMessageBox.StandardButton
    plain = warning.replace("<", "‹")  # or a file's name could be read as HTML
    return (
        QMessageBox.question(parent, "LossLab", plain, Button.Discard | Button.Cancel, Button.Cancel) == Button.Discard
    )


def _remembered(name: str) -> Path | None:
    if not name:
        return None
    remember_folder(Path(name))
    return Path(name)
