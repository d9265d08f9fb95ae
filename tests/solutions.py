"""Students' code for the tests of the checker, and a way to mark it without a child process."""

from pathlib import Path

from losslab.core.teaching.checking.marking import FUNCTIONS, mark
from losslab.core.teaching.checking.solution import Solution
from losslab.core.teaching.checking.source import Source

LAYERS = '''
def affine_forward(x, w, b):
    return x.reshape(len(x), -1) @ w + b, (x, w, b)

def affine_backward(dout, cache):
    x, w, b = cache
    return (dout @ w.T).reshape(x.shape), x.reshape(len(x), -1).T @ dout, dout.sum(0)

def relu_forward(x):
    return np.maximum(x, 0), x

def relu_backward(dout, cache):
    return dout * (cache > 0)

def batchnorm_forward(x, gamma, beta, bn_param):
    eps, keep = bn_param.get("eps", 1e-5), bn_param.get("momentum", 0.9)
    mean, var = bn_param.get("running_mean", 0 * beta), bn_param.get("running_var", 0 * beta)
    if bn_param["mode"] == "train":
        bn_param["running_mean"] = keep * mean + (1 - keep) * x.mean(0)
        bn_param["running_var"] = keep * var + (1 - keep) * x.var(0)
        mean, var = x.mean(0), x.var(0)
    spread = np.sqrt(var + eps)
    unit = (x - mean) / spread
    return gamma * unit + beta, (unit, gamma, spread, var)

def batchnorm_backward(dout, cache):
    unit, gamma, spread, var = cache
    dx = gamma / spread * (dout - dout.mean(0) - unit * (dout * unit).mean(0))
    return dx, np.sum(dout * unit, 0), np.sum(dout, 0)

def dropout_forward(x, dropout_param):
    """We keep each neuron output with probability p."""
    p, mask = dropout_param["p"], 1.0
    if "seed" in dropout_param:
        np.random.seed(dropout_param["seed"])
    if dropout_param["mode"] == "train":
        mask = (np.random.rand(*x.shape) < p) / p
    return x * mask, (dropout_param, mask)

def dropout_backward(dout, cache):
    return dout * cache[1]
'''
OPTIM = """
def sgd(w, dw, config=None):
    c = {"learning_rate": 1e-2, **(config or {})}
    w -= c["learning_rate"] * dw
    return w, c

def sgd_momentum(w, dw, config=None):
    c = {"learning_rate": 1e-2, "momentum": 0.9, "velocity": 0, **(config or {})}
    v = c["momentum"] * c["velocity"] - c["learning_rate"] * dw
    return w + v, c | {"velocity": v}

def rmsprop(w, dw, config=None):
    c = {"learning_rate": 1e-2, "decay_rate": 0.99, "epsilon": 1e-8, "cache": 0, **(config or {})}
    c["cache"] = c["decay_rate"] * c["cache"] + (1 - c["decay_rate"]) * dw**2
    return w - c["learning_rate"] * dw / (np.sqrt(c["cache"]) + c["epsilon"]), c

def adam(w, dw, config=None):
    c = {"learning_rate": 1e-3, "beta1": 0.9, "beta2": 0.999, "epsilon": 1e-8, "m": 0, "v": 0, "t": 0, **(config or {})}
    t = c["t"] = c["t"] + 1
    c["m"] = c["beta1"] * c["m"] + (1 - c["beta1"]) * dw
    c["v"] = c["beta2"] * c["v"] + (1 - c["beta2"]) * dw**2
    m, v = c["m"] / (1 - c["beta1"] ** t), c["v"] / (1 - c["beta2"] ** t)
    return w - c["learning_rate"] * m / (np.sqrt(v) + c["epsilon"]), c
"""
# Its loss has a margin of 2, which is no slip that has a name.
ODD_HINGE = """import numpy as np

def svm_loss_vectorized(W, X, y, reg):
    S, own = X @ W, np.eye(W.shape[1])[y]
    M = np.maximum(0, S - S[own > 0][:, None] + 2) * (1 - own)
    G = (M > 0) - own * (M > 0).sum(1)[:, None]
    return M.sum() / len(y) + reg * np.sum(W * W), X.T @ G / len(y) + 2 * reg * W
"""


def marks_of(code, seed=0):
    source = Source(Path("solution.py"), "import numpy as np" + "\n" * (code[0] != "\n") + code)
    solution = Solution(source, FUNCTIONS, {})
    return [mark(name, solution, seed) for name in source.defines(FUNCTIONS)]
