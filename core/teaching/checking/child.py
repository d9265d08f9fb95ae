"""The processes in which students' files run.

A server loads Python and NumPy once, runs no student's code itself, and forks a worker for each job. A line on its
input names a job's folder, and an empty line ends that job. The input closes when LossLab ends, however it ends, and
then the server clears up. Where there is no fork, the server is the worker, for one job.

A worker leaves each result in the folder. Files, unlike a pipe, cannot be garbled by prints, and outlast a crash.
"""

import faulthandler
import json
import os
import pickle
import runpy
import select
import shutil
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, NoReturn

from losslab.core.base.messages import Message, Refusal
from losslab.core.teaching.checking import limits
from losslab.core.teaching.checking.importing import namespace_for
from losslab.core.teaching.checking.marking import mark
from losslab.core.teaching.checking.solution import Solution
from losslab.core.teaching.checking.source import Source

JOB = "job"
LOADED = "loaded"  # the first result: the functions that the file defines, or why it cannot be run
ENDED = "ended"  # the worker's exit status
ONE_JOB = "--one-job"


class Job(NamedTuple):
    source: Source
    functions: list[str]
    seed: int
    seconds: float


def main(arguments: Sequence[str]) -> NoReturn:
    if arguments and arguments[0] != ONE_JOB:  # the benchmarks run their own programs inside the frozen app
        runpy.run_path(arguments[0])
        sys.exit()
    orders, replies = os.fdopen(os.dup(0), "rb", buffering=0), os.fdopen(os.dup(1), "wb", buffering=0)
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    sys.dont_write_bytecode = True
    for stream in (sys.stdout, sys.stderr):  # a print must not fail on a letter that the system's code page lacks
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    replies.write(b"\n")
    if sys.platform != "win32" and not arguments:
        _serve(orders, replies)
    elif line := orders.readline():
        threading.Thread(target=lambda: os._exit(len(orders.readline())), daemon=True).start()
        _work(Path(json.loads(line)))
    os._exit(0)


if sys.platform != "win32":

    def _serve(orders: BinaryIO, replies: BinaryIO) -> None:
        limits.adopt_orphans()
        while line := orders.readline():
            folder = Path(json.loads(line))
            if not (worker := os.fork()):
                try:
                    orders.close()
                    replies.close()
                    os.setpgid(0, 0)
                    _work(folder)
                finally:
                    os._exit(1)
            with suppress(OSError):
                os.setpgid(worker, worker)  # here too, since either may run first
            try:
                _watch(worker, folder, orders)
            finally:
                limits.end_group(worker)
                limits.end_children()
            if not orders.readline():
                shutil.rmtree(folder, ignore_errors=True)
                return
            replies.write(b"\n")

    def _watch(worker: int, folder: Path, orders: BinaryIO) -> None:
        """Wait until the worker ends, or is no longer wanted."""
        while not select.select([orders], [], [], 0.01)[0]:
            ended, status = os.waitpid(worker, os.WNOHANG)
            if ended:
                _leave(folder / ENDED, os.waitstatus_to_exitcode(status))
                return


def _work(folder: Path) -> NoReturn:
    limits.confine()
    source, functions, seed, seconds = pickle.loads((folder / JOB).read_bytes())
    (folder / "cwd").mkdir()
    os.chdir(folder / "cwd")
    nowhere = os.open(os.devnull, os.O_WRONLY)

    def wind_watchdog() -> None:
        """A last resort, which needs no other process and no turn at the interpreter."""
        faulthandler.dump_traceback_later(seconds + 2, exit=True, file=nowhere)

    wind_watchdog()
    try:
        solution = Solution(source, functions, namespace_for(source.path))
    except Refusal as refusal:
        _leave(folder / LOADED, Message(refusal.template, **refusal.values))
    else:
        defined = [name for name in functions if solution.has(name)]
        _leave(folder / LOADED, defined)
        for name in defined:
            wind_watchdog()
            _leave(folder / name, mark(name, solution, seed))
    os._exit(0)  # without waiting for any thread that the file started


def _leave(file: Path, result: object) -> None:
    draft = file.with_suffix(".draft")
    draft.write_bytes(pickle.dumps(result))
    draft.replace(file)


if __name__ == "__main__":
    main(sys.argv[1:])
