"""Reading numbers back out of sentences."""

import re

import pytest

NUMBER = r"−?\d+(?:\.\d+)?(?:e−?\d+)?"


def numbers_in(text):
    return [float(each.replace("−", "-")) for each in re.findall(NUMBER, text.replace(",", ""))]


def written_as(value, decimals):
    """Very large and very small numbers are written to two digits."""
    return pytest.approx(value, abs=10**-decimals) if 1e-3 < value < 1e6 else pytest.approx(value, rel=0.06)
