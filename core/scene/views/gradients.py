"""What a scene remembers of the Gradients page."""

from dataclasses import dataclass

from losslab.core.base import check
from losslab.core.base.messages import Message

LEAST_H, MOST_H = 1e-16, 1e6

BUGS = {
    "none": Message("No bug"),
    "penalty_factor": Message("A wrong factor on the penalty"),
    "missing_mean": Message("A missing 1/N"),
    "flipped_sign": Message("A flipped sign"),
    "right_class": Message("A forgotten right-class term"),
}
TRACEABLE = ("hidden_W", "z", "h", "W", "s", "middle", "L")


@dataclass(frozen=True)
class GradientsView:
    h: float | None = None  # None suits it to the scene
    centred: bool = False
    bug: str = "none"  # planted in the gradient that is checked, and nowhere else
    secret: bool = False  # whether the bug's name is withheld until it is guessed
    float32: bool = True  # whether the error plot shows that precision too
    stage: int | None = None  # how many steps of the chain rule are on show; None means all
    trace: tuple[str, int, int] | None = None  # the traced gradient's table, row and column; None: the selected weight

    def __post_init__(self) -> None:
        if self.h is not None:
            check.number("h", self.h, least=LEAST_H, most=MOST_H)
        check.flag("centred", self.centred)
        check.choose(self, "bug", BUGS)
        check.flag("secret", self.secret)
        check.flag("float32", self.float32)
        if self.stage is not None:
            object.__setattr__(self, "stage", check.whole("stage", self.stage))
        if self.trace is not None:
            key, row, column = check.items("trace", self.trace, 3)
            place = check.whole("trace[1]", row), check.whole("trace[2]", column, least=-1)
            object.__setattr__(self, "trace", (check.choice("trace[0]", key, TRACEABLE), *place))
