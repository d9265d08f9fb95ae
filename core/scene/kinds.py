"""The kinds of model, with the facts, constants and sentences that differ between them."""

import math
from dataclasses import dataclass, replace

from losslab.core.base.messages import Message
from losslab.core.fast.network import Network
from losslab.core.ml.convolution import Convolution
from losslab.core.ml.residual import Residual

NO_PLANES = Message("A convolutional network is too slow to score at every point of a slice.")


@dataclass(frozen=True, eq=False)
class Sentences:
    """What the pages say of a kind of model. Where one is None there is nothing special to say."""

    x_size: Message  # of what the last layer reads
    first_layer: Message
    convexity: Message
    random_plane: Message
    two_weights: Message
    walk: Message
    kink: Message
    first_layer_note: Message | None = None
    gradient_check: Message | None = None
    last_layer_only: Message | None = None
    last_layer_note: Message | None = None
    no_planes: Message | None = None  # why a page cannot show the loss over a plane of its weights
    in_report: str = ""
    in_slice: str = ""


@dataclass(frozen=True, eq=False)
class ModelKind:
    title: Message
    says: Sentences
    convex: bool  # whether the loss is convex in all the weights together
    has_templates: bool  # whether each class has weights on the inputs themselves
    cheap: bool  # whether the scores cost so little that they can be found within a frame, or before they are needed
    tip: Message | None = None
    name: str = ""  # of a ready model, in files and commands
    usual_units: tuple[int, int] = (0, 0)  # for few features, and for many
    switches: tuple[str, ...] = ()
    hand_numbers: int = 310_000  # in the examples that the Workbench gets from a data set: 100 of CIFAR-10's
    slow_scores: bool = False  # whether a thousand examples take longer than a frame
    limits_memory: bool = False  # whether a batch that needs too much is refused
    # For automatic training settings. These were fitted on CIFAR-10 and the bundled sets.
    usual_batch: int = 200
    lambda_factor: float = 1
    run_length: float = 1  # beside a linear model's
    input_curvature: float = 1.0  # the share of the inputs' curvature that the loss has
    most_step_factor: float = math.inf
    minibatch_threads: int | None = None  # None means every core


LINEAR = ModelKind(
    Message("Linear"),
    Sentences(
        x_size=Message("x is {count} × {features}"),
        first_layer=Message("Class templates"),
        convexity=Message("Both are convex, along any line at all."),
        random_plane=Message("W₁ and W₂ are random, perpendicular and of length 1, among {count} dimensions."),
        two_weights=Message("Only these two move. All the other weights stay as they are."),
        walk=Message("Weight {position:,} of {count:,}. Add h, and see how the loss moves."),
        kink=Message("Move the selected weight to within h of a kink"),
    ),
    convex=True,
    has_templates=True,
    cheap=True,
    minibatch_threads=1,  # its product is too small to share between cores
)

NETWORK = ModelKind(
    Message("Two layers"),
    Sentences(
        x_size=Message("hidden values, {count} × {features}"),
        first_layer=Message("Hidden units"),
        convexity=Message("A network need not be convex."),
        random_plane=Message("W₁ is random in all {count} weights. W₂ is W₁ with its last layer negated."),
        two_weights=Message("Only these two move. Both are in the last layer, so this slice is convex."),
        walk=Message("Weight {position:,} of {count:,} in the network's last layer."),
        kink=Message("Move the selected unit's bias to within h of its ReLU's kink"),
        first_layer_note=Message("The learned features: what each unit responds to, and the class that it helps most."),
        gradient_check=Message("Both layers, in one seeded training step. Centred, h = 1e−5."),
        last_layer_only=Message("Last layer only."),
        last_layer_note=Message("This is the network's last layer. Its x is the hidden units' values."),
        in_report="This is the network's last layer: x is the hidden units' values. Any penalty covers both layers.",
        in_slice="Only the network's last layer moves: x holds the hidden units' values.",
    ),
    convex=False,
    has_templates=False,
    cheap=False,
    tip=Message("Add a layer of ReLU units"),
    usual_units=(16, 100),
    switches=("dropout", "batch_norm"),
    run_length=3,
    input_curvature=0.5,
    most_step_factor=10,  # a network that overshoots does not come back
)

_OF_MANY_LAYERS = replace(
    NETWORK.says,
    first_layer=Message("First hidden layer"),
    first_layer_note=Message("The first features that are learned: what each unit responds to."),
    gradient_check=Message("Every layer, in one seeded training step. Centred, h = 1e−5."),
    last_layer_note=Message("This is the network's last layer. Its x is the last hidden layer's values."),
    in_report="This is the network's last layer: x is the last hidden layer's values. Any penalty covers every layer.",
    in_slice="Only the network's last layer moves: x holds the last hidden layer's values.",
)
_THREE_LAYERS = replace(NETWORK, title=Message("Three layers"), says=_OF_MANY_LAYERS, limits_memory=True)
_BY_HIDDEN_LAYERS = LINEAR, NETWORK, _THREE_LAYERS, replace(_THREE_LAYERS, title=Message("Four layers"))

RESIDUAL = replace(
    _THREE_LAYERS,
    title=Message("Residual"),
    says=replace(
        _OF_MANY_LAYERS,
        last_layer_note=Message("This is the network's last layer. Its x is what the last residual block gives."),
        in_report="This is the network's last layer: x is what the last block gives. Any penalty covers every layer.",
        in_slice="Only the network's last layer moves: x holds what the last block gives.",
    ),
    tip=Message("A hidden layer, and then blocks that each add to its values"),
    name="residual",
    switches=("stochastic_depth",),
    usual_batch=100,
    lambda_factor=2,
    run_length=2 / 3,
    input_curvature=0.3,
    minibatch_threads=1,
)

CONV = replace(
    _THREE_LAYERS,
    title=Message("Convolutional"),
    says=replace(
        _OF_MANY_LAYERS,
        first_layer=Message("Learned filters"),
        first_layer_note=Message("Under each filter is its output at every place in one picture."),
        no_planes=NO_PLANES,
    ),
    tip=Message("Two layers of small filters that slide over the picture, each followed by pooling"),
    name="conv",
    switches=("fractional_pooling",),
    hand_numbers=30_000,  # they go through every layer whenever the weights change
    slow_scores=True,
    usual_batch=50,
    lambda_factor=2,
    run_length=2 / 3,
    input_curvature=0.2,
    minibatch_threads=1,
)

READY = {kind.name: kind for kind in (RESIDUAL, CONV)}
KINDS = {"linear": LINEAR, "network": NETWORK, **READY}


def kind_of(model: Network) -> ModelKind:
    return (
        CONV if model.find(Convolution) else RESIDUAL if model.find(Residual) else _BY_HIDDEN_LAYERS[len(model.widths)]
    )
