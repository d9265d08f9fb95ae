"""Which of the files that PyInstaller finds go into the app. It would take 260 MB of them."""

import re
import sys
from pathlib import Path, PurePath

from PyInstaller.depend.bindepend import get_imports

Entry = tuple[str, str, str]  # PyInstaller's: the name in the bundle, the source, and the kind

# readline and gdbm are under the GPL alone. The rest are extras of our libraries that LossLab never uses.
UNUSED_MODULES = [
    *("readline", "gdbm", "_gdbm", "dbm", "tkinter", "curses", "sqlite3", "pydoc_data", "setuptools", "pkg_resources"),
    *("matplotlib", "scipy", "pyqtgraph.opengl", "pyqtgraph.examples", "PySide6.QtNetwork"),
    *("PIL.ImageTk", "PIL.ImageCms", "PIL.ImageFont", "PIL._imagingft"),
]
UNUSED_DATA = re.compile(r"pyqtgraph/(icons/peegee|colors)/|DejaVuSans|translations/(?!qtbase_zh_CN).*\.qm$")
PLUGINS = re.compile(
    r"platforms/(lib)?q(xcb|wayland|offscreen|windows|cocoa)\.|platforminputcontexts/(?!.*virtualkeyboard)"
    r"|platformthemes/libqxdgdesktopportal|wayland-shell-integration/libxdg-shell|wayland-decoration-client/"
)
# Each of these is offered under the LGPL. Some other parts of Qt are under the GPL alone, and must never slip in.
LGPL_QT = {"Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets", "Test", "DBus", "XcbQpa", "WaylandClient"}
# Of Linux's own libraries, only those that a desktop may lack, or whose versions differ between systems.
CARRIED = re.compile(
    r"lib(python|ssl|crypto\.|ffi|bz2|lzma|mpdec|xkbcommon|xcb-(cursor|icccm|image|keysyms|render-util|util|xkb))"
)
# Windows 10 and 11 have these. Conda's copy of the first would be loaded in place of theirs, and Qt could not use it.
WINDOWS_OWN = re.compile(r"(icu\w*|ucrtbase|api-ms-win-[\w-]+)\.dll", re.IGNORECASE)


def _posix(name: str) -> str:
    return PurePath(name).as_posix()


def is_from_system(entry: Entry) -> bool:
    name, source, kind = entry
    return sys.platform == "linux" and kind == "BINARY" and "/" not in name and "site-packages" not in source


def _qt_module(name: str) -> str | None:
    found = re.search(r"(?:libQt6|Qt6)(\w+)\.(?:so|dll)|Qt(\w+)\.framework", name)
    return found and (found[1] or found[2])


def trimmed(binaries: list[Entry], datas: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Keep Python's modules and the chosen plugins, and of the libraries only those that these load."""
    allowed = [entry for entry in binaries if not is_from_system(entry) or CARRIED.match(entry[0])]
    allowed = [entry for entry in allowed if not WINDOWS_OWN.fullmatch(entry[0])]
    allowed = [entry for entry in allowed if "/plugins/" not in _posix(entry[0]) or PLUGINS.search(_posix(entry[0]))]
    libraries = {Path(entry[0]).name.lower(): entry for entry in allowed if entry[2] == "BINARY"}
    kept = [entry for entry in allowed if not _may_be_unused(entry)]
    for _, source, kind in kept:  # it grows as it is walked
        names = [] if kind == "SYMLINK" else [Path(name).name.lower() for name, _ in get_imports(source)]
        kept += [libraries[name] for name in dict.fromkeys(names) if name in libraries and libraries[name] not in kept]
    modules = {module for name, _, kind in kept if kind != "SYMLINK" and (module := _qt_module(name))}
    if strangers := modules - LGPL_QT:
        raise SystemExit(f"Check the licences of these parts of Qt, and list them in LGPL_QT: {sorted(strangers)}")
    names = {Path(name).name for name, _, kind in kept if kind != "SYMLINK"}

    def wanted(entry: Entry) -> bool:
        name, target, kind = entry
        if module := _qt_module(name) or (kind == "SYMLINK" and _qt_module(target)):
            return module in modules
        if kind == "SYMLINK":
            return Path(target).name in names or not re.search(r"\.(so|dylib)\b", target)
        return not UNUSED_DATA.search(_posix(name))

    return list(filter(wanted, kept)), list(filter(wanted, datas))


def _may_be_unused(entry: Entry) -> bool:
    """Other libraries stay whether or not an import is seen, because some are loaded by name."""
    name, _, kind = entry
    system = is_from_system(entry) and not name.startswith("libpython")
    return kind == "BINARY" and bool(system or _qt_module(name) or "opengl32sw" in name)
