"""The two ready models: the layers of each beneath the last, and what they cannot be trained on."""

import math

import numpy as np
from numpy.random import Generator

from losslab.core.base import check
from losslab.core.base.messages import Message, Refusal
from losslab.core.data.pipeline import Prepared
from losslab.core.fast.network import Network
from losslab.core.fast.pictures import InputPictures, QuickConvolution, QuickFractionalMaxPool, QuickMaxPool
from losslab.core.fast.residual import QuickResidual
from losslab.core.ml.convolution import Reshape
from losslab.core.ml.layers import Layer, ReLU, he_initialized
from losslab.core.ml.model import Model

WIDTH, BLOCKS = 48, 4
DENSE = 128  # units in the hidden layer after the convolutions
FILTERS = ((3, 8), (3, 16))  # the size and the number of each convolution's
MAP_COPIES = 4  # all the feature maps and their gradients come to about so many times the first layer's
MOST_STEP_BYTES = 2_000_000_000
NEEDS_PIXELS = Message("A convolution slides over pixels, so it cannot read HOG or hue features.")
SMALLEST_SIDE = 10  # of which the convolutions and the pooling leave one pixel


def residual_body(inputs: int, mean_square: float, rng: Generator) -> list[Layer]:
    """Linear, ReLU, and then the blocks. Each branch starts small, so that together they add about as much as one."""
    check.room_for(WIDTH, inputs)
    body: list[Layer] = [he_initialized(WIDTH, inputs, mean_square, rng), ReLU()]
    for _ in range(BLOCKS):
        inner, outer = (he_initialized(WIDTH, WIDTH, scale * WIDTH, rng).W for scale in (1, 2 * BLOCKS))
        body.append(QuickResidual(inner, np.zeros(WIDTH), outer, np.zeros(WIDTH)))
    return body


def conv_body(data: Prepared | None, fractional: bool, rng: Generator) -> list[Layer]:
    """Twice a convolution, pooling and ReLU, then a hidden layer. Pooling first leaves the ReLU fewer numbers."""
    data = _with_pixels(data)
    shape = data.dataset.x.shape[1:]
    body: list[Layer] = [InputPictures(shape)]
    channels, mean_square = shape[-1], data.curvature[1] / math.prod(shape)
    for depth, (size, count) in enumerate(FILTERS):
        inputs = size * size * channels
        W = he_initialized(count, inputs, inputs * mean_square, rng).W
        pool = QuickFractionalMaxPool() if fractional else QuickMaxPool()
        body += [QuickConvolution(W, np.zeros(count), size, needs_dx=depth > 0), pool, ReLU()]
        channels, mean_square = count, 1.0
    body.append(Reshape((-1,)))
    check.room_for(DENSE, inputs := Model(body).scores(np.zeros((1, *shape))).shape[1])
    return [*body, he_initialized(DENSE, inputs, 2 * inputs, rng), ReLU()]


def step_bytes(model: Network, examples: int) -> int:
    """Return about how much memory a training step takes, in float32: the layers' values and their gradients."""
    numbers = 3 * model.units
    if pictures := model.find(InputPictures):
        *sides, channels = pictures.shape
        size, filters = FILTERS[0]
        numbers += math.prod(sides) * ((2 + size) * channels + MAP_COPIES * filters)
    return 4 * examples * numbers


def require_memory(model: Network, examples: int) -> None:
    if (size := step_bytes(model, examples)) > MOST_STEP_BYTES:
        raise Refusal(
            "A step on {count:,} examples needs about {size:,} MB of memory, and the limit is {most:,} MB. "
            "Use batches of at most {batch:,}.",
            count=examples,
            size=math.ceil(size / 1e6),
            most=MOST_STEP_BYTES // 10**6,
            batch=MOST_STEP_BYTES // step_bytes(model, 1),
        )


def _with_pixels(data: Prepared | None) -> Prepared:
    if data is None or not data.dataset.has_pictures:
        raise Refusal("A convolution slides over pictures, and these examples are not pictures.")
    if data.pipeline.features != "pixels":
        raise Refusal(NEEDS_PIXELS.template)
    _, height, width, _ = data.dataset.x.shape
    if min(height, width) < SMALLEST_SIDE:
        raise Refusal(
            "These pictures are {width} × {height} pixels, and two convolutions with pooling need {least} × {least}.",
            width=width,
            height=height,
            least=SMALLEST_SIDE,
        )
    return data
