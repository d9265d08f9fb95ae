"""A package imports only itself and those before it. docs/architecture.md has the map."""

import ast
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
ORDER = [
    *(f"core.{name}" for name in ("base", "ml", "fast", "data", "scene", "training", "io", "analysis", "teaching")),
    *(f"gui.{name}" for name in ("kit", "state", "panels", "pages", "teaching", "shell")),
]
MODULES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts): file
    for folder in ("core", "gui")
    for file in (ROOT / folder).rglob("*.py")
    if file.name != "__init__.py"
}


def imports_of(module):
    """Including those inside functions, and those only for type checking."""
    nodes = (node for node in ast.walk(ast.parse(MODULES[module].read_bytes())) if isinstance(node, ast.ImportFrom))
    names = {name for node in nodes for each in node.names for name in (node.module, f"{node.module}.{each.name}")}
    return {name.removeprefix("losslab.") for name in names} & MODULES.keys()


def package_of(module):
    return ".".join(module.split(".")[:2])


@pytest.mark.parametrize("package", ORDER)
def test_a_package_imports_only_those_before_it(package):
    allowed, own = ORDER[: ORDER.index(package) + 1], [each for each in MODULES if package_of(each) == package]
    assert own
    assert [(each, other) for each in own for other in imports_of(each) if package_of(other) not in allowed] == []


def test_no_module_is_loose_and_no_imports_go_round():
    assert set(map(package_of, MODULES)) == set(ORDER)
    TopologicalSorter({module: imports_of(module) for module in MODULES}).prepare()


def test_the_textbook_knows_no_scene_message_or_file():
    outside = {other for each in MODULES if package_of(each) == "core.ml" for other in imports_of(each)}
    assert {each for each in outside if package_of(each) != "core.ml"} == {"core.base.arrays", "core.base.formula"}


def test_a_page_imports_no_other_page():
    def page_of(module):
        return module.split(".")[2] if package_of(module) == "gui.pages" else None

    pairs = [(each, other) for each in MODULES if page_of(each) for other in imports_of(each)]
    assert [pair for pair in pairs if page_of(pair[1]) not in (None, page_of(pair[0]))] == []


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    assert {"losslab." + module.rpartition(".")[0] for module in MODULES} <= set(listed)
