"""What `import losslab` offers."""

import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import losslab
from losslab.cli import main

X, Y, W = [[2, 1], [1, 0], [-1, 3]], [0, 1, 2], [[1, 0.3], [2.6, -2.4], [1.4, 0.6]]


def small(**keys):
    return losslab.scene(**{"x": X, "y": Y, "W": W} | keys)


def test_the_manual_runs_and_loads_no_qt(tmp_path):
    manual = (Path(__file__).parent.parent / "docs" / "python.md").read_text("utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", manual, re.S))
    lazy = "import sys, losslab\nassert 'numpy' not in sys.modules\nlosslab.svm_loss\n"
    lazy += "assert 'losslab.core.scene' not in sys.modules\n"
    end = "assert bowl._repr_png_()[1:4] == b'PNG' and 'PySide6' not in sys.modules"
    subprocess.run([sys.executable, "-c", lazy + code + end], cwd=tmp_path, check=True)
    assert "<svg" in (tmp_path / "bowl.svg").read_text("utf-8")


def test_the_losses_are_means():
    loss, dscores = losslab.svm_loss(np.array([[13, -7, 11], [0, 20, 0]]), (0, 1), np.int64(10))
    assert loss == 4 and dscores.tolist() == [[-0.5, 0, 0.5], [0, 0, 0]]
    loss, dscores = losslab.softmax_loss([[1000, 1000], [5, 5]], [0, 1])
    assert loss == pytest.approx(math.log(2)) and np.allclose(dscores, [[-0.25, 0.25], [0.25, -0.25]])
    assert not losslab.svm_loss([[0.3, 0.1]], [0], margin=0.2)[1].any()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: losslab.svm_loss([1, 2], [0]), "row for each example"),
        (lambda: losslab.svm_loss([[1, 2], [1]], [0, 0]), "differ in length"),
        (lambda: losslab.svm_loss([[1, 2]], [-1]), r"y\[0\] is -1"),
        (lambda: losslab.svm_loss([[1, 2]], [0], -1), "margin"),
        (lambda: losslab.softmax_loss([[1, np.nan]], [0]), r"scores\[0, 1\] is nan"),
        (lambda: losslab.softmax_loss([["a", "b"]], [0]), "numbers"),
        (lambda: small(los="svm"), 'Did you mean "loss"'),
        (lambda: small(W=np.array(W).T), r"W\[0\]"),
        (lambda: small(x=np.full((3, 2), np.inf)), r"x\[0\]\[0\]"),
        (lambda: small(x=[np.eye(2)] * 3), r"x\[0\]\[0\]"),
        (lambda: small(hidden=np.eye(2)), "hidden"),
        (lambda: small(loss=np.eye(2)), "must be one of"),
        (lambda: losslab.load("no-such-thing"), "no such file"),
        (lambda: losslab.report("iris"), "Expected a scene"),
        (lambda: losslab.train(small(), lr=1), "step_size"),
        (lambda: losslab.train(small(), method="adamm"), "adamm"),
        (lambda: losslab.train(small(), iterations=2.5), "iterations"),
        (lambda: losslab.train(small(), iterations=False), "iterations"),
        (lambda: losslab.save(small(), "a.txt"), ".losslab"),
        (lambda: losslab.figure(small(), "bowel"), "bowl"),
        (lambda: losslab.figure(small(), topic="jigle"), "jiggle"),
        (lambda: losslab.figure(small(), "bowl", size=(1, 1)), "^argument --size"),
        (lambda: losslab.gradient_check(lambda w: 1.0, [1]), r"\(loss, gradient\)"),
        (lambda: losslab.gradient_check(lambda w: (1.0, w.T), W), "shape"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_the_callers_arrays_stay_their_own():
    given = {"x": np.array(X, float), "y": np.array(Y), "W": np.array(W), "b": np.zeros(3)}
    scene = losslab.scene(**given, lambda_=np.float32(0.5))
    for array in (*given.values(), losslab.report(scene)["dW"]):
        array[...] = 0
    assert scene.W.tolist() == W and scene.examples.x.tolist() == X and not scene.W.flags.writeable
    assert losslab.report(scene)["penalty"] == pytest.approx(0.5 * np.square(W).sum())


def test_a_scene_prints_as_one_line():
    assert repr(small(W=np.zeros((3, 2)), title="Mine")) == "<Scene 'Mine': x (3, 2), W (3, 2), svm loss 2, step 0>"


def test_tensors():
    torch = pytest.importorskip("torch")
    weights = torch.tensor(W, requires_grad=True)
    assert np.allclose(small(x=torch.tensor(X).bfloat16(), y=torch.tensor(Y), W=weights).W, W)

    def f(w):
        loss = (w**3).sum()
        loss.backward()
        return loss, w.grad

    assert losslab.gradient_check(f, weights).passed and weights.grad is None


def test_data_frames():
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame({"age": [2, 1, 5], "tall": [True, False, True], "kind": ["a", "b", "c"]})
    scene = small(x=table[["age", "tall"]], y=table.kind, classes=table.kind.unique())
    assert scene.examples.features == ("age", "tall") and scene.examples.x.tolist() == [[2, 1], [1, 0], [5, 1]]


@pytest.mark.parametrize("method", ["adam", "random"])
def test_training_and_reports_are_the_commands(method, tmp_path, capsys):
    out = str(tmp_path / "a.losslab")
    main(["train", "iris", "--method", method, "--iterations", "20", "--lambda", "0.01", "--out", out])
    capsys.readouterr()
    main(["report", out, "--json"])
    trained = losslab.train(losslab.load("iris"), method=method, iterations=20, lambda_=0.01)
    numbers = {key: np.asarray(value).tolist() for key, value in losslab.report(trained).items()}
    assert numbers == json.loads(capsys.readouterr().out)


def test_a_run_that_diverges_warns():
    with pytest.warns(UserWarning, match="step_size="):
        losslab.train(small(lambda_=10), step_size=100)


def test_the_gradient_check_tells_bugs_from_kinks():
    result = losslab.gradient_check(lambda w: ((w**2).sum(), 2 * w * [1, 2]), [3, 4])
    assert not result.passed and "w[1]: f gives 16, and the difference 8" in str(result)
    result = losslab.gradient_check(lambda w: (np.maximum(w, 0).sum(), w > 0), [0, 4])
    assert result.passed and "kink" in str(result)
    assert losslab.gradient_check(lambda w: (w**2, 2 * w), 3).passed
    assert not losslab.gradient_check(lambda w: (1e16 + w.sum(), 5 * w), [1]).passed
    rng = np.random.default_rng(0)
    assert "seed" in str(losslab.gradient_check(lambda w: (rng.random(), w), [1]))


def test_cells_can_be_run_again_and_data_stays_safe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = "a,b,kind\n" + "".join(f"{i % 7}.5,{i % 5}.25,{'xy'[i % 2]}\n" for i in range(40))
    for _ in range(2):
        Path("data.csv").write_text(table)
        losslab.save(losslab.load("data.csv"), "mine.losslab")
        scene = losslab.load("mine.losslab")
    monkeypatch.chdir(tmp_path.parent)
    before = dict(os.environ)
    figure = losslab.figure(scene, "weights")
    with pytest.raises(ValueError, match="data set itself"):
        figure.save(tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == table and dict(os.environ) == before
