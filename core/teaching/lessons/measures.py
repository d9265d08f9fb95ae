"""The numbers of a scene that a lesson can quote, ask about or set goals for. A lesson file only names them."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Literal

import numpy as np

from losslab.core.analysis.gradients import differences
from losslab.core.analysis.gradients.chain import chain_of
from losslab.core.analysis.optimizers.cloud import cloud
from losslab.core.analysis.regularization import polynomial, prior, spread
from losslab.core.analysis.surfaces.headline import arrival
from losslab.core.analysis.surfaces.paths import Path, function_of, paths_of
from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.analysis.workbench.jiggle import slack_of
from losslab.core.analysis.workbench.probabilities import CrossEntropy, cross_entropy, softmax_steps
from losslab.core.base import check, numerals
from losslab.core.base.arrays import Floats
from losslab.core.base.markup import CODE
from losslab.core.base.messages import Message, Refusal
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene
from losslab.core.scene.surface_edits import picked_of
from losslab.core.teaching.lessons.optimizer_measures import best_guesses, hops_of
from losslab.core.training import metrics
from losslab.core.training.descent import Diverged, descend, training_size

Kind = Literal["number", "count", "share"]


@dataclass(frozen=True)
class Measure:
    of: Callable[..., float | Floats | None]  # given the scene; an array is then indexed
    indices: int = 0
    kind: Kind = "number"
    title: Message | None = None  # those with one are offered when a question is written in the window
    compares: bool = False  # whether `of` is also given the scene as it was before
    scenes: Literal["examples", "surface", "any"] = "examples"  # which have it


def _probabilities(scene: Scene, example: int) -> Floats:
    return softmax_steps(scene.result.scores[example], scene.view.temperature).p


def _cross_entropy(scene: Scene) -> CrossEntropy:
    steps = softmax_steps(scene.result.scores[scene.view.example], scene.view.temperature)
    return cross_entropy(edits.target_of(scene), steps.log_p)


def _violations(scene: Scene) -> Floats:
    """For each example, how many wrong classes are inside the margin."""
    y = scene.examples.y
    inside = scene.objective.svm.terms(scene.result.scores, y) > 0
    return np.asarray(inside.sum(axis=1) - inside[np.arange(len(y)), y], float)


def _bowl(scene: Scene) -> Bowl:
    return Bowl(scene, scene.view.weight, scene.objective.L)


def _penalty_slope(scene: Scene) -> float:
    weight = scene.view.weight
    return scene.gradient(weight) - edits.set_objective(scene, penalty="none").gradient(weight)


def _lowest_loss(scene: Scene) -> float | None:
    lowest = _bowl(scene).lowest
    return lowest.loss if lowest else None


def _next_total(scene: Scene) -> float:
    try:
        return scene.at(next(descend(scene)), ()).result.total
    except Diverged:
        return math.inf


def _secant(scene: Scene) -> float:
    return differences.secant(scene, scene.view.weight).slope


def _rivals(scene: Scene) -> Floats:
    return np.array([spread.tally(weights) for weights in scene.views.regularization.rivals])


def _fit_error(scene: Scene, on_truth: bool) -> float:
    view = scene.views.regularization
    x, y = np.array(view.points).T
    fitted = polynomial.fit(x, y, view.degree, view.fit_lambda)
    return fitted.error(polynomial.ACROSS, polynomial.truth(polynomial.ACROSS)) if on_truth else fitted.error(x, y)


def _differing(now: Floats, before: Floats) -> float | None:
    return int((~np.isclose(now, before, rtol=1e-9, atol=1e-12)).sum()) if now.shape == before.shape else None


def _in_chain(scene: Scene, stage: str, part: str) -> Floats | None:
    found = chain_of(scene).stages.get(stage)
    return getattr(found, part) if found else None


def _example_gradient(scene: Scene) -> Floats:
    return np.outer(chain_of(scene).stages["s"].gradients, scene.examples.x[scene.view.example])


@lru_cache(maxsize=2)
def _path(scene: Scene) -> Path:
    return paths_of(scene, function_of(scene)).by_method[picked_of(scene)]


_of_surface = partial(Measure, scenes="surface")
_of_any = partial(Measure, scenes="any")

MEASURES: dict[str, Measure] = {
    "score": Measure(lambda s: s.result.scores, 2),
    "probability": Measure(lambda s: np.array([_probabilities(s, i) for i in range(len(s.examples))]), 2),
    "svm_loss": Measure(lambda s: s.svm_losses, 1),
    "softmax_loss": Measure(lambda s: s.softmax_losses, 1),
    "loss": Measure(lambda s: s.result.losses, 1),
    "term": Measure(lambda s: np.maximum(0, s.objective.hinge.terms(s.result.scores, s.examples.y)), 2),
    "violations": Measure(_violations, 1, "count"),
    "weight": Measure(lambda s: s.W, 2),
    "bias": Measure(lambda s: s.b, 1),
    "feature": Measure(lambda s: s.examples.x, 2),
    "gradient": Measure(lambda s: s.result.dW, 2),
    "selected_loss": Measure(lambda s: s.result.losses[s.view.example], title=Message("The selected example's loss")),
    "selected_probability": Measure(
        lambda s: _probabilities(s, s.view.example)[s.examples.y[s.view.example]],
        title=Message("The probability of its right class"),
    ),
    "data_loss": Measure(lambda s: s.result.data_loss, title=Message("The data loss")),
    "penalty": Measure(lambda s: s.result.penalty, title=Message("The penalty, λ R(W)")),
    "total": Measure(lambda s: s.result.total, title=Message("The total loss")),
    "next_total": Measure(_next_total, title=Message("The total loss after one step")),
    "loss_at_zero": Measure(metrics.loss_at_zero, title=Message("The loss when every score is zero")),
    "all_violations": Measure(lambda s: _violations(s).sum(), 0, "count", Message("How many margins are violated")),
    "mistakes": Measure(
        lambda s: (s.result.scores.argmax(axis=1) != s.examples.y).sum(),
        kind="count",
        title=Message("How many examples are misclassified"),
    ),
    "accuracy": Measure(
        lambda s: metrics.metrics_of(s, "train").accuracy, 0, "share", Message("The training accuracy")
    ),
    "test_accuracy": Measure(
        lambda s: metrics.metrics_of(s, "test").accuracy, 0, "share", Message("The test accuracy")
    ),
    "validation_accuracy": Measure(
        lambda s: metrics.metrics_of(s, "validation").accuracy if s.data else None, 0, "share"
    ),
    "selected_weight": Measure(lambda s: s.value(s.view.weight)),
    "slope": Measure(lambda s: s.gradient(s.view.weight), title=Message("The gradient by the selected weight")),
    "penalty_slope": Measure(_penalty_slope),
    "data_slope": Measure(lambda s: s.gradient(s.view.weight) - _penalty_slope(s)),
    "left_slope": Measure(lambda s: _bowl(s).subgradients[0]),
    "right_slope": Measure(lambda s: _bowl(s).subgradients[1]),
    "lowest_loss": Measure(_lowest_loss, title=Message("The lowest loss along that weight")),
    "secant": Measure(_secant, title=Message("The numerical gradient by that weight")),
    "secant_error": Measure(lambda s: abs(_secant(s) - s.gradient(s.view.weight))),
    "secant_start": Measure(lambda s: differences.secant(s, s.view.weight).before),
    "secant_end": Measure(lambda s: differences.secant(s, s.view.weight).after),
    "secret_bugs": Measure(lambda s: s.views.gradients.secret, kind="count"),
    "h": Measure(differences.h_of),
    "slack": Measure(slack_of, title=Message("The selected example's slack")),
    "safe_jiggle": Measure(lambda s: max(0.0, slack_of(s) / 2)),
    "jiggle": Measure(lambda s: s.view.jiggle),
    "cross_entropy": Measure(lambda s: _cross_entropy(s).total),
    "entropy": Measure(lambda s: _cross_entropy(s).entropy),
    "divergence": Measure(lambda s: _cross_entropy(s).divergence),
    "factor": Measure(lambda s: s.views.regularization.factor),
    "scaled_penalty": Measure(lambda s: s.objective.cost(s.views.regularization.factor * s.W)),
    "rival_score": Measure(lambda s: _rivals(s)[:, 0], 1),
    "rival_l1": Measure(lambda s: _rivals(s)[:, 1], 1),
    "rival_l2": Measure(lambda s: _rivals(s)[:, 2], 1),
    "fit_error": Measure(lambda s: _fit_error(s, on_truth=False)),
    "truth_error": Measure(lambda s: _fit_error(s, on_truth=True)),
    "new_error": Measure(lambda s: polynomial.study_of(s.views.regularization).errors[1]),
    "prior_sigma": Measure(lambda s: prior.sigma(s.objective.square_strength, training_size(s))),
    "guesses": Measure(lambda s: s.views.race.guesses, kind="count"),
    "best_guess": Measure(best_guesses, 1),
    "hop_place": Measure(lambda s: hops_of(s).t, 1),
    "hop_loss": Measure(lambda s: hops_of(s).loss, 1),
    "hop_slope": Measure(lambda s: hops_of(s).slope, 1),
    "drop_chance": Measure(lambda s: s.views.regularization.drop_chance, kind="share"),
    "drop_factor": Measure(lambda s: 1 / (1 - s.views.regularization.drop_chance)),
    "batch": Measure(lambda s: s.views.race.cloud_batch, kind="count"),
    "batch_noise": Measure(lambda s: cloud(s).spread(s.views.race.cloud_batch)),
    "longest_weights": Measure(lambda s: np.hypot.reduce(np.abs(s.W), axis=1).max()),
    "zero_weights": Measure(lambda s: (s.W == 0).sum(), kind="count"),
    "classes": Measure(lambda s: len(s.classes), kind="count"),
    "examples": Measure(training_size, kind="count"),
    "features": Measure(lambda s: s.W.shape[1], kind="count"),
    "parameters": Measure(lambda s: s.model.size, kind="count"),
    "evaluations": Measure(lambda s: s.model.size + 1, kind="count"),  # for a gradient by forward differences
    "steps": Measure(lambda s: s.run.steps, kind="count"),
    "margin": Measure(lambda s: s.objective.margin),
    "lambda": Measure(lambda s: s.objective.lambda_),
    "smoothing": Measure(lambda s: s.objective.smoothing),
    "step_size": _of_any(lambda s: s.optimizer.step_size),
    "next_step_size": Measure(lambda s: s.optimizer.step_size * s.optimizer.step_share(s.run.steps)),
    "momentum": _of_any(lambda s: s.optimizer.momentum),
    "weight_decay": _of_any(lambda s: s.optimizer.rule.weight_decay),
    "score_gradient": Measure(partial(_in_chain, stage="s", part="gradients"), 1),
    "example_gradient": Measure(_example_gradient, 2),
    "unit": Measure(partial(_in_chain, stage="h", part="values"), 1),
    "unit_gradient": Measure(partial(_in_chain, stage="z", part="gradients"), 1),
    "path_point": _of_surface(lambda s: _path(s).points, 2),
    "path_loss": _of_surface(lambda s: _path(s).losses, 1),
    "final_loss": _of_surface(lambda s: _path(s).losses[-1] if _path(s).steps else None),
    "arrival": _of_surface(
        lambda s: arrival(_path(s), function_of(s).lowest) if _path(s).steps else None, kind="count"
    ),
    "diverged": _of_surface(lambda s: _path(s).diverged, kind="count"),
    "narrowness": _of_surface(lambda s: s.surface.narrowness),
    "scores_changed": Measure(lambda s, old: _differing(s.result.scores, old.result.scores), 0, "count", compares=True),
    "weights_changed": Measure(lambda s, old: _differing(s.model.flat(), old.model.flat()), 0, "count", compares=True),
    "points_changed": Measure(
        lambda s, old: _differing(np.array(s.views.regularization.points), np.array(old.views.regularization.points)),
        kind="count",
        compares=True,
    ),
}

_QUANTITY = re.compile(r"(?P<before>before )?(?P<name>\w+)(\[(?P<indices>\d{1,9}(, ?\d{1,9})?)\])?(:(?P<decimals>\d))?")
# Braces in a formula are LaTeX's, and those in code are the code's.
_BLANK = re.compile(r"\$\$[^$]+\$\$|\$[^$\s][^$\n]*\$|\{([^{}$]+)\}|" + CODE)


@dataclass(frozen=True)
class Quantity:
    """A measure as a lesson names it: "total", "score[0, 2]", "before total", or "secant:4" for four decimals."""

    name: str
    indices: tuple[int, ...] = ()
    before: bool = False
    decimals: int = 2

    @property
    def kind(self) -> Kind:
        return MEASURES[self.name].kind

    def value(self, scene: Scene, before: Scene) -> float | None:
        """Return None if the scene has no such number, as when the example has been removed."""
        return next(iter(self.values(scene, before)), None)

    def values(self, scene: Scene, before: Scene) -> list[float]:
        """Return every number that it names, which is many if indices were left off."""
        measure, scene = MEASURES[self.name], before if self.before else scene
        if measure.scenes not in ("any", "surface" if scene.surface else "examples"):
            return []
        with np.errstate(all="ignore"):
            found = measure.of(scene, before) if measure.compares else measure.of(scene)
        if found is None or any(index >= size for index, size in zip(self.indices, np.shape(found), strict=False)):
            return []
        return [value for value in np.ravel(np.asarray(found, float)[self.indices]).tolist() if not math.isnan(value)]

    def written(self, value: float | None) -> str:
        if value is None:
            return "–"
        if self.kind == "number":
            shorter = round(value, self.decimals), float(f"{value:.2g}")  # 3.2 needs no more digits, and 0.015 them all
            exactly = any(math.isclose(value, each, rel_tol=1e-12) for each in shorter)
            return numerals.brief(value, 12) if exactly else numerals.fixed(value, self.decimals)
        return numerals.percent(value) if self.kind == "share" else f"{round(value):,}"


def quantity(key: str, text: object, whole: bool = False) -> Quantity:
    """If `whole`, indices may be left off the end: "score[0]" is then all of one example's scores."""
    parts = _QUANTITY.fullmatch(check.text(key, text).strip())
    if not parts or parts["name"] not in MEASURES:
        from difflib import get_close_matches

        guess = get_close_matches(parts["name"] if parts else str(text)[:60], MEASURES, 1, 0)[0]
        raise Refusal(
            '"{key}" must name a measure, not {value}. Did you mean "{guess}"?',
            key=key,
            value=check.quoted(text),
            guess=guess,
        )
    indices = tuple(map(int, parts["indices"].split(","))) if parts["indices"] else ()
    wanted = MEASURES[parts["name"]].indices
    if len(indices) > wanted or (len(indices) < wanted and not whole):
        example = parts["name"] + ("", "[0]", "[0, 1]")[wanted]
        raise Refusal(
            '"{key}" is {value}, but must look like "{example}".', key=key, value=check.quoted(text), example=example
        )
    return Quantity(parts["name"], indices, bool(parts["before"]), int(parts["decimals"] or 2))


def _looks_like_a_measure(words: str) -> bool:
    """So do {totl}, {data loss} and {total:.2f}, but not {x}, {2024} or {cat, dog}."""
    if not (name := re.fullmatch(r"(?:before )?([a-zA-Z][a-zA-Z0-9_ ]*)([\[(:].*)?", words)):
        return False
    return name[1].lower().replace(" ", "_") in MEASURES or (len(words) > 3 and " " not in name[1])


def mistake_in(text: str) -> Refusal | None:
    """Return what is wrong with the first blank that looks as if it were meant for a measure."""
    for blank in _BLANK.finditer(text):
        try:
            if blank[1] and _looks_like_a_measure(blank[1]):
                quantity(blank[0], blank[1])
        except Refusal as refusal:
            return refusal
    return None


def filled(text: str, scene: Scene, before: Scene) -> str:
    """Put the scene's numbers into the blanks of a text, such as {total}. Other braces stay as typed."""

    def fill(blank: re.Match[str]) -> str:
        try:
            named = quantity("", blank[1])
        except Refusal:
            return blank[0]
        return named.written(named.value(scene, before))

    return _BLANK.sub(fill, text)
