"""The regularization path: the last layer retrained at each strength, and how well it then does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from losslab.core.analysis.regularization.strength import stops, strength_of, with_strength
from losslab.core.analysis.solvers.optimum import Optimum, Solver, newton_cost
from losslab.core.base.arrays import Flags, Floats, Ints, root_mean_square
from losslab.core.data.splits import stratified_sample
from losslab.core.fast.examples import Examples
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.scene import Scene, Weight

MOST_EXAMPLES = 1_000
MOST_NUMBERS = 1_600_000  # in the training sample: about 500 of CIFAR-10's pictures
MOST_SCORES = 20_000
MOST_DRAWN = 30
SMALL_MODEL = 1e6  # multiplications in a Newton step
MANY_STRENGTHS, FEW_STRENGTHS = 41, 15
PROGRESS_EVERY = 8  # strengths, for a small model


class Fit(NamedTuple):
    optimum: Optimum
    training: float  # accuracies
    validation: float


@dataclass(frozen=True, eq=False)
class Path:
    """Every result is NaN at a strength that has not converged."""

    strengths: Floats  # (M,)
    fits: dict[float, Fit]  # those solved so far
    shape: tuple[int, ...]  # of W
    trained_on: int
    validated_on: int

    @property
    def finished(self) -> bool:
        return all(strength in self.fits for strength in self.strengths)

    @cached_property
    def converged(self) -> Flags:
        return np.array([each in self.fits and self.fits[each].optimum.converged for each in self.strengths])

    def _results(self, result: Callable[[Fit], Floats | float], *shape: int) -> Floats:
        results = np.full((len(self.strengths), *shape), np.nan)
        for at in np.flatnonzero(self.converged):
            results[at] = result(self.fits[self.strengths[at]])
        return results

    @cached_property
    def training(self) -> Floats:
        return self._results(lambda fit: fit.training)

    @cached_property
    def validation(self) -> Floats | None:
        return self._results(lambda fit: fit.validation) if self.validated_on else None

    @cached_property
    def zeros(self) -> Floats:
        """How many of all the weights are exactly zero."""
        return self._results(lambda fit: float((fit.optimum.W == 0).sum()))

    @cached_property
    def _places(self) -> Ints:
        sizes = np.zeros(self.shape)
        for strength in self.strengths[self.converged]:
            np.maximum(sizes, np.abs(self.fits[strength].optimum.W), out=sizes)
        return np.sort(np.argsort(-sizes.ravel(), kind="stable")[:MOST_DRAWN])

    @cached_property
    def drawn(self) -> tuple[Weight, ...]:
        """All the weights, or those that grow largest."""
        return tuple(Weight(*divmod(place, self.shape[1])) for place in self._places.tolist())

    @cached_property
    def values(self) -> Floats:
        """(M, drawn)."""
        return self._results(lambda fit: fit.optimum.W.ravel()[self._places], len(self._places))

    def nearest(self, strength: float) -> int:
        return int(np.abs(np.log(self.strengths) - np.log(max(strength, 1e-300))).argmin())

    def peak(self, objective: ObjectiveSettings) -> int:
        """Return where validation is best. Of those that tie, it is the simplest model."""
        shares = np.nan_to_num(self.training if self.validation is None else self.validation, nan=-1)
        return int(np.flatnonzero(shares == shares.max())[-1 if objective.uses_lambda else 0])


def _sample_size(scene: Scene) -> int:
    classes = len(scene.classes)
    return max(10, classes, min(MOST_EXAMPLES, MOST_NUMBERS // scene.W.shape[1], MOST_SCORES // classes))


def training_rows(scene: Scene) -> Ints:
    """Return the rows that the path trains on: of the data set, or else of the scene's own examples."""
    if scene.data is None:
        return stratified_sample(scene.examples.y, _sample_size(scene), scene.seed)
    return scene.data.sample(scene.data.parts.train, _sample_size(scene))


def samples(scene: Scene) -> tuple[Examples, Examples | None]:
    """Return examples to train on and to validate on, as they reach the last layer."""
    if (data := scene.data) is None:
        return scene.examples.take(training_rows(scene)), None

    def drawn(rows: Ints) -> Examples:
        return scene.with_examples(data.examples(rows)).examples

    held = data.parts.validation
    return drawn(training_rows(scene)), drawn(data.sample(held, _sample_size(scene))) if len(held) else None


def trace(
    scene: Scene,
    objective: ObjectiveSettings,
    known: Path | None = None,
    check_cancelled: Callable[[], None] = lambda: None,
) -> Iterator[Path]:
    """Yield the path as it grows, at strengths that include the objective's own. Those `known` are not solved again."""
    train, validation = samples(scene)
    small = newton_cost(train.x, len(scene.classes)) <= SMALL_MODEL
    strengths = stops(objective, _feature_sizes(scene, train.x), MANY_STRENGTHS if small else FEW_STRENGTHS)
    strengths = _reaching(strengths, strength_of(objective))
    solver, fits = Solver(train.x, train.y, len(scene.classes), check_cancelled), dict(known.fits if known else {})
    # From the simplest model on, each is a good start for the next.
    missing = [each for each in strengths[:: -1 if objective.uses_lambda else 1].tolist() if each not in fits]
    for count, strength in enumerate(missing):
        if not small or (count + 1) % PROGRESS_EVERY == 0:
            yield Path(strengths, dict(fits), scene.W.shape, len(train), len(validation or ()))
        best = solver.solve(with_strength(objective, strength))
        fits[strength] = Fit(best, _accuracy(best, train), _accuracy(best, validation) if validation else np.nan)
    yield Path(strengths, fits, scene.W.shape, len(train), len(validation or ()))


def _feature_sizes(scene: Scene, x: Floats) -> Floats:
    """Return how far each feature strays from its mean. Pixels share a unit, and so do hidden units."""
    sizes = root_mean_square(x - x.mean(axis=0), axis=0) * (np.ptp(x, axis=0) > 0)
    own_units = scene.kind.has_templates and not (scene.data and scene.data.dataset.has_pictures)
    return sizes if own_units else root_mean_square(sizes)[None]


def _reaching(strengths: Floats, own: float) -> Floats:
    """Add the scene's own strength, and a few on the way to it if it lies beyond the others."""
    if not own:
        return strengths
    edge = float(np.clip(own, strengths[0], strengths[-1]))
    count = min(6, round(2 * abs(np.log10(own) - np.log10(edge))))
    return np.union1d(strengths, [own, *np.geomspace(edge, own, count + 1)[1:-1]])


def _accuracy(best: Optimum, examples: Examples) -> float:
    return float((examples.scores(best.W, best.b).argmax(axis=1) == examples.y).mean())
