"""The .deb. It has no install scripts, so installing and removing it touch only its own files."""

import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
ICONS = HERE.parent / "resources" / "icons"
FILES = {
    "usr/share/applications/losslab.desktop": HERE / "linux" / "losslab.desktop",
    "usr/share/mime/packages/losslab.xml": HERE / "linux" / "mime.xml",
    "usr/share/icons/hicolor/scalable/apps/losslab.svg": ICONS / "losslab.svg",
    "usr/share/icons/hicolor/256x256/apps/losslab.png": ICONS / "losslab.png",
}
CONTROL = """\
Package: losslab
Version: {version}
Architecture: {architecture}
Section: education
Priority: optional
Maintainer: The LossLab contributors <losslab@losslab.invalid>
Installed-Size: {kibibytes}
Depends: {depends}, xkb-data
Recommends: ca-certificates
Description: hands-on teaching of loss functions and optimization
 Drag a score or a weight, and watch the hinge loss, softmax and gradient
 descent follow. It has lessons, worksheets and a presenter mode, in English
 and Chinese, and needs neither Python nor a network.
"""
OTHERS = """
The libraries, fonts and data in /usr/lib/losslab have their own licences: see /usr/lib/losslab/licences,
or Help > Credits and Licences in the app.
"""


def _output(*command: object, cwd: Path) -> str:
    done = subprocess.run([str(part) for part in command], cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout.strip()


def _depends(app: Path, work: Path) -> str:
    """Ask which of the system's packages the app's libraries load, and in what versions."""
    (work / "debian").mkdir()
    (work / "debian" / "control").write_text("Source: losslab\n\nPackage: losslab\nArchitecture: any\n", "utf-8")
    libraries = [file for file in app.rglob("*.so*") if not file.is_symlink()]
    private = [f"-l{folder}" for folder in {file.parent for file in libraries}]
    private += [f"-x{notice.stem}" for notice in app.glob("licences/lib*.txt")]  # the app carries these itself
    found = _output("dpkg-shlibdeps", "-O", "--ignore-missing-info", *private, app / "losslab", *libraries, cwd=work)
    return found.removeprefix("shlibs:Depends=")


def package(app: Path, version: str, work: Path, dist: Path) -> Path:
    shutil.rmtree(work, ignore_errors=True)
    root = work / "root"
    shutil.copytree(app, root / "usr/lib/losslab", symlinks=True)
    for folder in ("DEBIAN", "usr/bin", "usr/share/doc/losslab", *(Path(name).parent for name in FILES)):
        (root / folder).mkdir(parents=True)
    for name, source in FILES.items():
        shutil.copy(source, root / name)
    (root / "usr/bin/losslab").symlink_to("../lib/losslab/losslab")
    (root / "usr/share/doc/losslab/copyright").write_text((app / "LICENSE.txt").read_text("utf-8") + OTHERS, "utf-8")
    architecture = _output("dpkg", "--print-architecture", cwd=work)
    control = CONTROL.format(
        version=version,
        architecture=architecture,
        kibibytes=sum(file.lstat().st_size for file in root.rglob("*")) // 1024,
        depends=_depends(root / "usr/lib/losslab", work),
    )
    (root / "DEBIAN/control").write_text(control, "utf-8")
    _output("chmod", "-R", "u+w,go-w,a+rX", root, cwd=work)  # whatever the builder's umask
    deb = dist / f"losslab_{version}_{architecture}.deb"
    _output("dpkg-deb", "--build", "--root-owner-group", "-Zxz", root, deb, cwd=work)
    return deb
