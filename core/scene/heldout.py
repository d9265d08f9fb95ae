"""Preventing leakage into held-out examples when a scene's weights were trained on another split or other data."""

from dataclasses import replace
from typing import Any

import numpy as np

from losslab.core.base import check
from losslab.core.base.messages import Message
from losslab.core.scene.scene import FEW, Scene

WITHHELD = Message(
    "The data or its split has changed since these weights were trained, so they may have seen any example. "
    "Start over to validate and test again."
)


def guarded(scene: Scene, document: dict[str, Any]) -> Scene:
    """Return a scene just read from this document, with nothing held out that its weights may have been trained on."""
    untrained = not scene.run.steps and not scene.b.any()  # a fresh start has no bias
    if scene.data is None or untrained or _is_split_as_saved(scene, document):
        return scene
    history = tuple(record._replace(validation_accuracy=None) for record in scene.run.history)
    return replace(scene, data=scene.data.withholding()).with_run(history=history)


def _is_split_as_saved(scene: Scene, document: dict[str, Any]) -> bool:
    data = scene.data
    assert data
    entry = document["data"] if isinstance(document["data"], dict) else {}
    if entry.get("checksum", "") not in ("", data.dataset.checksum):
        return False
    if "trained_on" in entry:
        return check.text("trained_on", entry["trained_on"]) == data.split_checksum
    # With no checksum of the split, the examples in hand tell: only the last few can have been picked from elsewhere.
    rows = scene.examples.rows
    return rows is None or bool(np.isin(rows[: -FEW - 1], data.parts.train).all())
