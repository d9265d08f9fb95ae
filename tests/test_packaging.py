"""A package left out of pyproject.toml silently drops out of the wheel, so look inside one."""

import importlib
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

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

    script = "from losslab import cli; print(cli.__file__); cli.main(['render', 'cat-car-frog', '--out', 'a.svg'])"
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", script], cwd=tmp_path / "installed", capture_output=True)
    assert str(tmp_path / "installed") in done.stdout.decode()
    assert "lowest 4.78 at 2.45" in (tmp_path / "installed" / "a.svg").read_text("utf-8")


@pytest.fixture
def make(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    module = importlib.import_module("make")
    monkeypatch.setattr(module, "WORK", tmp_path / "work")
    return module


@pytest.mark.skipif(not shutil.which("makensis"), reason="needs NSIS")
def test_the_windows_installer_compiles_and_removes_only_its_own_files(make, tmp_path):
    app = tmp_path / "app"
    (app / "_internal" / "数据").mkdir(parents=True)
    for name in ("losslab.exe", "_internal/数据/a$b.txt"):
        (app / name).write_text("x")
    make.compile_installer(app, tmp_path / "losslab-setup.exe")
    assert (tmp_path / "losslab-setup.exe").read_bytes().startswith(b"MZ")
    assert (make.WORK / "removals.nsh").read_text("utf-8-sig").splitlines() == [
        r'Delete "$INSTDIR\losslab.exe"',
        r'Delete "$INSTDIR\_internal\数据\a$$b.txt"',
        r'RMDir "$INSTDIR\_internal\数据"',
        r'RMDir "$INSTDIR\_internal"',
    ]


def test_data_for_a_class_is_read_before_it_is_included(make, tmp_path):
    for name, text in (("Week 3.csv", "a,kind\n1,x\n2,y\n3,x\n4,y\n"), ("iris.csv", ""), ("empty.csv", "")):
        (tmp_path / name).write_text(text)
    assert list(make.checked_data([tmp_path / "Week 3.csv"])) == ["week-3"]
    for name, complaint in (("iris.csv", "is taken"), ("empty.csv", "empty")):
        with pytest.raises(SystemExit, match=complaint):
            make.checked_data([tmp_path / name])


def test_pyinstaller_is_shown_the_libraries_of_conda_s_python(make, tmp_path):
    assert make.for_conda(tmp_path) == {}
    (tmp_path / "Library" / "bin").mkdir(parents=True)
    variables = make.for_conda(tmp_path)
    assert variables["PATH"].startswith(str(tmp_path / "Library" / "bin"))
    assert "import losslab.gui" in Path(variables["PYTHONPATH"], "sitecustomize.py").read_text()


def test_conda_s_libraries_bring_their_licences_and_leave_windows_own_behind(make, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "PyInstaller.depend.bindepend", SimpleNamespace(get_imports=lambda _: []))
    notices, trimming = map(importlib.import_module, ("notices", "trimming"))
    monkeypatch.setattr(trimming, "is_from_system", lambda _: False)
    (tmp_path / "conda-meta").mkdir()
    found = []
    for name, library in {"libffi": "ffi-8.dll", "icu": "icuuc.dll", "ucrt": "ucrtbase.dll"}.items():
        (tmp_path / name / "info/licenses").mkdir(parents=True)
        (tmp_path / name / "info/licenses/LICENSE").write_text(f"The terms of {name}")
        record = {"name": name, "files": [f"Library/bin/{library}"], "extracted_package_dir": str(tmp_path / name)}
        (tmp_path / "conda-meta" / f"{name}.json").write_text(json.dumps(record))
        found.append((library, str(tmp_path / "Library/bin" / library), "BINARY"))
    kept, _ = trimming.trimmed(found, [])
    assert notices._of_conda_libraries(kept, tmp_path) == {"libffi": "The terms of libffi"}

    (tmp_path / "LICENSE_PYTHON.txt").touch()
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    monkeypatch.setattr(notices.sysconfig, "get_path", lambda _: str(tmp_path / "Lib"))
    assert notices._pythons_own() == tmp_path / "LICENSE_PYTHON.txt"
