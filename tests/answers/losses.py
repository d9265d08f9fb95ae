"""Answers for the lessons on losses and penalties."""

import math

import numpy as np

from answers.plain import CAR, CAT, FROG, ZERO_LOSS_W, W, X, change, hinge, mean, nudged, slope, softmax

ONE_D = [[1], [2], [0.5]]
RIVALS = [1, 0, 0, 0], [0.25] * 4


def scores_of(scene, example):
    return (scene.W @ X[example] + scene.b).tolist()


def shares(scores):
    return [math.exp(-softmax(scores, y)) for y in range(len(scores))]


def likelihood_change(scene):
    before, after = (
        math.prod(shares(scores)[y] for y, scores in enumerate(table))
        for table in ([CAT, CAR, FROG], [scores_of(scene, example) for example in range(3)])
    )
    return change(before, after)


def telling_apart():
    """Which of the SVM, softmax or both gives the three cats three different losses."""
    cats = [10, -2, 3], [10, 9, 9], [10, -100, -100]
    return [(True, False), (False, True), (True, True)].index(
        tuple(len({loss(cat, 0) for cat in cats}) == 3 for loss in (hinge, softmax))
    )


def is_convex(loss):
    """Whether the middle of every one of many chords is on or above the loss."""
    ends = np.random.default_rng(0).normal(0, 3, (50, 2, 3, 3))
    return all(mean(loss, (a + b) / 2) <= (mean(loss, a) + mean(loss, b)) / 2 + 1e-9 for a, b in ends)


def two_class_loss(a, b):
    return sum(hinge([a * x, b * x], y) for (x,), y in zip(ONE_D, (0, 1, 0), strict=True)) / 3


def preferred(cost):
    first, second = (sum(map(cost, weights)) for weights in RIVALS)
    return 2 if first == second else int(second < first)


def best_factor():
    def total(factor):
        return mean(hinge, factor * np.array(ZERO_LOSS_W)) + 0.01 * factor**2 * np.square(ZERO_LOSS_W).sum()

    return min(np.arange(0, 3, 0.01), key=total)


def fate_of_hops(scene):
    """Descend softmax with L2. The choices are to settle, to cross over and settle, and to grow."""
    x, y, weights = scene.examples.x, scene.examples.y, scene.W
    for _ in range(200):
        errors = np.array([shares((weights @ row).tolist()) for row in x]) - np.eye(2)[y]
        weights = weights - 0.101 * (errors.T @ x / len(x) + 2 * 10 * weights)
    return 2 if np.abs(weights).max() > 10 * np.abs(scene.W).max() else None


def error_on_the_truth(scene):
    view = scene.views.regularization
    (x, y), across = np.array(view.points).T, np.linspace(-0.95, 0.95, 100)
    powers = np.vander(x, 10, increasing=True)
    fit = np.linalg.solve(powers.T @ powers + len(x) * view.fit_lambda * np.diag([0] + [1] * 9), powers.T @ y)
    return np.mean((np.polyval(fit[::-1], across) - np.sin(np.pi * across)) ** 2)


ANSWERS = {
    "scores-to-loss/scores-come-from": 1 * 2 + 0.3 + 0.9,
    "scores-to-loss/cats-loss": hinge(CAT, 0),
    "scores-to-loss/frogs-loss": hinge(FROG, 2),
    "scores-to-loss/one-loss-for": mean(hinge),
    "hinge/why-margin-of": hinge([2 * score for score in CAT], 0, margin=2),
    "hinge/tiny-scores": hinge([0, 0, 0], 0),
    "hinge/counting-right-class": mean(lambda scores, y: sum(max(0, score - scores[y] + 1) for score in scores)),
    "hinge/mean-for-sum": hinge(FROG, 2) / 2,
    "hinge/squaring": hinge(FROG, 2, power=2),
    "softmax/scores-as-probabilities": shares(CAT)[0],
    "softmax/softmax-loss": softmax(CAT, 0),
    "softmax/tiny-scores": math.log(3),
    "softmax/temperature": change(max(shares(CAT)), max(shares([score / 10 for score in CAT]))),
    "softmax/shifting-every-score": change(mean(softmax), mean(softmax, bias=(2, 2, 2))),
    "softmax/overflow": softmax([123, 456, 789], 0),
    "cross-entropy/likelihood": likelihood_change,
    "cross-entropy/truth-and-prediction": (softmax(CAT, 0) + softmax(CAT, 1)) / 2,
    "cross-entropy/uncertain-truth": math.log(2),
    "cross-entropy/three-names-one": math.log(1 / shares(CAT)[0]),
    "jiggle/three-ways-to": telling_apart(),
    "jiggle/shake-scores": max(k for k in np.arange(0, 9, 0.25) if hinge([10 - k, -2 + k, 3 + k], 0) == 0),
    "jiggle/on-kink": hinge([9.6, 9, 9], 0),
    "bowl/slopes-add-up": slope(hinge, weights=[[3], [1], [-0.5]], x=ONE_D),
    "bowl/exactly-convex": 1,  # no, by the definition
    "bowl/valley-not-point": change(two_class_loss(-1, -0.5), two_class_loss(1, 1.5)),
    "slices/too-many-dimensions": 10 * (28 * 28 + 1),
    "slices/facets-and-curves": is_convex(hinge) + 2 * is_convex(softmax) - 1,
    "not-unique/perfect-w": mean(hinge, 2 * np.array(ZERO_LOSS_W)),
    "not-unique/imperfect-w": change(mean(hinge), mean(hinge, 2 * np.array(W))),
    "not-unique/breaking-tie": 0.01 * sum((3 * weight) ** 2 for row in ZERO_LOSS_W for weight in row),
    "regularization/l2-spreads-weight": preferred(lambda weight: weight**2),
    "regularization/and-l1": preferred(abs),
    "regularization/elastic-net": preferred(lambda weight: weight**2 + abs(weight)),
    "regularization/max-norm": lambda scene: max(math.hypot(*row) for row in scene.W),
    "regularization/whole-gradient": slope(hinge, weights=[[3], [1], [-0.5]], x=ONE_D) + 2 * 0.2 * 3,
    "regularization/blowing-up": fate_of_hops,
    "regularization/l2-as-belief": change(*(math.sqrt(1 / (2 * 20 * strength)) for strength in (0.04, 0.16))),
}
SOLVED = {
    "scores-to-loss/your-turn": lambda scene: hinge(scores_of(scene, 0), 0) == 0,
    "hinge/least-and-greatest": lambda scene: hinge(scores_of(scene, 2), 2) == 0,
    "softmax/never-quite-zero": lambda scene: 0 < softmax(scores_of(scene, 0), 0) < 0.05,
    "cross-entropy/closing-gap": lambda scene: (
        sum(0.5 * math.log(0.5 / share) for share in shares(scores_of(scene, 0))[:2]) < 0.01
    ),
    "bowl/find-bottom": lambda scene: all(
        nudged(hinge, h, scene.W, ONE_D) > mean(hinge, scene.W, ONE_D) for h in (-0.01, 0.01)
    ),
    "not-unique/smaller-perfect-w": lambda scene: (
        mean(hinge, scene.W) == 0 and max(math.hypot(*row) for row in scene.W) <= 3
    ),
    "not-unique/best-multiple": lambda scene: math.isclose(scene.views.regularization.factor, best_factor()),
    "regularization/calming-wiggly-fit": lambda scene: error_on_the_truth(scene) < 0.03,
}
