"""The best linear model by SciPy's SLSQP, in epigraph form, with none of LossLab's code."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax


def uneven_examples(seed):
    """Classes that overlap, in features whose sizes range from 1e-3 to 1e5."""
    rng = np.random.default_rng(seed)
    classes, features = rng.integers(2, 4), rng.integers(2, 4)
    y = np.arange(14) % classes
    x = rng.normal(size=(classes, features))[y] + rng.normal(size=(14, features)) + 3 * rng.normal(size=features)
    x[-classes:] = x[0]  # one point with every label, so that no model is perfect
    return x * 10.0 ** rng.permutation([-3, 5, rng.uniform(-3, 5)][:features]), y, int(classes)


def _terms(loss, z, y, classes):
    """Return the rates of each hinge's term by the unknowns, and which slack variable pays for it."""
    rates, payers = [], []
    for i, label in enumerate(y):
        for j, unit in enumerate(np.eye(classes)):
            if loss == "one_vs_all" or j != label:
                dscores = (-unit if j == label else unit) if loss == "one_vs_all" else unit - np.eye(classes)[label]
                rates.append(np.outer(dscores, z[i]).ravel())
                payers.append(i if loss == "structured" else len(payers))
    return np.array(rates), np.eye(max(payers) + 1)[payers]


def best(loss, penalty, strength, x, y, classes, beta=1.0):
    """Return W and b. The margin is 1, and for max norm the strength is the radius."""
    l1, l2 = strength * np.array({"l1": (1, 0), "l2": (0, 1), "elastic": (1, beta), "max_norm": (0, 0)}[penalty])
    unit = np.maximum(x.std(axis=0), 1 / strength if penalty == "max_norm" else max(l1, np.sqrt(l2)))
    z = np.column_stack([(x - x.mean(axis=0)) / unit, np.ones(len(x))])
    per_weight, size = np.tile(np.append(1 / unit, 0), classes), classes * z.shape[1]
    rates, payers = (np.zeros((0, size)), np.zeros((0, 0))) if loss == "softmax" else _terms(loss, z, y, classes)
    power, eye = 1 + (loss == "squared_hinge"), np.eye(size)

    def total(unknowns):  # the weights, then a bound on the size of each, then the slacks
        v, bounds, slacks = np.split(unknowns, [size, 2 * size])
        value = (slacks**power).sum() / len(y) + l1 * per_weight @ bounds + l2 * ((per_weight * v) ** 2).sum()
        dv = 2 * l2 * per_weight**2 * v
        if loss == "softmax":
            scores = z @ v.reshape(classes, -1).T
            value += (logsumexp(scores, axis=1) - scores[np.arange(len(y)), y]).mean()
            dv += ((softmax(scores, axis=1) - np.eye(classes)[y]).T @ z).ravel() / len(y)
        return value, np.concatenate([dv, l1 * per_weight, power * slacks ** (power - 1) / len(y)])

    none = np.zeros((size, payers.shape[1]))
    rows = np.block([[-rates, 0 * rates, payers], [eye, eye, none], [-eye, eye, none]])
    limits = [{"type": "ineq", "fun": lambda u: rows @ u - (np.arange(len(rows)) < len(rates)), "jac": lambda u: rows}]
    if penalty == "max_norm":
        room = lambda u: 1 - ((u[:size] * per_weight / strength).reshape(classes, -1) ** 2).sum(axis=1)  # noqa: E731
        limits.append({"type": "ineq", "fun": room})
    start = np.concatenate([np.zeros(2 * size), np.ones(payers.shape[1])])
    bounds = [(None, None)] * size + [(0, None)] * (len(start) - size)
    options = {"ftol": 1e-12, "maxiter": 500}
    V = minimize(total, start, jac=True, method="SLSQP", bounds=bounds, constraints=limits, options=options).x[:size]
    V = V.reshape(classes, -1)
    return V[:, :-1] / unit, V[:, -1] - V[:, :-1] / unit @ x.mean(axis=0)
