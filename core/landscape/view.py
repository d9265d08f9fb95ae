"""What a scene remembers of the Landscape page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LandscapeView:
    pass
