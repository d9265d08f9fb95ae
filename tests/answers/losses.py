"""Answers for the lessons on losses and penalties."""

import math

import numpy as np

from answers.plain import CAT, FROG, ZERO_LOSS_W, W, X, change, hinge, mean, nudged, slope, softmax

ONE_D = {"weights": [[-1], [1], [-0.5]], "x": [[1], [2], [0.5]]}
ANSWERS = {
    "scores-to-loss/scores-come-from": 2.6 * 2 + 2.3 - 2.4,
    "scores-to-loss/cats-loss": hinge(CAT, 0),
    "scores-to-loss/frogs-loss": hinge(FROG, 2),
    "scores-to-loss/one-loss-for": mean(hinge),
    "hinge/why-margin-of": mean(lambda scores, y: hinge(scores, y, margin=2), 2 * np.array(W)),
    "hinge/tiny-scores": hinge([0, 0, 0], 0),
    "hinge/counting-right-class": mean(lambda scores, y: sum(max(0, score - scores[y] + 1) for score in scores)),
    "hinge/mean-for-sum": mean(hinge) / 2,
    "hinge/squaring": hinge(FROG, 2, power=2),
    "not-unique/perfect-w": mean(hinge, 2 * np.array(ZERO_LOSS_W)),
    "not-unique/imperfect-w": change(mean(hinge), mean(hinge, 2 * np.array(W))),
    "not-unique/breaking-tie": 0.01 * sum((2 * weight) ** 2 for row in ZERO_LOSS_W for weight in row),
    "regularization/l2-spreads-weight": 4 * 0.25**2,
    "regularization/and-l1": 2,  # the third choice, a tie: 1 = 4 x 0.25
    "regularization/zeros-need-help": lambda scene: sum(weight == 0 for row in scene.W.tolist() for weight in row),
    "regularization/max-norm": lambda scene: max(math.hypot(*row) for row in scene.W),
    "regularization/l2-as-belief": math.sqrt(1 / (2 * 9 * 0.4)),
    "softmax/scores-as-probabilities": math.exp(-softmax(CAT, 0)),
    "softmax/softmax-loss": softmax(CAT, 0),
    "softmax/tiny-scores": math.log(3),
    "softmax/shifting-every-score": change(mean(softmax), mean(softmax, bias=(100, 100, 100))),
    "softmax/overflow": softmax([123, 456, 789], 0),
    "cross-entropy/truth-and-prediction": softmax(CAT, 0),
    "cross-entropy/uncertain-truth": math.log(2),
    "cross-entropy/three-names-one": math.log(1 / math.exp(-softmax(CAT, 0))),
    "jiggle/three-ways-to": hinge([10, 9, 9], 0),
    "jiggle/shake-scores": max(
        size for size in np.arange(0, 9, 0.25) if hinge([10 - size, -2 + size, 3 + size], 0) == 0
    ),
    "jiggle/on-kink": hinge([9.9, 9, 9], 0),
    "bowl/slopes-add-up": slope(hinge, weights=[[1], [1], [-0.5]], x=ONE_D["x"]),
    "bowl/valley-not-point": change(mean(hinge, **ONE_D), mean(hinge, [[2], [4], [2.5]], ONE_D["x"])),
    "slices/too-many-dimensions": 10 * (28 * 28 + 1),
}
SOLVED = {
    "scores-to-loss/your-turn": lambda scene: hinge((scene.W @ X[0]).tolist(), 0) < 1e-12,
    "hinge/least-and-greatest": lambda scene: mean(hinge, scene.W) == 0,
    "not-unique/smaller-perfect-w": lambda scene: (
        mean(hinge, scene.W) == 0 and max(math.hypot(*row) for row in scene.W) <= 3
    ),
    "regularization/calming-wiggly-fit": lambda scene: 1e-6 < scene.views.regularization.fit_lambda < 1e-2,
    "softmax/never-quite-zero": lambda scene: 0 < softmax((scene.W @ X[1]).tolist(), 1) < 0.001,
    "cross-entropy/closing-gap": lambda scene: (
        sum(0.5 * (math.log(0.5) + softmax(scene.W[:, 0], k)) for k in (0, 1)) < 0.01
    ),
    "bowl/find-bottom": lambda scene: all(
        nudged(hinge, h, scene.W, ONE_D["x"]) > mean(hinge, scene.W, ONE_D["x"]) for h in (-0.01, 0.01)
    ),
}
