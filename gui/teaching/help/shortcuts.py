"""The list of keys. The menus' part is read from the menus themselves, so it cannot go stale."""

import re
from collections.abc import Iterator

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from losslab.gui.kit.words import natively
from losslab.gui.teaching.help import texts
from losslab.gui.teaching.help.texts import Entry, Section

_NATIVE = QKeySequence.SequenceFormat.NativeText


def shortcuts(window: QWidget, language: str) -> list[Section]:
    menus = [action for bar in window.findChildren(QMenuBar) for action in bar.actions()]
    in_menus = [Section(_plain(menu.text()), list(_entries(menu))) for menu in menus]
    inside = [
        Section(section.title, [each._replace(name=natively(each.name)) for each in section.entries])
        for section in texts.read("keys", language)
    ]
    return [section for section in in_menus + inside if section.entries]


def _entries(action: QAction) -> Iterator[Entry]:
    if isinstance(menu := action.menu(), QMenu):
        for each in menu.actions():
            yield from _entries(each)
    elif keys := [key.toString(_NATIVE) for key in action.shortcuts() if _is_on_a_keyboard(key)]:
        yield Entry("\n".join(keys), _plain(action.text()))


def _is_on_a_keyboard(keys: QKeySequence) -> bool:
    """Qt's standard keys include some that few keyboards have, such as F14 and one marked Undo."""
    return not re.fullmatch(r"(Shift\+)?(F1[3-9]|F2\d|New|Open|Save|Undo|Redo)", keys.toString())


def _plain(text: str) -> str:
    """Drop the mark of an Alt key: &File, or in Chinese 文件(&F)."""
    return re.sub(r"\(&\w\)|&(.)", r"\1", text).rstrip("…")
