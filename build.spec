# PyInstaller's recipe for the app on all three systems. `python run.py build` runs it against a normal install.

import json
import os
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from losslab import __version__

sys.path.insert(0, str(Path(SPECPATH, "packaging")))
import notices
import trimming

# Data sets for a class, as {name: path}. packaging/make.py has checked them.
included = {name: Path(path) for name, path in json.loads(os.environ.get("LOSSLAB_INCLUDED", "{}")).items()}
analysis = Analysis(
    ["packaging/frozen_main.py"],
    datas=[
        *collect_data_files("losslab.resources"),
        *collect_data_files("ziamath"),
        *collect_data_files("latex2mathml"),
        *((path, f"losslab/resources/included/{name}/{path.name * path.is_dir()}") for name, path in included.items()),
    ],
    hiddenimports=[
        *collect_submodules("losslab"),  # pages and verbs are imported by name
        "ziamath.fonts",
        *("__future__", "random", "statistics", "numpy.testing"),  # for the files that `losslab check` runs
    ],
    excludes=trimming.UNUSED_MODULES,
)
binaries, datas = trimming.trimmed(analysis.binaries, analysis.datas)
for file in notices.gather(analysis.pure, binaries, Path(workpath, "licences")):
    datas.append((f"losslab/resources/licences/{file.name}", str(file), "DATA"))

modules = PYZ(analysis.pure)
shared = {"exclude_binaries": True, "icon": None if sys.platform == "linux" else "resources/icons/losslab.png"}
programs = [EXE(modules, analysis.scripts, name="losslab", console=sys.platform == "linux", **shared)]
if sys.platform == "win32":  # a windowed program cannot print there
    programs.append(EXE(modules, analysis.scripts, name="losslab-cli", console=True, **shared))
folder = COLLECT(*programs, binaries, datas, name="losslab")

if sys.platform == "darwin":
    kinds = {"losslab": "LossLab scene", "losslesson": "LossLab lesson"}
    BUNDLE(
        folder,
        name="LossLab.app",
        icon=shared["icon"],
        bundle_identifier="org.losslab.LossLab",
        version=__version__,
        info_plist={
            "CFBundleVersion": __version__,
            "CFBundleLocalizations": ["en", "zh-Hans"],
            "LSMinimumSystemVersion": "14.4",
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": name, "CFBundleTypeExtensions": [suffix], "CFBundleTypeRole": "Editor"}
                for suffix, name in kinds.items()
            ],
        },
    )
