"""Who runs in the race, and with what settings."""

import math
from dataclasses import dataclass, replace

import numpy as np

from losslab.core.base.messages import Message
from losslab.core.scene.optimizer_settings import METHODS, OptimizerSettings, classifier_methods
from losslab.core.scene.scene import Run, Scene
from losslab.core.scene.tuning import search_spread, suited_step_size
from losslab.core.training.descent import training_size

MINIBATCH = -1  # stands for the size that suits the scene


@dataclass(frozen=True)
class Racer:
    title: Message
    method: str
    batch: int
    shares: tuple[float, float] = (1, 1)  # of the automatic step size, which counts on a decay that a race may lack

    @property
    def uses_gradient(self) -> bool:
        return METHODS[self.method].uses_gradient


USUAL = ("random", "local", "full", "minibatch", "single", "momentum", "adam")  # if the scene makes no choice
_FITTED = {
    "random": Racer(Message("Random search"), "random", 0),
    "local": Racer(Message("Local search"), "local", 0),
    "full": Racer(Message("Full batch"), "sgd", 0, (0.25, 0.5)),
    "minibatch": Racer(Message("Minibatch"), "sgd", MINIBATCH, (0.25, 0.5)),
    "single": Racer(Message("Single example"), "sgd", 1),
    "momentum": Racer(Message("Momentum"), "momentum", MINIBATCH, (0.5, 0.25)),
    "adam": Racer(Message("Adam"), "adam", MINIBATCH),
    "nesterov": Racer(Message("Nesterov"), "nesterov", MINIBATCH, (0.5, 0.5)),
}


def all_racers() -> dict[str, Racer]:
    """Return the racers above, and one for every other method."""
    raced = {racer.method for racer in _FITTED.values()}
    others = {key: method for key, method in classifier_methods().items() if key not in raced}
    return _FITTED | {key: Racer(method.title, key, MINIBATCH * method.uses_gradient) for key, method in others.items()}


RACERS = all_racers()


def racers_of(scene: Scene) -> dict[str, Racer]:
    """Return those that the scene has chosen, or else the usual ones."""
    chosen = scene.views.race.racers or USUAL
    return {key: racer for key, racer in RACERS.items() if key in chosen}


def minibatch_size(scene: Scene) -> int:
    """Return the scene's own minibatch, or else about a third of its examples."""
    count, size = training_size(scene), scene.optimizer.batch
    return size if 1 < size < count else min(max(2, count // 3), count, 200)


def race_settings(scene: Scene) -> OptimizerSettings:
    """Return what the racers share: the scene's hyperparameters, and the race's own length and schedule."""
    view = scene.views.race
    shared = OptimizerSettings(iterations=view.steps, schedule=view.schedule, warmup=view.warmup)
    return replace(shared, **scene.optimizer.given_hyperparameters)


def entrant(scene: Scene, racer: Racer) -> Scene:
    """Return the scene as one racer runs it: from the weights now, at step 0, on the race's schedule.

    On a data set each gets the step size that suits it, scaled as the scene's is from its own automatic one.
    """
    batch = minibatch_size(scene) if racer.batch == MINIBATCH else racer.batch
    optimizer = replace(race_settings(scene), method=racer.method, batch=batch)
    if not racer.uses_gradient:
        present = float(np.hypot.reduce(np.abs(scene.model.flat()))) / math.sqrt(scene.model.size)
        gentler = min(1.0, 15 / math.sqrt(scene.model.size))  # among many weights, only a small try has a chance
        step_size = max(gentler * search_spread(scene), 0 if optimizer.entry.is_local else present)
    else:
        shares = racer.shares if scene.kind.convex else (1, 1)  # otherwise it is short already
        step_size = _suited(scene, optimizer, shares) * (scene.optimizer.step_size / _suited(scene, scene.optimizer))
    optimizer = replace(optimizer, step_size=min(max(step_size, 1e-300), 1e300))
    return replace(scene, optimizer=optimizer, run=Run())


def _suited(scene: Scene, optimizer: OptimizerSettings, shares: tuple[float, float] = (1, 1)) -> float:
    """Return the automatic step size for this method and batch. Without a data set, all are treated alike."""
    if scene.data is None:
        return 1.0
    return (
        suited_step_size(replace(scene, optimizer=optimizer), shares)
        if optimizer.uses_gradient
        else search_spread(scene)
    )
