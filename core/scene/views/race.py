"""What a scene remembers of the Optimizers page."""

from dataclasses import dataclass

from losslab.core.base import check

AXES = ("steps", "examples", "seconds")


@dataclass(frozen=True)
class RaceView:
    steps: int = 50
    moment: float = 1.0  # how far through the race the picture is, from 0 to 1
    axis: str = "steps"  # what the loss is plotted against
    cloud_batch: int = 4

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", check.whole("steps", self.steps, 1, 5000))
        object.__setattr__(self, "cloud_batch", check.whole("cloud_batch", self.cloud_batch, 1, 4096))
        check.number("moment", self.moment, 0, 1)
        check.choose(self, "axis", AXES)
