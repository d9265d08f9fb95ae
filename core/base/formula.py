"""A typed formula. It is parsed as data, by recursive descent, so it can never run code."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.check import quoted
from losslab.core.base.expression import ZERO, Node, compiled, derivative, in_order, node, number
from losslab.core.base.messages import Message, Refusal

FUNCTIONS = ("exp", "log", "ln", "sqrt", "abs", "max", "min", "sin", "cos", "tanh", "sigmoid")
LONGEST = 500  # characters, which bounds the work of evaluating it
DEEPEST = 50  # brackets, signs and powers inside one another

_TOKEN = re.compile(r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|[A-Za-z_][A-Za-z_0-9]*|\*\*|\S")
_SPELLINGS = {"**": "^", "−": "-", "ln": "log"}


@dataclass(frozen=True)
class Formula:
    text: str
    variables: tuple[str, ...]
    graph: Node = field(compare=False, repr=False)

    @cached_property
    def _run(self) -> Callable[..., list[Any]]:
        return compiled([self.graph], self.variables)

    def __call__(self, *values: Any) -> Floats:
        """Return its value at each point: NaN or infinite where it is undefined."""
        arrays = [np.asarray(each, np.result_type(each, 0.0)) for each in values]
        with np.errstate(all="ignore"):
            (result,) = self._run(*arrays)
        shape = np.broadcast_shapes(*(each.shape for each in arrays))
        if np.shape(result) != shape or not self.graph.inputs:  # a variable is missing, or is the whole formula
            return np.full(shape, result, np.result_type(*arrays))
        return np.asarray(result)

    def derivative(self, variable: str) -> "Formula":
        """On a kink it takes the slope of the flat side, or else of the first of two that tie."""
        return _derivative(self, variable)

    @cached_property
    def kinks(self) -> tuple["Formula", ...]:
        """Formulas that are zero wherever this one may have a kink."""
        edges = []
        for each in in_order([self.graph]):
            if each.name in ("max", "min"):
                edges.append(node("-", *each.inputs))
            elif each.name in ("abs", "sqrt") or (each.name == "^" and (each.inputs[1].value or 0.0) % 1):
                edges.append(each.inputs[0])
        return tuple(Formula(f"kink {index} of {self.text}", self.variables, each) for index, each in enumerate(edges))

    @property
    def smooth(self) -> bool:
        return not self.kinks


@lru_cache(256)
def _derivative(formula: Formula, variable: str) -> Formula:
    return Formula(f"d/d{variable} ({formula.text})", formula.variables, derivative(formula.graph, variable))


def on_floats(*formulas: Formula) -> Callable[..., tuple[float, ...]]:
    """Return one quick function that gives the values of these formulas at a single point."""
    quick = compiled([each.graph for each in formulas], formulas[0].variables, on_floats=True)

    def values(*point: float) -> tuple[float, ...]:
        try:
            return tuple(quick(*point))
        except (ArithmeticError, ValueError):
            return tuple(float(each(*point)) for each in formulas)

    return values


@lru_cache(256)
def parse(text: str, variables: tuple[str, ...] = ("m",)) -> Formula:
    if len(text) > LONGEST:
        raise Refusal("A formula can have at most {most} characters, not {found:,}.", most=LONGEST, found=len(text))
    parser = _Parser(text, variables)
    graph = parser.sum()
    parser.expect("")
    return Formula(text, variables, graph)


class _Token(NamedTuple):
    text: str  # empty at the end
    position: int  # counted from 1
    is_number: bool = False

    @property
    def symbol(self) -> str:
        return _SPELLINGS.get(self.text, self.text)


class _Parser:
    """A method for each level of precedence, the loosest first."""

    def __init__(self, text: str, variables: tuple[str, ...]) -> None:
        tokens = [_Token(each[0], each.start() + 1, bool(each["number"])) for each in _TOKEN.finditer(text)]
        self._waiting = [_Token("", len(text) + 1), *reversed(tokens)]
        self._variables, self._depth = variables, 0

    def sum(self) -> Node:
        left = self.product()
        while sign := self.take("+", "-"):
            left = node(sign, left, self.product())
        return left

    def product(self) -> Node:
        left = self.signed()
        while sign := self.take("*", "/"):
            left = node(sign, left, self.signed())
        return left

    def signed(self) -> Node:
        """As in print, -m^2 is -(m^2), and 2^3^2 is 2^9."""
        self._depth += 1
        if self._depth > DEEPEST:
            raise self._refusal(Message("parts can lie at most {most} deep inside one another.", most=DEEPEST))
        if sign := self.take("+", "-"):
            result = node(sign, ZERO, self.signed())
        else:
            result = self.atom()
            result = node("^", result, self.signed()) if self.take("^") else result
        self._depth -= 1
        return result

    def atom(self) -> Node:
        token = self._waiting[-1]
        if token.is_number and math.isinf(float(token.text)):
            raise self._refusal(Message("this number is too large."))
        if token.is_number:
            return number(float(self._waiting.pop().text))
        if name := self.take("pi", *self._variables):
            return number(math.pi) if name == "pi" else node(name)
        if name := self.take(*FUNCTIONS):
            return self.call(name)
        if self.take("("):
            inside = self.sum()
            self.expect(")")
            return inside
        if token.text.isidentifier():
            names = ", ".join([*self._variables, "pi", *FUNCTIONS])
            raise self._refusal(Message("{name} is not one of {names}.", name=quoted(token.text), names=names))
        raise self._missing(Message("a number, a name or a bracket"))

    def call(self, name: str) -> Node:
        self.expect("(")
        arguments = [self.sum()]
        if name not in ("max", "min"):
            self.expect(")")
            return node(name, *arguments)
        self.expect(",")
        arguments.append(self.sum())
        while self.take(","):
            arguments.append(self.sum())
        self.expect(")")
        return reduce(lambda first, second: node(name, first, second), arguments)

    def take(self, *symbols: str) -> str:
        """If the next token is one of these, move past it and return it."""
        return self._waiting.pop().symbol if self._waiting[-1].symbol in symbols else ""

    def expect(self, symbol: str) -> None:
        token = self._waiting[-1]
        if token.symbol == symbol:
            self._waiting.pop()
        elif symbol != "(" and (token.is_number or token.text == "(" or token.text.isidentifier()):
            raise self._missing(Message("an operator, such as *,"))
        else:
            raise self._missing(quoted(symbol) if symbol else Message("an operator or the end"))

    def _missing(self, wanted: Message | str) -> Refusal:
        if found := self._waiting[-1].text:
            return self._refusal(Message("{wanted} should come here, not {found}.", wanted=wanted, found=quoted(found)))
        return self._refusal(Message("it ends where {wanted} should come.", wanted=wanted))

    def _refusal(self, cause: Message) -> Refusal:
        return Refusal(
            "At position {position} of the formula: {cause}", position=self._waiting[-1].position, cause=cause
        )
