"""Drawing small numbers that are the same on every machine."""

import random
from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


class Redraw(Exception):
    """These numbers would make a poor problem."""


def require(condition: object) -> None:
    if not condition:
        raise Redraw


class Dice:
    """Built on `random()` alone: Python promises to keep that sequence, and NumPy does not promise for its own."""

    def __init__(self, *seed: int | str) -> None:
        self._random = random.Random("/".join(map(str, seed))).random

    def below(self, count: int) -> int:
        return int(self._random() * count)

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self._random())

    def row(self, values: Sequence[float], length: int) -> list[float]:
        return [self.pick(values) for _ in range(length)]

    def matrix(self, values: Sequence[float], rows: int, columns: int) -> list[list[float]]:
        return [self.row(values, columns) for _ in range(rows)]


def tenths(low: float, high: float) -> list[float]:
    return [count / 10 for count in range(round(10 * low), round(10 * high) + 1)]
