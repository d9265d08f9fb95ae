"""Reading an array as Python prints or writes it: print(W), a nested list, array([...]) or tensor([...])."""

import re
from typing import Any

from losslab.core.base.messages import Refusal

_PREFACE = re.compile(r"\s*(Out ?\[\d+\]:\s*)?(Parameter containing:\s*)?([\w.]+\s*=\s*)?")
_CALL = r"(?:\w+\.)*(?:(?:as)?array|matrix|\w{0,6}[tT]ensor|Parameter|float\d+|u?int\d+)\("
_START = re.compile(rf"{_CALL}|\[[\s\[(]*+(?:[-+−.\d\]#]|nan|inf|{_CALL})")
_IGNORED = re.compile(r"#.*|\b\w+ ?= ?(?:<[^<>]*>|\([^()]*\)|[^,()\]]*)")  # comments, and dtype=, grad_fn= and so on
_TOKEN = re.compile(rf"{_CALL}|[\[\]()]|[^\s,\[\]()]+")
_CLOSING = {"[": "]", "(": ")"}


def _body(text: str) -> str:
    return _PREFACE.sub("", text, count=1)


def is_printed(text: str) -> bool:
    return _START.match(_body(text)) is not None


def printed_cells(text: str) -> tuple[list[list[str]], bool]:
    """Return the rows of cells, and whether they were a vector, which is given as one row."""
    body = _IGNORED.sub("", _body(text))
    if "..." in body or "…" in body:
        raise Refusal("The “...” stands for numbers that were not printed. Print W.tolist() to get them all.")
    value = _nested(_TOKEN.findall(body))
    items = [value] if isinstance(value, str) else value
    is_vector = all(isinstance(item, str) for item in items)
    rows: list[Any] = [items] if is_vector else items
    if not all(isinstance(row, list) and all(isinstance(cell, str) for cell in row) for row in rows):
        raise Refusal("A table takes a list of numbers, or a list of rows of numbers.")
    return rows if any(rows) else [], is_vector


def _nested(tokens: list[str]) -> Any:
    """Return lists within lists, as the brackets have them. A call such as array(...) stands for its one argument."""
    unmatched = Refusal("The brackets do not match. Copy one whole array, and nothing after it.")
    stack: list[tuple[str, list[Any]]] = [("", [])]
    for token in tokens:
        if token[-1] in _CLOSING:
            stack.append((token, []))
        elif token in _CLOSING.values():
            opening, items = stack.pop()
            is_call = len(opening) > 1
            if _CLOSING.get(opening[-1:]) != token or (is_call and len(items) != 1):
                raise unmatched
            stack[-1][1].append(items[0] if is_call else items)
        else:
            stack[-1][1].append(token)
    if len(stack) != 1 or len(stack[0][1]) != 1:
        raise unmatched
    return stack[0][1][0]
