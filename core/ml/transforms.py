"""Feature transforms: new coordinates in which a straight line may do what it could not before."""

from itertools import combinations_with_replacement

import numpy as np

from losslab.core.base.arrays import Floats


def polar(x: Floats) -> Floats:
    """Return the radius and the angle of each point (N, 2)."""
    return np.column_stack([np.hypot(x[:, 0], x[:, 1]), np.arctan2(x[:, 1], x[:, 0])])


def monomials(features: int, degree: int) -> list[tuple[int, ...]]:
    """Return which features each monomial multiplies, the lowest degrees first."""
    return [term for each in range(1, degree + 1) for term in combinations_with_replacement(range(features), each)]


def polynomial(x: Floats, degree: int) -> Floats:
    """Return every product of the features up to the degree."""
    products: dict[tuple[int, ...], Floats] = {(): np.ones(len(x))}
    for term in monomials(x.shape[1], degree):
        products[term] = products[term[:-1]] * x[:, term[-1]]
    return np.array(list(products.values())[1:]).T
