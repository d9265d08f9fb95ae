"""The frozen app beside the source one: launch, and a drag. Needs `python run.py build`, and a 1920x1080 display."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from results import Results
from startup import OURS, STOP_AT_FIRST_FRAME

HERE = Path(__file__).resolve().parent
# Both can run a file of ours, through the entry that `losslab check` uses.
FROZEN = [HERE.parent / "dist" / "losslab" / "losslab", "--run-solution"]
SOURCE = [sys.executable, "-m", "losslab.core.teaching.checking.child"]
DRAG = f"""
import sys
sys.path.append({str(HERE)!r})
from timing import drag, open_window
window = open_window()
grid = window.page.scores.grid
print(drag(window, grid, grid.frame.box(1, 1).center(), frames=300).frame_ms, flush=True)
"""


def run(command: list, program: str) -> tuple[float, str]:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "program.py")
        file.write_text(program, "utf-8")
        start = time.perf_counter()
        done = subprocess.run([*command, file], env=environment, check=True, capture_output=True)
    return time.perf_counter() - start, done.stdout.decode()


def medians(time_of, repeats: int) -> list[float]:
    pairs = [(time_of(FROZEN), time_of(SOURCE)) for _ in range(repeats + 1)][1:]  # the first fills the caches
    return [statistics.median(each) for each in zip(*pairs, strict=True)]


def measure(results: Results, cifar: str) -> None:
    if not FROZEN[0].exists():
        print("There is no frozen app to time. `python run.py build --app-only` makes one.")
        return
    launch = medians(lambda command: run(command, STOP_AT_FIRST_FRAME + OURS)[0], 11)
    results.faster("Frozen against source: launch to first frame", *launch, 1, "s")
    drag = medians(lambda command: float(run(command, DRAG)[1]), 3)
    results.faster("Frozen against source: a Workbench drag", *drag, 0.95, "ms")
