"""What is said of a traced gradient: the headline, its product, its test, and its place in training."""

import math

import numpy as np

from losslab.core.analysis.gradients.chain import Chain, Node, in_training
from losslab.core.analysis.gradients.nudge import Nudge
from losslab.core.analysis.gradients.tracing import Sum, Trace, sum_of
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief, fixed
from losslab.core.scene.scene import Scene


def number(value: float) -> str:
    """Write up to three digits, in few enough characters for a cell: 1.74, 0.869, 0.052, 0.0019."""
    if math.isnan(value):  # infinities of both signs have met
        return "±∞"
    if 0 < abs(value) < 0.001 or abs(value) >= 1e6:
        return fixed(value)
    return brief(value, 2 if abs(value) < 0.1 else 3)


def factor(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def derivative(chain: Chain, node: Node) -> str:
    return f"∂L/∂{chain.name(node)}"


def added(total: Sum) -> str:
    """Write out a sum. The paths that are not on show come last, as one number."""
    parts = [f"{factor(term.upstream)} × {factor(term.factor)}" for term in total.terms]
    return " + ".join(parts + [f"(… = {number(total.rest)})"] * bool(total.elided))


def product(trace: Trace) -> str:
    """Write the factors from the loss down to the traced number, or from the last place where several paths meet."""
    factors, start = list[str](), "1"
    for total, *_ in trace.sums.values():
        if not total.single:
            start = f"[{added(total)}]" if factors else added(total)
            break
        factors.append(factor(total.single.factor))
    chain, node = trace.chain, trace.node
    result = f" = {number(chain.gradient(node))}" * bool(trace.sums)
    if start == "1" and len(factors) > 1 and (last := trace.sums[node.key][0].single):  # the headline's product
        result = f" = {number(last.upstream)} × {factor(last.factor)}{result}"
    return f"{derivative(chain, node)} = {' × '.join([start, *reversed(factors)])}{result}"


def headline(trace: Trace) -> Message:
    chain, node = trace.chain, trace.node
    if not trace.complete:
        return _stage_headline(trace)
    if node.key == "L":
        return Message("The loss is {loss}, and the way back starts from ∂L/∂L = 1.", loss=number(chain.value(node)))
    total = trace.sums[node.key][0]
    if reason := _reason(trace):
        return Message("{reason}, so {equation}.", reason=reason, equation=_equation(chain, total))
    if total.single:
        text = Message("The gradient that arrives is multiplied by the local slope: {equation}.")
    else:
        text = Message("The gradients along {count:,} paths add up: {equation}.", count=total.paths)
    return text.given(equation=_equation(chain, total))


def _equation(chain: Chain, total: Sum) -> str:
    working = f"{number(total.single.upstream)} × {factor(total.single.factor)} = " if total.single else ""
    return f"{derivative(chain, total.node)} = {working}{number(chain.gradient(total.node))}"


def _reason(trace: Trace) -> Message | None:
    chain, node = trace.chain, trace.node
    if node.key in ("hidden_W", "z"):
        unit, arriving = chain.name(Node("h", node.row)), number(chain.gradient(Node("h", node.row)))
        if chain.is_dead(node.row):
            text = Message("{unit} is dead here: its ReLU passes on none of the {arriving} that arrives")
        else:
            text = Message("{unit} is on: its ReLU passes on all of the {arriving} that arrives")
        return text.given(unit=unit, arriving=arriving)
    if node.key == "W" and not chain.layers["W"].input(node.column):
        return Message("This weight's input {name} is 0", name=chain.layers["W"].columns[node.column])
    return chain.ending.reason(node.row) if node.key in ("W", "s") else None


def _stage_headline(trace: Trace) -> Message:
    """Tell of one number that the latest step has made: a traced one, or else that with the largest gradient."""
    chain = trace.chain
    if not trace.stage:
        return Message("The weights and the input x are given. Press “Stage ›” to send values forward.")
    backward = trace.stage > len(chain.stages)
    key = next(key for key in (*chain.stages, *chain.layers) if trace.step_of(key, backward) == trace.stage)
    if chain.is_matrix(trace.node.key) and trace.step_of(trace.node.key, backward) == trace.stage:
        key = trace.node.key
    if key in trace.sums:
        node = trace.sums[key][0].node
    else:
        nodes = filter(chain.has, (Node(key, row) for row in trace.shown.rows(key)))
        node = max(nodes, key=lambda each: abs(chain.gradient(each)))
    if backward:
        return Message("One stage back: {equation}.", equation=_equation(chain, sum_of(chain, node, trace.shown)))
    text = Message("One stage forward, to the {title}: {name} = {value}.", title=chain.stages[key].title)
    return text.given(name=chain.name(node), value=number(chain.value(node)))


def tested(chain: Chain, node: Node, nudge: Nudge) -> Message:
    if not np.isfinite([nudge.before, nudge.after, nudge.right]).all():
        return Message("A nudge cannot test this number: the loss beside it is too large, or is not defined.")
    rise = abs(nudge.right) * nudge.h
    digits = min(15, max(7, 3 + math.ceil(math.log10(max(abs(nudge.before) / rise, 1))))) if rise else 7
    if nudge.verdict == "kink":
        text = Message(
            "Test it: {name} is on a kink. Adding {h} gives a slope of {slope}, but taking it away gives {left}. "
            "Backpropagation uses {gradient}."
        )
    elif nudge.verdict == "agrees" and not rise:
        text = Message("Test it: add {h} to {name}, and the loss stays at {before}. That is a slope of 0.")
    elif nudge.verdict == "agrees":
        text = Message(
            "Test it: add {h} to {name}, and the loss goes from {before} to {after}. That is a slope of {slope}."
        )
    else:
        text = Message(
            "Test it: adding {h} to {name} gives a slope of {slope}. Rounding or a sharp bend blurs the test here."
        )
    return text.given(
        name=chain.name(node),
        h=brief(nudge.h),
        before=brief(nudge.before, digits),
        after=brief(nudge.after, digits),
        slope=number(nudge.right),
        left=number(nudge.left),
        gradient=number(chain.gradient(node)),
    )


def context(scene: Scene, trace: Trace) -> list[Message]:
    """Say whose loss L is, and what training would make of the traced weight."""
    chain, count, objective = trace.chain, len(scene.examples), scene.objective
    name = scene.examples.names[scene.view.example]
    if count == 1 and not objective.penalized:
        said = [Message("L is the loss of “{name}”. With no other example and no penalty, it is the whole loss.")]
    else:
        said = [Message("L is the loss of “{name}” alone, without the penalty.")]
        if chain.is_matrix(trace.node.key) and trace.knows(trace.node.key, backward=True):
            mean, penalty = in_training(scene, chain, trace.node)
            text = Message(
                "This gradient's {mean} over the examples (N = {count:,}) is {data}, and the penalty adds {penalty}."
            )
            kind = Message("weighted mean") if objective.L.class_weights else Message("mean")
            said.append(text.given(mean=kind, count=count, data=number(mean), penalty=number(penalty)))
    if chain.first.index:
        said.append(Message("Earlier layers are left out: their output is the input here."))
    elif scene.data or scene.transform.kind != "none":
        said.append(Message("x is after any features and preprocessing."))
    if scene.model.differs_in_training:
        said.append(Message("The network acts as at test time."))
    return [each.given(name=name) for each in said]
