"""Making, reading, training and saving scenes."""

import argparse
import warnings
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np

from losslab.api.arguments import path_of, plain, value_errors
from losslab.core.analysis.report import report_numbers
from losslab.core.analysis.surfaces import headline
from losslab.core.analysis.surfaces.paths import function_of
from losslab.core.base.files import check_outputs
from losslab.core.io import scenefile
from losslab.core.io.opening import open_scene, source_of
from losslab.core.io.weightfile import save_weights
from losslab.core.scene.scene import Scene
from losslab.core.training import fit, metrics
from losslab.verbs import train as verb
from losslab.verbs.surface import descend_surface

_bare: WeakSet[Scene] = WeakSet()  # opened from a data set alone, so that none of their settings is the user's


@value_errors()
def scene(**keys: Any) -> Scene:
    """Make a scene from the keys of a scene file, such as x, y, W and loss. Write `lambda` as `lambda_`."""
    document = plain(_renamed(keys))
    headings = list(getattr(keys.get("x"), "columns", ()))
    if headings and all(isinstance(heading, str) for heading in headings):
        document.setdefault("feature_names", headings)
    return scenefile.from_document(document)


@value_errors()
def load(file: str | Path, label: str | int | None = None) -> Scene:
    """Open a scene file, a data set or a preset such as "iris". `label` names a table's class column."""
    name = str(path_of(file))
    opened = open_scene(name, label=None if label is None else str(label))
    if source_of(name):
        _bare.add(opened)
    return opened


@value_errors()
def save(scene: Scene, path: str | Path) -> None:
    """Write a scene file, whose name ends in .losslab or .json."""
    scenefile.require_suffix(path_of(path))
    scenefile.save(required(scene), path_of(path))


@value_errors()
def report(scene: Scene) -> dict[str, Any]:
    """Return scores, probabilities, losses, data_loss, penalty, total, dW and db."""
    required(scene).require_examples()
    numbers = report_numbers(scene)
    return {key: np.array(value) if isinstance(value, list) else value for key, value in numbers.items()}


@value_errors()
def train(scene: Scene, **options: Any) -> Scene:
    """Return a trained copy of the scene. The options are those of `losslab train`, as in step_size=0.1.

    On a surface, the copy's `path` holds the start and every step.
    """
    parsed = _parsed(_renamed(options))
    verb.check_options(parsed)
    check_outputs(parsed.weights, scene=parsed.out)
    if required(scene).surface:
        return _descended(scene, parsed)
    start = verb.set_up(scene, parsed, bare=scene in _bare)
    outcome = fit.fit(start)
    if outcome.diverged:
        warnings.warn(f"{outcome.diverged} Try step_size={outcome.diverged.safer_step_size:g}.", stacklevel=3)
    trained = metrics.with_end_records(start, outcome.scene)
    if parsed.out:
        scenefile.save(trained, parsed.out)
    if parsed.weights:
        save_weights(trained, parsed.weights)
    return trained


def _descended(scene: Scene, parsed: argparse.Namespace) -> Scene:
    trained, path = descend_surface(scene, parsed)
    if path.diverged or path.cut_short:
        warnings.warn(str(headline.outcome(function_of(scene), path)), stacklevel=4)
    if parsed.out:
        scenefile.save(trained, parsed.out)
    return trained


def required(scene: object) -> Scene:
    if not isinstance(scene, Scene):
        raise ValueError(f"Expected a scene, from losslab.scene or losslab.load, not {scene!r:.60}.")
    return scene


def _renamed(keys: dict[str, Any]) -> dict[str, Any]:
    """Spell `lambda` as files and commands do. None counts as not given."""
    if {"lambda", "lambda_"} <= keys.keys():
        raise ValueError("Give either lambda or lambda_, not both.")
    return {"lambda" if key == "lambda_" else key: value for key, value in keys.items() if value is not None}


def _parsed(options: dict[str, Any]) -> argparse.Namespace:
    """Read keywords with the command's own parser, so that the two cannot differ."""
    parser = argparse.ArgumentParser(exit_on_error=False, allow_abbrev=False, add_help=False)
    verb.add_options(parser)
    parsed = parser.parse_args([])
    known = [name for name in vars(parsed) if name != "run"]
    for key, value in plain(options).items():
        if key not in known and key != "lambda":
            raise ValueError(f"train has no option {key}. Its options are {', '.join(known)}.")
        flag = key.replace("_", "-")
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        word = f"--{flag}" if value is True else f"--no-{flag}" if value is False else f"--{flag}={value}"
        try:
            if parser.parse_known_args([word], parsed)[1]:
                raise ValueError(f"{key} cannot be {value}.")
        except argparse.ArgumentError as error:
            raise ValueError(f"{key}: {error.message}") from None
    return parsed
