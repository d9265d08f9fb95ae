"""What a scene remembers of Compare losses."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CompareView:
    pass
