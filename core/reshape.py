"""Edits that add, remove and rename examples, classes and features."""

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from losslab.core.edits import select_example, set_view
from losslab.core.examples import feature_name
from losslab.core.messages import Refusal
from losslab.core.scene import BIAS, MOST_CLASSES, Scene, Weight


def add_example(scene: Scene, own_feature: bool = False) -> Scene:
    """Add a copy of the selected example, and select it.

    One-hot examples, or `own_feature`, give it a new feature instead, so that its scores are its own.
    """
    examples = scene.examples
    x, label = examples.x[scene.view.example], examples.y[scene.view.example]
    if own_feature or (len(examples) == len(x) and np.array_equal(examples.x, np.eye(len(x)))):
        scene = add_feature(scene)
        x = np.append(np.zeros_like(x), 1.0)
    name = _unused(lambda number: f"example {number + 1}", examples.names)
    scene = _with_examples(
        scene,
        x=np.vstack([scene.examples.x, x]),
        y=np.append(examples.y, label),
        names=(*examples.names, name),
    )
    return select_example(scene, len(examples))


def add_class(scene: Scene) -> Scene:
    if len(scene.classes) >= MOST_CLASSES:
        raise Refusal("A scene can have at most {most} classes.", most=MOST_CLASSES)
    name = _unused(lambda number: f"class {number}", scene.classes)
    W = np.vstack([scene.W, np.zeros(scene.W.shape[1])])
    return set_view(
        _reshaped(scene, classes=(*scene.classes, name), W=W, b=np.append(scene.b, 0)), target=None
    )


def add_feature(scene: Scene) -> Scene:
    features = (*scene.examples.features, _unused(feature_name, scene.examples.features))
    scene = _with_examples(scene, x=np.pad(scene.examples.x, ((0, 0), (0, 1))), features=features)
    return _reshaped(scene, W=np.pad(scene.W, ((0, 0), (0, 1))))


def remove_example(scene: Scene, example: int) -> Scene:
    if len(scene.examples) == 1:
        raise Refusal("A scene needs at least one example.")
    return _keep_examples(scene, [row for row in range(len(scene.examples)) if row != example])


def remove_class(scene: Scene, klass: int) -> Scene:
    """Remove a class, and with it the examples that it labels."""
    if len(scene.classes) == 2:
        raise Refusal("A scene needs at least two classes.")
    kept = np.flatnonzero(scene.examples.y != klass).tolist()
    if not kept:
        raise Refusal("Every example is labelled “{name}”. Relabel one first.", name=scene.classes[klass])
    scene = _keep_examples(scene, kept)
    scene = _with_examples(scene, y=scene.examples.y - (scene.examples.y > klass))
    W, b = np.delete(scene.W, klass, axis=0), np.delete(scene.b, klass)
    scene = set_view(_reshaped(scene, classes=_without(scene.classes, klass), W=W, b=b), target=None)
    return _reselect(scene, lambda weight: Weight(_after_removal(weight.row, klass), weight.column))


def remove_feature(scene: Scene, feature: int) -> Scene:
    examples = scene.examples
    if len(examples.features) == 1:
        raise Refusal("A scene needs at least one feature.")
    x, features = np.delete(examples.x, feature, axis=1), _without(examples.features, feature)
    scene = _reshaped(_with_examples(scene, x=x, features=features), W=np.delete(scene.W, feature, axis=1))
    return _reselect(scene, lambda weight: Weight(weight.row, _after_removal(weight.column, feature)))


def rename_example(scene: Scene, example: int, name: str) -> Scene:
    return _with_examples(scene, names=_renamed(scene.examples.names, example, name))


def rename_feature(scene: Scene, feature: int, name: str) -> Scene:
    return _with_examples(scene, features=_renamed(scene.examples.features, feature, name))


def rename_class(scene: Scene, klass: int, name: str) -> Scene:
    """Rename a class, and any example that was simply called after it."""
    classes, old = _renamed(scene.classes, klass, name), scene.classes[klass]
    if classes.count(classes[klass]) > 1:
        raise Refusal("There is already a class called “{name}”.", name=classes[klass])
    names = tuple(classes[klass] if each == old else each for each in scene.examples.names)
    return replace(_with_examples(scene, names=names), classes=classes)


def _with_examples(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, examples=replace(scene.examples, **changes))


def _reshaped(scene: Scene, **changes: Any) -> Scene:
    """Earlier steps and momentum belong to the old shape of W, so they go."""
    return replace(scene, **changes, memory=((), ()), trail=())


def _keep_examples(scene: Scene, kept: list[int]) -> Scene:
    selected = tuple(kept.index(row) for row in scene.view.examples if row in kept)
    scene = replace(scene, examples=scene.examples.take(np.array(kept)))
    return set_view(scene, examples=selected or (min(scene.view.example, len(kept) - 1),))


def _reselect(scene: Scene, follow: Callable[[Weight], Weight]) -> Scene:
    first, second = follow(scene.view.weight), follow(scene.view.second_weight)
    return set_view(scene, weight=first, second_weight=second if second != first else partner(first))


def partner(weight: Weight) -> Weight:
    """Return another weight to map this one against: the same column, in another class."""
    return Weight(0 if weight.row else 1, weight.column)


def _after_removal(index: int, removed: int) -> int:
    return index if index == BIAS or index < removed else max(0, index - 1)


def _unused(name_for: Callable[[int], str], taken: Collection[str]) -> str:
    return next(name for name in map(name_for, count(len(taken))) if name not in taken)


def _without(names: tuple[str, ...], index: int) -> tuple[str, ...]:
    return names[:index] + names[index + 1 :]


def _renamed(names: tuple[str, ...], index: int, name: str) -> tuple[str, ...]:
    if not name.strip():
        raise Refusal("A name cannot be empty.")
    return (*names[:index], name.strip(), *names[index + 1 :])
