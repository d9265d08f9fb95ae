"""Stands in for makensis.exe under wine.sh. NSIS for Windows is a 32-bit program, which that Wine cannot run.

It runs Linux's makensis, for a 64-bit installer. Wine cannot wait for a Linux program, so the status comes in a file.
"""

import re
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory


def for_linux(argument: object) -> str:
    return shlex.quote(re.sub(r"[Cc]:\\", "/prefix/drive_c/", str(argument)).replace("\\", "/"))


with TemporaryDirectory() as folder:
    job, log, status = (Path(folder, name) for name in ("job", "log", "status"))
    command = " ".join(map(for_linux, ["/usr/bin/makensis", "-XTarget amd64-unicode", *sys.argv[1:]]))
    job.write_bytes(f"{command} > {for_linux(log)} 2>&1; echo $? > {for_linux(status)}".encode())
    subprocess.run(["start.exe", "/unix", "/usr/bin/dash", "-c", f". {for_linux(job)}"])
    while not (status.exists() and status.read_bytes()):
        time.sleep(0.5)
    sys.stdout.buffer.write(log.read_bytes())
    sys.exit(int(status.read_bytes()))
