"""What a scene remembers of the Regularization page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RegularizationView:
    pass
