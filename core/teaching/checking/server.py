"""LossLab's end of the child process: starting it, giving it a job, and waiting for each result."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from losslab.core.base.messages import Message, Refusal
from losslab.core.base.numerals import brief
from losslab.core.teaching.checking import child
from losslab.core.teaching.checking.limits import OVER_MEMORY
from losslab.core.teaching.checking.marks import Finding
from losslab.core.teaching.checking.solution import OUT_OF_MEMORY

CHILD_FLAG = "--run-solution"  # makes the frozen app, which has no python to call, act as the child
FORKS = sys.platform != "win32"
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


class Server:
    """It starts with its first job, and runs one job at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    @contextmanager
    def running(self, job: child.Job) -> Iterator[Path]:
        """Yield the folder of the job's results. Afterwards nothing that it started is left."""
        with tempfile.TemporaryDirectory(prefix="losslab-check-", ignore_cleanup_errors=True) as folder:
            Path(folder, child.JOB).write_bytes(pickle.dumps(job))
            if self._process is None or self._process.poll() is not None:
                self._start()
            try:
                self._say(json.dumps(folder))
                yield Path(folder)
            finally:
                self._say("")
                if not (FORKS and self._answers()):
                    self.close()

    def result(self, file: Path, seconds: float, check_cancelled: Callable[[], None]) -> Any:
        """Return what the worker leaves in this file, or a Finding that says why it never did."""
        deadline = time.monotonic() + seconds
        while True:
            check_cancelled()
            status = self._exit_status(file.parent)  # asked first: it may leave the result and end at any moment
            with suppress(FileNotFoundError, PermissionError):  # Windows denies a file that is still being renamed
                return pickle.loads(file.read_bytes())
            if time.monotonic() > deadline:
                text = Message("It did not finish in {seconds} s. Is there an endless loop?", seconds=brief(seconds))
                return Finding("endless", text)
            if status == OVER_MEMORY:
                return OUT_OF_MEMORY
            if status is not None:
                return Finding("crash", Message("It crashed Python (exit status {status}).", status=status))
            time.sleep(0.002)

    def close(self) -> None:
        if process := self._process:
            self._process = None
            try:
                process.communicate(timeout=2)  # closing its input ends it
            except subprocess.TimeoutExpired:
                process.kill()
                process.communicate()

    def _start(self) -> None:
        self.close()
        start = [CHILD_FLAG] if getattr(sys, "frozen", False) else ["-P", "-m", child.__name__]
        self._process = subprocess.Popen(
            [sys.executable, *start, *([] if FORKS else [child.ONE_JOB])],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | ONE_THREAD | {"MPLBACKEND": "agg"},
            start_new_session=True,  # so that it outlives a kill of LossLab's whole group, to clear up
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        if not self._answers():
            self.close()
            raise Refusal("the process that runs the code could not be started.")

    def _say(self, line: str) -> None:
        assert self._process and self._process.stdin
        with suppress(OSError):  # it has ended, which `result` reports
            self._process.stdin.write(line.encode() + b"\n")

    def _answers(self) -> bool:
        assert self._process and self._process.stdout
        return bool(self._process.stdout.readline())

    def _exit_status(self, folder: Path) -> int | None:
        assert self._process
        ended = folder / child.ENDED
        return int(pickle.loads(ended.read_bytes())) if ended.exists() else self._process.poll()
