"""A function in `ast.unparse`'s standard form, where most edits are replacements of text.

That form has one statement on a line, and one space round an operator.
"""

import ast
import textwrap
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from cvteach.checks.engine.exercise import Mistake


class Splice(NamedTuple):
    start: int
    end: int
    text: str


Splices = Iterator[tuple[Mistake, list[Splice]]]


class _Plainer(ast.NodeTransformer):
    """Drops docstrings, and gives each starting value in `total, found = 0, []` its own line."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        if isinstance(node.value, ast.Constant):
            node.value = ast.Constant(...)
        return node

    def visit_Assign(self, node: ast.Assign) -> list[ast.Assign]:
        match node:
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
                used = [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]
                if all(used.count(getattr(name, "id", "")) == 1 for name in names):
                    pairs = zip(names, values, strict=True)
                    return [ast.copy_location(ast.Assign([n], value), node) for n, value in pairs]
        return [node]


class Listing:
    """A function in standard form."""

    def __init__(self, source: str) -> None:
        original: Any = ast.parse(textwrap.dedent(source)).body[0]
        if not isinstance(original, ast.FunctionDef):
            raise ValueError("This is not a function.")
        original.decorator_list = []
        self.text = ast.unparse(_Plainer().visit(original)) + "\n"
        self.function: Any = ast.parse(self.text).body[0]
        self.lines = self.text.splitlines(keepends=True)
        nodes = list(ast.walk(self.function))
        self.names = {node.id for node in nodes if isinstance(node, ast.Name) and is_set(node)}
        self.names |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        self.starts = [0, *accumulate(map(len, self.lines))]
        pairs = zip(*(statements(tree) for tree in (self.function, original)), strict=True)
        self._original_lines: dict[int, int] = {new.lineno: old.lineno for new, old in pairs}

    def line_at(self, offset: int) -> int:
        line = self.text.count("\n", 0, offset) + 1
        return self._original_lines[max(known for known in self._original_lines if known <= line)]

    def span(self, node: Any) -> tuple[int, int]:
        def offset(line: int, column: int) -> int:  # `ast` counts columns in bytes
            return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

        return offset(node.lineno, node.col_offset), offset(node.end_lineno, node.end_col_offset)

    def put(self, node: ast.AST, text: str) -> Splice:
        return Splice(*self.span(node), text)

    def add(self, statement: ast.stmt, after_line: Any, beside: ast.stmt) -> Splice:
        text = textwrap.indent(ast.unparse(statement), " " * beside.col_offset) + "\n"
        return Splice(self.starts[after_line], self.starts[after_line], text)

    def move(self, statement: ast.stmt, after_line: Any, beside: ast.stmt) -> list[Splice]:
        return [self.put(statement, "pass"), self.add(statement, after_line, beside)]


def statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def is_set(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)
