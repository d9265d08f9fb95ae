"""What a scene remembers of the Classifier page."""

from dataclasses import dataclass

from losslab.core.base import check
from losslab.core.data.generated import IN_A_PLANE

HOLDS = ("mean", "selected", "zero")


@dataclass(frozen=True)
class ClassifierView:
    across: int = 0  # the two features on show; one that the scene lacks gives way to one that it has
    up: int = 0  # if the same as `across`, two that keep the examples apart
    hold: str = "mean"  # where the other features are held
    probabilities: bool = False
    arrows: bool = True
    margins: bool = True
    compare: bool = False  # whether the best SVM and the best softmax classifier stand side by side
    morph: float = 1.0  # from the original plane, 0, to the transformed one, 1
    new_across: int = 0  # the two transformed features on show
    new_up: int = 0  # if the same as `new_across`, the two that part the classes best
    pattern: str = "none"  # the generated set that the points were drawn from, which also gives points to validate on
    noise: float = 0.05
    draw: int = 0  # which of the pattern's random draws they are
    validation: bool = False  # whether the validation points are drawn too

    def __post_init__(self) -> None:
        for name in ("across", "up", "new_across", "new_up", "draw"):
            object.__setattr__(self, name, check.whole(name, getattr(self, name)))
        for name in ("probabilities", "arrows", "margins", "compare", "validation"):
            check.flag(name, getattr(self, name))
        check.choose(self, "hold", HOLDS)
        check.number("morph", self.morph, least=0, most=1)
        check.choose(self, "pattern", ("none", *IN_A_PLANE))
        check.number("noise", self.noise, least=0, most=100)
