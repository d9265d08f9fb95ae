"""Gathers the licence of everything that went into the app, for Help and for the licences folder."""

import json
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from trimming import Entry, is_from_system

HERE = Path(__file__).parent
WITHOUT_TEXTS = {"losslab", "pyside6_essentials", "shiboken6", "latex2mathml"}  # theirs are in this repository


def gather(modules: list[Entry], binaries: list[Entry], folder: Path) -> list[Path]:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(HERE / "licences", folder)
    texts = {"Qt": (folder / "Qt.txt").read_text("utf-8").format(qt=metadata.version("PySide6_Essentials"))}
    texts["Python"] = _pythons_own().read_text("utf-8")
    owners = metadata.packages_distributions()
    used = {owner for name, _, _ in modules for owner in owners.get(name.split(".")[0], ())}
    for name in {*used, "pyinstaller"}:  # its loader starts the app
        if name.lower().replace("-", "_") not in WITHOUT_TEXTS:
            texts[name] = _of_package(metadata.distribution(name))
    for entry in filter(is_from_system, binaries):
        if not entry[0].startswith("libpython"):
            texts |= _of_system_library(Path(entry[1]))
    texts |= _of_conda_libraries(binaries, Path(sys.base_prefix))
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return sorted(folder.iterdir())


def _pythons_own() -> Path:
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    names = ("LICENSE.txt", "LICENSE_PYTHON.txt")  # the second is conda's
    return next(file for place in places for name in names if (file := place / name).exists())


def _of_conda_libraries(binaries: list[Entry], prefix: Path) -> dict[str, str]:
    """Conda keeps OpenSSL, libffi and the like in packages of their own, outside Python's licence."""
    sources, texts = {Path(source) for _, source, _ in binaries}, {}
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text("utf-8"))
        if package["name"] != "python" and any(prefix / name in sources for name in package["files"]):
            files = sorted(Path(package["extracted_package_dir"], "info", "licenses").rglob("*"))
            plain = [file for file in files if file.is_file() and file.suffix.lower() not in (".rtf", ".docx")]
            if not plain:
                raise SystemExit(f"conda's cache has no licence text for {package['name']}. Install it again.")
            texts[package["name"]] = "\n\n".join(file.read_text("utf-8", "replace") for file in plain)
    return texts


def _of_package(package: metadata.Distribution) -> str:
    own = [file for file in package.files or () if file.parts[0].endswith(".dist-info")]
    files = [file for file in own if any(word in str(file).upper() for word in ("LICEN", "COPYING", "NOTICE"))]
    if not files:
        raise SystemExit(f"{package.name} has no licence text. Add one to packaging/licences, and to WITHOUT_TEXTS.")
    parts = [
        f"{package.name} {package.version}",
        *(f"===== {file.name}\n\n{file.read_text('utf-8')}" for file in files),
    ]
    for file in (file for file in own if file.name.endswith(".cyclonedx.json")):  # Rust code compiled into it
        parts += ["===== It also holds", "\n".join(map(_credit, json.loads(file.read_text("utf-8"))["components"]))]
    return "\n\n".join(parts)


def _credit(part: dict) -> str:
    licences = ", ".join(each.get("expression") or each["license"].get("id", "") for each in part.get("licenses", ()))
    return f"{part['name']} {part.get('version', '')}, by {part.get('author', 'its contributors')}: {licences}"


def _of_system_library(library: Path) -> dict[str, str]:
    found = subprocess.run(["dpkg", "--search", f"*/{library.resolve().name}"], capture_output=True, text=True)
    if found.returncode:
        raise SystemExit(f"{library} belongs to no Debian package, so its licence is unknown.")
    package = found.stdout.split(":")[0]
    return {package: Path("/usr/share/doc", package, "copyright").read_text("utf-8")}
