"""A scene's choice of feature transform: its limits, and the names of the new features."""

import math
from collections import Counter
from dataclasses import dataclass, replace

from losslab.core.base import check
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message, Refusal
from losslab.core.fast.examples import Examples
from losslab.core.ml.transforms import monomials, polar, polynomial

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
            return polar(x)
        if self.kind == "polynomial":
            check.room_for(len(x), len(self._terms(x.shape[1])))
            return polynomial(x, self.degree)
        return x

    def _terms(self, features: int) -> list[tuple[int, ...]]:
        if math.comb(features + self.degree, features) - 1 > MOST_TERMS:
            raise Refusal("That polynomial would have more than {most} terms.", most=MOST_TERMS)
        return monomials(features, self.degree)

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
