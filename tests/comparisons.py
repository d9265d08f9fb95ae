"""The Noise topic's experiment, run to its end."""

from losslab.core.analysis.regularization.noise import experiment_of
from losslab.core.analysis.regularization.noise_runs import compare


def measured(scene):
    *_, finished = compare(experiment_of(scene))
    return finished
