"""The drags on topics' own examples, on a 2880x1800 screen at 200%."""

import os

from drags import measure_examples
from results import Results
from timing import discard, open_window


def measure(results: Results, cifar: str, only: str = "") -> None:
    os.environ["QT_SCALE_FACTOR"] = "2"
    window = open_window(size=(1440, 900))
    assert window.devicePixelRatio() == 2
    measure_examples(results, window, "200%", only)
    discard(window)
