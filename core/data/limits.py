"""How much can be opened. Sizes are checked before anything is unpacked, so a refusal is quick."""

import math

from losslab.core.base.messages import Refusal

MOST_BYTES = 1_000_000_000  # of numbers in memory: CIFAR-100 needs 184 MB
MOST_UNPACKED_BYTES = 4_000_000_000  # of the files in an archive
MOST_TABLE_BYTES = 400_000_000  # of a table's text: MNIST as CSV has 110 MB
MOST_EXAMPLES = 2_000_000
MOST_FEATURES = 200_000
MOST_CLASSES = 1_000


def check_shape(shape: tuple[int, ...], bytes_each: int) -> None:
    """Refuse an array of examples, one along the first axis, that is too large to hold."""
    examples, features = shape[0], math.prod(shape[1:])
    if examples > MOST_EXAMPLES:
        raise Refusal("It has {count:,} examples, and the limit is {most:,}.", count=examples, most=MOST_EXAMPLES)
    if features > MOST_FEATURES:
        raise Refusal(
            "Each example has {count:,} numbers, and the limit is {most:,}.", count=features, most=MOST_FEATURES
        )
    check_size(examples * features * bytes_each, MOST_BYTES)


def check_size(size: int, most: int) -> None:
    if size > most:
        raise Refusal(
            "It holds at least {size:,} MB of data, and the limit is {most:,} MB.",
            size=math.ceil(size / 1e6),
            most=most // 10**6,
        )


def check_classes(count: int) -> None:
    if count > MOST_CLASSES:
        raise Refusal(
            "It has {count:,} different labels, and the limit is {most:,} classes.", count=count, most=MOST_CLASSES
        )
