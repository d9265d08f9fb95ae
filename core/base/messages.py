"""What the core tells the user. Wording and values stay apart, so that the window can translate."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

OPEN_FILES_ARE_LOCKED = os.name == "nt"


class Message:
    """A sentence with named blanks, and what fills them."""

    def __init__(self, template: str, **values: object) -> None:
        self.template = template
        self.values = values

    def given(self, **values: object) -> "Message":
        """Return the same sentence with these blanks filled too."""
        return Message(self.template, **self.values | values)

    def worded(self, translate: Callable[[str], str]) -> str:
        values = {
            name: value.worded(translate) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        return translate(self.template).format(**values)

    def __str__(self) -> str:
        return self.worded(str)


class Refusal(Message, Exception):
    """Input that cannot be used. The message names the cause, and nothing has been changed."""


@contextmanager
def concerning(place: Path | str | Message) -> Iterator[None]:
    """Put the name of a file in front of whatever goes wrong with it."""
    try:
        yield
    except Refusal as refusal:
        cause = Message(refusal.template, **refusal.values)
        refusal.template, refusal.values = "{place}: {cause}", {"place": place, "cause": cause}
        raise
    except OSError as error:
        raise Refusal("{place}: {cause}", place=place, cause=_cause(error)) from error


def _cause(error: OSError) -> object:
    """Windows says only "Access is denied" of a file that Excel or a PDF reader has open."""
    file = error.filename2 or error.filename
    if OPEN_FILES_ARE_LOCKED and isinstance(error, PermissionError) and file and os.path.isfile(file):  # noqa: PTH113
        return Message("It is open in another program, or you may not use it. Close it there, and try again.")
    return error.strerror or error
