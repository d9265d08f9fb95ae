"""The `losslab train` verb."""

import argparse
import json
import time
from collections.abc import Container, Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from losslab.core.analysis.optimizers.protocols import protocol
from losslab.core.analysis.report import settings_text
from losslab.core.base.messages import Message, Refusal
from losslab.core.base.numerals import brief, percent
from losslab.core.data.features import FEATURES
from losslab.core.data.pipeline import extract
from losslab.core.io import implied, scenefile
from losslab.core.io.opening import source_of
from losslab.core.io.weightfile import save_weights
from losslab.core.scene import edits, layers, recipes
from losslab.core.scene.kinds import READY
from losslab.core.scene.objective import BALANCED, LOSSES, PENALTIES, ObjectiveSettings
from losslab.core.scene.optimizer_settings import HYPERPARAMETERS, METHODS, SCHEDULES
from losslab.core.scene.scene import Scene
from losslab.core.training import fit, metrics
from losslab.core.training.descent import takes_minibatches
from losslab.core.training.search import SEARCHES
from losslab.terminal import progress_bar
from losslab.verbs import open_for, surface

STEPS_WITHOUT_DATA = 1000  # for a scene of its own examples, whose runs have no planned end


def units(text: str) -> list[int]:
    """Read 64 or 64,64, and also a list as Python writes it."""
    return [int(each) for each in text.strip("[]").split(",")]


def class_weights(text: str) -> str | list[float]:
    return BALANCED if text.lower() == BALANCED else [float(each) for each in text.strip("[]").split(",")]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", type=str.lower, choices=METHODS)
    parser.add_argument("--loss", type=str.lower, choices=LOSSES)
    parser.add_argument("--formula", help="a loss of the margin m, such as 'exp(-m)'")
    parser.add_argument("--smoothing", type=float, help="softmax's label smoothing")
    parser.add_argument("--class-weights", type=class_weights, metavar="W,W|balanced")
    parser.add_argument("--features", type=str.lower, choices=FEATURES)
    parser.add_argument("--hidden", type=units, metavar="N[,N]", help="units in each hidden layer; 0 means none")
    parser.add_argument("--model", type=str.lower, choices=READY, help="a ready model")
    parser.add_argument("--stochastic-depth", type=float, metavar="P", help="the chance that a block is skipped")
    parser.add_argument("--fractional-pooling", action=argparse.BooleanOptionalAction, help="pool on a random grid")
    parser.add_argument("--dropout", type=float, metavar="P", help="the chance of dropping a hidden unit")
    parser.add_argument("--batch-norm", action=argparse.BooleanOptionalAction, help="normalize the hidden layers")
    parser.add_argument("--step-size", type=float, help="default: fitted to the data")
    parser.add_argument("--lambda", dest="lambda_", type=float, metavar="LAMBDA", help="L2 unless --penalty")
    parser.add_argument("--penalty", type=str.lower, choices=PENALTIES)
    parser.add_argument("--batch", type=int, help="examples in a step; 0 means all")
    parser.add_argument("--iterations", type=int, help="steps to take")
    for name, each in HYPERPARAMETERS.items():
        parser.add_argument("--" + name.replace("_", "-"), type=float, help=str(each.meaning).lower())
    parser.add_argument("--schedule", type=str.lower, choices=SCHEDULES)
    parser.add_argument("--warmup", type=int, metavar="N", help="steps over which the step size first rises")
    parser.add_argument("--seed", type=int)
    parser.add_argument(
        "--recipe", type=str.lower, choices=("assignment",), help="the SVM run of the course's first assignment"
    )
    parser.add_argument("--out", type=Path, metavar="SCENE", help="save the trained scene")
    parser.add_argument("--weights", type=Path, metavar="F.npz", help="save the weights")
    parser.set_defaults(run=run)


def check_options(options: argparse.Namespace) -> None:
    if options.out:
        scenefile.require_suffix(options.out)
    if options.model and options.hidden is not None:
        raise Refusal("Give either --model or --hidden, not both.")
    if options.lambda_ and options.penalty and not ObjectiveSettings(penalty=options.penalty).uses_lambda:
        raise Refusal("--lambda does nothing with --penalty {penalty}.", penalty=options.penalty)


def run(options: argparse.Namespace) -> None:
    check_options(options)
    scene = open_for(options.file, options.label, options.weights, saved_as=options.out, any_scene=True)
    if scene.surface:
        surface.run(scene, options)
        return

    began = time.perf_counter()
    if scene.data and options.features:
        with progress_bar("Features") as progress:
            extract(scene.data.dataset, options.features, scene.data.brightness, progress)
    seconds = time.perf_counter() - began
    scene = set_up(scene, options, bare=source_of(options.file) is not None)
    began = time.perf_counter()
    with progress_bar("Training") as progress:
        outcome = fit.fit(scene, progress)
    seconds += time.perf_counter() - began

    trained = outcome.scene
    first, last = (metrics.record(scene, each.step, watched=False) for each in (scene, trained))
    if first.data_loss is None:
        raise Refusal("{name}: the loss has no finite value on some of the training examples.", name=options.file)
    numbers = {
        "test_accuracy": metrics.metrics_of(trained, "test").accuracy,
        "validation_accuracy": last.validation_accuracy,
        "training_accuracy": last.training_accuracy,
        "first_loss": first.data_loss + first.penalty,
        "first_data_loss": first.data_loss,
        "final_loss": None if last.data_loss is None else last.data_loss + last.penalty,
        "steps": trained.run.steps - scene.run.steps,
        "diverged": outcome.diverged is not None,
        "seconds": seconds,
    }
    with ExitStack() as outputs:  # each is tried, the last first, even if another fails
        outputs.callback(print, json.dumps(numbers) if options.json else _described(scene, outcome, numbers))
        if options.weights:
            outputs.callback(save_weights, trained, options.weights)
        if options.out:
            scenefile.save(metrics.with_end_records(scene, trained), options.out)


