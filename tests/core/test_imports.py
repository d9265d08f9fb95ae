import subprocess
import sys

SCRIPT = """
import importlib, pkgutil, sys
import losslab.core
for module in pkgutil.walk_packages(losslab.core.__path__, "losslab.core."):
    importlib.import_module(module.name)
print(*sys.modules)
"""


def test_the_core_never_imports_qt():
    loaded = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    modules = loaded.stdout.split()
    assert "losslab.core.io.scenefile" in modules
    banned = ("PySide", "PyQt", "shiboken", "pyqtgraph", "losslab.gui")
    assert [name for name in modules if name.startswith(banned)] == []
