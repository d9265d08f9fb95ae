"""What a scene remembers of the Gradients page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GradientsView:
    pass
