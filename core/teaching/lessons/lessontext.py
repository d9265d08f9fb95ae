"""A lesson as the text of a file: how the editor lays it out, and what is forgiven in one written by hand."""

import json
import re
from bisect import bisect
from typing import Any

from losslab.core.base.jsonfile import Document, as_content
from losslab.core.base.markup import formula_spans

FORMAT = 2
TEXT_KEYS = ("title", "text", "ask", "because", "task", "hint", "notes", "footnote")

_ESCAPE = re.compile(r'\\(?:(["\\/bfnrt]|u[0-9a-fA-F]{4})|(?=.))')
_LETTERS = {"\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t"}
# What JSON makes of a LaTeX command with one backslash. Tabs and new lines can be meant, so those commands are listed.
_COMMAND = re.compile(
    r"[\b\f\r](?=[a-z])"
    r"|\t(?=(?:heta|au|imes|o|op|anh?|ilde|frac|binom|t|iny|ag|here[a-z]+|ext[a-z]*|riangle[a-z]*)(?![a-zA-Z]))"
    r"|\n(?=(?:abla|[eiu]|eq|eg|ot|otin|[lg]eq|less|gtr|mid|sim|exists|earrow|olimits|ewline)(?![a-zA-Z]))"
)
_OR_A_LINE = re.compile(r"\n[eiu](?![a-zA-Z])")  # \nu, or a line of a displayed formula that starts with u


def content_of(document: Document) -> bytes:
    return as_content(_laid_out(document))


def _laid_out(document: Document) -> str:
    """A step to a paragraph and a key to a line, so that the file can be edited by hand."""

    def entries(some: Document, indent: str) -> str:
        return ",\n".join(f'{indent}"{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in some.items())

    rest = {"format": FORMAT} | {key: value for key, value in document.items() if key != "steps"}
    steps = ",\n".join("    {\n" + entries(step, " " * 6) + "\n    }" for step in document["steps"])
    return "{\n" + entries(rest, "  ") + ',\n  "steps": [\n' + steps + "\n  ]\n}\n"


class FromEditor(dict[str, Any]):
    """A lesson whose file is exactly as the editor writes it. Its author has been shown any mistake in a text."""


class Decoder(json.JSONDecoder):
    """Reads LaTeX with single backslashes as it was meant."""

    def decode(self, s: str, *_: Any) -> Any:
        document = super().decode(_ESCAPE.sub(lambda escape: escape[0] if escape[1] else "\\\\", s))
        steps = document.get("steps") if isinstance(document, dict) else None
        if not (isinstance(steps, list) and all(isinstance(step, dict) for step in steps)):
            return document
        from_editor = _laid_out(document).encode(errors="backslashreplace").splitlines() == (
            s.encode(errors="backslashreplace").splitlines()
        )
        mended = _mended(document, from_editor)
        return FromEditor(mended) if from_editor else mended


def _mended(value: Any, from_editor: bool, is_text: bool = False) -> Any:
    if isinstance(value, dict):
        return {
            key: each if key == "scene" else _mended(each, from_editor, is_text or key in TEXT_KEYS)
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [_mended(each, from_editor) for each in value]
    return _with_backslashes(value, from_editor) if is_text and isinstance(value, str) else value


def _with_backslashes(text: str, from_editor: bool) -> str:
    formulas = [(-1, 0), *formula_spans(_COMMAND.sub("?", text))]

    def restored(command: re.Match[str]) -> str:
        at = command.start()
        could_be_meant = command[0] == "\n" or (from_editor and command[0] == "\t")
        if could_be_meant and not text.startswith("\nabla", at):
            start, end = formulas[bisect(formulas, (at, at)) - 1]
            if at >= end or (from_editor and text.startswith("$$", start) and _OR_A_LINE.match(text, at)):
                return command[0]
        return "\\" + _LETTERS[command[0]]

    return _COMMAND.sub(restored, text)
