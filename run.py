#!/usr/bin/env python3
"""Set LossLab up in .venv, then run it.

python run.py [ARGUMENTS]   the `losslab` command; with no arguments, the window
python run.py test          the tests
python run.py lint          ruff and mypy
python run.py bench NAME    a script in benchmarks/
python run.py build         the installers, in dist/; --help lists its options
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def call(*command: object, folder: "Path | None" = ROOT) -> None:
    if status := subprocess.call([str(part) for part in command], cwd=folder):
        sys.exit(status)


def environment(folder: Path, extra: str = "", editable: bool = True) -> Path:
    """Return the Python of a virtual environment, after installing LossLab there if anything has changed."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")) + bytes(ROOT)
    stamp = folder / f"installed-{extra}-{hashlib.sha256(recipe).hexdigest()[:12]}"
    if not (editable and stamp.exists() and python.exists()):
        print("Setting LossLab up. The first time takes a minute or two.", file=sys.stderr)
        if subprocess.call([sys.executable, "-m", "venv", str(folder)], stdout=sys.stderr):
            sys.exit(
                "Python could not make a virtual environment. On Debian or Ubuntu: sudo apt-get install python3-venv"
            )
        target = ["--editable"] * editable + [f".[{extra}]" if extra else "."]
        call(python, "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", *target)
        stamp.touch()
    return python


def main(verb: str = "", *arguments: str) -> None:
    venv = ROOT / ".venv"
    if verb == "test":
        call(environment(venv, "test"), "-m", "pytest", *arguments)
    elif verb == "lint":
        for tool in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]):
            call(environment(venv, "lint"), "-m", *tool)
    elif verb == "bench" and arguments:
        call(
            environment(venv, "benchmark"),
            ROOT / "benchmarks" / f"{arguments[0]}.py",
            *arguments[1:],
            folder=None,
        )
    elif verb == "build":
        shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)  # setuptools would ship files since deleted
        python = environment(ROOT / "build" / "venv", "freeze", editable=False)
        call(python, ROOT / "packaging" / "make.py", *arguments, folder=None)
    else:
        call(environment(venv), "-m", "losslab", *sys.argv[1:], folder=None)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("LossLab needs Python 3.11 or newer, and this is " + sys.version.split()[0])
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
