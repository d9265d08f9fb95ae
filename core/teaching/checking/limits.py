"""What each system offers to cap a process's memory, and to end whatever it started."""

import ctypes
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

MOST_MEMORY = 2 * 1024**3  # bytes
OVER_MEMORY = 99  # the exit status where the system has no limit of its own

if sys.platform == "win32":

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, as 64-bit Windows lays it out."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", ctypes.c_uint32),
            ("unused", ctypes.c_uint64 * 12),
            ("job_memory", ctypes.c_uint64),
            ("peaks", ctypes.c_uint64 * 2),
        )

    def confine() -> None:
        """Join a job object that only this process holds, so that its end is the end of all that it started."""
        job_memory, kill_on_close, extended_limits = 0x200, 0x2000, 9
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        limits = _JobLimits(flags=job_memory | kill_on_close, job_memory=MOST_MEMORY)
        limited = kernel.SetInformationJobObject(job, extended_limits, ctypes.byref(limits), ctypes.sizeof(limits))
        if not (limited and kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))):
            raise ctypes.WinError(ctypes.get_last_error())

else:
    import resource

    PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36

    def confine() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform == "darwin":  # which does not enforce RLIMIT_AS
            threading.Thread(target=_watch_memory, daemon=True).start()
            return
        with suppress(ValueError):  # there is a lower limit already
            resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
        _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)

    def adopt_orphans() -> None:
        """On Linux, become the parent of any descendant whose own parent ends, even one in a new session."""
        _prctl(PR_SET_CHILD_SUBREAPER, 1)

    def end_group(leader: int) -> None:
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)

    def end_children() -> None:
        """End and reap every child, and the orphans that this leaves, until there are none."""
        with suppress(ChildProcessError):
            while True:
                if not os.waitpid(-1, os.WNOHANG)[0]:
                    for status in Path("/proc").glob("[0-9]*/stat"):
                        with suppress(OSError, IndexError):
                            if int(status.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                                os.kill(int(status.parent.name), signal.SIGKILL)
                    time.sleep(0.001)

    def _prctl(option: int, value: int) -> None:
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))

    def _watch_memory() -> None:
        while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < MOST_MEMORY:  # in bytes, on macOS
            time.sleep(0.02)
        os._exit(OVER_MEMORY)
