"""Checks on values from a file or a keyboard. A refusal quotes the key and the bad value."""

import json
import sys
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Refusal

LARGEST = sys.float_info.max
MOST_NUMBERS = 25_000_000  # in one matrix: enough for 4,096 hidden units on 5,000 examples


def quoted(value: object) -> str:
    """Return a value as it would stand in a scene file, cut short if it is long."""
    text = json.dumps(value, ensure_ascii=False, default=str).encode(errors="backslashreplace").decode()
    return text if len(text) <= 60 else text[:57] + "..."


def number(key: str, value: Any, least: float = -LARGEST, most: float = LARGEST) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= LARGEST:
        raise Refusal('"{key}" must be a finite number, not {value}.', key=key, value=quoted(value))
    if value < least:
        raise Refusal('"{key}" must be at least {least}, not {value}.', key=key, least=least, value=value)
    if value > most:
        raise Refusal('"{key}" must be at most {most}, not {value}.', key=key, most=most, value=value)
    return float(value)


def positive(key: str, value: Any) -> float:
    if number(key, value) <= 0:
        raise Refusal('"{key}" must be above 0, not {value}.', key=key, value=value)
    return float(value)


def whole(key: str, value: Any, least: int = 0, most: int = 2**53) -> int:
    if not number(key, value, least, most).is_integer():
        raise Refusal('"{key}" must be a whole number, not {value}.', key=key, value=value)
    return int(value)


def flag(key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise Refusal('"{key}" must be true or false, not {value}.', key=key, value=quoted(value))
    return value


def text(key: str, value: Any) -> str:
    return unicodedata.normalize("NFC", legible(spelt(key, value)))


def spelt(key: str, value: Any) -> str:
    """Return text just as it is written, which the name of a file must be."""
    with suppress(UnicodeError):
        if isinstance(value, str):
            legible(value)
            return value
    raise Refusal('"{key}" must be text in quotes, not {value}.', key=key, value=quoted(value))


def legible(name: str) -> str:
    """Write out any bytes of a file's name that are not UTF-8, as in caf\\xe9."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def choice(key: str, value: Any, choices: Collection[str]) -> str:
    """Return the choice that `value` names, in whatever case, as `choices` spells it."""
    if isinstance(value, str):
        if value in choices:
            return value
        alike = [each for each in choices if each.casefold() == unicodedata.normalize("NFC", value).casefold()]
        if len(alike) == 1:
            return alike[0]
    raise Refusal(
        '"{key}" must be one of {choices}, not {value}.', key=key, choices=", ".join(choices), value=quoted(value)
    )


def choose(settings: object, name: str, choices: Collection[str], key: str = "") -> None:
    """Check a choice in a frozen dataclass, and give it its usual spelling."""
    object.__setattr__(settings, name, choice(key or name, getattr(settings, name), choices))


def items(key: str, value: Any, length: int | None = None) -> list[Any]:
    if not isinstance(value, list | tuple | np.ndarray) or not len(value):
        raise Refusal('"{key}" must be a list with entries, not {value}.', key=key, value=quoted(value))
    if length is not None and len(value) != length:
        raise Refusal(
            '"{key}" must have length {length}, not {found}: {value}.',
            key=key,
            length=length,
            found=len(value),
            value=quoted(value),
        )
    return list(value)


def vector(key: str, value: Any, length: int | None = None) -> Floats:
    if isinstance(value, np.ndarray):  # from a binary file, where there may be millions of numbers
        if len(value) == length and np.isfinite(value).all():
            return value.astype(float)
        value = value.tolist()
    entries = items(key, value, length)
    return np.array([number(f"{key}[{i}]", entry) for i, entry in enumerate(entries)])


def matrix(key: str, value: Any, columns: int | None = None) -> Floats:
    rows = items(key, value)
    columns = columns or len(items(f"{key}[0]", rows[0]))
    return np.array([vector(f"{key}[{i}]", row, columns) for i, row in enumerate(rows)])


def room_for(rows: int, columns: int) -> None:
    """Refuse a matrix before it is made: a short file can ask for many examples times many classes or units."""
    if rows * columns > MOST_NUMBERS:
        raise Refusal(
            "That needs a table of {rows:,} × {columns:,} numbers, and the limit is {most:,} numbers.",
            rows=rows,
            columns=columns,
            most=MOST_NUMBERS,
        )


def names(key: str, value: Any, length: int) -> tuple[str, ...]:
    return tuple(text(f"{key}[{i}]", name) for i, name in enumerate(items(key, value, length)))


def keys(key: str, value: Any, known: Collection[str]) -> dict[str, Any]:
    """Return a JSON object, after making sure that none of its keys is misspelt."""
    if not isinstance(value, dict):
        raise Refusal('"{key}" must be an object in braces, not {value}.', key=key, value=quoted(value))
    for name in value:
        if name not in known:
            raise _unknown_key(name, value[name], known)
    return value


def version(document: Any, known: int) -> None:
    """Refuse a file from a later release, before its new keys are taken for misspelt ones."""
    if isinstance(document, dict) and whole("format", document.get("format", known), 1) > known:
        raise Refusal(
            '"format" is {found}, but this LossLab reads up to {known}. A newer LossLab will open it.',
            found=document["format"],
            known=known,
        )


def _unknown_key(name: str, value: object, known: Collection[str]) -> Refusal:
    from difflib import get_close_matches

    spellings = {key.lower(): key for key in known}
    entry = f"{quoted(name)}: {quoted(value)}"
    if guesses := get_close_matches(name.lower(), spellings, 1):
        return Refusal('Unknown key in {entry}. Did you mean "{key}"?', entry=entry, key=spellings[guesses[0]])
    return Refusal("Unknown key in {entry}. The keys are {keys}.", entry=entry, keys=", ".join(known))
