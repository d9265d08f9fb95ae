"""The residual block, convolution and pooling, in both their forms, against plain loops, differences and PyTorch."""

from dataclasses import replace

import numpy as np
import pytest

from losslab.core.analysis.gradients.checker import Grade, check_gradient, some_places
from losslab.core.fast.pictures import QuickConvolution, QuickFractionalMaxPool, QuickMaxPool
from losslab.core.fast.residual import QuickResidual
from losslab.core.ml.convolution import Convolution, FractionalMaxPool, MaxPool
from losslab.core.ml.residual import Residual

QUICK = {
    Convolution: QuickConvolution,
    MaxPool: QuickMaxPool,
    FractionalMaxPool: QuickFractionalMaxPool,
    Residual: QuickResidual,
}
SEEDS = pytest.mark.parametrize("seed", range(6))


def drawn(kind, seed):
    """Return a layer, and an x whose channels are of very different sizes."""
    rng = np.random.default_rng(seed)
    channels, size = rng.integers(1, 4), rng.integers(1, 5)
    if kind is Residual:
        shapes = (5, channels), 5, (channels, 5), channels
        layer, shape = Residual(*(rng.normal(size=each) for each in shapes), 0.4), (4, channels)
    else:
        weights = rng.normal(size=(3, size * size * channels)), rng.normal(size=3), size
        layer, shape = kind(*weights * (kind is Convolution)), (rng.integers(1, 4), *rng.integers(4, 10, 2), channels)
    return layer, rng.normal(size=shape) * 10.0 ** rng.integers(-2, 3, channels)


def step(layer, x, seed):
    return layer.forward(x, None if seed is None else np.random.default_rng(seed))


@SEEDS
def test_a_convolution_equals_plain_loops(seed):
    layer, x = drawn(Convolution, seed)
    out, size = step(layer, x, None)[0], layer.size
    assert out.shape == (len(x), x.shape[1] - size + 1, x.shape[2] - size + 1, 3)
    for n, i, j, f in np.ndindex(out.shape):
        kernel = layer.W[f].reshape(size, size, -1)
        total = sum(kernel[u, v, c] * x[n, i + u, j + v, c] for u, v, c in np.ndindex(kernel.shape))
        assert out[n, i, j, f] == pytest.approx(total + layer.b[f])


@SEEDS
@pytest.mark.parametrize(("kind", "ratio"), [(MaxPool, 2), (FractionalMaxPool, 1.5)])
def test_pooling_equals_plain_loops(kind, ratio, seed):
    layer, x = drawn(kind, seed)
    out, cache = step(layer, x, seed)
    assert out.shape == (len(x), x.shape[1] // ratio, x.shape[2] // ratio, x.shape[3])
    for n, i, j, c in np.ndindex(out.shape):
        top, left = (2 * i, 2 * j) if kind is MaxPool else (cache.rows[i], cache.columns[j])
        assert out[n, i, j, c] == max(x[n, top + u, left + v, c] for u in (0, 1) for v in (0, 1))


def test_a_fractional_grid_covers_the_picture_and_is_random_only_in_training():
    layer, rng = FractionalMaxPool(), np.random.default_rng(0)
    for length in range(3, 40):
        for starts in [layer.starts(length, each) for each in (None, *[rng] * 20)]:
            assert (starts[0], starts[-1]) == (0, length - 2) and set(np.diff(starts)) <= {1, 2}
    assert len({tuple(layer.starts(24, rng)) for _ in range(20)}) > 5
    assert layer.starts(9, None).tolist() == [0, 2, 3, 4, 6, 7]


@SEEDS
def test_a_block_is_skipped_with_its_chance_and_averaged_at_test_time(seed):
    layer, x = drawn(Residual, seed)
    hidden = [[max(0, sum(w * row) + b) for w, b in zip(layer.W1, layer.b1, strict=True)] for row in x]
    branch = np.array([[sum(w * row) + b for w, b in zip(layer.W2, layer.b2, strict=True)] for row in hidden])
    rng = np.random.default_rng(seed)
    steps = [layer.forward(x, rng) for _ in range(300)]
    assert all(np.allclose(out, x + cache.share * branch) and cache.share in (0, 1) for out, cache in steps)
    assert np.mean([cache.share for _, cache in steps]) == pytest.approx(0.6, abs=0.09)
    assert step(layer, x, None)[0] == pytest.approx(x + 0.6 * branch)


@SEEDS
@pytest.mark.parametrize("kind", QUICK)
def test_the_gradient_check_passes(kind, seed):
    layer, x = drawn(kind, seed)
    out, cache = step(layer, x, seed)
    dout, names = np.random.default_rng(0).normal(size=out.shape), layer.parameter_names
    dx, gradients = layer.backward(dout, cache)

    def loss(arrays):
        moved = replace(layer, **dict(zip(names, arrays[1:], strict=True)))
        return float((step(moved, arrays[0], seed)[0] * dout).sum())

    arrays = [x, *(getattr(layer, name) for name in names)]
    places = some_places(arrays, 25, np.random.default_rng(0))
    assert check_gradient(loss, arrays, [dx, *gradients], places, np.abs(out).sum()).worst.grade <= Grade.ACCEPTABLE


@SEEDS
@pytest.mark.parametrize("kind", QUICK)
@pytest.mark.parametrize("training", [False, True])
def test_the_quick_form_equals_the_textbook_even_on_ties(kind, seed, training):
    layer, x = drawn(kind, seed)
    found = []
    for each in (layer, QUICK[kind](**vars(layer))):
        out, cache = step(each, x.round(), seed if training else None)
        dx, gradients = each.backward(wave(*out.shape), cache)
        found.append([out, dx, *gradients])
    for textbook, quick in zip(*found, strict=True):
        assert quick == pytest.approx(textbook, abs=1e-9)


def wave(*shape, k=1):
    return np.sin(k * np.arange(1, 1 + np.prod(shape)) ** 2).reshape(shape)


@pytest.mark.parametrize(
    ("layer", "recorded"),
    [
        (Convolution(wave(2, 18, k=2), wave(2, k=3), 3), [-16.422450896, 26.83851945, 35.988187069, -5.618015723]),
        (MaxPool(), [0.265747501, 2.509596951]),
        (FractionalMaxPool(), [-3.588085891, -6.239945707]),
        (
            Residual(wave(5, 4, k=2), wave(5, k=3), wave(4, 5, k=4), wave(4, k=5), 0.25),
            [-2.92606344, 1.53738632, 5.916490306, 2.250156323, -2.417653152, -1.879096526],
        ),
    ],
)
def test_a_layer_gives_the_numbers_recorded_from_pytorch(layer, recorded):
    """Each is a weighted sum of the output, of dx, or of a gradient, in PyTorch 2.13 with the same random choices."""
    out, cache = step(layer, wave(3, 4) if isinstance(layer, Residual) else wave(2, 7, 9, 2), 0)
    dx, gradients = layer.backward(wave(*out.shape, k=6), cache)
    assert [(each * wave(*each.shape, k=7)).sum() for each in (out, dx, *gradients)] == pytest.approx(
        recorded, abs=1e-8
    )
