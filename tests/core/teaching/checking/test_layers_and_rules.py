"""Marking layers.py and optim.py: right code in several styles, and one slip at a time."""

import numpy as np
import pytest
from solutions import LAYERS, ODD_HINGE, OPTIM, marks_of

from losslab.core.io import scenefile

DROPS = "(np.random.rand(*x.shape) >= p) / (1 - p)"
KEEPS = "(np.random.rand(*x.shape) < p) / p"
RIGHT = {
    "as it is": LAYERS + OPTIM,
    "writes into dout": LAYERS.replace("return dout * (cache > 0)", "dout[cache <= 0] = 0; return dout"),
    "p drops, as before 2018": LAYERS.replace("We keep", "We drop").replace(KEEPS, DROPS),
    "p drops, with no docstring": LAYERS.replace("We keep each", "").replace(KEEPS, DROPS),
    "eps after the root": LAYERS.replace("np.sqrt(var + eps)", "np.sqrt(var) + eps / 1"),
    "eps in the running variance": LAYERS.replace("(1 - keep) * x.var(0)", "(1 - keep) * (x.var(0) + eps)"),
    "epsilon under the root": OPTIM.replace(') + c["epsilon"])', ' + c["epsilon"]))'),
    "the paper's quicker Adam": OPTIM.replace('v) + c["epsilon"]', 'v) + c["epsilon"] / (1 - c["beta2"] ** t) ** 0.5'),
    "t from 1, as in 2017": OPTIM.replace('"t": 0', '"t": 1'),
    "another learning rate": OPTIM.replace("1e-3", "1e-4"),
}
SLIPS = [
    ("@ w + b", "@ w", "affine_forward", "no-bias"),
    ("dout.sum(0)", "dout.mean(0)", "affine_backward", "mean-again"),
    ("dout.sum(0)", "dout.sum(0)[None]", "affine_backward", "shape"),
    ("(dout @ w.T).reshape(x.shape)", "dout @ w.T", "affine_backward", "shape"),
    ("dout.sum(0)", "dout.sum(0) + 0 * w.__imul__(2).sum()", "affine_backward", "changes-argument"),
    ("np.maximum(x, 0), x", "np.maximum(x, 0, out=x), x", "relu_forward", "changes-argument"),
    ("(cache > 0)", "(dout > 0)", "relu_backward", "gates-by-dout"),
    ("(cache > 0)", "cache.clip(0)", "relu_backward", "relu-times-x"),
    ("x.mean(0), x.var(0)", "x.mean(0), x.var(0, ddof=1)", "batchnorm_forward", "variance-unbiased"),
    ("* x.var(0)", "* x.std(0)", "batchnorm_forward", "running-deviation"),
    ("keep * mean + (1 - keep)", "(1 - keep) * mean + keep", "batchnorm_forward", "momentum-swapped"),
    ("keep * mean + (1 - keep)", "0.9 * mean + 0.1", "batchnorm_forward", "differs"),
    ('bn_param["running_var"] =', "unused =", "batchnorm_forward", "not-updated"),
    ("        mean, var = x.mean", "    mean, var = x.mean", "batchnorm_forward", "test-uses-batch"),
    ("var + eps", "var", "batchnorm_forward", "no-eps"),
    (" - dout.mean(0) - unit * (dout * unit).mean(0)", "", "batchnorm_backward", "constant-statistics"),
    ("gamma / spread", "gamma / np.sqrt(var)", "batchnorm_backward", "eps-in-gradient"),
    (KEEPS, DROPS, "dropout_forward", "dropout-meaning"),
    ("< p) / p", "< p) / (1 - p)", "dropout_forward", "dropout-scale"),
    ("random.rand(", "random.randn(", "dropout_forward", "dropout-share"),
    ("rand(*x.shape)", "rand(x.shape[-1])", "dropout_forward", "shared-mask"),
    ('["p"], 1.0', '["p"], dropout_param["p"]', "dropout_forward", "dropout-at-test"),
    ('np.random.seed(dropout_param["seed"])', "pass", "dropout_forward", "ignores-seed"),
    ("* cache[1]", "* (cache[1] > 0)", "dropout_backward", "dropout-gradient-scale"),
    ("w -= c", "w += c", "sgd", "uphill"),
    ("w + v,", 'w + c["velocity"],', "sgd_momentum", "old-state"),
    (' | {"velocity": v}', "", "sgd_momentum", "state-not-stored"),
    ('"momentum": 0.9', '"momentum": 0.5', "sgd_momentum", "default"),
    ('["cache"]) + c["epsilon"]', '["cache"])', "rmsprop", "no-epsilon"),
    ('["cache"]) + c["epsilon"]', '["cache"]) + 1e-8', "rmsprop", "epsilon-ignored"),
    ('t = c["t"] = c["t"] + 1', 't = c["t"]; c["t"] += 1', "adam", "late-t"),
    (" ** t", "", "adam", "no-power"),
    ("m / (np.sqrt(v)", 'c["m"] / (np.sqrt(c["v"])', "adam", "no-bias-correction"),
    ("    m, v = c", '    m, v = c["m"], c["v"] = c', "adam", "stores-corrected"),
]


