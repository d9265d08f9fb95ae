"""The manual's commands run, its example works, its links lead somewhere, and it leaves out no setting."""

import re
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from losslab.core.scene.scene import Views

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [block for page in PAGES for block in re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)]


@pytest.mark.parametrize(
    "command", [line for block in blocks("sh") for line in block.splitlines() if line.startswith("losslab ")]
)
def test_a_command_runs(command, tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", *shlex.split(command, comments=True)], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout or list(tmp_path.iterdir())


def test_the_example_of_a_new_loss_shows_on_the_workbench(tmp_path):
    (example,) = (block for block in blocks("python") if "class LogCosh" in block)
    (tmp_path / "a.json").write_text('{"scores": [[3, 1]], "y": [0], "loss": "log_cosh"}')
    imports = "".join(
        f"from losslab.{module} import *\n" for module in ("core.ml.losses", "core.scene.objective", "cli")
    )
    script = imports + example + "main(['render', 'a.json', '--out', 'a.svg'])"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert "lowest 0.43 at 1" in (tmp_path / "a.svg").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M) if heading else []
        assert not heading or heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@pytest.mark.parametrize("name", [each.name for each in fields(Views) if each.name != "shared"])
def test_every_setting_of_a_page_is_in_the_reference(name):
    section = (ROOT / "docs" / "page-settings.md").read_text("utf-8").split(f"## `{name}`")[1].split("## ")[0]
    first_column = "".join(re.findall(r"^\|[^|]*", section, re.M))
    assert set(re.findall(r"`(\w+)`", first_column)) == {each.name for each in fields(getattr(Views(), name))}
