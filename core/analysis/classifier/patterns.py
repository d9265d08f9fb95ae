"""Generated points as a scene's own examples, and the points that a model is validated on."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from losslab.core.analysis.classifier.plane import Verdicts
from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Source
from losslab.core.data.generated import PATTERNS, generate
from losslab.core.fast.examples import Examples, feature_name, names_by_class
from losslab.core.fast.network import Network
from losslab.core.scene import edits, layers, reshape
from losslab.core.scene.scene import Scene, View

COUNT = 180  # points to train on, and as many again to validate on


@lru_cache(maxsize=8)
def _drawn(pattern: str, noise: float, seed: int) -> Examples:
    contents = generate(Source(name=pattern, count=COUNT, noise=noise, seed=seed))
    names = names_by_class(contents.y, PATTERNS[pattern].classes)
    return Examples(contents.x, contents.y, names, (feature_name(0), feature_name(1)))


def has_pattern(scene: Scene) -> bool:
    """Return whether the points came from a pattern, and still have its features and its classes."""
    pattern = PATTERNS.get(scene.views.classifier.pattern)
    shape = scene.raw_examples.x.shape[1], len(scene.classes)
    return scene.data is None and pattern is not None and shape == (2, len(pattern.classes))


def with_pattern(scene: Scene, pattern: str) -> Scene:
    """Put a pattern's points in the place of the scene's. The layers keep their sizes, and training starts over."""
    scene = edits.set_view(reshape.detached(scene) if scene.data else scene, "classifier", pattern=pattern)
    view = scene.views.classifier
    points = _drawn(pattern, view.noise, 2 * view.draw)
    if isinstance(scene.objective.class_weights, tuple):  # they were for other classes
        scene = edits.set_objective(scene, class_weights=None)
    scene = replace(
        scene, classes=PATTERNS[pattern].classes, title=PATTERNS[pattern].title.template, examples=points, inputs=points
    )
    return layers.started(scene.with_views(shared=View()))


def redrawn(scene: Scene, **settings: float) -> Scene:
    """Generate the points again, with another `noise` or `draw`. The weights stay."""
    if not has_pattern(scene):
        raise Refusal("These points are not generated. First choose a pattern.")
    scene = edits.set_view(scene, "classifier", **settings)
    view = scene.views.classifier
    selected = tuple(example for example in scene.view.examples if example < COUNT) or (0,)
    points = _drawn(view.pattern, view.noise, 2 * view.draw)
    names = names_by_class(points.y, scene.classes)  # which may have been renamed
    return edits.set_view(scene, examples=selected).with_examples(replace(points, names=names))


def validation_points(scene: Scene) -> Examples | None:
    """Return points that training never sees: a data set's validation split, or a second draw from the pattern."""
    if scene.data:
        rows = scene.data.watched.validation
        return Examples(scene.data.x(rows), scene.data.dataset.y[rows], (), ()) if len(rows) else None
    view = scene.views.classifier
    return _drawn(view.pattern, view.noise, 2 * view.draw + 1) if has_pattern(scene) else None


def validation_verdicts(scene: Scene) -> Verdicts | None:
    if (points := validation_points(scene)) is None:
        return None
    with np.errstate(all="ignore"):
        return Verdicts.of(scene.objective.L, scene.scores_at(points.x), points.y)


def data_losses(scene: Scene, model: Network) -> tuple[float, ...]:
    """Return a model's data loss on the training points, and on the validation points if there are any."""
    training = scene.network_input.x[scene.in_training], scene.examples.y[scene.in_training]
    points = validation_points(scene)
    parts = [training] if points is None else [training, (scene.transform(points.x), points.y)]
    return tuple(scene.objective.evaluate(model.head, model.body.scores(x), y).data_loss for x, y in parts)
