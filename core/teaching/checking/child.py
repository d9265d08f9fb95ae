"""The process in which a student's file runs. It leaves each result in a folder, where `submission` finds it.

Files, unlike a pipe, cannot be garbled by the student's prints, and outlast a crash.
"""

import faulthandler
import os
import pickle
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from losslab.core.teaching.checking.marking import described, mark

LOADED = "loaded"  # the first result: the functions that the file defines, or why it cannot be run


def main(arguments: Sequence[str]) -> NoReturn:
    file, folder, seed, seconds, *wanted = arguments
    sys.dont_write_bytecode = True
    for stream in (sys.stdout, sys.stderr):  # a print must not fail on a letter that the system's code page lacks
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    nowhere = os.open(os.devnull, os.O_WRONLY)

    def leave(name: str, result: object) -> None:
        draft = Path(folder, "draft")
        draft.write_bytes(pickle.dumps(result))
        draft.replace(Path(folder, name))

    def wind_watchdog() -> None:
        """Even if LossLab is killed meanwhile, an endless loop here must end."""
        faulthandler.dump_traceback_later(float(seconds) + 2, exit=True, file=nowhere)

    wind_watchdog()
    try:
        names = _load(Path(file))
    except BaseException as error:
        leave(LOADED, described(error, file))
    else:
        defined = [name for name in wanted if callable(names.get(name))]
        leave(LOADED, defined)
        for name in defined:
            wind_watchdog()
            leave(name, mark(name, names[name], int(seed)))
    os._exit(0)  # without waiting for any thread that the file started


def _load(file: Path) -> dict[str, Any]:
    """Run the file among the names that the course's older editions relied on."""
    for name in ("past", "past.builtins"):
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(xrange=range, range=range, basestring=str, unicode=str, long=int)
    vars(sys.modules["past"]).update(builtins=sys.modules["past.builtins"])
    vars(np).update(float=float, int=int)
    sys.path.append(str(file.parent))
    sys.argv = [str(file)]
    module = sys.modules["solution"] = ModuleType("solution")
    vars(module).update(__file__=str(file), xrange=range)
    exec(compile(file.read_bytes(), str(file), "exec"), vars(module))
    return vars(module)


if __name__ == "__main__":
    main(sys.argv[1:])
