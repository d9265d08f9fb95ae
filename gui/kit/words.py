"""Putting the core's messages, and users' own text, safely on screen."""

import re

from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QKeySequence

from losslab.core.base.messages import Message


def worded(message: Message) -> str:
    """Return one of the core's messages in the user's language."""
    return message.worded(lambda template: QCoreApplication.translate("core", template))


def natively(text: str) -> str:
    """Write Ctrl+, Alt+ and Shift+ as this system does: on a Mac, they are symbols."""
    native = QKeySequence.SequenceFormat.NativeText
    return re.sub(r"(Ctrl|Alt|Shift)\+", lambda found: QKeySequence(found[0] + "A").toString(native)[:-1], text)


def literal(text: str) -> str:
    """Keep an ampersand in a name from becoming a shortcut on a button or in a menu."""
    return text.replace("&", "&&").replace("\t", " ")
