"""Sums of many terms over a grid, for far less than the cost of every term at every point.

Each term depends on something affine, `start + a * first + b * second`. The points `a` and `b` are in
rising order, and each result is (A, B).
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.fast.curves import Ramps, expanded, first_bins, running_sums

CancelCheck = Callable[[], None]

CHUNK = 30_000  # numbers worked on at once: small enough to stay in cache, and to cancel between
_WHOLE = 2.0**52  # adding this rounds a float to a whole number, which can then be read off its lowest bits
_WHOLE_BITS = np.float64(_WHOLE).view(np.int64)
_DEPTH = 300.0  # a product of two factors of exp(-300) is still an ordinary float


class Affine(NamedTuple):
    """Three arrays of one shape."""

    start: Floats
    first: Floats
    second: Floats


def chunks(count: int, cost: int, check_cancelled: CancelCheck) -> Iterator[slice]:
    """Cut `count` things, each of `cost` numbers, into runs, with a pause before each."""
    size = max(1, CHUNK // max(1, cost))
    for start in range(0, count, size):
        check_cancelled()
        yield slice(start, start + size)


def ramp_sum(terms: Affine, power: int, a: Floats, b: Floats, check_cancelled: CancelCheck) -> Floats:
    """Add up max(0, term) ** power over terms (K,). At each b, a term is a ramp along a."""
    origin, step = int(np.abs(a).argmin()), (a[-1] - a[0]) / max(1, len(a) - 1)
    start, ts = terms.start + a[origin] * terms.first, a - a[origin]
    even = step > 0 and np.abs(np.diff(ts) - step).max() <= 1e-11 * step
    speed = float(np.abs(terms.first).max(initial=0)) or 1.0  # speed * t is the size of a score, and safe to square
    rows, rates = min(len(b), max(1, CHUNK // max(1, len(start)))), terms.first / speed
    firsts = first_bins(np.arange(rows)[:, None], rates, len(a)) + (origin + _WHOLE)
    # A ramp is packed as offset + i rate, so that one matrix product makes both and one pass bins both.
    heights, lines = np.column_stack([np.ones(len(b)), b]), np.zeros((2, 2 * len(start)))
    lines[0, ::2], lines[0, 1::2], lines[1, ::2] = start, rates, terms.second
    totals = np.zeros((2 * power - 1, len(b), 2, len(a) + 1), complex if power == 1 else float)
    space = np.empty((rows, 2 * len(start))), np.empty((rows, len(start)))  # reused, to stay in the cache
    with np.errstate(all="ignore"):
        # A level term counts as rising: from infinitely far to the left if it is positive, and otherwise never.
        run = np.minimum(1 / np.abs(terms.first * (step if even else 1)), 1e300) * (2.0 * (rates < 0) - 1)
        # Half a step more makes rounding to the nearest into rounding up. That is safe unless it swamps the offsets.
        halfway = np.array([start * run + 0.5, terms.second * run])
        tame = even and np.abs(halfway).max(initial=0) * (1 + np.abs(b).max()) < 1e100
        tame = tame and speed * step * len(start) < 100 * np.abs(start).sum()
        for part in chunks(len(b), len(start), check_cancelled):
            some = heights[part]
            ramps, switches = np.matmul(some, lines, out=space[0][: len(some)]).view(complex), space[1][: len(some)]
            if tame:
                np.matmul(some, halfway, out=switches)
            elif even:  # counting steps is much quicker than searching
                np.ceil(ramps.real * run, out=switches)
            else:
                switches[:] = np.searchsorted(ts, ramps.real * run) - origin
            switches.clip(float(-origin), float(len(a) - origin), out=switches)
            switches += firsts[: len(ramps)]
            bins = switches.view(np.int64).ravel()
            bins -= _WHOLE_BITS
            coefficients = (ramps,) if power == 1 else expanded(ramps.real, ramps.imag, power)
            for total, coefficient in zip(totals, coefficients, strict=True):
                np.add.at(total[part].ravel(), bins, coefficient.ravel())
    unpacked = np.moveaxis(totals[0, ..., None].view(float), -1, 0) if power == 1 else totals
    return running_sums(unpacked, speed * ts).T


def largest_sum(terms: Affine, a: Floats, b: Floats, check_cancelled: CancelCheck) -> Floats:
    """Add up, over the rows of terms (N, C), the largest term or zero."""
    total = np.empty((len(b), len(a)))
    for part in chunks(len(b), terms.start.size, check_cancelled):
        offsets = terms.start + b[part, None, None] * terms.second
        lines = Ramps.largest(np.vstack(list(offsets)), np.tile(terms.first, (len(offsets), 1)))
        total[part] = lines.grouped(len(offsets)).values(a) * len(terms.start)
    return total.T


def log_sum_exp_sum(terms: Affine, a: Floats, b: Floats, check_cancelled: CancelCheck) -> Floats:
    """Add up ln(sum(exp(term))) over the rows of terms (N, C).

    exp(s + a u + b v) = exp(s + a u) exp(b v), so a row's sum over the whole grid is one small matrix
    product. The b axis is cut into strips so narrow that the second factor cannot underflow.
    """
    total = np.empty((len(a), len(b)))
    speed = float(np.ptp(terms.second, axis=1).max())
    strips = np.floor((b - b[0]) * (speed / (2 * _DEPTH)))
    for strip in np.split(np.arange(len(b)), np.flatnonzero(np.diff(strips)) + 1):
        middle = (b[strip[0]] + b[strip[-1]]) / 2
        moved = terms._replace(start=terms.start + middle * terms.second)
        total[:, strip] = _strip(moved, a, b[strip] - middle, speed * (b[strip[-1]] - middle), check_cancelled)
    return total


def _strip(terms: Affine, a: Floats, b: Floats, depth: float, check_cancelled: CancelCheck) -> Floats:
    """Once each factor's largest entry is taken out, every sum lies between exp(-depth) and C."""
    count, classes = terms.start.shape
    total = np.zeros((len(a), len(b)))
    # A logarithm costs many products, so multiply as many sums as cannot overflow, and take one.
    most = max(1, int(2 * _DEPTH / max(depth, np.log(classes), 1.0))) if np.isfinite(depth) else 1
    cached = max(1, min(most, 2 * CHUNK // total.size))
    for part in chunks(count, classes * max(len(a), len(b)), check_cancelled):
        start, first, second = (each[part].T[:, :, None] for each in terms)
        (along_a, top_a), (along_b, top_b) = _shifted_exp(start + first * a), _shifted_exp(second * b)
        total += top_a[:, None] + top_b
        left, right = along_a.transpose(1, 2, 0), along_b.transpose(1, 0, 2)
        for group in range(0, len(left), most):
            product = np.ones_like(total)
            for low in range(group, min(group + most, len(left)), cached):
                rows = slice(low, min(low + cached, group + most))
                product *= (left[rows] @ right[rows]).prod(axis=0)
            total += np.log(product)
    return total


def _shifted_exp(values: Floats) -> tuple[Floats, Floats]:
    """For values (C, N, T), return exp(values - top), and the sum over N of the top class's value."""
    top = values.max(axis=0)
    values = np.subtract(values, top, order="C")
    if not values.min() >= -_DEPTH - 45:  # anything smaller is lost in the sum, and slow to multiply
        np.maximum(values, -_DEPTH - 45, out=values)
    return np.exp(values, out=values), top.sum(axis=0)
