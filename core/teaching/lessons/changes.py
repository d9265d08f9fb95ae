"""What a lesson can do to a scene: to set a step up, to try a "what if", or to show a solution."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np

from losslab.core.base import check
from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Progress, unwatched
from losslab.core.data.features import FEATURES
from losslab.core.io.scenefile import OBJECTIVE_KEYS
from losslab.core.io.viewfile import view_entry, view_from, weight_from
from losslab.core.scene import edits, layers, recipes
from losslab.core.scene.kinds import READY
from losslab.core.scene.objective import PENALTIES
from losslab.core.scene.optimizer_settings import OptimizerSettings
from losslab.core.scene.scene import NO_EXAMPLES, PAGE_VIEWS, Scene, View
from losslab.core.scene.surface import SURFACES, Surface
from losslab.core.scene.surface_edits import built_in, set_surface
from losslab.core.scene.transforms import TRANSFORMS, Transform
from losslab.core.training import fit
from losslab.core.training.descent import Diverged, advance, descend

MOST_STEPS = 10_000

Changes = dict[str, Any]
Watch = Callable[[Scene], None]  # is shown each step of a descent


def _objective(name: str, scene: Scene, value: Any) -> Scene:
    return edits.set_objective(scene, **{name: value})


def _optimizer(scene: Scene, value: Any) -> Scene:
    return edits.set_optimizer(
        scene, **check.keys("optimizer", value, [each.name for each in fields(OptimizerSettings)])
    )


def _page_view(section: str, scene: Scene, value: Any) -> Scene:
    known = [each.name for each in fields(getattr(scene.views, section))]
    return edits.set_view(scene, section, **check.keys(section, value, known))


def _view(scene: Scene, value: Any) -> Scene:
    entry = view_entry(scene.view)
    return scene.with_views(
        shared=view_from(entry | check.keys("view", value, entry), len(scene.examples), scene.W.shape)
    )


def _surface(scene: Scene, value: Any) -> Scene:
    if not scene.surface:
        raise Refusal('"surface" changes a surface, and this scene is not one.')
    settings = dict(check.keys("surface", value, [each.name for each in fields(Surface)]))
    if "name" in settings:
        scene = built_in(check.choice("name", settings.pop("name"), SURFACES), scene)
    return set_surface(scene, **settings)


def _switch(name: str, scene: Scene, value: Any) -> Scene:
    return layers.set_hidden(scene, **{name: value})


def _score(scene: Scene, value: Any) -> Scene:
    example, klass, score = check.items("score", value, 3)
    example = check.whole("score[0]", example, most=len(scene.examples) - 1)
    klass = check.whole("score[1]", klass, most=len(scene.classes) - 1)
    return edits.set_score(scene, example, klass, check.number("score[2]", score))


def _weight(scene: Scene, value: Any) -> Scene:
    *place, weight = check.items("weight", value, 3)
    return edits.set_weight(scene, weight_from("weight", place, scene.W.shape), check.number("weight[2]", weight))


def _each(change: Callable[[Scene, Any], Scene], key: str, scene: Scene, value: Any, progress: Progress) -> Scene:
    for done, entry in enumerate(check.items(key, value)):
        progress(done / len(value))
        scene = change(scene, entry)
    return scene


def _add_to_classes(scene: Scene, value: Any) -> Scene:
    return edits.with_weights(scene, scene.W + check.vector("add_to_classes", value, scene.W.shape[1]), scene.b)


def _features(scene: Scene, value: Any, progress: Progress) -> Scene:
    return (
        recipes.with_features(scene, value, progress) if scene.data else layers.with_transform(scene, Transform(value))
    )


def _descend(scene: Scene, value: Any, progress: Progress, watch: Watch) -> Scene:
    """Take steps as Run would. If they blow up, stop at the last finite one."""
    goal = scene.run.steps + check.whole("descend", value, 1, MOST_STEPS)
    try:
        for step in fit.watch(scene) if scene.data and goal == scene.optimizer.iterations else descend(scene):
            progress(step.count / goal)
            scene = advance(scene, step)
            watch(scene)
            if step.count >= goal:
                break
    except Diverged:
        pass
    return scene


QUICK: dict[str, Callable[[Scene, Any], Scene]] = {
    **{key: partial(_objective, name) for key, name in OBJECTIVE_KEYS.items()},
    **{section: partial(_page_view, section) for section in PAGE_VIEWS},
    "optimizer": _optimizer,
    "view": _view,
    "scale": lambda scene, value: edits.scale_weights(scene, check.number("scale", value)),
    "add_to_scores": lambda scene, value: edits.with_weights(
        scene, scene.W, scene.b + check.number("add_to_scores", value)
    ),
    "add_to_classes": _add_to_classes,
    "tiny_weights": lambda scene, value: edits.tiny_weights(
        scene, np.random.default_rng(check.whole("tiny_weights", value))
    ),
    "hidden": layers.with_hidden,
    "model": layers.with_ready,
    **{name: partial(_switch, name) for name in ("dropout", "batch_norm", "stochastic_depth", "fractional_pooling")},
    "seed": edits.set_seed,
    "surface": _surface,
}
SLOW: dict[str, Callable[[Scene, Any, Progress], Scene]] = {
    "scores": partial(_each, _score, "scores"),
    "weights": partial(_each, _weight, "weights"),
    "features": _features,
}
NAMES = (*QUICK, *SLOW, "descend")
# The values of these can be checked on any scene.
_SETTINGS = (*OBJECTIVE_KEYS, *PAGE_VIEWS, "optimizer", "scale", "add_to_scores", "tiny_weights", "hidden", "seed")
_ON_SURFACES = ("surface", "optimizer", "seed", *PAGE_VIEWS)
_USUAL_PENALTY = {"radius": "max_norm", "beta": "elastic", "lambda": "l2"}


@np.errstate(all="ignore")
def check_settings(stand_in: Scene, changes: Changes) -> None:
    """Refuse what would be wrong in any scene, without the work of making the real one."""
    for name, value in changes.items():
        if name in _SETTINGS:
            QUICK[name](stand_in, value)
        elif name in ("dropout", "batch_norm"):
            QUICK[name](layers.with_hidden(stand_in, 1), value)
        elif name == "surface":
            _surface(built_in("ravine"), value)
        elif name == "model":
            check.choice(name, value, READY)
        elif name == "stochastic_depth":
            check.number(name, value, 0, 1)
        elif name == "fractional_pooling":
            check.flag(name, value)
        elif name == "view":
            check.keys(name, value, [each.name for each in fields(View)])
        elif name == "features":
            check.choice(name, value, dict.fromkeys([*FEATURES, *TRANSFORMS]))
        elif name == "descend":
            check.whole(name, value, 1, MOST_STEPS)
        else:
            check.items(name, value)


def _with_penalty(scene: Scene, changes: Changes) -> Changes:
    """A penalty's setting does nothing without that penalty, so it brings the penalty along."""
    given = [key for key in _USUAL_PENALTY if changes.get(key)]
    if "penalty" in changes or not given:
        return changes
    if scene.objective.penalty == "none":
        changes = {"penalty": _USUAL_PENALTY[given[0]], **changes}
    objective = replace(scene.objective, penalty=changes.get("penalty", scene.objective.penalty))
    for key in given:
        if not (objective.uses_lambda if key == "lambda" else key in PENALTIES[objective.penalty].settings):
            raise Refusal(
                '"{key}" does nothing under the penalty "{name}". Give "penalty" too.', key=key, name=objective.penalty
            )
    return changes


def changed(scene: Scene, changes: Changes, progress: Progress = unwatched, watch: Watch = lambda _: None) -> Scene:
    """Make the changes in the order in which they are written."""
    with np.errstate(all="ignore"):
        for name, value in _with_penalty(scene, changes).items():
            if scene.surface and name not in _ON_SURFACES:
                raise Refusal(NO_EXAMPLES.template)
            if name == "descend":
                scene = _descend(scene, value, progress, watch).checked()
            else:
                scene = (QUICK[name](scene, value) if name in QUICK else SLOW[name](scene, value, progress)).checked()
    return scene
