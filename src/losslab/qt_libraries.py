"""On Linux, Qt aborts if a system library is missing. Find out first, and say what to install."""

import ctypes
import os
import shutil
import sys

from losslab.core.base.messages import Refusal

_INSTALLERS = {
    "apt-get": "sudo apt-get install",
    "dnf": "sudo dnf install",
    "pacman": "sudo pacman -S",
}
# Each library, and its package for each of the installers above.
ALWAYS = {
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
    "libX11.so.6": ("libx11-6", "libX11", "libx11"),
}
FOR_X11 = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util", "xcb-util"),
    **{
        f"libxcb-{part}.so.{version}": (f"libxcb-{part}{version}", "libxcb", "libxcb")
        for part, version in {
            "randr": 0,
            "render": 0,
            "shape": 0,
            "shm": 0,
            "sync": 1,
            "xfixes": 0,
            "xkb": 1,
        }.items()
    },
}


def missing_packages(display: bool) -> tuple[str, list[str]]:
    """Return this system's install command, and the packages that Qt still needs."""
    if not sys.platform.startswith("linux"):
        return "", []
    missing = {
        name: packages for name, packages in (ALWAYS | FOR_X11 if display else ALWAYS).items() if not _loads(name)
    }
    for index, (program, command) in enumerate(_INSTALLERS.items() if missing else ()):
        if shutil.which(program):
            return command, sorted({packages[index] for packages in missing.values()})
    return "install the packages that hold", sorted(missing)


def require_qt(display: bool) -> None:
    """Refuse, with the cure, if Qt could not start."""
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    wayland = bool(os.environ.get("WAYLAND_DISPLAY"))
    on_x11 = display and (platform == "xcb" or not (platform or wayland))
    command, packages = missing_packages(on_x11)
    if packages:
        raise Refusal(
            "Qt needs system libraries that are missing here. To get them:\n\n    {command} {packages}",
            command=command,
            packages=" ".join(packages),
        )
    if on_x11 and sys.platform.startswith("linux") and not os.environ.get("DISPLAY"):
        raise Refusal("There is no display to open a window on. `losslab report` and `losslab render` need none.")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
