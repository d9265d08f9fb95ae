"""What is true of a scene's penalty, for the pages that must say so."""

from losslab.core.base.messages import Message
from losslab.core.scene.objective import ObjectiveSettings


def why_no_penalty(objective: ObjectiveSettings) -> Message:
    """Say why an objective that is not `penalized` adds nothing to the loss."""
    if objective.uses_lambda:
        return Message("λ is 0, so there is no penalty.")
    if objective.R.is_constraint:
        return Message("Max norm is a limit, and adds no penalty.")
    return Message("There is no penalty. Choose one under Loss.")
