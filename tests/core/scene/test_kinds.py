"""What differs between kinds of model is in one table, and each loss's and penalty's facts are true."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

from losslab.core.scene.objective import LOSSES, PENALTIES, ObjectiveSettings

ROOT = Path(__file__).parents[3]
COUNTS = re.compile(r"(^|\.)(hidden_)?units$|\.layers$|^hidden_layers\(")
RNG = np.random.default_rng(0)
SCORES, Y = 3 * RNG.standard_normal((200, 4)), RNG.integers(4, size=200)


def conditions_of(node):
    if isinstance(node, ast.If | ast.IfExp | ast.While):
        return [node.test]
    if isinstance(node, ast.BoolOp):
        return node.values
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return [node.operand]
    if isinstance(node, ast.Compare) and ast.unparse(node.comparators[0]) in ("0", "1"):
        return [node.left, *getattr(node.left, "args", ())]
    return node.args if isinstance(node, ast.Call) and ast.unparse(node.func) == "bool" else []


def questions_in(source):
    """Return the lines that ask whether there is a hidden layer."""
    lines = set()
    for node in ast.walk(ast.parse(source)):
        lines |= {each.lineno for each in conditions_of(node) if COUNTS.search(ast.unparse(each))}
        named = isinstance(node, ast.Compare) and re.search(r"\b(LINEAR|NETWORK)$", ast.unparse(node))
        if named or getattr(node, "attr", "") == "is_linear":
            lines.add(node.lineno)
    return lines


@pytest.mark.parametrize(
    "line",
    ["m.is_linear", "not units", "a if m.body.layers else b", "m.units > 0", "len(m.layers) == 1", "kind is LINEAR"],
)
def test_a_question_is_recognised(line):
    assert questions_in(line) == {1}


def test_fewer_than_fifteen_lines_ask_about_a_hidden_layer():
    files = [path for folder in ("core", "gui", "src/losslab/verbs") for path in (ROOT / folder).rglob("*.py")]
    found = [f"{path.name}:{line}" for path in files for line in questions_in(path.read_bytes())]
    assert 0 < len(found) < 15, found


@pytest.mark.parametrize("name", LOSSES)
def test_a_losss_facts_are_true(name):
    loss = ObjectiveSettings(name).L
    far_ahead = loss(20 * (2 * np.eye(4) - 1), np.arange(4))
    assert loss.has_margin == (not far_ahead.any())
    assert not loss.never_zero or (far_ahead.all() and loss(np.eye(4), np.arange(4)).all())
    assert loss.shift_invariant == np.allclose(loss(SCORES + 2, Y), loss(SCORES, Y))
    assert loss.piecewise_linear == (np.abs(loss.hessian(SCORES, Y)).max() < 1e-6)
    far_out = np.linalg.eigvalsh(loss.hessian(1e3 * SCORES, Y)).max()
    assert loss.curvature(4) == pytest.approx(far_out, abs=0.01) or name == "custom"  # a formula's is taken near zero


@pytest.mark.parametrize("name", PENALTIES)
def test_a_penaltys_facts_are_true(name):
    R = ObjectiveSettings(penalty=name, beta=0.3).R
    assert R.cost(SCORES) == pytest.approx(R.abs_share * np.abs(SCORES) + R.square_share * SCORES**2)
    assert R.is_constraint == (R.project(SCORES) != SCORES).any()
