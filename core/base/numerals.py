"""Numbers as people type them and as they like to read them."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import ROUND_FLOOR, Context, Decimal
from functools import lru_cache
from unicodedata import combining, east_asian_width

from losslab.core.base.messages import Refusal

MINUS = "−"
_TYPED_SIGNS = str.maketrans({"−": "-", "–": "-", "—": "-", "。": "."})
_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<gap>[,. '])\d{3}((?P=gap)\d{3})*(?P<tail>(?!(?P=gap))[.,]\d+)?")


def parse(typed: str) -> float:
    """Read "1,5", "−2", "1e-3", "1,234.5" or "1/3" as it was meant, and refuse anything else."""
    text = unicodedata.normalize("NFKC", typed).translate(_TYPED_SIGNS).strip()
    parts = [_with_decimal_point(part.strip()) for part in text.split("/", 1)]
    raised = any(letter.isdigit() and not letter.isdecimal() for letter in typed)  # NFKC turns 10² into 102
    if raised or not all(_DECIMAL.fullmatch(part) for part in parts) or 0 in map(float, parts[1:]):
        raise Refusal("“{text}” is not a number.", text=typed.strip()[:40])
    value = float(parts[0]) / (float(parts[1]) if parts[1:] else 1)
    if not math.isfinite(value):
        raise Refusal("“{text}” is too large to hold.", text=typed.strip()[:40])
    return value + 0.0  # turns -0.0 into 0.0


def could_be_number(typed: str) -> bool:
    """Return whether the text is one number, or would be but for an ambiguous comma."""
    try:
        parse(typed)
    except Refusal:
        return _GROUPED.fullmatch(typed.strip()) is not None
    return True


def _with_decimal_point(text: str) -> str:
    if grouped := _GROUPED.fullmatch(text):
        gap = grouped["gap"]
        if grouped["tail"] or text.count(gap) > 1 or gap in " '":
            text = text.replace(gap, "")
        elif gap == ",":
            raise Refusal(
                "“{text}” could mean {small} or {large}. Type the one you mean.",
                text=text,
                small=exact(float(text.replace(",", "."))),
                large=text.replace(",", ""),
            )
    return text.replace(",", ".")


@lru_cache(maxsize=2048)
def fixed(value: float, decimals: int = 2) -> str:
    """Write a result to a fixed number of decimals, but never so that it passes for zero: 5.27, 3.4e−48."""
    size = abs(value)
    if not size < 1e6 or 0 < size < 0.00095:
        return _scientific(value, 2)
    if 0 < size < 10**-decimals:
        decimals = 3
    return f"{value + 0.0:.{decimals}f}".replace("-", MINUS)


def fixed_pair(low: float, high: float) -> tuple[str, str]:
    """Write the ends of a range with enough decimals to tell them apart."""
    decimals = next((each for each in range(2, 9) if fixed(low, each) != fixed(high, each)), 2)
    return fixed(low, decimals), fixed(high, decimals)


@lru_cache(maxsize=2048)
def short(value: float) -> str:
    """Write an input to about four digits, without padding: 3.2, 0.125, −100.0, 0.0042."""
    size = abs(value)
    if not size < 1e5 or 0 < size < 0.001:
        return _scientific(value, 2)
    decimals = 4 if size < 0.01 else 3 if size < 10 else 2 if size < 100 else 1
    text = f"{value + 0.0:.{decimals}f}".rstrip("0").replace("-", MINUS)
    return text + "0" if text.endswith(".") else text


@lru_cache(maxsize=2048)
def brief(value: float, digits: int = 4) -> str:
    """Write a setting or a tick with as few characters as will do: 1, 0.5, 1e−7."""
    if not abs(value) < 10 ** max(5, digits) or 0 < abs(value) < 0.001:
        return _scientific(value, digits)
    return f"{value + 0.0:.{max(digits, len(str(round(abs(value)))))}g}".replace("-", MINUS)


def brief_pair(low: float, high: float) -> tuple[str, str]:
    """Write the ends of a range with enough digits to tell them apart."""
    digits = next((each for each in range(3, 16) if brief(low, each) != brief(high, each)), 3)
    return brief(low, digits), brief(high, digits)


def within(value: float, tolerance: float, usual: Callable[[float], str] = short) -> str:
    """Write a number as usual, or with more digits if that would be further from it than `tolerance`."""
    text = usual(value)
    for digits in range(3, 18):
        if abs(float(text.replace(MINUS, "-")) - value) <= tolerance:
            break
        text = brief(value, digits)
    return text


def from_logarithm(ln: float) -> str:
    """Write exp(ln), which is too small for a float: 7.3e−348, or when even the exponent is long, exp(−2e6)."""
    if ln < -1e5:
        return f"exp({brief(ln)})"
    return f"{Decimal(ln).exp():.1e}".replace(".0e", "e").replace("-", MINUS)


def percent(share: float) -> str:
    """Write a share to one decimal, but never so that it passes for none or for all: 84.4%, 99.96%, <0.01%."""
    for decimals in (1, 2):
        text = f"{100 * share:.{decimals}f}"
        if not 0 < share < 1 or 0 < float(text) < 100:
            return text + "%"
    return "<0.01%" if share < 0.5 else ">99.99%"


def exact(value: float) -> str:
    """Write a number for editing or for a spreadsheet: all its meaningful digits, in plain ASCII."""
    return f"{value + 0.0:.15g}"


def rounded(value: float, digits: int) -> float:
    """Round to significant digits."""
    return float(f"{value:.{digits - 1}e}")


def rounded_down(value: float, digits: int) -> float:
    """Round a promised limit, so that it stays true. The 0.29999999999999993 left by a sum is still 0.3."""
    return float(Context(digits, ROUND_FLOOR).create_decimal(f"{value:.12e}"))


def stepped(value: float, step: float, steps: int) -> float:
    """Add steps in decimal, so that 3.2 + 0.1 is 3.3."""
    return float(Decimal(exact(value)) + steps * Decimal(exact(step)))


def _scientific(value: float, digits: int) -> str:
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "∞" if value > 0 else MINUS + "∞"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{float(mantissa):.{digits}g}e{int(exponent)}".replace("-", MINUS)


def aligned(cells: Sequence[Sequence[str]]) -> list[str]:
    """Return the lines of a table: the first column to the left, the others to the right."""

    def width(text: str) -> int:
        return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text if not combining(letter))

    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        gaps = [" " * (full - width(cell)) for full, cell in zip(widths, row, strict=True)]
        rest = (gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))
        lines.append("  ".join(["", row[0] + gaps[0], *rest]))
    return lines
