"""What a scene remembers of the Classifier page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ClassifierView:
    pass
