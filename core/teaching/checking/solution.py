"""A student's code once it has been run: calling its functions, and deciding whose fault an error is."""

import __future__

import ast
import inspect
import re
import traceback
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from losslab.core.base.messages import Message, Refusal
from losslab.core.teaching.checking.marks import Finding, Verdict, unfinished, wrong
from losslab.core.teaching.checking.source import Source, bound_by, imported_by, needed_for

FRAMEWORKS = ("torch", "tensorflow", "jax", "cupy")
TENSOR_METHODS = ("mm", "mv", "t", "clamp", "clone", "device", "unsqueeze", "gather")
ONLY_NUMPY = Finding("not-numpy", Message("Only NumPy code is checked, and this is written for PyTorch or the like."))
OUT_OF_MEMORY = Finding("out-of-memory", Message("It asked for more memory than the check allows."))
# What Python 2 and NumPy 1 had, and the course's older editions relied on.
OLD_NAMES = {"xrange": range, "basestring": str, "unicode": str, "long": int}
OLD_NUMPY = {"float": float, "int": int, "float_": np.float64, "product": np.prod, "Inf": np.inf, "NaN": np.nan}


class Solution:
    def __init__(self, source: Source, wanted: Collection[str], names: dict[str, Any]) -> None:
        """Run a file whole, or as much of a notebook as the wanted functions need, in the namespace `names`."""
        self.source, self.names = source, names
        self._missing: dict[str, Message] = {}  # the names that could not be defined here, and why
        statements = source.statements()
        imported = {name.partition(".")[0] for name in imported_by(statements)}
        self._has_tensors = not imported.isdisjoint(FRAMEWORKS)
        self._only_tensors = self._has_tensors and "numpy" not in imported
        self.lacks_numpy = "np." in source.text and not any({"np", "*"} & bound_by(each) for each in statements)
        self._statements = statements
        names.update(OLD_NAMES, np=np)
        flags = 0
        for statement in needed_for(wanted, statements) if source.cells else statements:
            try:
                code = compile(ast.Module([statement], []), str(source.path), "exec", flags)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                exec(code, names)
            except BaseException as error:
                self._skip(statement, error)

    def _skip(self, statement: ast.stmt, error: BaseException) -> None:
        """A package or a data file that is not on this computer matters only to the functions that use it."""
        importing = isinstance(statement, ast.Import | ast.ImportFrom)
        if not (importing or self.source.cells or isinstance(error, OSError) or self._excuse(error)):
            raise Refusal("{cause}", cause=self._described(error))
        if isinstance(statement, ast.Import) and len(statement.names) > 1:  # the others may be there
            for alias in statement.names:
                alone = ast.copy_location(ast.Import([alias]), statement)
                try:
                    exec(compile(ast.Module([alone], []), str(self.source.path), "exec"), self.names)
                except BaseException as failure:
                    self._skip(alone, failure)
            return
        for name in bound_by(statement):
            self._missing[name] = self._described(error)
            if not importing:
                self.names.pop(name, None)  # or an earlier value would be judged in its place

    def has(self, name: str) -> bool:
        return callable(self.names.get(name)) or name in self._missing

    def docstring(self, name: str) -> str:
        return " ".join((inspect.getdoc(self.names.get(name)) or "").split())

    def old_indexing(self, name: str) -> Finding | None:
        """NumPy once read a[[range(N), y]] as a[range(N), y], so such code may have been right when it was written."""
        nodes = [node for each in needed_for([name], self._statements) for node in ast.walk(each)]
        indices = {ast.unparse(node.slice) for node in nodes if isinstance(node, ast.Subscript)}
        lists = [n.slice for n in nodes if isinstance(n, ast.Subscript)]
        lists += [n.value for n in nodes if isinstance(n, ast.Assign) and ast.unparse(n.targets[0]) in indices]
        for index in lists:
            if isinstance(index, ast.List) and len(index.elts) == 2 and "range(" in (code := ast.unparse(index)):
                text = Message("Only an old NumPy reads `{code}` as a pair of indices. Use round brackets ({place}).")
                return Finding("old-numpy", text.given(code=code, place=self.source.place(index.lineno)))
        return None

    def require(self, name: str, parameters: Sequence[str]) -> None:
        """Decline to judge a function that only shares its name with the assignment's."""
        if self._only_tensors:
            raise Verdict("not checked", ONLY_NUMPY)
        if name in self._missing:
            raise Verdict("not checked", _needs(self._missing[name]))
        try:
            theirs = list(inspect.signature(self.names[name]).bind(*parameters).arguments)
        except (TypeError, ValueError):
            theirs = []
        reordered = theirs != list(parameters) and sorted(theirs) == sorted(parameters)
        settings = parameters[-1].endswith(("config", "_param"))  # its keys are the assignment's only under that name
        if not theirs or reordered or (settings and not theirs[-1].endswith(("config", "_param", "_params"))):
            text = Message("Only the assignment's {call} is checked.", call=f"{name}({', '.join(parameters)})")
            raise Verdict("not checked", Finding("other-signature", text))

    def call(self, name: str, arguments: dict[str, Any], writable: Collection[str] = ()) -> Any:
        """Call a function on copies of the arrays, which it must leave as they are unless they are `writable`."""
        copies = {key: value.copy() if isinstance(value, np.ndarray) else value for key, value in arguments.items()}
        try:
            returned = self.names[name](*copies.values())
        except NotImplementedError as error:
            raise unfinished(Message("Not implemented yet: it raises NotImplementedError.")) from error
        except MemoryError as error:
            raise Verdict("wrong", OUT_OF_MEMORY) from error
        except BaseException as error:
            if excuse := self._excuse(error):
                raise Verdict("not checked", excuse) from error
            # The starter code of dropout ends with out.astype(...), which fails while out is None.
            if isinstance(error, AttributeError) and error.obj is None and error.name == "astype":
                raise unfinished(Message("Not implemented yet: {name} is still None.", name="out")) from error
            text = Message("It stopped with an error ({cause}).", cause=self._described(error))
            raise Verdict("wrong", Finding("error", text, self._line_of(error))) from error
        if returned is None or (isinstance(returned, tuple) and all(part is None for part in returned)):
            raise unfinished(Message("Not implemented yet: it returns nothing."))
        require_unchanged({key: value for key, value in arguments.items() if key not in writable}, copies)
        return returned

    def _excuse(self, error: BaseException) -> Finding | None:
        """Return why an error need not be the student's mistake."""
        name = getattr(error, "name", None) or ""
        if isinstance(error, NameError | ImportError) and self._has_tensors and name in (*FRAMEWORKS, "tf", "F", "nn"):
            return ONLY_NUMPY
        if isinstance(error, ImportError):
            return _needs(self._described(error))
        if type(error) is NameError and (cause := self._missing.get(name) or self._missing.get("*")):
            return _needs(cause)
        if isinstance(error, AttributeError):
            if error.obj is np and ("removed" in str(error) or "deprecated" in str(error) or name == "asscalar"):
                return _needs(self._described(error))
            if isinstance(error.obj, np.ndarray) and (self._has_tensors or name in TENSOR_METHODS):
                return ONLY_NUMPY
        if isinstance(error, TypeError) and self._has_tensors:
            return ONLY_NUMPY
        if isinstance(error, TypeError) and "as an integer" in str(error) and self._divides_as_python_2():
            text = Message("This may be Python 2, where / gave whole numbers. Use // ({cause}).")
            return Finding("python-2", text.given(cause=self._described(error)))
        return None

    def _divides_as_python_2(self) -> bool:
        return bool(re.search(r"[^/]/[^/]", self.source.text)) and "from builtins" not in self.source.text

    def _line_of(self, error: BaseException) -> int:
        frames = traceback.walk_tb(error.__traceback__)
        return [0, *(line for frame, line in frames if frame.f_code.co_filename == str(self.source.path))][-1]

    def _described(self, error: BaseException) -> Message:
        """Say what went wrong, and on which line of the student's file."""
        line = self._line_of(error)
        detail = " ".join(str(error).split())[:160]
        cause = Message("{kind}: {detail}" if detail else "{kind}", kind=type(error).__name__, detail=detail)
        if isinstance(error, SystemExit):
            cause = Message("it calls exit()")
        elif isinstance(error, EOFError):
            cause = Message("it waits for input()")
        elif isinstance(error, MemoryError):
            cause = OUT_OF_MEMORY.message
        return Message("{place}: {cause}", place=self.source.place(line), cause=cause) if line else cause


def require_unchanged(before: dict[str, Any], after: dict[str, Any]) -> None:
    for name, value in before.items():
        if isinstance(value, np.ndarray) and not np.array_equal(value, after[name]):
            raise wrong("changes-argument", Message("It changes its argument {name}: work on a copy.", name=name))


def _needs(cause: Message) -> Finding:
    return Finding("missing-import", Message("It needs something that is not here ({cause}).", cause=cause))
