"""Checking a student's file. It runs in a child process, so that nothing it does can hang or end LossLab.

This guards against accidents. It is no sandbox: the file can do whatever its owner can.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from losslab.core.base.messages import Message, Refusal, concerning
from losslab.core.base.numerals import brief
from losslab.core.teaching.checking.child import LOADED
from losslab.core.teaching.checking.marking import FUNCTIONS, Mark

CHILD_FLAG = "--run-solution"  # makes the frozen app, which has no python to call, act as the child
SECONDS = 10.0  # for loading the file, and for each function
STARTED_WITHIN = 3.0  # loading includes starting Python, which a short limit should not cut off
MOST_BYTES = 1_000_000


def check_file(
    path: Path, seconds: float = SECONDS, seed: int = 0, check_cancelled: Callable[[], None] = lambda: None
) -> list[Mark]:
    """Mark those of the four functions that the file defines. `check_cancelled` may raise, to give up."""
    marks: list[Mark] = []
    with concerning(path):
        require_source(path)
        waiting = list(FUNCTIONS)
        while waiting:  # a function that hangs or crashes takes its process along; the others get a new one
            with _child(path, waiting, seconds, seed) as (process, folder):
                loaded = _await(process, folder / LOADED, max(seconds, STARTED_WITHIN), check_cancelled)
                if isinstance(loaded, Message):
                    raise Refusal("{cause}", cause=loaded)
                waiting = loaded
                while waiting:
                    name = waiting.pop(0)
                    result = _await(process, folder / name, seconds, check_cancelled)
                    if isinstance(result, Message):
                        marks.append(Mark(name, "wrong", (result,)))
                        break
                    marks.append(result)
        if not marks:
            raise Refusal("it defines none of {names}.", names=", ".join(FUNCTIONS))
    return marks


def require_source(path: Path) -> None:
    if path.suffix.lower() == ".ipynb":
        raise Refusal("this is a notebook. Choose the .py file that it imports, such as linear_svm.py.")
    if path.stat().st_size > MOST_BYTES or not path.is_file() or b"\0" in path.read_bytes():
        raise Refusal("this is not a Python source file.")


@contextmanager
def _child(path: Path, names: list[str], seconds: float, seed: int) -> Iterator[tuple[subprocess.Popen[bytes], Path]]:
    start = [CHILD_FLAG] if getattr(sys, "frozen", False) else ["-m", "losslab.core.teaching.checking.child"]
    with tempfile.TemporaryDirectory(prefix="losslab-check-", ignore_cleanup_errors=True) as folder:
        limit = max(seconds, STARTED_WITHIN)
        process = subprocess.Popen(
            [sys.executable, *start, str(path.resolve()), folder, str(seed), str(limit), *names],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "agg"},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            yield process, Path(folder)
        finally:
            _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    """End the child, and whatever it started."""
    with suppress(OSError):
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
        elif process.poll() is None:
            command = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
            subprocess.run(command, capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
    process.kill()
    process.wait()


def _await(process: subprocess.Popen[bytes], result: Path, seconds: float, check_cancelled: Callable[[], None]) -> Any:
    """Return what the child leaves in this file, or a message that says why it never did."""
    deadline = time.monotonic() + seconds
    while True:
        check_cancelled()
        ended = process.poll() is not None  # asked first: it may leave the result and end at any moment
        if result.exists():
            return pickle.loads(result.read_bytes())
        if time.monotonic() > deadline:
            return Message("It did not finish in {seconds} s. Is there an endless loop?", seconds=brief(seconds))
        if ended:
            return Message("It crashed Python (exit status {status}).", status=process.returncode)
        time.sleep(0.01)
