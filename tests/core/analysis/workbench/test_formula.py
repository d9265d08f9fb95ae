import math

import oracle
import pytest

from losslab.core.analysis.workbench.formula import example_formula, total_formula

AS_PYTHON = str.maketrans({"−": "-", "×": "*", "²": "**2", "[": "(", "]": ")", "…": ""})


def text(parts):
    return "".join(part.text for part in parts)


def both_sides(parts):
    names = {"ln": math.log, "exp": math.exp, "f": lambda m: math.log1p(math.exp(-m))}
    return [eval(side, names) for side in text(parts).translate(AS_PYTHON).split(" = ")]


def test_an_example_formula_evaluates_to_its_loss(loss, rng):
    for kind in ["whole", "tenths"] * 10:  # their scores are printed in full
        scene = oracle.random_scene(rng, kind, loss=loss)
        for example, expected in enumerate(oracle.floats(oracle.losses(scene))):
            worked, printed = both_sides(example_formula(scene, example))
            assert worked == pytest.approx(expected, abs=1e-12)
            assert printed == pytest.approx(expected, abs=0.00501)


@pytest.mark.parametrize("most_terms", [None, 2])
def test_the_total_formula_evaluates_to_the_total(loss, penalty, most_terms, rng):
    for scene, _ in oracle.random_cases(rng, 6, loss=loss, penalty=penalty):
        expected = float(oracle.total(scene))
        assert both_sides(total_formula(scene, most_terms)) == pytest.approx([expected] * 2, abs=0.0101)


@pytest.mark.parametrize("name", ["svm", "squared_hinge", "one_vs_all"])
def test_gathered_terms_still_add_up(name, rng):
    for _ in range(10):
        scene = oracle.random_scene(rng, "whole", (1, 10, 2), loss=name)
        parts = example_formula(scene, 0, 3)
        assert text(parts).count("max") == 3
        assert both_sides(parts)[0] == pytest.approx(float(oracle.losses(scene)[0]))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("structured", "max(0, 5.0 − (−1.0) + 1, …) = 7.00"),
        ("softmax", "−ln(exp(−1.0) / (exp(5.0) + …)) = 6.05"),
    ],
)
def test_the_largest_terms_are_the_ones_written(name, expected):
    assert text(example_formula(oracle.scene_of(scores=[[-1, 2, 5]], y=[0], loss=name), 0, 1)) == expected


def test_parts_know_their_example_and_class(lecture):
    linked = [part[:3] for part in example_formula(lecture, 2) if part.example is not None]
    assert linked == [
        ("max(0, 2.2 − (−3.1) + 1)", 2, 0),
        ("max(0, 2.5 − (−3.1) + 1)", 2, 1),
        ("12.90", 2, None),
    ]
    assert text(total_formula(lecture)) == "(2.90 + 0.00 + 12.90) / 3 = 5.27"


def test_a_smoothed_formula_evaluates_to_its_loss(rng):
    for most in (None, 2) * 5:
        scene = oracle.random_scene(rng, "tenths", (1, 4, 2), loss="softmax", smoothing=0.2)
        expected = float(oracle.losses(scene)[0])
        assert both_sides(example_formula(scene, 0, most)) == pytest.approx([expected] * 2, abs=0.0101)
