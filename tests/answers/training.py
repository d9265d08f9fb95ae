"""Answers for the lessons on gradients and training."""

import math

import numpy as np
from comparisons import measured

from answers.plain import CAT, change, hinge, softmax
from losslab.core.analysis.gradients.bugs import claimed_gradient
from losslab.core.analysis.optimizers import guessing, tracks
from losslab.core.analysis.optimizers.cloud import cloud


def guesses_and_truth(scene):
    rows = scene.data and scene.data.parts.test
    x, y = (scene.data.x(rows), scene.data.dataset.y[rows]) if scene.data else (scene.examples.x, scene.examples.y)
    return (x @ scene.W.T + scene.b).argmax(axis=1), y


def accuracy(scene):
    """Training has no closed form, so its result is scored afresh from the weights."""
    return 100 * np.mean(np.equal(*guesses_and_truth(scene)))


def band(low, high):
    """Which choice is right, of under `low`, from `low` to `high`, and over `high`."""
    return lambda scene: int(accuracy(scene) >= low) + int(accuracy(scene) > high)


def better_search(scene):
    """Score the guesses that are drawn, each of which is the second class's weight and bias."""
    examples = list(zip(scene.examples.x[:, 0], scene.examples.y, strict=True))
    found = guessing.searches(scene, guessing.map_spans(scene))
    return np.argmin(
        [
            min(sum(softmax([0, w * x + b], y) for x, y in examples) for w, b in found[key].points)
            for key in ("random", "local")
        ]
    )


def bowl(w):
    return (softmax([w, 0], 0) + softmax([0.8 * w, 0], 1)) / 2


def secant(loss, low, high):
    return (loss(high) - loss(low)) / (high - low)


def slope(loss, w):
    return secant(loss, w - 1e-5, w + 1e-5)


def planted_bug(scene):
    """Which of a flipped sign, a sum and zeros the checked gradient is."""
    right, wrong = scene.result.dW, claimed_gradient(scene, scene.views.gradients.bug)[0][0]
    return [np.allclose(wrong, -right), np.allclose(wrong, 3 * right), not wrong.all()].index(True)


def parabola(t):
    return (t - 3) ** 2


def hopped(step_size, count):
    t = 0
    for _ in range(count):
        t -= step_size * slope(parabola, t)
    return t


def noise_left(scene):
    """Draw many batches of 8 and of 32, and see whether the error stays, halves or quarters."""
    each, rng = cloud(scene).each, np.random.default_rng(1)
    few, many = (each[rng.integers(len(each), size=(4000, size))].mean(axis=1).var(axis=0).sum() for size in (8, 32))
    return round(math.log2(math.sqrt(few / many)))


def first_to_halve(scene):
    *_, race = tracks.run_race(scene)
    seen = [
        size * race[key].steps[race[key].loss < race[key].loss[0] / 2][0]
        for key, size in (("full", 256), ("minibatch", 16), ("single", 1))
    ]
    return np.argmin(seen)


def parting_feature(scene):
    """The first of the distance and the angle in which the classes do not overlap, or else the third choice."""
    (across, up), y = scene.raw_examples.x.T, scene.examples.y
    features = np.hypot(across, up), np.arctan2(up, across)
    return [*(each[y == 0].max() < each[y == 1].min() for each in features), True].index(True)


def mixed_up(scene):
    """Whether it gets the colour or the direction wrong more often. The classes go by colour, and then direction."""
    guesses, truth = (np.divmod(each, 2) for each in guesses_and_truth(scene))
    return np.not_equal(guesses, truth).sum(axis=1).argmax()


def ravine(step_size, steps, momentum=0):
    """The loss after each step."""
    w, velocity, curvature, losses = np.array([-9, 1.6]), 0, np.array([1, 25]), []
    for _ in range(steps):
        velocity = momentum * velocity + curvature * w
        w = w - step_size * velocity
        losses.append(curvature @ w**2 / 2)
    return losses


def adams_longer_move():
    """After their corrections, its first means are the gradient and its square."""
    x, y = (abs(slope) / (math.sqrt(slope**2) + 1e-8) for slope in (-9, 40))
    return 2 if math.isclose(x, y, rel_tol=1e-6) else int(y > x)


def noisy_loss(share):
    """The expected last loss of the noisy bowl, when each step takes this share of the step size."""
    curvature, squares = np.array([1, 3]), np.array([16, 4])
    for step in range(300):
        size = 0.2 * share(step / 300)
        squares = (1 - size * curvature) ** 2 * squares + size**2
    return curvature @ squares / 2


def through_second_unit(w):
    first, second = max(0, 1 * 2), max(0, w * 2)
    return softmax([first + 0.5 * second, 1.5 * first - second], 0)


def effect_of_noise(scene):
    """Higher, within two points, or lower."""
    without, noisy = measured(scene).validation[-1]
    return int(noisy < without + 0.02) + int(noisy < without - 0.02)


ANSWERS = {
    "search/near-the-best": better_search,
    "search/guessing": band(15, 50),
    "search/feeling-your-way": band(30, 60),
    "gradients/measuring-slope": secant(bowl, 0.5, 3.5),
    "gradients/price": 3 * (3 + 1) + 1,
    "gradients/looking-both-ways": change(*(abs(secant(bowl, low, 2.5) - slope(bowl, 0.5)) for low in (0.5, -1.5))),
    "gradients/what-hinge-counts": round(slope(lambda w: hinge([2.5 * w, 2.7, 2.3], 0), 1.2), 6),
    "gradients/catch-bug": planted_bug,
    "step-size/one-step-downhill": hopped(0.15, 1),
    "step-size/longer-stride": 1 + np.sign(hopped(0.9, 1) - 3),
    "step-size/blowing-up-without": 1 + np.sign(parabola(hopped(1.03, 4)) - parabola(0)),
    "descent/sample-is-enough": noise_left,
    "descent/race": first_to_halve,
    "descent/real-pictures": band(60, 90),
    "features/what-line-cannot": band(75, 95),
    "features/change-coordinates": parting_feature,
    "features/colour-alone": mixed_up,
    "momentum/ravine": int(ravine(0.082, 60)[-1] > ravine(0.082, 60)[0]),
    "momentum/adam": adams_longer_move(),
    "momentum/schedules": int(noisy_loss(lambda done: (1 + math.cos(math.pi * done)) / 2) < noisy_loss(lambda _: 1)),
    "chain-rule/back-to-weight": slope(lambda w: softmax([CAT[0], 2 * w + 2.3 - 2.4, CAT[2]], 0), 2.6),
    "chain-rule/dead-unit": 1 - np.sign(slope(through_second_unit, -0.5)),
    "noise/same-on-average": 1 / (1 - 0.75),
    "noise/does-it-help": effect_of_noise,
}
SOLVED = {
    "gradients/not-too-small": lambda scene: (
        abs(secant(bowl, 0.5 - scene.views.gradients.h, 0.5 + scene.views.gradients.h) - scene.result.dW[0, 0]) < 1e-9
    ),
    "step-size/pick-your-step": lambda scene: parabola(hopped(scene.optimizer.step_size, 1)) < 0.1,
    "features/learning-features": lambda scene: accuracy(scene) >= 95,
    "momentum/tune-momentum": lambda scene: max(ravine(0.075, 60, scene.optimizer.momentum)[19:]) < 0.01,
    "chain-rule/use-the-gradient": lambda scene: softmax((scene.W @ [2, 1, 1]).tolist(), 0) < softmax(CAT, 0) / 2,
}