def faults(code, seed=0):
    return {each.function: each for each in marks_of(code, seed) if each.status != "right"}


@pytest.mark.parametrize("style", RIGHT)
def test_right_code_passes(style):
    assert [found for seed in range(10) if (found := faults(RIGHT[style], seed))] == []


@pytest.mark.parametrize(("old", "new", "function", "key"), SLIPS, ids=[slip[-1] for slip in SLIPS])
def test_a_slip_is_named_and_no_other_function_is_blamed(old, new, function, key):
    code = LAYERS if old in LAYERS else OPTIM
    for seed in range(3):
        found = faults(code.replace(old, new), seed)
        assert found.pop(function).mistakes == (key,)
        assert {each.mistakes for each in found.values()} <= {("needs-forward",)}


def test_the_untouched_dropout_of_the_handout_is_unfinished():
    (found,) = marks_of("def dropout_forward(x, dropout_param):\n    out = None\n    return out.astype(x.dtype), None")
    assert found.status == "stub"


@pytest.mark.parametrize(
    ("code", "key"),
    [
        ("def adam(parameters, gradients, m, v): pass", "other-signature"),
        ("def sgd(parameters, gradients, rate): return parameters", "other-signature"),
        ("def softmax_loss(y, x): pass", "other-signature"),
        ("import no_such_package as n\ndef relu_forward(x): return n.relu(x), x", "missing-import"),
        ("from no_such_package import *\ndef relu_forward(x): return relu(x), x", "missing-import"),
        ("def relu_forward(x): return x.clamp(min=0), x", "not-numpy"),
        ("def svm_loss(x, y):\n    own = [range(len(y)), y]\n    return x[own].sum(), x", "old-numpy"),
        ("def affine_forward(x, w, b): return x.reshape(len(x), x.size / len(x)) @ w + b, 0", "python-2"),
        (LAYERS[LAYERS.index("def batchnorm_backward") : LAYERS.index("def dropout_forward")], "needs-forward"),
    ],
)
def test_what_cannot_be_known_is_not_checked(code, key):
    assert [(each.status, each.mistakes) for each in marks_of(code)] == [("not checked", (key,))]


def test_the_tiny_example_shows_what_both_functions_really_give():
    names = {}
    exec(ODD_HINGE, names)
    example = marks_of(ODD_HINGE)[0].example
    W, X, y, reg = example.inputs.values()
    by_hand = sum(max(0, s[j] - s[k] + 1) for s, k in zip(X @ W, y, strict=True) for j in range(3) if j != k) / len(y)
    assert names["svm_loss_vectorized"](W, X, y, reg)[0] == example.theirs != example.ours == by_hand
    assert str(example.working[-1]).endswith(f"= {by_hand:g}")
    assert np.array_equal(scenefile.from_document(example.scene).examples.x, X)
