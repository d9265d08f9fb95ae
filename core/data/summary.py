"""What was read and what was left out, for reading or for scripts."""

import math
import re
from typing import Any

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.numerals import aligned, brief
from losslab.core.data.dataset import Dataset
from losslab.core.data.pipeline import fill_values

MOST_ROWS = 30


def summary_numbers(dataset: Dataset) -> dict[str, Any]:
    preview = dataset.preview
    return {
        "label": _label(dataset),
        "columns": list(preview.columns if preview else dataset.features),
        "examples": len(dataset.y),
        "features": math.prod(dataset.x.shape[1:]),
        "classes": _class_counts(dataset),
        "means": _means(dataset).tolist(),
        "notes": [str(note) for note in dataset.notes],
    }


def summary_text(dataset: Dataset) -> str:
    counts = [[name, f"{count:,}"] for name, count in _class_counts(dataset).items()]
    notes = [str(note) for note in dataset.notes]
    label = [notes.pop(0)] if dataset.preview else []
    sections = [
        [dataset.title, *label, _size(dataset), *_splits(dataset)],
        [f"{len(counts):,} classes", *_table(counts)],
    ]
    if not dataset.has_pictures:
        means = [[name, brief(mean, 6)] for name, mean in zip(dataset.features, _means(dataset), strict=True)]
        sections.append(["Mean of each feature", *_table(means)])
    sections.append(notes)
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _label(dataset: Dataset) -> str | int | None:
    """Return the label's heading, or its number from 1 if the file gives it none."""
    if not (dataset.preview and (label := dataset.preview.label)):
        return None
    number = dataset.preview.headings.index(label) + 1
    return number if re.fullmatch(r"column \d+", label) else label


def _class_counts(dataset: Dataset) -> dict[str, int]:
    counts = np.bincount(dataset.y, minlength=len(dataset.classes))
    return dict(zip(dataset.classes, counts.tolist(), strict=True))


def _means(dataset: Dataset) -> Floats:
    x = dataset.x.reshape(len(dataset.x), -1)
    if dataset.has_gaps:
        return fill_values(x)
    if max(float(x.max()), -float(x.min())) > 1e300:  # the sum would overflow, so divide first
        return np.asarray((x / len(x)).sum(axis=0))
    return np.asarray(x.mean(axis=0, dtype=np.float64))


def _size(dataset: Dataset) -> str:
    if not dataset.has_pictures:
        return f"{len(dataset.x):,} examples with {dataset.x.shape[1]:,} features"
    count, height, width, channels = dataset.x.shape
    kind = "colour" if channels == 3 else "grey"
    return f"{count:,} {kind} pictures of {width} × {height} pixels ({height * width * channels:,} features)"


def _splits(dataset: Dataset) -> list[str]:
    parts = {"validation": dataset.validation, "testing": dataset.test}
    return [f"{chosen.sum():,} are set aside for {use}" for use, chosen in parts.items() if chosen is not None]


def _table(rows: list[list[str]]) -> list[str]:
    more = len(rows) - MOST_ROWS
    return aligned(rows[:MOST_ROWS]) + [f"  ... and {more:,} more; --json has them all"] * (more > 0)
