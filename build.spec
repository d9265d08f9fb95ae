# PyInstaller recipe for the frozen app. `python run.py build` runs it against a normal install.

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

analysis = Analysis(
    ["packaging/frozen_main.py"],
    datas=collect_data_files("losslab.resources") + [("LICENSE", ".")],
    hiddenimports=collect_submodules("losslab"),  # pages and verbs are imported by name
    # readline is under the GPL. The rest are optional extras of pyqtgraph that LossLab never uses.
    excludes=["readline", "tkinter", "matplotlib", "scipy", "pyqtgraph.opengl", "pyqtgraph.examples"],
)
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="losslab")
COLLECT(program, analysis.binaries, analysis.datas, name="losslab")
