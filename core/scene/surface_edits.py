"""Making and editing a scene that is a surface. Any other scene offers two of its weights as one."""

from dataclasses import replace
from typing import Any

import numpy as np

from losslab.core.base.messages import Refusal
from losslab.core.fast.examples import Examples
from losslab.core.fast.network import linear
from losslab.core.scene import edits
from losslab.core.scene.optimizer_settings import OptimizerSettings
from losslab.core.scene.scene import Scene
from losslab.core.scene.surface import SURFACES, Point, Surface
from losslab.core.scene.views.paths import STEP_SIZES, family_of, gradient_methods

USUAL_METHODS = ("sgd", "momentum", "adam")
USUAL_STEPS = 100  # on a surface, in a run that has no planned end


def surface_scene(surface: Surface, optimizer: OptimizerSettings) -> Scene:
    """Its one example is a blank that is never shown. W holds the two parameters."""
    blank = Examples(np.zeros((1, 1)), np.zeros(1, int), ("",), ("",))
    return Scene(("x", "y"), blank, linear(np.array([surface.start]).T), optimizer=optimizer, surface=surface)


def built_in(name: str, before: Scene | None = None) -> Scene:
    """Return a surface with its own settings. The formula, points and camera of the scene `before` are kept."""
    kind = SURFACES[name]
    surface, view = Surface(name, kind.start), kind.view
    if before:
        old = before.views.paths
        surface = replace(before.surface or surface, name=name, start=kind.start)
        view = replace(view, in_3d=old.in_3d, turn=old.turn, tilt=old.tilt)
    return replace(surface_scene(surface, kind.optimizer), title=kind.title.template).with_views(paths=view)


def set_surface(scene: Scene, **settings: Any) -> Scene:
    assert scene.surface
    surface = replace(scene.surface, **settings)
    return replace(scene, surface=surface, model=linear(np.array([surface.start]).T))


def start_of(scene: Scene) -> Point:
    if scene.surface:
        return scene.surface.start
    return scene.value(scene.view.weight), scene.value(scene.view.second_weight)


def set_start(scene: Scene, start: Point) -> Scene:
    if scene.surface:
        return set_surface(scene, start=start)
    return edits.set_weights(scene, {scene.view.weight: start[0], scene.view.second_weight: start[1]})


def steps_of(scene: Scene) -> int:
    """Two weights take as many steps as the race, since the scene's own run is planned for all its weights."""
    return (scene.optimizer.iterations or USUAL_STEPS) if scene.surface else scene.views.race.steps


def set_steps(scene: Scene, steps: float) -> Scene:
    return edits.set_optimizer(scene, iterations=steps) if scene.surface else edits.set_view(scene, "race", steps=steps)


def methods_of(scene: Scene) -> tuple[str, ...]:
    """Return the methods that are switched on. On a surface, the scene's own is always among them."""
    chosen = scene.views.paths.methods
    if not scene.surface:
        return chosen or USUAL_METHODS
    return tuple(key for key in gradient_methods() if key == scene.optimizer.method or key in (chosen or ()))


def picked_of(scene: Scene) -> str:
    methods = methods_of(scene)
    return next(key for key in (scene.views.paths.picked, scene.optimizer.method, methods[0]) if key in methods)


def step_size_of(scene: Scene, family: str | None) -> float:
    own = family in (None, family_of(scene.optimizer.method))
    return (None if own else getattr(scene.views.paths, str(family))) or scene.optimizer.step_size


def set_step_size(scene: Scene, family: str, size: float) -> Scene:
    if family == family_of(scene.optimizer.method):
        others = {each: step_size_of(scene, each) for each in STEP_SIZES if each != family}
        scene = edits.set_view(scene, "paths", **others)  # or one that was never set would follow
        return edits.set_optimizer(scene, step_size=size)
    return edits.set_view(scene, "paths", **{family: size})


def settings_of(scene: Scene, method: str) -> OptimizerSettings:
    size = step_size_of(scene, family_of(method))
    return replace(scene.optimizer, method=method, step_size=size, iterations=steps_of(scene))


def set_method(scene: Scene, method: str) -> Scene:
    """Make another method the surface's own. Every method keeps the step size that it had."""
    require_gradient(replace(scene.optimizer, method=method))
    size, family = step_size_of(scene, family_of(method)), family_of(scene.optimizer.method)
    scene = edits.set_view(scene, "paths", **{str(family): scene.optimizer.step_size})
    return edits.set_optimizer(scene, method=method, step_size=size)


def switch_method(scene: Scene, method: str, on: bool) -> Scene:
    """The last method stays on."""
    methods = [key for key in methods_of(scene) if key != method] + [method] * on
    if not methods:
        return scene
    if scene.surface and scene.optimizer.method not in methods:
        scene = set_method(scene, methods[-1])
    return edits.set_view(scene, "paths", methods=methods, picked=method if on else scene.views.paths.picked)


def require_gradient(optimizer: OptimizerSettings) -> None:
    if not optimizer.uses_gradient:
        raise Refusal(
            "A surface is descended by its gradient, so {method} cannot run on it. Choose from {choices}.",
            method=optimizer.entry.title,
            choices=", ".join(gradient_methods()),
        )
