"""The regularization path: the last layer retrained at each strength, and how well it then does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from losslab.core.arrays import Flags, Floats, Ints
from losslab.core.examples import Examples
from losslab.core.objective import Objective
from losslab.core.regularization.solver import Optima, size_of, solve
from losslab.core.regularization.strength import stops
from losslab.core.scene import Scene, Weight

MOST_EXAMPLES = 1_000
MOST_NUMBERS = 1_600_000  # in the training sample: about 500 of CIFAR-10's pictures
MOST_SCORES = 20_000
MOST_DRAWN = 30
MOST_ROUNDS = 1_500
PATIENCE = 5e8  # the work after which a solve gives up, in units of about one score or weight
OVERHEAD = 2e5  # the work of a round, however small the models


@dataclass(frozen=True, eq=False)
class Path:
    strengths: Floats  # (M,)
    drawn: tuple[Weight, ...]  # all the weights, or a selection
    values: Floats  # (M, drawn)
    zeros: Ints  # (M,) how many of all the weights are exactly zero
    training: Floats  # (M,) accuracies
    validation: Floats | None
    converged: Flags
    trained_on: int
    validated_on: int
    finished: bool

    def nearest(self, strength: float) -> int:
        return int(np.abs(np.log(self.strengths) - np.log(max(strength, 1e-300))).argmin())


def samples(scene: Scene) -> tuple[Examples, Examples | None]:
    """Return examples to train on and to validate on, as they reach the last layer."""
    classes, data = len(scene.classes), scene.data
    most = max(10, min(MOST_EXAMPLES, MOST_NUMBERS // scene.W.shape[1], MOST_SCORES // classes))
    if data is None:
        count = len(scene.examples)
        return scene.examples.take(np.sort(np.random.default_rng(0).permutation(count)[:most])), None

    def drawn(rows: Ints) -> Examples:
        return scene.with_examples(data.examples(data.sample(rows, most))).examples

    return drawn(data.parts.train), drawn(data.parts.validation) if len(data.parts.validation) else None


def trace(scene: Scene, objective: Objective, pause: Callable[[], None] = lambda: None) -> Iterator[Path]:
    """Yield a rough path soon, then better ones. The last is `finished`, whether or not it all converged."""
    train, validation = samples(scene)
    classes = len(scene.classes)
    work = len(train) * classes + scene.W.size + len(train) * scene.W.size / 500  # for one model's step
    strengths = stops(objective, size_of(train.x), 10 if work < 1_000 else 5 if work < 5_000 else 2)

    def path_of(optima: Optima, finished: bool) -> Path:
        W = optima.W.reshape(len(strengths), -1)
        places = _worth_drawing(W)
        return Path(
            strengths,
            tuple(Weight(*divmod(place, scene.W.shape[1])) for place in places.tolist()),
            W[:, places],
            (W == 0).sum(axis=1),
            _accuracies(optima, train),
            _accuracies(optima, validation) if validation else None,
            optima.converged,
            len(train),
            len(validation or ()),
            finished,
        )

    spent, shown = 0.0, 0.0
    for optima in islice(solve(objective, train.x, train.y, classes, strengths, pause=pause), MOST_ROUNDS):
        spent += OVERHEAD + 20 * work * int((~optima.converged).sum())
        if spent > PATIENCE:
            break
        if spent > max(2 * shown, PATIENCE / 200):
            shown = spent
            yield path_of(optima, False)
    yield path_of(optima, True)


def _worth_drawing(W: Floats) -> Ints:
    """Return the places of the weights that grow largest."""
    return np.sort(np.argsort(-np.abs(W).max(axis=0), kind="stable")[:MOST_DRAWN])


def _accuracies(optima: Optima, examples: Examples) -> Floats:
    scores = optima.W @ examples.x.T + optima.b[..., None]
    return np.asarray((scores.argmax(axis=1) == examples.y).mean(axis=1))
