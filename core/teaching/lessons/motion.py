"""The scenes through which a change is shown: a descent step by step, and other numbers gliding."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Progress, unwatched
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons.changes import Changes, changed

MOST_NUMBERS = 20_000_000  # in the models of all the frames
# Whole numbers that are amounts. The others are places or seeds, with nothing in between.
AMOUNTS = ("degree", "guesses", "hops", "cloud_batch", "step", "stage", "noise_draw")
# Changes that only move numbers, and so take no time.
_PLAIN = {"scale", "margin", "scores", "weights", "add_to_scores", "add_to_classes"}
MOST_PLAIN_NUMBERS = 1_000


def outcome(before: Scene, changes: Changes) -> Scene | None:
    """Return the changed scene if it can be made at once, so that the axes can have room for it from the start."""
    if not changes or changes.keys() - _PLAIN or before.data or before.model.size > MOST_PLAIN_NUMBERS:
        return None
    try:
        return changed(before, changes)
    except Refusal:  # it is reported when the change is asked for
        return None


def frames(before: Scene, changes: Changes, count: int, progress: Progress = unwatched) -> list[Scene]:
    """Return up to about `count` scenes that lead on from `before`. The last is exactly the changed scene."""
    count = max(2, min(count, MOST_NUMBERS // before.model.size))
    steps: list[Scene] = []
    stride = -(-int(changes.get("descend", 1)) // count)

    def watch(scene: Scene) -> None:
        if scene.run.steps % stride == 0:
            steps.append(scene)

    after = changed(before, changes, progress, watch)
    if len(steps) > 1:
        return [*(each for each in steps if each.run.steps < after.run.steps), after]
    glide = []
    for index in range(1, count):
        progress(index / count)
        if (scene := between(before, after, index / count)) is not after:
            glide.append(scene)
    return [*glide, after]


def between(before: Scene, after: Scene, share: float) -> Scene:
    """Return the scene part of the way there. What has no middle, such as the kind of loss, is already as after."""
    try:
        settings = {
            name: _glided(getattr(before, name), getattr(after, name), share)
            for name in ("objective", "optimizer", "views", "surface")
        }
        moved = {name: value for name, value in settings.items() if value is not getattr(after, name)}
        scene = replace(after, **moved) if moved else after
        old, new = before.model.flat(), after.model.flat()
        if before.model_kind == after.model_kind and old.shape == new.shape and not np.array_equal(old, new):
            scene = scene.with_model(after.model.from_flat(old + share * (new - old)))
        return scene.checked()
    except Refusal:  # a typed formula can be undefined on the way
        return after


def _glided(old: Any, new: Any, share: float) -> Any:
    """Glide the numbers of frozen settings. They stay the same object if none differs."""
    if old is new or type(old) is not type(new) or not is_dataclass(new) or isinstance(new, type):
        return new
    moved = {}
    for field in (each for each in fields(new) if each.init):
        start, end = getattr(old, field.name), getattr(new, field.name)
        if start == end or start is None or end is None:
            continue
        if field.type in (float, float | None):
            moved[field.name] = _number(start, end, share)
        elif field.type in (int, int | None) and field.name in AMOUNTS:
            moved[field.name] = round(start + share * (end - start))
        elif (inner := _glided(start, end, share)) is not end:
            moved[field.name] = inner
    return replace(new, **moved) if moved else new


def _number(start: float, end: float, share: float) -> float:
    """A setting that crosses powers of ten, as λ does, spends as long on each."""
    if 0 < 10 * min(start, end) < max(start, end):
        return float(start ** (1 - share) * end**share)
    return start + share * (end - start)
