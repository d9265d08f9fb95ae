"""Edits that add, remove and rename examples, classes and features."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Refusal
from losslab.core.fast.examples import feature_name
from losslab.core.scene.edits import select_example, set_view
from losslab.core.scene.scene import BIAS, MOST_CLASSES, Scene, Weight


def add_example(scene: Scene) -> Scene:
    """Add a copy of the selected example, and select it. Among one-hot examples the new one is one-hot too."""
    x = scene.raw_examples.x
    one_hot = scene.inputs is None and len(x) == x.shape[1] and np.array_equal(x, np.eye(len(x)))
    return select_example(add_examples(scene, 1, own_features=one_hot), len(x))


def add_point(scene: Scene, x: Floats, klass: int) -> Scene:
    """Add an example with these features and this label, and select it."""
    own = scene.raw_examples
    names = _extended(own.names, 1, lambda number: f"{scene.classes[klass]} #{number + 1}")
    return select_example(
        _with_examples(scene, x=np.vstack([own.x, x]), y=np.append(own.y, klass), names=names), len(own)
    )


def add_examples(scene: Scene, count: int, own_features: bool) -> Scene:
    """Add copies of the selected example, or examples that each have a feature, and so scores, of their own."""
    if not count:
        return scene
    new = np.tile(scene.raw_examples.x[scene.view.example], (count, 1))
    if own_features:
        scene, new = add_feature(scene, count), np.hstack([np.zeros_like(new), np.eye(count)])
    examples = scene.raw_examples
    return _with_examples(
        scene,
        x=np.vstack([examples.x, new]),
        y=np.append(examples.y, np.full(count, examples.y[scene.view.example])),
        names=_extended(examples.names, count, lambda number: f"example {number + 1}"),
    )


def add_class(scene: Scene, count: int = 1) -> Scene:
    if not count:
        return scene
    if len(scene.classes) + count > MOST_CLASSES:
        raise Refusal("A scene can have at most {most} classes.", most=MOST_CLASSES)
    classes = _extended(scene.classes, count, lambda number: f"class {number}")
    W, b = np.pad(scene.W, ((0, count), (0, 0))), np.pad(scene.b, (0, count))
    scene = _with_classes(scene, classes, lambda weights: (*weights, *[1.0] * count))
    return set_view(_reshaped(scene, W, b), target=None)


def add_feature(scene: Scene, count: int = 1) -> Scene:
    if not count:
        return scene
    scene.require_direct_features()
    features, wider = _extended(scene.raw_examples.features, count, feature_name), ((0, 0), (0, count))
    scene = _with_examples(scene, x=np.pad(scene.raw_examples.x, wider), features=features)
    return _reshaped(scene, np.pad(scene.W, wider), scene.b)


def remove_example(scene: Scene, example: int) -> Scene:
    if len(scene.raw_examples) == 1:
        raise Refusal("A scene needs at least one example.")
    return _keep_examples(scene, [row for row in range(len(scene.raw_examples)) if row != example])


def remove_class(scene: Scene, klass: int) -> Scene:
    """Remove a class, and with it the examples that it labels."""
    if len(scene.classes) == 2:
        raise Refusal("A scene needs at least two classes.")
    kept = np.flatnonzero(scene.raw_examples.y != klass).tolist()
    if not kept:
        raise Refusal("Every example is labelled “{name}”. Relabel one first.", name=scene.classes[klass])
    scene = _keep_examples(scene, kept)
    scene = _with_examples(scene, y=scene.raw_examples.y - (scene.raw_examples.y > klass))
    W, b = np.delete(scene.W, klass, axis=0), np.delete(scene.b, klass)
    scene = _with_classes(scene, _without(scene.classes, klass), lambda weights: _without(weights, klass))
    scene = set_view(_reshaped(scene, W, b), target=None)
    return _reselect(scene, lambda weight: Weight(_after_removal(weight.row, klass), weight.column))


def remove_feature(scene: Scene, feature: int) -> Scene:
    scene.require_direct_features()
    examples = scene.raw_examples
    if len(examples.features) == 1:
        raise Refusal("A scene needs at least one feature.")
    x, features = np.delete(examples.x, feature, axis=1), _without(examples.features, feature)
    scene = _reshaped(_with_examples(scene, x=x, features=features), np.delete(scene.W, feature, axis=1), scene.b)
    return _reselect(scene, lambda weight: Weight(weight.row, _after_removal(weight.column, feature)))


def rename_example(scene: Scene, example: int, name: str) -> Scene:
    return _with_examples(scene, names=_renamed(scene.raw_examples.names, example, name))


def rename_feature(scene: Scene, feature: int, name: str) -> Scene:
    scene.require_direct_features()
    return _with_examples(scene, features=_renamed(scene.raw_examples.features, feature, name))


def rename_class(scene: Scene, klass: int, name: str) -> Scene:
    """Rename a class, and any example that was simply called after it."""
    classes, old = _renamed(scene.classes, klass, name), scene.classes[klass]
    if classes.count(classes[klass]) > 1:
        raise Refusal("There is already a class called “{name}”.", name=classes[klass])
    names = tuple(classes[klass] if each == old else each for each in scene.raw_examples.names)
    return replace(scene, classes=classes).with_examples(replace(scene.raw_examples, names=names))


def detached(scene: Scene) -> Scene:
    """Make the examples in hand the scene's own, and let go of the data set. Preprocessed features get a prime."""
    optimizer = replace(scene.optimizer, batch=0, iterations=0, automatic=False)
    changed = scene.data is not None and scene.data.pipeline.preprocessing != "none"
    features = tuple(name + "′" * changed for name in scene.raw_examples.features)
    scene = replace(scene, data=None, optimizer=optimizer).with_run(history=(), trail=())
    return scene.with_examples(replace(scene.raw_examples, rows=None, features=features))


