"""The syllabus's definitions in plain loops and 60-digit decimals, and scenes to try them on.

Nothing here calculates with the code under test, except for a formula that is not among FORMULAS.
A float stands for the decimal that it prints as, so 0.1 + 0.2 is exactly 0.3,
and a tie that rounding blurs in the core is a true tie here.
"""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, setcontext

import numpy as np

from losslab.core.base.formula import parse
from losslab.core.io.scenefile import from_document
from losslab.core.scene.objective import FIRST_FORMULA, PENALTIES
from losslab.core.scene.scene import BIAS, Weight

setcontext(Context(prec=60, Emin=MIN_EMIN, Emax=MAX_EMAX))

ZERO = Decimal(0)
LOSS_NAMES = ["svm", "softmax", "squared_hinge", "one_vs_all", "structured", "logistic", "squared_error", "custom"]
PENALTY_NAMES = list(PENALTIES)


# Typed losses that make a bowl, each with its definition.
FORMULAS = {
    "log(1 + exp(-m))": lambda m: log1p((-m).exp()),
    "exp(-m)": lambda m: (-m).exp(),
    "(1 - m)^2": lambda m: (1 - m) ** 2,
    "max(0, 1 - m)": lambda m: max(ZERO, 1 - m),
    "max(0, 0.3 - m)^2": lambda m: max(ZERO, Decimal("0.3") - m) ** 2,
    "abs(m - 2) + max(0, -3*m)": lambda m: abs(m - 2) + max(ZERO, -3 * m),
}


def log1p(value):
    return value if value < 1e-30 else (1 + value).ln()


def exact(value):
    return value if isinstance(value, Decimal) else Decimal(repr(float(value)))


def example_loss(objective, scores, label):
    scores, margin = [exact(score) for score in scores], exact(objective.margin)
    if objective.loss == "softmax":
        *lesser, top = sorted(scores)
        log_sum, smoothing = log1p(sum((score - top).exp() for score in lesser)), exact(objective.smoothing)
        targets = [(1 - smoothing) * (j == label) + smoothing / len(scores) for j in range(len(scores))]
        return sum(target * (top - score + log_sum) for target, score in zip(targets, scores, strict=True))
    if objective.loss == "logistic":
        return sum(log1p((-score if j == label else score).exp()) for j, score in enumerate(scores))
    if objective.loss == "squared_error":
        return sum((score - (j == label)) ** 2 for j, score in enumerate(scores))
    if objective.loss == "custom":
        f = FORMULAS.get(objective.formula, lambda m: exact(parse(objective.formula)(float(m))))  # as the monkey types
        return sum(f(scores[label] - score) for j, score in enumerate(scores) if j != label)
    hinges = []
    for j, score in enumerate(scores):
        if objective.loss == "one_vs_all":
            hinges.append(max(ZERO, margin - score if j == label else margin + score))
        elif j != label or objective.include_correct:
            hinges.append(max(ZERO, score - scores[label] + margin))
    if objective.loss == "structured":
        return max(hinges)
    if objective.loss == "squared_hinge":
        hinges = [hinge * hinge for hinge in hinges]
    return sum(hinges) / (len(hinges) if objective.mean_over_classes else 1)


def parameters(scene, changed=None):
    """Return W with b as its last column, after setting the weights in `changed`."""
    table = [[exact(value) for value in (*row, bias)] for row, bias in zip(scene.W, scene.b, strict=True)]
    for (row, column), value in (changed or {}).items():
        table[row][-1 if column == BIAS else column] = exact(value)
    return table


def scores(scene, changed=None):
    table, inputs = parameters(scene, changed), [[*map(exact, x), 1] for x in scene.examples.x]
    return [[sum(w * v for w, v in zip(row, x, strict=True)) for row in table] for x in inputs]


def losses(scene, changed=None):
    pairs = zip(scores(scene, changed), scene.examples.y.tolist(), strict=True)
    return [example_loss(scene.objective, row, label) for row, label in pairs]


def penalty(scene, changed=None):
    objective, cost = scene.objective, ZERO
    for row in parameters(scene, changed):
        for w in row[:-1]:
            costs = {"l2": w * w, "l1": abs(w), "elastic": exact(objective.beta) * w * w + abs(w)}
            cost += costs.get(objective.penalty, 0)
    return exact(objective.lambda_) * cost


def total(scene, changed=None):
    return mean(scene, losses(scene, changed)) + penalty(scene, changed)


def mean(scene, values):
    """Balanced weights make every class count the same in all."""
    given, y = scene.objective.class_weights, scene.examples.y.tolist()
    counts = [1 / Decimal(y.count(k)) if given == "balanced" else exact(given[k] if given else 1) for k in y]
    return sum(count * value for count, value in zip(counts, values, strict=True)) / sum(counts)


def slope(scene, weight, at, side, h=Decimal("1e-20")):
    """Return the one-sided difference quotient of the total loss."""
    at = exact(at)
    return float((total(scene, {weight: at + side * h}) - total(scene, {weight: at})) / (side * h))


def floats(decimals):
    return np.array(decimals, float)


def weights(scene):
    classes, features = scene.W.shape
    return [Weight(row, column) for row in range(classes) for column in (*range(features), BIAS)]


def scene_of(**keys):
    """Return the scene with these keys in its file, where `lambda_` stands for "lambda"."""
    plain = {key.rstrip("_"): np.asarray(v).tolist() if hasattr(v, "shape") else v for key, v in keys.items()}
    return from_document({"formula": FIRST_FORMULA} | plain if keys.get("loss") == "custom" else plain)


def random_scene(rng, kind="normal", shape=None, varied=False, **keys):
    """Draw a small scene with random what-ifs, and if `varied`, class weights, smoothing and a formula too.

    The kinds "whole" and "tenths" are full of ties.
    """
    count, classes, features = shape or rng.integers([1, 2, 1], [6, 5, 4]).tolist()

    def draw(*size):
        if kind == "normal":
            return rng.normal(size=size)
        return rng.integers(-2, 3, size) if kind == "whole" else rng.integers(-4, 5, size) / 10

    drawn = {
        "x": draw(count, features),
        "y": rng.integers(classes, size=count),
        "W": draw(classes, features),
        "b": draw(classes),
        "margin": rng.choice([0, 0.1, 0.3] if kind == "tenths" else [0, 1, 1, 2]),
        "include_correct": rng.random() < 0.3,
        "mean_over_classes": rng.random() < 0.3,
        "loss": "svm",
        "penalty": "none",
        "lambda_": rng.choice([0.1, 0.5, 1]),
        "beta": rng.choice([0, 0.5, 2]),
        "radius": rng.choice([0.5, 2, 3]),
    }
    if varied:
        drawn["formula"], drawn["smoothing"] = str(rng.choice(list(FORMULAS))), rng.choice([0, 0, 0.1, 1])
        drawn["class_weights"] = [None, "balanced", rng.choice([0.1, 1, 2, 9], classes)][rng.integers(3)]
    return scene_of(**(drawn | keys))


def random_cases(rng, count, **keys):
    """Yield scenes of each kind, with one of their weights."""
    for index in range(count):
        scene = random_scene(rng, ("whole", "tenths", "normal")[index % 3], varied=index % 2, **keys)
        choices = weights(scene)
        yield scene, choices[rng.integers(len(choices))]
