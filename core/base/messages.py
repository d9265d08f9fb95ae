"""What the core tells the user. Wording and values stay apart, so that the window can translate."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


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
        raise Refusal("{place}: {cause}", place=place, cause=error.strerror or error) from error
