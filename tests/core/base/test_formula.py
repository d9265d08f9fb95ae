"""Typed formulas, against Python's own arithmetic and complex-step derivatives."""

import cmath
import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from formulas import random_formula

from losslab.core.base.formula import LONGEST, on_floats, parse
from losslab.core.base.messages import Refusal

ON_COMPLEX = {
    "pi": math.pi,
    "ln": cmath.log,
    "abs": lambda z: z if z.real >= 0 else -z,
    "max": lambda *zs: max(zs, key=lambda z: z.real),
    "min": lambda *zs: min(zs, key=lambda z: z.real),
    "sigmoid": lambda z: 1 / (1 + cmath.exp(-z)),
} | {name: getattr(cmath, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tanh")}


def in_python(text, x, y):
    return complex(eval(text.replace("^", "**"), {"x": x, "y": y} | ON_COMPLEX))


def test_values_and_derivatives_agree_with_python():
    rng, compared = np.random.default_rng(0), 0
    for _ in range(600):
        text = random_formula(rng, ("x", "y"))
        formula, (x, y) = parse(text, ("x", "y")), map(float, rng.normal(size=2) * 10 ** rng.uniform(-2, 1, 2))
        by_x = formula.derivative("x")
        all_four = formula, by_x, formula.derivative("y"), by_x.derivative("y")
        found = [float(each(x, y)) for each in all_four]
        assert on_floats(*all_four)(x, y) == pytest.approx(found, rel=1e-6, abs=1e-9, nan_ok=True), text
        if not (np.abs(found) < 1e4).all():
            continue
        try:
            wanted = [in_python(text, x, y).real, *(in_python(text, *at).imag * 1e30 for at in steps(x, y))]
        except (ArithmeticError, ValueError):  # 1 / (1 / 0) is 0 for NumPy
            continue
        assert found[:3] == pytest.approx(wanted, rel=1e-6, abs=1e-7), text
        h = 1e-6 * abs(y)
        assert found[3] == pytest.approx((by_x(x, y + h) - by_x(x, y - h)) / (2 * h), rel=1e-3, abs=1e-3), text
        compared += 1
    assert compared > 350


def steps(x, y):
    return (x + 1e-30j, y), (x, y + 1e-30j)


@pytest.mark.parametrize(
    "text, value",
    [
        ("-m^2", -9),
        ("2^m^2", 512),
        ("2**-m", 0.125),
        ("1 − m - 1", -3),
        ("12/m/2", 2),
        ("max(1, m, 2)", 3),
        (".5e1", 5),
    ],
)
def test_precedence_is_as_in_print(text, value):
    assert parse(text)(3) == value


@pytest.mark.parametrize("text", ["max(0, 1 - m)", "max(1 - m, 0)", "-min(m - 1, 0)", "sqrt(max(0, 1 - m))"])
def test_a_hinge_is_flat_on_its_kink_and_past_it(text):
    assert parse(text).derivative("m")(np.array([1.0, 2.0])).tolist() == [0, 0]
    assert 0 in [kink(1.0) for kink in parse(text).kinks]


@pytest.mark.parametrize("text", ["log(1 + exp(-m))", "ln(exp(-m) + 1)", "-log(sigmoid(m))"])
def test_the_logistic_loss_does_not_overflow(text):
    formula, m = parse(text), np.array([-1000, 50], np.float32)
    assert formula.smooth
    assert formula(m) == pytest.approx([1000, math.exp(-50)], rel=1e-5, abs=0)
    assert formula.derivative("m")(m) == pytest.approx([-1, -math.exp(-50)], rel=1e-5, abs=0)


@pytest.mark.parametrize("text", ["2", "m", "max(0, m)^1.5", "abs(m) + sigmoid(m)"])
def test_a_result_is_a_new_array_like_the_one_given(text):
    m = np.ones((2, 3), np.float32)
    for result in (parse(text)(m), parse(text).derivative("m")(m)):
        assert (result.shape, result.dtype) == (m.shape, m.dtype) and not np.shares_memory(result, m)


def test_where_it_is_undefined_it_gives_no_number():
    assert not np.isfinite([parse(text)(-1.0) for text in ("log(m)", "m^0.5", "1/(m + 1)", "9^9^9^9")]).any()


@pytest.mark.parametrize(
    "text, position, words",
    [
        ("", 1, "it ends where"),
        ("2m", 2, "an operator"),
        ("1 + x", 5, '"x" is not one of m, pi, exp'),
        ("exp(m", 6, '")" should come'),
        ("exp m", 5, '"(" should come'),
        ("exp(m, 2)", 6, 'not ","'),
        ("max(m)", 6, '"," should come'),
        ("m²", 2, "²"),
        ("m.real", 2, 'not "."'),
        ("1e999", 1, "too large"),
        ("__import__('os')", 1, "is not one of"),
        ("(" * 60 + "m" + ")" * 60, 51, "50 deep"),
    ],
)
def test_a_refusal_gives_the_position(text, position, words):
    with pytest.raises(Refusal) as caught:
        parse(text)
    assert f"position {position} " in str(caught.value) and words in str(caught.value)


def test_a_long_formula_is_refused_by_its_length():
    with pytest.raises(Refusal, match=f"at most {LONGEST} characters"):
        parse("m+" * 10**6 + "m")


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_fuzzing_under_a_cap_on_time_and_memory():
    script, rounds = Path(__file__).parents[2] / "formulas.py", os.environ.get("FUZZ_ROUNDS", "3000")
    done = subprocess.run([sys.executable, script, rounds], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    accepted, refused = map(int, done.stdout.split())
    assert min(accepted, refused) > int(rounds) / 10
