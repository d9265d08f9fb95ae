"""JSON as scene files use it: strict to read, and laid out for people."""

import json
from pathlib import Path
from typing import IO, Any

from losslab.core.base import check
from losslab.core.base.messages import Refusal

MOST_BYTES = 100_000_000

Document = dict[str, Any]


def read_json(path: Path, decoder: type[json.JSONDecoder] = json.JSONDecoder) -> Any:
    with path.open("rb") as file:
        return parsed(file, decoder)


def parsed(file: IO[bytes], decoder: type[json.JSONDecoder] = json.JSONDecoder) -> Any:
    content = file.read(MOST_BYTES + 1)
    _check_size(content)
    if not content.strip():
        raise Refusal("The file is empty.")
    try:
        return json.loads(content, cls=decoder, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise Refusal(
            "This is not valid JSON at line {line}, column {column}: {cause}.",
            line=error.lineno,
            column=error.colno,
            cause=error.msg,
        ) from error
    except UnicodeDecodeError as error:
        raise Refusal("Byte {byte} is not Unicode text. Save the file as UTF-8.", byte=error.start) from error
    except (RecursionError, ValueError) as error:
        raise Refusal("This is not a scene: its lists are too deep or its numbers too long.") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> Document:
    document: Document = {}
    for key, value in pairs:
        if key in document:
            raise Refusal("The key {key} is given twice.", key=check.quoted(key))
        document[key] = value
    return document


def encoded(document: Document) -> bytes:
    return as_content(layout(document))


def as_content(text: str) -> bytes:
    """Return the bytes of a file, unless it would be too large to open again."""
    content = text.encode(errors="backslashreplace")  # a path need not be valid Unicode
    _check_size(content)
    return content


def _check_size(content: bytes) -> None:
    if len(content) > MOST_BYTES:
        raise Refusal("A scene or a lesson can be at most {most} MB.", most=MOST_BYTES // 10**6)


def layout(document: Document) -> str:
    """Return JSON with a key to a line and a row of a matrix to a line. Every number is kept exactly."""

    def text(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], list):
            return "[\n" + ",\n".join(f"    {text(row)}" for row in value) + "\n  ]"
        if isinstance(value, list) and value and all(isinstance(each, dict) and "W" in each for each in value):
            return "[" + ", ".join(map(text, value)) + "]"
        if isinstance(value, dict) and value.keys() & {"W", "layers"}:
            return layout(value).rstrip().replace("\n", "\n  ")
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    return "{\n" + ",\n".join(f'  "{key}": {text(value)}' for key, value in document.items()) + "\n}\n"
