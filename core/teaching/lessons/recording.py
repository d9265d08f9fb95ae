"""Turning what was done to a scene in the window into the changes that a lesson file can name."""

import json
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from losslab.core.base.jsonfile import Document
from losslab.core.base.messages import Refusal
from losslab.core.io import scenefile
from losslab.core.io.viewfile import view_entry
from losslab.core.scene.layers import switches_of
from losslab.core.scene.scene import PAGE_VIEWS, Scene
from losslab.core.teaching.lessons.changes import Changes, changed

REPLAY_SECONDS = 0.1  # a run that takes longer to repeat is kept as its weights
MOST_SCORES = 12  # more changed scores than this are recorded as weights
_OF_THE_PENALTY = {"lambda", "beta", "radius"}
_OF_THE_MODEL = {"features", "hidden", "dropout", "batch_norm", "scale", "add_to_scores", "scores", "weights"}


def _settings(scene: Scene) -> Document:
    return {
        **{key: getattr(scene.objective, name) for key, name in scenefile.OBJECTIVE_KEYS.items()},
        "optimizer": asdict(scene.optimizer),
        "view": view_entry(scene.view),
        **{section: asdict(getattr(scene.views, section)) for section in PAGE_VIEWS},
    }


def _differing(old: Document, new: Document) -> Document:
    return {
        key: _differing(old[key], value) if isinstance(value, dict) and isinstance(old[key], dict) else value
        for key, value in new.items()
        if value != old[key]
    }


def _shape(scene: Scene) -> Document:
    return {
        "features": scene.data.pipeline.features if scene.data else scene.transform.kind,
        "hidden": scene.model.units,
        **{key: switches_of(scene.model).get(key) for key in ("dropout", "batch_norm")},
    }


def _close(one: Any, other: Any) -> bool:
    return np.shape(one) == np.shape(other) and np.allclose(one, other, 1e-9, 1e-12 * np.abs(other).max(initial=0))


def _weight_changes(old: Scene, new: Scene) -> Changes:
    """Return the simplest change that takes one last layer to the other."""
    before, after = (np.column_stack([scene.W, scene.b]) for scene in (old, new))
    if before.shape != after.shape or np.array_equal(before, after):
        return {}
    guesses: list[Changes] = []
    if old.result.scores.shape == new.result.scores.shape:
        places = np.argwhere(~np.isclose(old.result.scores, new.result.scores, 1e-9, 1e-12)).tolist()
        if 0 < len(places) <= min(MOST_SCORES, (before != after).sum()):
            guesses.append({"scores": [[i, c, _neat(new.result.scores[i, c])] for i, c in places]})
    if before.any():
        largest = np.abs(before).argmax()
        guesses.insert(0, {"scale": _neat(after.flat[largest] / before.flat[largest])})
    for guess in [{"add_to_scores": _neat(new.b[0] - old.b[0])}, *guesses]:
        with suppress(Refusal):
            if _close(changed(old, guess).model.head.flat(), new.model.head.flat()):
                return guess
    places = np.argwhere(before != after).tolist()
    return {"weights": [[c, "bias" if f == old.W.shape[1] else f, float(after[c, f])] for c, f in places]}


def _neat(number: float) -> float:
    return float(f"{number:.12g}")


def difference(old: Scene, new: Scene) -> Changes:
    """Return changes that take one scene to the other, as far as a lesson can name them."""
    shape = _differing(_shape(old), _shape(new))
    changes = shape | _differing(_settings(old), _settings(new))
    if changes.keys() & _OF_THE_PENALTY:
        changes["penalty"] = new.objective.penalty
    if "optimizer" in changes:  # or giving a step size would turn it off
        changes["optimizer"]["automatic"] = new.optimizer.automatic
    if new.run.steps > old.run.steps:
        changes["descend"] = new.run.steps - old.run.steps
    elif not (shape or new.surface):
        changes |= _weight_changes(old, new)
    return dict(json.loads(json.dumps(changes)))


def same(one: Scene, other: Scene) -> bool:
    """Return whether two scenes have the same numbers and settings."""

    def facts(scene: Scene) -> object:
        return scene.classes, scene.seed, scene.run.steps, _settings(scene), scene.raw_examples.y.tolist()

    numbers = (one.raw_examples.x, other.raw_examples.x), (one.model.flat(), other.model.flat())
    return facts(one) == facts(other) and all(_close(*pair) for pair in numbers)


def joined(earlier: Changes, later: Changes) -> Changes:
    """Return both as one. Each change can be named only once, so one that both make keeps its earlier place."""
    changes = dict(earlier)
    for key, value in later.items():
        if key in ("descend", "scores", "weights", "add_to_scores") and key in earlier:
            value = earlier[key] + value
        elif key == "scale":
            value *= earlier.get(key, 1)
        elif isinstance(value, dict):
            value = earlier.get(key, {}) | value
        changes[key] = value
    return changes


def recorded(origin: Scene, so_far: Changes, reached: Scene, now: Scene) -> Changes:
    """Return the changes from `origin` to `now`, given those that led as far as `reached`."""
    if now.run.steps == origin.run.steps and _shape(now) == _shape(origin):
        return difference(origin, now)
    if origin.run.steps < now.run.steps < reached.run.steps:  # a step was taken back
        return so_far | {"descend": now.run.steps - origin.run.steps}
    return joined(so_far, difference(reached, now))


def scene_entries(scene: Scene) -> Document:
    """Return the keys of a step that starts on this scene."""
    return {"scene": scenefile.to_document(scene), "set": None}


def start_entries(so_far: Changes, reached: Scene, now: Scene) -> Document:
    """Return the keys that make a step start on `now`, given the "set" with which it starts on `reached`.

    Settings and short runs join the "set", so that a built-in scene stays translatable and a run keeps its trail.
    """
    more, deadline = difference(reached, now), time.process_time() + REPLAY_SECONDS

    def in_time(_: float) -> None:
        if time.process_time() > deadline:
            raise TimeoutError

    if not (more.keys() & _OF_THE_MODEL or ("descend" in so_far and more.keys() & so_far.keys())):
        with suppress(Refusal, TimeoutError):
            replayed = changed(reached, more, in_time)
            if same(replayed, now) and _rest(replayed) == _rest(now):
                return {"set": joined(so_far, more) or None}
    return scene_entries(now)


def _rest(scene: Scene) -> Document:
    """What else a scene's file says, such as its names and where its data is."""
    return {key: value for key, value in scenefile.to_document(scene).items() if key not in ("W", "b", "scores")}
