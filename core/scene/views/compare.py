"""What a scene remembers of Compare losses."""

from dataclasses import dataclass

from losslab.core.base import check
from losslab.core.base.formula import parse

TYPED = "typed"
CURVES = ("zero_one", "hinge", "squared_hinge", "logistic", "exponential", "squared", TYPED)
FIRST_CURVES = ("zero_one", "hinge", "logistic", "exponential")


@dataclass(frozen=True)
class CompareView:
    curves: tuple[str, ...] | None = None  # those on show; None means the first ones, and the scene's own loss
    formula: str | None = None  # of the typed curve; until one is typed, the scene's own or a suggestion

    def __post_init__(self) -> None:
        if self.curves is not None:
            given = [] if self.curves in ((), []) else check.items("curves", self.curves)
            chosen = {check.choice("curves", key, CURVES) for key in given}
            object.__setattr__(self, "curves", tuple(key for key in CURVES if key in chosen))
        if self.formula is not None:
            parse(check.spelt("formula", self.formula))
