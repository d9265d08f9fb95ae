"""Freeze the app with build.spec, and wrap it for this system. `python run.py build` runs this."""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import debian

from losslab import __version__
from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Source
from losslab.core.data.reading import NAMED, read
from losslab.core.io.presets import PRESETS

ROOT = Path(__file__).resolve().parent.parent
DIST, WORK = ROOT / "dist", ROOT / "build"
APP = DIST / "losslab"
STEM = f"losslab-{__version__}"


def run(*command: object, **options: object) -> None:
    subprocess.run([str(part) for part in command], check=True, cwd=ROOT, **options)


def checked_data(paths: list[Path]) -> dict[str, str]:
    """Name each data set, after reading it as the app will."""
    names: dict[str, str] = {}
    for path in map(Path.resolve, paths):
        name = re.sub(r"\W+", "-", path.name.split(".")[0].lower()).strip("-")
        if not name or name in (*NAMED, *PRESETS, *names):
            sys.exit(f'{path}: the name "{name}" is taken. Rename it.')
        try:
            dataset = read(Source(path))
        except Refusal as refusal:
            sys.exit(str(refusal))
        print(f'Including "{name}": {len(dataset.y):,} examples in {len(dataset.classes)} classes')
        names[name] = str(path)
    return names


def for_conda(prefix: Path) -> dict[str, str]:
    """Return the variables with which PyInstaller finds the libraries of conda's Python, and can still import Qt."""
    libraries, site = prefix / "Library" / "bin", WORK / "site"
    if not libraries.is_dir():
        return {}
    site.mkdir(parents=True, exist_ok=True)
    (site / "sitecustomize.py").write_text("import losslab.gui  # which loads Windows' own ICU\n")
    return {"PATH": f"{libraries}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(site)}


def freeze(included: dict[str, str]) -> None:
    options = os.environ | {"LOSSLAB_INCLUDED": json.dumps(included)}
    if sys.platform == "win32":
        options |= for_conda(Path(sys.base_prefix))
    run(sys.executable, "-m", "PyInstaller", "--noconfirm", "--clean", "--log-level", "WARN", "build.spec", env=options)
    shutil.copy(ROOT / "LICENSE", APP / "LICENSE.txt")
    shutil.copytree(APP / "_internal/losslab/resources/licences", APP / "licences")
    if sys.platform == "linux":  # only Python's own files: stripping breaks some of the wheels' libraries
        run("strip", "--strip-unneeded", *APP.glob("_internal/libpython*"), *APP.glob("_internal/python3*/*/*.so"))


def for_linux() -> list[Path]:
    archive = DIST / f"{STEM}-linux-{platform.machine()}.tar.xz"
    anyone = ("--owner=0", "--group=0", "--numeric-owner", "--mode=u+w,go-w,a+rX")
    run("tar", "--create", "--use-compress-program=xz -T0", *anyone, "--file", archive, "--directory", DIST, APP.name)
    return [archive, debian.package(APP, __version__, WORK / "deb", DIST)]


def for_windows() -> list[Path]:
    setup = DIST / f"{STEM}-windows-setup.exe"
    compile_installer(APP, setup)
    return [setup, Path(shutil.make_archive(str(DIST / f"{STEM}-windows-portable"), "zip", DIST, APP.name))]


def compile_installer(app: Path, setup: Path) -> None:
    """The uninstaller gets a list of the app's own files, so that it never removes anything else."""
    from PIL import Image

    WORK.mkdir(exist_ok=True)
    icon, removals = WORK / "losslab.ico", WORK / "removals.nsh"
    Image.open(ROOT / "resources/icons/losslab.png").save(icon)
    lines = []
    for path in sorted(app.rglob("*"), reverse=True):  # what is in a folder comes before it
        name = "\\".join(path.relative_to(app).parts).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"')
    removals.write_text("\n".join(lines) + "\n", "utf-8-sig")
    compiler = shutil.which("makensis") or Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS", "makensis.exe")
    defined = {"VERSION": __version__, "APP": app, "ICON": icon, "REMOVALS": removals, "OUT": setup}
    settings = [f"-D{name}={value}" for name, value in defined.items()]
    run(compiler, "-V2", "-WX", "-INPUTCHARSET", "UTF8", *settings, ROOT / "packaging/windows/losslab.nsi")


def for_macos() -> list[Path]:
    image, folder = DIST / f"{STEM}-macos-{platform.machine()}.dmg", WORK / "dmg"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(APP / "licences", folder / "Licences")
    run("ditto", DIST / "LossLab.app", folder / "LossLab.app")  # keeps the links and the signature
    (folder / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-volname", "LossLab", "-srcfolder", folder, "-format", "ULMO", "-ov", image)
    return [image]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python run.py build", description="Build the installers into dist/.")
    parser.add_argument("--data", type=Path, action="append", default=[], help="include this data set; may be repeated")
    parser.add_argument("--app-only", action="store_true", help="stop at the folder dist/losslab")
    options = parser.parse_args()
    tools = ("strip", *(() if options.app_only else ("xz", "dpkg-shlibdeps")))
    if sys.platform == "linux" and not all(map(shutil.which, tools)):
        sys.exit("Building needs Debian or Ubuntu, and: sudo apt-get install binutils dpkg-dev xz-utils")
    freeze(checked_data(options.data))
    if not options.app_only:
        for made in {"linux": for_linux, "win32": for_windows, "darwin": for_macos}[sys.platform]():
            print(f"{made.relative_to(ROOT)}: {made.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
