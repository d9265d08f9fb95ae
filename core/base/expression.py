"""An expression as a computational graph: its value, and its exact derivative as another such graph."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np


@dataclass(frozen=True, eq=False)
class Node:
    """An operation on its inputs. With no inputs it is a variable, or a number if it has a value."""

    name: str
    inputs: tuple["Node", ...] = ()
    value: float | None = None
    depth: int = 0


class Operation(NamedTuple):
    on_arrays: Callable[..., Any]
    on_floats: Callable[..., float]  # many times quicker for one number, but it raises where NumPy gives NaN


def sigmoid(u: Any) -> Any:
    """1 / (1 + e^-u), without overflow."""
    return np.exp(-np.logaddexp(0, -u))


OPERATIONS = {
    "+": Operation(np.add, operator.add),
    "-": Operation(np.subtract, operator.sub),
    "*": Operation(np.multiply, operator.mul),
    "/": Operation(np.divide, operator.truediv),
    "^": Operation(np.power, math.pow),
    "exp": Operation(np.exp, math.exp),
    "log": Operation(np.log, math.log),
    "sqrt": Operation(np.sqrt, math.sqrt),
    "abs": Operation(np.abs, abs),
    "max": Operation(np.maximum, lambda u, v: u if u >= v or u != u else v),
    "min": Operation(np.minimum, lambda u, v: u if u <= v or u != u else v),
    "sin": Operation(np.sin, math.sin),
    "cos": Operation(np.cos, math.cos),
    "tanh": Operation(np.tanh, math.tanh),
    "sigmoid": Operation(sigmoid, lambda u: 1 / (1 + math.exp(-u))),
    # Nobody types the rest.
    "softplus": Operation(lambda u: np.logaddexp(0, u), lambda u: math.log1p(math.exp(u))),
    "sign": Operation(np.sign, lambda u: math.copysign(1.0, u) if abs(u) > 0 else u),
    "at least": Operation(lambda u, v: np.heaviside(u - v, 1), lambda u, v: float(u >= v) if u - v == u - v else u - v),
    "gate": Operation(lambda u, v: np.where(u == 0, 0, u * v), lambda u, v: u * v if u else 0.0),  # 0 times inf is 0
}


@lru_cache(4096)
def number(value: float) -> Node:
    return Node("", value=float(value))


@lru_cache(4096)  # so that a part which is written twice is worked out once
def node(name: str, *inputs: Node) -> Node:
    """Return a variable, or an operation on some nodes. One on numbers alone is carried out at once."""
    if inputs and all(each.value is not None for each in inputs):
        with np.errstate(all="ignore"):
            return number(float(OPERATIONS[name].on_arrays(*(np.float64(each.value) for each in inputs))))
    if name in ("max", "min") and inputs[1].value is not None:
        inputs = inputs[::-1]  # the first wins a tie, so a hinge has no slope on its kink
    if name == "log" and (stable := _stable_log(inputs[0])):
        return stable
    return Node(name, inputs, depth=1 + max((each.depth for each in inputs), default=0))


ZERO, ONE = number(0), number(1)


def _stable_log(u: Node) -> Node | None:
    """The logistic loss as it is usually typed would overflow at a margin of -90 in float32."""
    if u.name == "sigmoid":
        return _minus(ZERO, node("softplus", _minus(ZERO, u.inputs[0])))
    for one, power in (u.inputs, u.inputs[::-1]) if u.name == "+" else ():
        if one.value == 1 and power.name == "exp":
            return node("softplus", power.inputs[0])
    return None


def in_order(outputs: Sequence[Node]) -> list[Node]:
    """Return every node that the outputs depend on, each after its inputs: a topological order."""
    found, waiting = dict.fromkeys(outputs), list(outputs)
    while waiting:
        fresh = [each for each in waiting.pop().inputs if each not in found]
        found |= dict.fromkeys(fresh)
        waiting += fresh
    return sorted(found, key=lambda each: each.depth)


def compiled(outputs: Sequence[Node], variables: Sequence[str], on_floats: bool = False) -> Callable[..., list[Any]]:
    """Return a function from the variables' values to the outputs'."""
    nodes = in_order(outputs)
    numbers = [each for each in nodes if each.value is not None]
    operations = [each for each in nodes if each.inputs]
    place = {each: variables.index(each.name) for each in nodes if each.name in variables}
    place |= {each: len(variables) + index for index, each in enumerate(numbers + operations)}
    constants, wanted = [each.value for each in numbers], [place[each] for each in outputs]
    steps = [
        (OPERATIONS[each.name][on_floats], place[each.inputs[0]], place[each.inputs[1]] if each.inputs[1:] else None)
        for each in operations
    ]

    def run(*given: Any) -> list[Any]:
        values = [*given, *constants]
        for operation, first, second in steps:
            values.append(operation(values[first]) if second is None else operation(values[first], values[second]))
        return [values[index] for index in wanted]

    return run


def derivative(output: Node, variable: str) -> Node:
    """Forward-mode differentiation: each node's derivative follows from its inputs', by the chain rule."""
    slopes: dict[Node, Node] = {}
    for each in in_order([output]):
        inner = [slopes[part] for part in each.inputs]
        if all(slope.value == 0 for slope in inner):
            slopes[each] = ONE if each.name == variable else ZERO
        else:
            slopes[each] = _unary_rule(each, *inner) if len(inner) == 1 else _binary_rule(each, *inner)
    return slopes[output]


def _unary_rule(f: Node, du: Node) -> Node:
    (u,) = f.inputs
    if f.name == "sqrt":  # its slope at 0 is infinite, but sqrt(max(0, m)) is flat where m is negative
        return _gated(du, node("/", number(0.5), f))
    outer = {
        "exp": lambda: f,
        "log": lambda: node("/", ONE, u),
        "abs": lambda: node("sign", u),
        "sin": lambda: node("cos", u),
        "cos": lambda: _minus(ZERO, node("sin", u)),
        "tanh": lambda: _minus(ONE, _times(f, f)),
        "sigmoid": lambda: _times(f, node("sigmoid", _minus(ZERO, u))),
        "softplus": lambda: node("sigmoid", u),
        "sign": lambda: ZERO,
    }
    return _times(outer[f.name](), du)


def _binary_rule(f: Node, du: Node, dv: Node) -> Node:
    u, v = f.inputs
    match f.name:
        case "+":
            return _plus(du, dv)
        case "-":
            return _minus(du, dv)
        case "*":
            return _plus(_times(du, v), _times(u, dv))
        case "gate":
            return _plus(_gated(du, v), _gated(u, dv))
        case "/":
            return node("/", _minus(du, _times(f, dv)), v)
        case "^":
            by_base = _times(v, u if v.value == 2 else node("^", u, node("-", v, ONE)))
            by_base = _times(du, by_base) if (v.value or 0) >= 1 else _gated(du, by_base)
            return _plus(by_base, _times(dv, _gated(f, node("log", u))))
        case "max" | "min":
            first_wins = node("at least", u, v) if f.name == "max" else node("at least", v, u)
            return _plus(_gated(first_wins, du), _gated(_minus(ONE, first_wins), dv))
    return ZERO  # a comparison is flat


def _plus(u: Node, v: Node) -> Node:
    return v if u.value == 0 else u if v.value == 0 else node("+", u, v)


def _minus(u: Node, v: Node) -> Node:
    return u if v.value == 0 else node("-", u, v)


def _times(u: Node, v: Node) -> Node:
    if u.value == 0 or v.value == 0:
        return ZERO
    if v.value is not None:
        u, v = v, u
    if u.value is not None and v.name == "*" and v.inputs[0].value is not None:
        return _times(node("*", u, v.inputs[0]), v.inputs[1])
    return v if u.value == 1 else node("*", u, v)


def _gated(u: Node, v: Node) -> Node:
    return node("gate", u, v) if u.value is None and v.value is None else _times(u, v)
