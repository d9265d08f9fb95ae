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
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
NEWEST_PINNED = (3, 15)  # the newest Python for which every version in constraints.txt has wheels


def call(*command: object, folder: "Path | None" = ROOT) -> None:
    if status := subprocess.call([str(part) for part in command], cwd=folder):
        sys.exit(status)


def made_by_another_python(folder: Path) -> bool:
    """Its packages would not load in this Python, and making it again in place would keep the old interpreter."""
    settings = folder / "pyvenv.cfg"
    if not settings.exists():
        return False
    version = re.search(rb"^version\w* *= *(\d+)\.(\d+)", settings.read_bytes(), re.MULTILINE)
    if not version or tuple(map(int, version.groups())) != sys.version_info[:2]:
        return True
    try:
        return subprocess.call([python_in(folder), "-c", ""], stderr=subprocess.DEVNULL) != 0
    except OSError:  # that Python has been moved or removed
        return True


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(python: Path, target: "list[str]") -> None:
    """Install from wheels only: compiling NumPy or Qt would take long, and then fail on most computers."""
    pinned = sys.version_info[:2] <= NEWEST_PINNED  # a later Python needs later releases than the pins
    pins = ["--constraint", "constraints.txt"] if pinned else []
    if subprocess.call([python, "-m", "pip", "install", "--quiet", "--only-binary", ":all:", *pins, *target], cwd=ROOT):
        advice = (
            "The first run needs the network, and 64-bit Python."
            if pinned
            else "They may not be out yet for so new a Python. Run this with Python {}.{}.".format(*NEWEST_PINNED)
        )
        sys.exit(f"LossLab's libraries could not be installed for Python {sys.version.split()[0]}. {advice}")


def environment(folder: Path, extra: str = "", editable: bool = True) -> Path:
    """Return the Python of a virtual environment, after installing LossLab there if anything has changed."""
    python, foreign = python_in(folder), made_by_another_python(folder)
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")) + bytes(ROOT)
    stamp = folder / f"installed-{extra}-{hashlib.sha256(recipe).hexdigest()[:12]}"
    if foreign or not (editable and stamp.exists() and python.exists()):
        print("Setting LossLab up. The first time takes a minute or two.", file=sys.stderr)
        # On Windows a sound one cannot be made again while it runs the window.
        sound = not foreign and python.exists() and any(folder.glob("installed-*"))
        make = [sys.executable, "-m", "venv", *["--clear"] * foreign, str(folder)]
        if not sound and subprocess.call(make, stdout=sys.stderr):
            sys.exit(
                "Python could not make a virtual environment. On Debian or Ubuntu: sudo apt-get install python3-venv"
            )
        install(python, ["--editable"] * editable + [f".[{extra}]" if extra else "."])
        stamp.touch()
    return python


def main(verb: str = "", *arguments: str) -> None:
    venv = ROOT / ".venv"
    if verb == "test":
        call(environment(venv, "test"), "-m", "pytest", *(arguments or ["-n", "auto", "--maxprocesses", "8"]))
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
