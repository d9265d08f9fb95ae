"""The lecture's scene and losses, in plain Python."""

import math

import numpy as np

X, Y = [[2, 1, 1], [1, 1, 0], [1, 1, 1]], [0, 1, 2]
W = [[1, 0.3, 0.9], [2.6, 2.3, -2.4], [1.4, 0.6, -5.1]]
ZERO_LOSS_W = [[4, -2.7, -0.3], [0.5, 4.4, -2.9], [-2, 4, 2.5]]
CAT, CAR, FROG = [3.2, 5.1, -1.7], [1.3, 4.9, 2.0], [2.2, 2.5, -3.1]
RISES, STAYS, FALLS = range(3)


def hinge(scores, y, margin=1, power=1):
    return sum(max(0, score - scores[y] + margin) ** power for j, score in enumerate(scores) if j != y)


def softmax(scores, y):
    return math.log(sum(math.exp(score - max(scores)) for score in scores)) + max(scores) - scores[y]


def mean(loss, weights=W, x=X, bias=(0, 0, 0)):
    return sum(loss((np.dot(weights, row) + bias).tolist(), y) for row, y in zip(x, Y, strict=True)) / len(Y)


def nudged(loss, h, weights=W, x=X):
    """The mean loss with h added to the first weight."""
    moved = np.array(weights, float)
    moved[0, 0] += h
    return mean(loss, moved, x)


def slope(loss, h=1e-6, **scene):
    return (nudged(loss, h, **scene) - nudged(loss, -h, **scene)) / (2 * h)


def descended(step_size, steps, strength=0):
    """The lecture's SVM loss with L2, after some steps down its numerical gradient."""

    def total(flat):
        return mean(hinge, flat[:9].reshape(3, 3), bias=flat[9:]) + strength * (flat[:9] ** 2).sum()

    flat = np.append(W, [0, 0, 0])
    for _ in range(steps):
        flat = flat - step_size * np.array([(total(flat + h) - total(flat - h)) / 2e-6 for h in 1e-6 * np.eye(12)])
    return total(flat)


def change(before, after):
    return STAYS if math.isclose(before, after) else RISES if after > before else FALLS
