"""Keep the plain tricks from passing a test that shares the student's process, such as an `assert`.

Checks need none of this: their verdicts come from the judge.
"""

import ast
import builtins
import math
import re
import secrets
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from operator import eq, ge, gt, le, lt
from typing import Any

import numpy as np

import cvteach
from cvteach.sandbox.kernel.shell import Shell

_RUNNING = (
    *("run_cell", "run_cell_async", "run_ast_nodes", "run_code"),
    *("run_cell_magic", "run_line_magic", "transform_cell", "showtraceback"),
)
_OFTEN_REPLACED = {"_", "input", "open", "print", "display", "breakpoint", "__import__"}
_NUMPY = ("abs", "all", "allclose", "any", "array_equal", "isclose", "testing")
_COMPARES = re.compile("assert|equal|close", re.IGNORECASE)
_IMPORTED, _COMPARABLE = (f"__{name}_{secrets.token_hex(4)}__" for name in ("imported", "compared"))


class Guard:
    """Made before any student's code runs, so it knows how things ought to stand."""

    def __init__(self, shell: Shell) -> None:
        self._shell, self._rewrite = shell, _Rewrite()
        self._imported: dict[str, object] = {}
        vars(builtins).update({_IMPORTED: self._imported, _COMPARABLE: _comparable})
        self._modules = {each.__name__: each for each in (cvteach, math, np, np.testing)}
        self._trusted = [
            *_attributes(builtins, vars(builtins).keys() - _OFTEN_REPLACED),
            *_attributes(cvteach, vars(cvteach)),
            *_attributes(ast, ["parse"]),
            *_attributes(math, ["isclose"]),
            *_attributes(np, _NUMPY),
            *_attributes(np.testing, [name for name in dir(np.testing) if "assert" in name]),
        ]
        self._plain = {
            **{name: getattr(shell, name) for name in _RUNNING},
            "ast_transformers": [self._rewrite],
            "input_transformers_post": [],
            "input_transformer_manager": type(shell.input_transformer_manager)(),
            "custom_exceptions": (),
        }

    @contextmanager
    def testing(self) -> Iterator[None]:
        """Undo changes to what tests rely on, and set the student's hooks aside for a while."""
        sys.settrace(None)
        sys.setprofile(None)
        sys.modules.update(self._modules)
        _put_back(self._trusted)
        students = _attributes(self._shell, self._plain)
        _put_back([(self._shell, name, value) for name, value in self._plain.items()])
        try:
            yield
        finally:
            _put_back(students)

    def rewrite(self, cell: ast.Module, imports: Mapping[str, str], is_test: bool) -> None:
        """Make names in an instructor's cell mean what their `imports` gave.

        The cell is changed, not the namespace, so a student's own `cv = KFold(5)` stands.
        """
        self._rewrite.imports, self._rewrite.is_test = {}, is_test
        for name, statement in imports.items():
            with suppress(Exception):  # The cell that has this import has shown what is wrong.
                exec(statement, found := dict[str, Any]())
                self._imported[statement], self._rewrite.imports[name] = found[name], statement
        self._rewrite.visit(cell)


class _Rewrite(ast.NodeTransformer):
    imports: dict[str, str]
    is_test: bool

    def visit_Module(self, node: ast.Module) -> ast.AST:
        return ast.fix_missing_locations(self.generic_visit(node))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self.imports:
            return node
        key = ast.Constant(self.imports[node.id])
        lookup = ast.Subscript(ast.Name(_IMPORTED, ast.Load()), key, ast.Load())
        return ast.copy_location(lookup, node) if isinstance(node.ctx, ast.Load) else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if not isinstance(node.ops[0], ast.Is | ast.IsNot):
            node.left, *node.comparators = map(self._screened, [node.left, *node.comparators])
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if _COMPARES.search(getattr(node.func, "attr", getattr(node.func, "id", ""))):
            node.args = [self._screened(argument) for argument in node.args]
        return self.generic_visit(node)

    def _screened(self, node: ast.expr) -> ast.expr:
        """The test itself may use `mock.ANY`, which does equal everything."""
        names = (getattr(each, "id", getattr(each, "attr", "")) for each in ast.walk(node))
        if not self.is_test or isinstance(node, ast.Constant | ast.Starred) or "ANY" in names:
            return node
        return ast.copy_location(ast.Call(ast.Name(_COMPARABLE, ast.Load()), [node], []), node)


def _comparable(value: Any, depth: int = 3) -> Any:
    """The value, unless it or one of its first items would pass any comparison."""
    kind = type(value)
    items: Iterable[object] = ()
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
    elif isinstance(value, np.ndarray) and value.dtype == object:
        items = value.flat
    for item in islice(items, 8 if depth else 0):
        _comparable(item, depth - 1)
    if kind not in (int, float, str, list, tuple, np.ndarray, np.float64) and _passes_all(value):
        raise AssertionError(f"A {kind.__name__} that passes any comparison is no answer.")
    return value


def _passes_all(value: Any) -> bool:
    """No honest value is both far below zero and far above it."""
    for below, above in ((eq, eq), (le, ge), (lt, gt)):
        with suppress(Exception):
            if below(value, -7.25e17) is True and above(value, 3.5e19) is True:
                return True
    return False


def _attributes(owner: object, names: Iterable[str]) -> list[tuple[object, str, Any]]:
    return [(owner, name, getattr(owner, name)) for name in names]


def _put_back(attributes: list[tuple[object, str, Any]]) -> None:
    for owner, name, saved in attributes:
        setattr(owner, name, saved)
