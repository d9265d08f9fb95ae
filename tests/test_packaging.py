"""A package left out of pyproject.toml silently drops out of the wheel, so look inside one."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
FOLDERS = ("core", "gui", "resources")


def test_the_wheel_holds_everything_and_runs_from_elsewhere(tmp_path):
    source = tmp_path / "source"
    for folder in (*FOLDERS, "src"):
        shutil.copytree(
            ROOT / folder, source / folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info")
        )
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True, cwd=tmp_path)

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
        packed = set(wheel.namelist())
    files = (file for folder in FOLDERS for file in (source / folder).rglob("*") if file.is_file())
    assert {f"losslab/{file.relative_to(source).as_posix()}" for file in files} <= packed
    assert all(name.startswith("losslab") for name in packed)

    script = "from losslab import cli; print(cli.__file__); cli.main(['render', '--out', 'a.svg'])"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path / "installed", capture_output=True, text=True)
    assert str(tmp_path / "installed") in done.stdout
    assert "lowest 4.78 at 2.45" in (tmp_path / "installed" / "a.svg").read_text()
