"""A data set as it was read, and the words that say where to read it from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.base.arrays import Flags, Ints
from losslab.core.base.messages import Message, Refusal

# Told what share of the work is done, from 0 to 1, several times a second. It may raise, to cancel.
Progress = Callable[[float], None]


def unwatched(share: float) -> None:
    """Progress that nobody is following."""


@dataclass(frozen=True)
class TableSettings:
    """How a table's cells become numbers. docs/scene-file.md explains the values."""

    gaps: str = "filled"
    words: str = "encoded"
    labels: str = "typed"
    points: str = "inferred"
    header: str = "inferred"


FORMAT_1_SETTINGS = TableSettings(gaps="dropped", words="left_out", labels="merged", points="decimal", header="plain")


@dataclass(frozen=True)
class Source:
    """Everything needed to read the same data again: a path, or the name of a bundled or generated set."""

    path: Path | None = None
    name: str = ""
    label: str | None = None  # for a table: the column that holds the class
    columns: tuple[str, ...] | None = None  # for a table: the columns to use as features
    settings: TableSettings = TableSettings()
    pictures: str = "inferred"  # for a set of picture files: or "plain", as format 1 scenes read them
    count: int = 300  # for a generated set
    noise: float = 0.1
    seed: int = 0


@dataclass(frozen=True)
class ColumnUse:
    """What one column of a table holds, and why it is left out if it is."""

    heading: str
    words: int = 0  # how many one-hot features it gives, or 0 for a column of numbers
    gaps: int = 0  # cells with no value
    left_out: Message | None = None  # the reason, as a phrase such as "an id or row number"
    usable: bool = True  # whether it can be a feature, if the user asks


@dataclass(frozen=True)
class Preview:
    """The top of a table, and the part that each column was given."""

    headings: tuple[str, ...]  # all different; "column 1" and so on if the file has none
    rows: tuple[tuple[str, ...], ...]
    label: str | None
    columns: tuple[str, ...]  # the features, before encoding
    uses: tuple[ColumnUse, ...] = ()  # one for each heading
    candidates: tuple[str, ...] = ()  # every column that could be the class, the likeliest first

    @property
    def left_out(self) -> tuple[ColumnUse, ...]:
        return tuple(use for use in self.uses if use.left_out)


class Unclear(Refusal):
    """A table that can be read once the user has said which columns are which."""

    preview: Preview

    @classmethod
    def of(cls, refusal: Refusal, preview: Preview) -> "Unclear":
        unclear = cls(refusal.template, **refusal.values)
        unclear.preview = preview
        return unclear


@dataclass(frozen=True, eq=False)
class Dataset:
    title: str
    source: Source
    checksum: str  # of the numbers and labels, so the same data in another place or packing still matches
    x: NDArray[Any]  # pictures (N, height, width, 1 or 3) in uint8 or float32, or a table (N, D) with NaN for a gap
    y: Ints
    classes: tuple[str, ...]
    features: tuple[str, ...] = ()  # a table's column names
    test: Flags | None = None  # the examples that the file itself sets aside for testing
    validation: Flags | None = None  # and for validation
    notes: tuple[Message, ...] = ()  # how the file was understood, and what was left out
    preview: Preview | None = None

    @property
    def has_pictures(self) -> bool:
        return self.x.ndim == 4

    @cached_property
    def has_gaps(self) -> bool:
        return not self.has_pictures and bool(np.isnan(self.x).any())
