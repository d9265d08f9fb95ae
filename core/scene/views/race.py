"""What a scene remembers of the Optimizers page."""

from dataclasses import dataclass

from losslab.core.base import check
from losslab.core.scene.optimizer_settings import SCHEDULES, classifier_methods

AXES = ("steps", "examples", "seconds")
PLAIN_RACERS = ("full", "minibatch", "single")  # plain descent races once for each kind of batch
MOST_GUESSES = 150
MOST_HOPS = 12


@dataclass(frozen=True)
class RaceView:
    steps: int = 50
    moment: float = 1.0  # how far through the race the picture is, from 0 to 1
    axis: str = "steps"  # what the loss is plotted against
    racers: tuple[str, ...] | None = None  # None means the usual ones
    weight_axes: bool = False  # whether two classes and one feature are mapped by weight and bias
    cloud_batch: int = 4
    guesses: int = 60
    reach: float = 0.1  # the typical size of local search's changes, as a share of the map's half-width
    hops: int = 6
    schedule: str = "constant"  # the race has its own length, and so its own schedule
    warmup: int = 0

    def __post_init__(self) -> None:
        wholes = {"steps": (1, 5000), "cloud_batch": (1, 4096), "guesses": (0, MOST_GUESSES), "hops": (1, MOST_HOPS)}
        for name, limits in (wholes | {"warmup": (0, 5000)}).items():
            object.__setattr__(self, name, check.whole(name, getattr(self, name), *limits))
        check.number("moment", self.moment, 0, 1)
        check.number("reach", self.reach, 0.001, 1)
        check.flag("weight_axes", self.weight_axes)
        check.choose(self, "axis", AXES)
        check.choose(self, "schedule", SCHEDULES)
        if self.racers is not None:
            known = [*PLAIN_RACERS, *(key for key in classifier_methods() if key != "sgd")]
            chosen = {check.choice("racers", key, known) for key in check.items("racers", self.racers)}
            object.__setattr__(self, "racers", tuple(key for key in known if key in chosen))
