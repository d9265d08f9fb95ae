"""What a scene remembers of the Landscape page."""

from dataclasses import dataclass

from losslab.core.base import check

DIRECTIONS = ("random", "weights", "gradient", "run")
MOST_EXAMPLES = 5_000
TILTS = (5, 90)  # degrees above the horizon


@dataclass(frozen=True)
class LandscapeView:
    directions: str = "random"
    draw: int = 0  # how often new random directions were asked for
    examples: int = 100  # in the mean, if the scene has so many
    with_penalty: bool = False
    turn: float = 30.0  # of the bowls, in degrees
    tilt: float = 40.0
    reach: float = 1.0  # what the fitted ranges of a and b are multiplied by

    def __post_init__(self) -> None:
        check.choose(self, "directions", DIRECTIONS)
        object.__setattr__(self, "draw", check.whole("draw", self.draw))
        object.__setattr__(self, "examples", check.whole("examples", self.examples, least=1, most=MOST_EXAMPLES))
        check.flag("with_penalty", self.with_penalty)
        check.number("turn", self.turn, least=-360, most=360)
        check.number("tilt", self.tilt, *TILTS)
        check.number("reach", self.reach, least=0.01, most=100)
