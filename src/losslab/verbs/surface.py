"""`losslab train` on a scene that is a surface."""

import argparse
import json
import time
from dataclasses import replace
from typing import Any, NamedTuple

from losslab.core.analysis.surfaces.headline import outcome
from losslab.core.analysis.surfaces.paths import Path, descend, function_of, noise_of
from losslab.core.base import check
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import aligned, brief
from losslab.core.io import scenefile
from losslab.core.scene import edits, surface_edits
from losslab.core.scene.optimizer_settings import HYPERPARAMETERS
from losslab.core.scene.scene import Scene
from losslab.core.scene.surface import MOST_STEPS

SETTINGS = ("step_size", "iterations", "schedule", "warmup", *HYPERPARAMETERS)
OTHER_OPTIONS = ("file", "label", "json", "run", "out", "method", "seed")


class Descent(NamedTuple):
    scene: Scene  # with the options applied, and the path's end as its W
    path: Path


def descend_surface(scene: Scene, options: argparse.Namespace) -> Descent:
    """The scene keeps its start, so that a saved copy shows the same path."""
    given = {name: value for name, value in vars(options).items() if value is not None and value is not False}
    if unusable := [name for name in given if name not in (*SETTINGS, *OTHER_OPTIONS)]:
        option = unusable[0].rstrip("_").replace("_", "-")
        raise Refusal("--{option} needs examples, and this scene is a surface.", option=option)
    if "method" in given:
        scene = surface_edits.set_method(scene, given["method"])
    scene = edits.set_optimizer(scene, **{name: given[name] for name in SETTINGS if name in given})
    scene = edits.set_seed(scene, given.get("seed", scene.seed))
    steps = check.whole("iterations", given.get("iterations", surface_edits.steps_of(scene)), most=MOST_STEPS)
    settings, start = replace(scene.optimizer, iterations=steps), surface_edits.start_of(scene)
    path = descend(function_of(scene), start, settings, noise_of(scene, steps))
    if not len(path.points):
        raise Refusal("The formula is undefined at the start, ({x}, {y}).", x=brief(start[0]), y=brief(start[1]))
    return Descent(scene.with_head(path.points[-1:].T, scene.b).with_run(path=path.points), path)


def run(scene: Scene, options: argparse.Namespace) -> None:
    began = time.perf_counter()
    scene, path = descend_surface(scene, options)
    numbers: dict[str, Any] = {
        "path": path.points.tolist(),
        "losses": path.losses.tolist(),
        "first_loss": float(path.losses[0]),
        "final_loss": float(path.losses[-1]),
        "steps": path.steps,
        "diverged": path.diverged,
        "undefined": path.cut_short == "undefined",
        "seconds": time.perf_counter() - began,
    }
    try:
        if options.out:
            scenefile.save(scene, options.out)
    finally:
        print(json.dumps(numbers) if options.json else _described(scene, path))


def _described(scene: Scene, path: Path) -> str:
    assert scene.surface
    function, formula, settings = function_of(scene), scene.surface.parsed, path.settings
    shown = sorted({*range(min(path.steps, 5)), *(path.steps * tenth // 10 for tenth in range(11))})
    rows = [[str(step), *map(brief, (*path.points[step], path.losses[step]))] for step in shown]
    used = [f"{name} {brief(value)}" for name, value in settings.hyperparameters.items() if value]
    return "\n".join(
        [
            f"f(x, y) = {formula.text}" if formula else f"{scene.surface.kind.title}, by {scene.surface.error} error",
            ", ".join([str(settings.entry.title), f"step size {brief(settings.step_size)}", *used]),
            "",
            *aligned([["step", *map(str, function.names), "loss"], *rows]),
            "",
            str(outcome(function, path)),
        ]
    )
