"""What a scene remembers of the Optimizers page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RaceView:
    pass
