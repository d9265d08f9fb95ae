"""Saying which settings an edit changed by themselves, from what to what, and why."""

from functools import reduce

from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.ml.layers import BatchNorm
from losslab.core.scene.edits import FIRST_LAMBDA
from losslab.core.scene.layers import design_of
from losslab.core.scene.scene import Scene
from losslab.core.scene.tuning import usual_lambda


def self_changes(before: Scene, after: Scene) -> Message | None:
    """Describe what followed from the one thing that the user changed. A recipe changes many, all on request."""
    causes = _causes(before, after)
    if len(causes) != 1 or not (changes := _changes(before, after)):
        return None
    listed = reduce(lambda first, second: Message("{first}, and {second}", first=first, second=second), changes)
    return Message("To suit {cause}, {changes}.", cause=causes[0], changes=listed)


def _causes(before: Scene, after: Scene) -> list[Message]:
    old, new = before.optimizer, after.optimizer
    if _data_of(before) != _data_of(after):  # which also starts the model over
        if before.objective.L != after.objective.L or old.method != new.method:
            return []
        return [Message("the data as it is now prepared")]
    remodelled = design_of(before.model) != design_of(after.model)
    normalized = bool(before.model.find(BatchNorm))
    differences = [
        (remodelled or normalized != bool(after.model.find(BatchNorm)), Message("the new model")),
        (before.objective.L != after.objective.L, Message("the new loss")),
        (_penalty_of(before) != _penalty_of(after) and not remodelled, Message("the new penalty")),
        (old.method != new.method, Message("the new optimizer")),
        (old.given_hyperparameters != new.given_hyperparameters, Message("the new hyperparameters")),
        (old.batch != new.batch and not remodelled, Message("the new batch size")),
        (old.schedule_name != new.schedule_name, Message("the new schedule")),
    ]
    causes = [cause for differs, cause in differences if differs]
    return causes or [Message("this data")] * (new.automatic and not old.automatic)


def _data_of(scene: Scene) -> object:
    return scene.data and (scene.data.dataset.source, scene.data.pipeline)


def _penalty_of(scene: Scene) -> object:
    return scene.objective.R, scene.objective.lambda_


def _changes(before: Scene, after: Scene) -> list[Message]:
    old, new = before.optimizer, after.optimizer
    automatic = new.automatic and after.data is not None
    rescheduled = old.schedule_name != new.schedule_name
    lengths = old.iterations, new.iterations
    lambdas = before.objective.lambda_, after.objective.lambda_
    settings = [
        (Message("the step size changed from {old} to {new}"), old.step_size, new.step_size, automatic),
        (Message("the number of steps changed from {old} to {new}"), *lengths, automatic or rescheduled),
        (Message("the batch size changed from {old} to {new}"), old.batch, new.batch, before.kind is not after.kind),
        (Message("λ changed from {old} to {new}"), *lambdas, _was_given_lambda(before, after)),
    ]
    return [
        words.given(old=brief(was), new=brief(now))
        for words, was, now, by_itself in settings
        if by_itself and was != now
    ]


def _was_given_lambda(before: Scene, after: Scene) -> bool:
    """Return whether lambda is one that came with new data, a new model or a first penalty."""
    lambda_ = after.objective.lambda_
    if after.data and (_data_of(before) != _data_of(after) or design_of(before.model) != design_of(after.model)):
        return lambda_ == usual_lambda(after.data, after.kind)
    return before.objective.penalty != after.objective.penalty and (before.objective.lambda_, lambda_) == (
        0,
        FIRST_LAMBDA,
    )
