"""The two ready models: the layers of each, beneath the last."""

import math

import numpy as np
from numpy.random import Generator

from losslab.core.base.messages import Refusal
from losslab.core.data.pipeline import Prepared
from losslab.core.fast.pictures import InputPictures, QuickConvolution, QuickFractionalMaxPool, QuickMaxPool
from losslab.core.fast.residual import QuickResidual
from losslab.core.ml.convolution import Reshape
from losslab.core.ml.layers import Layer, ReLU, he_initialized

WIDTH, BLOCKS = 64, 4
FILTERS = ((5, 8), (3, 16))  # the size and the number of each convolution's
SMALLEST_SIDE = 12  # of which the convolutions and the pooling leave one pixel


def residual_body(inputs: int, mean_square: float, rng: Generator) -> list[Layer]:
    """Linear, ReLU, and then the blocks. Each branch starts small, so that together they add about as much as one."""
    body: list[Layer] = [he_initialized(WIDTH, inputs, mean_square, rng), ReLU()]
    for _ in range(BLOCKS):
        inner, outer = (he_initialized(WIDTH, WIDTH, scale * WIDTH, rng).W for scale in (1, 2 * BLOCKS))
        body.append(QuickResidual(inner, np.zeros(WIDTH), outer, np.zeros(WIDTH)))
    return body


def conv_body(data: Prepared | None, fractional: bool, rng: Generator) -> list[Layer]:
    """Twice a convolution, pooling and ReLU. Pooling before the ReLU gives the same as after, on fewer numbers."""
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
    return [*body, Reshape((-1,))]


def _with_pixels(data: Prepared | None) -> Prepared:
    if data is None or not data.dataset.has_pictures:
        raise Refusal("A convolution slides over pictures, and these examples are not pictures.")
    if data.pipeline.features != "pixels":
        raise Refusal("A convolution slides over pixels, so it cannot read HOG or hue features.")
    _, height, width, _ = data.dataset.x.shape
    if min(height, width) < SMALLEST_SIDE:
        raise Refusal(
            "These pictures are {width} × {height} pixels, and two convolutions with pooling need {least} × {least}.",
            width=width,
            height=height,
            least=SMALLEST_SIDE,
        )
    return data
