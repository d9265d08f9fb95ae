"""The lines of a script that go from the scores to the data loss, and back to dscores."""

import math
from collections.abc import Callable

import numpy as np

from losslab.core.base.arrays import ROUNDING_STEPS, largest
from losslab.core.base.expression import Node, in_order
from losslab.core.base.formula import Formula, parse
from losslab.core.scene.scene import Scene

Lines = tuple[list[str], list[str]]  # forward to each example's `losses`, and backward to their `dscores`

# The operations of a typed formula that are not a function of the same name: in NumPy, and in PyTorch if that differs.
_OPERATIONS = {
    **{sign: ("{0} " + sign + " {1}",) for sign in "+-*/"},
    "^": ("{0} ** {1}",),
    "max": ("np.maximum({0}, {1})", "torch.where({0} >= {1}, {0}, {1})"),
    "min": ("np.minimum({0}, {1})", "torch.where({0} <= {1}, {0}, {1})"),
    "sigmoid": ("np.exp(-np.logaddexp(0, -{0}))", "torch.sigmoid({0})"),
    "softplus": ("np.logaddexp(0, {0})", "-torch.nn.functional.logsigmoid(-{0})"),
    "at least": ("1.0 * ({0} >= {1})",),
    "gate": ("np.where({0} == 0, 0, {0} * {1})",),
}


def data_loss_lines(scene: Scene, torch: bool) -> Lines:
    objective, library = scene.objective, "torch" if torch else "np"
    forward, backward = WRITERS[objective.loss](scene, torch)
    if any("right" in line for line in (*forward, *backward * (not torch))):
        eye = "torch.eye(C, dtype=scores.dtype)" if torch else "np.eye(C)"
        forward = [f"right = {eye}[y]  # 1 at each example's own class", *forward]
    if not objective.weights:
        return [*forward, "loss = losses.mean()"], [*backward, "dscores = dscores / N"]
    weights = f"{library}.asarray({list(objective.weights)}, dtype=scores.dtype)"
    mean = [f"w = {weights}[y]  # the weight of each example's class", "loss = (w * losses).sum() / w.sum()"]
    return [*forward, *mean], [*backward, "dscores = dscores * w[:, None] / w.sum()"]


def _softmax(scene: Scene, torch: bool) -> Lines:
    smoothing = scene.objective.smoothing
    if torch:
        options = f", label_smoothing={smoothing}" * bool(smoothing)
        return [f'losses = torch.nn.functional.cross_entropy(scores, y, reduction="none"{options})'], []
    forward = [
        "shifted = scores - scores.max(axis=1, keepdims=True)  # so that exp cannot overflow",
        "log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))",
    ]
    if not smoothing:
        return [*forward, "losses = -log_p[range(N), y]"], ["dscores = np.exp(log_p) - right"]
    forward += [f"target = (1 - {smoothing}) * right + {smoothing} / C", "losses = -(target * log_p).sum(axis=1)"]
    return forward, ["dscores = np.exp(log_p) - target"]


def _logistic(scene: Scene, torch: bool) -> Lines:
    terms = 'torch.nn.functional.binary_cross_entropy_with_logits(scores, right, reduction="none")'
    terms = terms if torch else "np.logaddexp(0, -(2 * right - 1) * scores)"
    return [f"losses = {terms}.sum(axis=1)"], ["dscores = np.exp(-np.logaddexp(0, -scores)) - right  # a sigmoid"]


def _squared_error(scene: Scene, torch: bool) -> Lines:
    return ["losses = ((scores - right) ** 2).sum(axis=1)"], ["dscores = 2 * (scores - right)"]


def _custom(scene: Scene, torch: bool) -> Lines:
    formula = parse(scene.objective.formula)
    forward = [
        "m = (scores[range(N), y][:, None] - scores)[right == 0].reshape(N, C - 1)  # a margin for each wrong class",
        *_formula_lines(formula, "f", torch),
        "losses = f.sum(axis=1)",
    ]
    backward = [
        *_formula_lines(formula.derivative("m"), "df", torch=False),
        "dscores = right * df.sum(axis=1, keepdims=True)  # the right score is in every margin",
        "dscores[right == 0] = -df.ravel()",
    ]
    return forward, backward


def _formula_lines(formula: Formula, name: str, torch: bool) -> list[str]:
    """Write a line for each operation. They come from the parsed graph, so nothing that was typed becomes code."""
    names: dict[Node, str] = {}
    lines: list[str] = []
    for node in in_order([formula.graph]):
        if not node.inputs:
            names[node] = "m" if node.value is None else _number(node.value)
            continue
        names[node] = name if node is formula.graph else f"{name}{len(lines) + 1}"
        forms = _OPERATIONS.get(node.name, (f"np.{node.name}({{0}})", f"torch.{node.name}({{0}})"))
        lines.append(f"{names[node]} = " + forms[-torch].format(*(names[each] for each in node.inputs)))
    return lines or [f"{name} = 0 * m + {names[formula.graph]}"]


def _number(value: float) -> str:
    if not math.isfinite(value):
        return f'float("{value}")'
    return f"({value})" if value < 0 else str(value + 0.0)


def _hinge(scene: Scene, torch: bool) -> Lines:
    objective, name = scene.objective, scene.objective.loss
    every_class = name == "one_vs_all" or objective.include_correct
    averaged = objective.mean_over_classes and name != "structured"
    share = "" if not averaged else " / C" if every_class else " / (C - 1)"

    forward = [f"margin = {objective.margin}"]
    if name == "one_vs_all":
        forward += ["t = 2 * right - 1", "terms = margin - t * scores"]
    else:
        forward += ["terms = scores - scores[range(N), y][:, None] + margin"]
    scores, y = scene.result.scores, scene.examples.y
    if ((objective.hinge.terms(scores, y) == 0) & objective.hinge.counted(y, scores.shape[1])).any():
        rounding = ROUNDING_STEPS * np.finfo(float).eps * (largest(scores) + objective.margin)
        forward += [f"terms = terms * (abs(terms) > {rounding:.0e})  # rounding must not push a term off its kink"]
    forward += [f"hinges = {relu('terms', torch)}" + " * (1 - right)" * (not every_class)]

    losses, slopes = {
        "squared_hinge": ("(hinges**2).sum(axis=1)", "2 * hinges"),
        "structured": (f"hinges.max(axis=1){'.values' * torch}", "np.eye(C)[hinges.argmax(axis=1)] * (hinges > 0)"),
    }.get(name, ("hinges.sum(axis=1)", "(hinges > 0)"))
    dscores = "dterms - right * dterms.sum(axis=1, keepdims=True)  # the right score is in every term"
    backward = [f"dterms = {slopes}{share}", f"dscores = {'-t * dterms' if name == 'one_vs_all' else dscores}"]
    return [*forward, f"losses = {losses}{share}"], backward


def relu(value: str, torch: bool) -> str:
    return f"torch.relu({value})" if torch else f"np.maximum(0, {value})"


WRITERS: dict[str, Callable[[Scene, bool], Lines]] = {
    **dict.fromkeys(("svm", "squared_hinge", "one_vs_all", "structured"), _hinge),
    "softmax": _softmax,
    "logistic": _logistic,
    "squared_error": _squared_error,
    "custom": _custom,
}