def set_up(scene: Scene, options: argparse.Namespace, bare: bool) -> Scene:
    """Apply the options. A trained scene goes on from its own weights. A `bare` one was opened as a data set."""
    if not scene.data and (options.recipe or options.features not in (None, "pixels")):
        raise Refusal("--recipe and --features need a data set, and this scene has none.")

    def given(*names: str) -> dict[str, Any]:
        return {name: getattr(options, name) for name in names if getattr(options, name) is not None}

    if scene.data and options.recipe:
        scene = recipes.assignment(scene.data.dataset, scene.seed)
    elif scene.data and options.method in SEARCHES and bare:
        scene = protocol(scene.data.dataset, options.method, scene.seed)
    if scene.data and options.features not in (None, scene.data.pipeline.features):
        scene = recipes.with_features(scene, options.features)
    if options.seed is not None:
        scene = edits.set_seed(scene, options.seed)
        scene = layers.started(scene) if scene.data and not scene.run.steps else scene
    if options.hidden is not None:
        scene = layers.with_hidden(scene, options.hidden)
    if options.model:
        scene = layers.with_ready(scene, options.model)
    if switches := given("dropout", "batch_norm", "stochastic_depth", "fractional_pooling"):
        scene = layers.set_hidden(scene, **switches)
    if options.penalty or (options.lambda_ is not None and not scene.objective.uses_lambda):
        scene = edits.choose_penalty(scene, options.penalty or "l2")
    loss = given("loss", "formula", "smoothing")
    scene = edits.set_objective(scene, **implied.loss_of(loss) | loss, **given("lambda_", "class_weights"))
    scene = edits.set_optimizer(scene, **given("method", "batch"))
    scene = edits.set_optimizer(scene, **given("schedule", "warmup", *HYPERPARAMETERS))
    scene = edits.set_optimizer(scene, **given("step_size", "iterations"))
    loss_entry, method = scene.objective.entry, scene.optimizer.entry
    _require_used(given("formula", "smoothing"), loss_entry.settings, loss_entry.title)
    schedule = ("schedule", "warmup") * method.uses_gradient
    _require_used(given("schedule", "warmup", *HYPERPARAMETERS), (*method.hyperparameters, *schedule), method.title)
    if options.iterations is None and fit.steps_left(scene):
        return scene.checked()
    steps = (scene.optimizer.iterations or STEPS_WITHOUT_DATA) if options.iterations is None else options.iterations
    return replace(scene, optimizer=replace(scene.optimizer, iterations=scene.run.steps + steps)).checked()


def _require_used(given: Iterable[str], used: Container[str], choice: Message) -> None:
    for name in given:
        if name not in used:
            raise Refusal("--{option} does nothing with {method}.", option=name.replace("_", "-"), method=choice)


def _described(scene: Scene, outcome: fit.Outcome, numbers: dict[str, Any]) -> str:
    optimizer, final, lines = scene.optimizer, numbers["final_loss"], []
    if data := scene.data:
        counts = "{:,} training, {:,} validation and {:,} test examples".format(*map(len, data.parts))
        lines += [f"{data.dataset.title}: {counts}", *(f"  {note}" for note in data.dataset.notes)]
        lines.append(f"{data.raw.shape[1]:,} features; {data.described()}")
        lines += map(str, metrics.caveats(scene))
    if not scene.model.is_linear:
        lines.append(layers.described(scene.model))
    in_batches = takes_minibatches(scene) and optimizer.method not in SEARCHES
    batch = f"batches of {optimizer.batch}" if in_batches else "full batches"
    lines += [
        settings_text(scene),
        f"{optimizer.entry.title}, step size {brief(optimizer.step_size)}, {batch}: "
        f"{numbers['steps']:,} steps in {numbers['seconds']:.2f} s",
        "",
        f"First data loss {brief(numbers['first_data_loss'])} (at zero scores: {brief(metrics.loss_at_zero(scene))})",
        f"Total loss from {brief(numbers['first_loss'])} to {'no finite value' if final is None else brief(final)}",
        "Accuracy: "
        + ", ".join(
            f"{part} {percent(accuracy)}"
            for part in ("training", "validation", "test")
            if (accuracy := numbers[f"{part}_accuracy"]) is not None
        ),
    ]
    lines += metrics.class_lines(outcome.scene)
    if outcome.diverged:
        lines.append(f"{outcome.diverged} Try --step-size {outcome.diverged.safer_step_size:g}.")
    return "\n".join(lines)
