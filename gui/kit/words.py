"""Putting the core's messages, and users' own text, safely on screen."""

from PySide6.QtCore import QCoreApplication

from losslab.core.base.messages import Message


def worded(message: Message) -> str:
    """Return one of the core's messages in the user's language."""
    return message.worded(lambda template: QCoreApplication.translate("core", template))


def literal(text: str) -> str:
    """Keep an ampersand in a name from becoming a shortcut on a button or in a menu."""
    return text.replace("&", "&&").replace("\t", " ")
