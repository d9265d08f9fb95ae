"""Gradient descent, as a generator of steps: pausing, cancelling and replaying all come from that."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from losslab.core.base.arrays import Floats
from losslab.core.ml.optimizers import Optimizer, State

Parameters = Sequence[Floats]


class Iterate(NamedTuple):
    parameters: Parameters
    states: Sequence[State]  # the optimizer's, for each parameter
    loss: float


def gradient_descent(
    loss_and_gradients: Callable[[Parameters], tuple[float, Parameters]],
    parameters: Parameters,
    optimizer: Optimizer,
    step_sizes: Iterable[Floats | float],
    states: Sequence[State] = (),
    project: Callable[[Parameters], Parameters] = lambda parameters: parameters,
) -> Iterator[Iterate]:
    """Take a step for each step size. The descent is stochastic if each call for the gradients takes a new minibatch.

    `project` puts the parameters back within any constraint, which makes this projected gradient descent.
    """
    states = states or [()] * len(parameters)
    loss, gradients = loss_and_gradients(parameters)
    for step_size in step_sizes:
        steps = [optimizer.step(*each, step_size) for each in zip(parameters, gradients, states, strict=True)]
        parameters, states = project([w for w, _ in steps]), [state for _, state in steps]
        loss, gradients = loss_and_gradients(parameters)
        yield Iterate(parameters, states, loss)