def _with_examples(scene: Scene, **changes: Any) -> Scene:
    scene.require_own_examples()
    return scene.with_examples(replace(scene.raw_examples, **changes))


def _with_classes(scene: Scene, classes: tuple[str, ...], follow: Callable[[Any], tuple[float, ...]]) -> Scene:
    """`follow` makes the same change to a list of class weights."""
    objective = scene.objective
    if isinstance(objective.class_weights, tuple):
        objective = replace(objective, class_weights=follow(objective.class_weights))
    return replace(scene, classes=classes, objective=objective)


def _reshaped(scene: Scene, W: Floats, b: Floats) -> Scene:
    """Earlier steps and momentum belong to the old shape of W, so they go."""
    scene.require_own_examples()
    return scene.with_head(W, b).with_run(states=(), trail=())


def _keep_examples(scene: Scene, kept: list[int]) -> Scene:
    scene.require_own_examples()
    selected = tuple(kept.index(row) for row in scene.view.examples if row in kept)
    scene = scene.with_examples(scene.raw_examples.take(np.array(kept)))
    return set_view(scene, examples=selected or (min(scene.view.example, len(kept) - 1),))


def _reselect(scene: Scene, follow: Callable[[Weight], Weight]) -> Scene:
    first, second = follow(scene.view.weight), follow(scene.view.second_weight)
    return set_view(scene, weight=first, second_weight=second if second != first else partner(first))


def partner(weight: Weight) -> Weight:
    """Return another weight to map this one against: the same column, in another class."""
    return Weight(0 if weight.row else 1, weight.column)


def _after_removal(index: int, removed: int) -> int:
    return index if index == BIAS or index < removed else max(0, index - 1)


def _extended(names: tuple[str, ...], count: int, name_for: Callable[[int], str]) -> tuple[str, ...]:
    """Return the names followed by new ones, numbered on from the last, that are not yet taken."""
    taken = set(names)
    fresh = (name for name in map(name_for, itertools.count(len(names))) if name not in taken)
    return (*names, *itertools.islice(fresh, count))


def _without(items: tuple[Any, ...], index: int) -> tuple[Any, ...]:
    return items[:index] + items[index + 1 :]


def _renamed(names: tuple[str, ...], index: int, name: str) -> tuple[str, ...]:
    if not name.strip():
        raise Refusal("A name cannot be empty.")
    return (*names[:index], name.strip(), *names[index + 1 :])
