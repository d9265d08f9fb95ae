"""The code in one Python file or notebook, read without running it."""

import ast
import json
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from losslab.core.base.messages import Message, Refusal

MOST_BYTES = {".py": 1_000_000, ".ipynb": 50_000_000}  # a notebook holds its pictures too
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
PYTHON_2 = re.compile(r"""\bprint\s+[\w"'>\[]|^\s*(except|raise)\s+[\w.]+\s*,|<>|^\s*exec\s+[\w"']""")


@dataclass(frozen=True)
class Source:
    path: Path
    text: str
    cells: tuple[tuple[int, int], ...] = ()  # in a notebook: the line before each code cell, and the cell's number

    def place(self, line: int) -> Message:
        for before, number in reversed(self.cells):
            if line > before:
                return Message("cell {cell}, line {line}", cell=number, line=line - before)
        return Message("line {line}", line=line)

    def defines(self, names: Collection[str]) -> list[str]:
        """Search the text, so that a file that Python cannot parse has an answer too."""
        found = re.findall(r"^(?:def[ \t]+(\w+)[ \t]*\(|(\w+)[ \t]*=)", self.text, re.MULTILINE)
        defined = {function or alias for function, alias in found}
        return [name for name in names if name in defined]

    def statements(self) -> list[ast.stmt]:
        try:
            return _parsed(self.text)
        except SyntaxError as error:
            code = self.text.split("\n")[(error.lineno or 1) - 1 :][:1]
            cause = _syntax_mistake(error, "".join(code).strip()[:100])
            raise Refusal("{place}: {cause}", place=self.place(error.lineno or 1), cause=cause) from None


def read_source(path: Path, wanted: Collection[str]) -> Source:
    notebook = path.suffix.lower() == ".ipynb"
    if path.stat().st_size > MOST_BYTES[".ipynb" if notebook else ".py"] or not path.is_file():
        raise Refusal("this is not a Python source file.")
    text = path.read_text("utf-8-sig", errors="replace")  # a comment in another encoding does no harm
    if "\0" in text:
        raise Refusal("this is not a Python source file, or it is not saved as UTF-8.")
    return _notebook(path, text, wanted) if notebook else Source(path.absolute(), text)


def bound_by(statement: ast.AST) -> set[str]:
    """Return the names that a statement sets or may change. A star import sets "*"."""
    if isinstance(statement, DEFINITIONS):
        return {statement.name}
    if isinstance(statement, IMPORTS):
        return {each.asname or each.name.partition(".")[0] for each in statement.names}
    if isinstance(getattr(statement, "ctx", None), ast.Store):
        while isinstance(statement, ast.Attribute | ast.Subscript):
            statement = statement.value
        if isinstance(statement, ast.Name):
            return {statement.id}
    return {name for part in ast.iter_child_nodes(statement) for name in bound_by(part)}


def used_by(statement: ast.AST) -> set[str]:
    """Return the names that a statement reads, apart from a function's own variables."""
    names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    if isinstance(statement, ast.FunctionDef) and not any(isinstance(n, ast.Global) for n in ast.walk(statement)):
        names -= {name for part in statement.body for name in bound_by(part)}
        names -= {each.arg for each in statement.args.args} - used_by(statement.args)
    return names


def needed_for(names: Collection[str], statements: list[ast.stmt]) -> list[ast.stmt]:
    """Return the statements that define these names, and those that define what they use."""
    wanted, bound = {*names, "*"}, [bound_by(each) for each in statements]
    while True:
        needed = [each for each, sets in zip(statements, bound, strict=True) if sets & wanted]
        used = {name for each in needed for name in used_by(each)}
        if used <= wanted:
            return needed
        wanted |= used


def imported_by(statements: list[ast.stmt]) -> Iterator[str]:
    for node in (node for each in statements for node in ast.walk(each)):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module


def _parsed(text: str) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):  # such as for LaTeX in a docstring
        try:
            return ast.parse(text).body
        except (RecursionError, MemoryError, ValueError) as error:
            raise SyntaxError(str(error)) from None


def _syntax_mistake(error: SyntaxError, code: str) -> Message:
    if isinstance(error, TabError):
        return Message("this mixes tabs and spaces, as only Python 2 allowed. Indent `{code}` with spaces.", code=code)
    if isinstance(error, IndentationError) or not PYTHON_2.search(code):
        return Message("{kind}: {detail}", kind=type(error).__name__, detail=error.msg)
    if printed := re.fullmatch(r"print\s+([^#>]*[^#>,\\])", code):
        return Message("this is Python 2. Change `{code}` to `{new}`.", code=code, new=f"print({printed[1]})")
    return Message("this is Python 2. Rewrite `{code}` for Python 3.", code=code)


def _notebook(path: Path, text: str, wanted: Collection[str]) -> Source:
    """Join the code cells. One that is not Python 3 is left out, unless it holds a function to check."""
    try:
        cells = [(each["cell_type"], "".join(each["source"])) for each in json.loads(text)["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Refusal("this is not a notebook that Jupyter can open.") from None
    lines: list[str] = []
    starts = []
    for number, (kind, code) in enumerate(cells, 1):
        if kind != "code":
            continue
        code = re.sub(r"\r\n?", "\n", code)
        if not _is_python(code):
            code = re.sub(r"^([ \t]*)([%!].*)", r"\1pass  # \2", code, flags=re.MULTILINE)
        if _is_python(code) or Source(path, code).defines(wanted):
            lines.append(f"# [{number}]")
            starts.append((len(lines), number))
            lines += [*code.split("\n"), ""]
    return Source(path.absolute(), "\n".join(lines), tuple(starts))


def _is_python(code: str) -> bool:
    try:
        _parsed(code)
    except SyntaxError:
        return False
    return True
