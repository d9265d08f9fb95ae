"""Every verb and file format, on the command line. Ten times the job may cost ten times the time and memory."""

import gzip
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from results import Results
from scenes import sizes

from losslab.core.io import scenefile

SOLUTION = "def svm_loss_vectorized(W, X, y, reg):\n    return 0.0, 0 * W\n"
TRAIN_IN_THE_WINDOW = """
import sys
from pathlib import Path
from timing import open_window, settle
window = open_window()
for act in (lambda: window.session.opener.open(Path(sys.argv[1])), window.session.runner.toggle):
    act()
    settle(window)
assert window.store.scene.run.steps == 1500
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(*arguments: object, program: tuple[str, ...] = ("-m", "losslab"), folder: Path | None = None) -> Cost:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(
        [sys.executable, *program, *map(str, arguments)], stdout=subprocess.DEVNULL, env=environment, cwd=folder
    )
    while process.poll() is None:  # the kernel's own account of a child would count this process's memory too
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peak = next((int(line.split()[1]) for line in lines if line.startswith("VmHWM")), peak)
        time.sleep(0.005)
    assert process.returncode == (arguments[0] == "check"), arguments
    return Cost(time.perf_counter() - start, peak * 1024 / 1e6)


def growth(results: Results, name: str, usual: Cost, large: Cost) -> None:
    note = f"{usual.seconds:.2f} s and {usual.megabytes:.0f} MB to {large.seconds:.2f} s and {large.megabytes:.0f} MB"
    results.at_most(
        f"Growth, {name}", max(large.seconds / usual.seconds, large.megabytes / usual.megabytes), 10, "x", note
    )


def verbs(results: Results, cifar: str, folder: Path) -> None:
    files = {size: folder / f"{size}.losslab" for size in sizes(cifar)}
    for size, make in sizes(cifar).items():
        scenefile.save(make(), files[size])
    options = {
        "report": ["--json"],
        "render": ["--out", folder / "page.png"],
        "data": ["--json"],
        "train": ["--iterations", "300"],
        "slice": ["--out", folder / "slice.npz"],
    }
    for verb, rest in options.items():
        costs = {size: cost(verb, file, *rest) for size, file in files.items()}
        for size in ("small", "CIFAR-10"):
            print(f"losslab {verb}, {size}: {costs[size].seconds:.2f} s, {costs[size].megabytes:.0f} MB")
        for size in (each for each in costs if each.startswith("10x")):
            growth(results, f"losslab {verb}, {size}", costs["usual"], costs[size])
    sheets = (cost("worksheet", "--out", folder / "sheet.pdf", "--variants", count) for count in (1, 10))
    growth(results, "losslab worksheet, 10x variants", *sheets)
    (folder / "solution.py").write_text(SOLUTION)
    print(f"losslab check: {cost('check', folder / 'solution.py').seconds:.2f} s")


def write_formats(folder: Path, count: int) -> dict[str, Path]:
    """Write `count` small pictures, or rows of 30 numbers, in each format."""
    from openpyxl import Workbook

    folder.mkdir()
    rng = np.random.default_rng()
    y, table = rng.integers(10, size=count), rng.normal(size=(count, 30)).round(4)
    pictures = rng.integers(256, size=(count, 32, 32, 3), dtype=np.uint8)
    rows = [
        [*(f"x{index}" for index in range(30)), "label"],
        *([*row, f"c{label}"] for row, label in zip(table.tolist(), y, strict=True)),
    ]
    (folder / "table.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(folder / "table.xlsx")
    np.savez(folder / "arrays.npz", x=pictures, y=y)
    records = np.column_stack([y.astype(np.uint8), pictures.transpose(0, 3, 1, 2).reshape(count, -1)])
    (folder / "cifar").mkdir()
    records.tofile(folder / "cifar" / "data_batch_1.bin")
    (folder / "idx").mkdir()
    grey = struct.pack(">4I", 2051, count, 32, 32) + pictures[..., 0].tobytes()
    (folder / "idx" / "train-images-idx3-ubyte.gz").write_bytes(gzip.compress(grey, 1))
    (folder / "idx" / "train-labels-idx1-ubyte").write_bytes(struct.pack(">2I", 2049, count) + records[:, 0].tobytes())
    for index, (picture, label) in enumerate(zip(pictures, y, strict=True)):
        (folder / "pictures" / f"c{label}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(folder / "pictures" / f"c{label}" / f"{index}.jpg")
    shutil.make_archive(str(folder / "pictures"), "zip", folder / "pictures")
    return {path.name: path for path in sorted(folder.iterdir())}


def formats(results: Results, folder: Path) -> None:
    from actions import stall
    from timing import discard, open_window

    usual, large = write_formats(folder / "usual", 5_000), write_formats(folder / "large", 50_000)
    for name in usual:
        growth(results, f"reading {name}, 5,000 to 50,000", cost("data", usual[name]), cost("data", large[name]))
    for name, path in large.items():
        window = open_window()
        stall(results, window, f"opening {name}, 50,000", lambda: window.session.opener.open(path), patience=60)  # noqa: B023
        discard(window)


def measure(results: Results, cifar: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        verbs(results, cifar, Path(folder))
        formats(results, Path(folder))
    training = cost(cifar, program=("-c", TRAIN_IN_THE_WINDOW), folder=Path(__file__).parent)
    results.at_most("Peak memory, CIFAR-10 training in the window", training.megabytes, 600, "MB")
