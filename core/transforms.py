"""New coordinates for a few features, in which a straight line may do what it could not before."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from losslab.core import check
from losslab.core.arrays import Floats
from losslab.core.examples import Examples
from losslab.core.messages import Message, Refusal

TRANSFORMS = {"none": Message("None"), "polar": Message("Polar"), "polynomial": Message("Polynomial")}
MOST_TERMS = 500
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Transform:
    kind: str = "none"
    degree: int = 2

    def __post_init__(self) -> None:
        check.choose(self, "kind", TRANSFORMS, "features")
        object.__setattr__(self, "degree", check.whole("degree", self.degree, 1, 20))

    def __call__(self, x: Floats) -> Floats:
        if self.kind == "polar":
            if x.shape[1] != 2:
                raise Refusal("Polar coordinates need two features, not {count}.", count=x.shape[1])
            return np.column_stack([np.hypot(x[:, 0], x[:, 1]), np.arctan2(x[:, 1], x[:, 0])])
        if self.kind == "polynomial":
            terms = self._terms(x.shape[1])
            check.room_for(len(x), len(terms))
            products: dict[tuple[int, ...], Floats] = {(): np.ones(len(x))}
            for term in terms:
                products[term] = products[term[:-1]] * x[:, term[-1]]
            return np.array(list(products.values())[1:]).T
        return x

    def _terms(self, features: int) -> list[tuple[int, ...]]:
        """Return which features each monomial multiplies, the lowest degrees first."""
        if math.comb(features + self.degree, features) - 1 > MOST_TERMS:
            raise Refusal("That polynomial would have more than {most} terms.", most=MOST_TERMS)
        degrees = range(1, self.degree + 1)
        return [term for degree in degrees for term in combinations_with_replacement(range(features), degree)]

    def applied_to(self, examples: Examples) -> Examples:
        if self.kind == "none":
            return examples
        x, names = self(examples.x), examples.features
        if self.kind == "polar":
            return replace(examples, x=x, features=("r", "θ"))
        terms = (Counter(term).items() for term in self._terms(len(names)))
        return replace(examples, x=x, features=tuple("·".join(names[i] + _power(n) for i, n in term) for term in terms))


def _power(exponent: int) -> str:
    return str(exponent).translate(_SUPERSCRIPTS) if exponent > 1 else ""
