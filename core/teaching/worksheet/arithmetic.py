"""Writing arithmetic so that a reader with a calculator gets just what is printed."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

from losslab.core.base.numerals import MINUS
from losslab.core.teaching.worksheet.dice import require

ANSWER_PLACES, WORKING_PLACES = 2, 3


def to_places(value: float, places: int) -> float:
    """Round as on paper: a half goes away from zero, whichever way the float's last bit fell."""
    return float(Decimal(f"{value:.10f}").quantize(Decimal(10) ** -places, ROUND_HALF_UP)) + 0.0


def is_exact(value: float) -> bool:
    return abs(value - to_places(value, WORKING_PLACES)) < 1e-10


def number(value: float, places: int = WORKING_PLACES) -> str:
    """Write a number in full if it is short, and otherwise to so many decimals: 3, −0.125, 5.27."""
    text = f"{to_places(value, WORKING_PLACES):g}" if is_exact(value) else f"{to_places(value, places):.{places}f}"
    return text.replace("-", MINUS)


def answer_text(value: float) -> str:
    """Write an answer to just the decimals that the sheet asks for: 3.00, −0.13."""
    return f"{to_places(value, ANSWER_PLACES):.{ANSWER_PLACES}f}".replace("-", MINUS)


def operand(value: float) -> str:
    return f"({number(value)})" if number(value).startswith(MINUS) else number(value)


def added(values: Iterable[float]) -> str:
    first, *rest = values
    return "\N{NO-BREAK SPACE}+\N{NO-BREAK SPACE}".join([number(first), *map(operand, rest)])


def times(*values: float) -> str:
    return "\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}".join(map(operand, values))


def equation(symbol: str, *stages: str, value: float, places: int = WORKING_PLACES) -> str:
    """Return a line such as "L = (1 + 3) / 3 ≈ 1.33". Only the symbol is LaTeX, so the rest can wrap."""
    sign = "=" if is_exact(value) else "≈"
    signs = ["=", *[sign] * len(stages)] if stages else [sign]  # the first stage is the definition itself
    parts = zip(signs, [*stages, number(value, places)], strict=True)
    return " ".join([f"${symbol}$", *(f"{before}\N{NO-BREAK SPACE}{part}" for before, part in parts)])


def shown(value: float) -> float:
    """Return an intermediate result as the reader sees it."""
    return to_places(value, WORKING_PLACES)


def require_same_digits(by_hand: float, true: float, places: int = WORKING_PLACES) -> None:
    """Draw again if working from the printed numbers would change the last digit."""
    require(to_places(by_hand, places) == to_places(true, places))
