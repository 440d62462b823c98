"""Make `cv.check` in a test mean the real thing, whatever the student has done with the name.

The test's syntax tree is changed, not the namespace, so a student's own `cv = KFold(5)` stands.
"""

import ast
import builtins
import secrets
import sys
from types import ModuleType
from typing import Any

from cvteach import checks

_PACKAGE = sys.modules["cvteach"]


class Pins(ast.NodeTransformer):
    """What certain names meant when first imported, and a rewrite of tests to use that."""

    def __init__(self, always: dict[str, object]) -> None:
        self._meanings = dict(always)
        self._first: dict[str, object] = {}
        self._aliases: set[str] = set()
        self._rebound: set[str] = set()
        self._table = f"pinned_{secrets.token_hex(8)}"
        self._pin_checks("cv")
        self._pin_checks("cvteach")

    def learn(self, statement: ast.stmt, namespace: dict[str, Any]) -> list[object]:
        """Pin what an import has just bound, and give the checks and exercises new among it."""
        known = len(self._first)
        if isinstance(statement, ast.Import | ast.ImportFrom):
            source = getattr(statement, "module", None) or ""
            for alias in statement.names:
                if alias.name == "*":
                    for name, value in list(namespace.items()):
                        self._pin(name, f"{source}.{name}", value)
                else:
                    name = alias.asname or alias.name.partition(".")[0]
                    self._pin_imported(name, f"{source}.{alias.name}", namespace.get(name))
        return list(self._first.values())[known:]

    def publish(self) -> None:
        """Put the meanings where rewritten code looks for them."""
        setattr(builtins, self._table, dict(self._meanings))

    def visit_Module(self, node: ast.Module) -> ast.AST:
        """A name that the test itself assigns is the test's own."""
        self._rebound = {
            child.arg if isinstance(child, ast.arg) else child.id
            for child in ast.walk(node)
            if isinstance(child, ast.arg)
            or (isinstance(child, ast.Name) and not isinstance(child.ctx, ast.Load))
        }
        rewritten = self.generic_visit(node)
        self.publish()
        return ast.fix_missing_locations(rewritten)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        """Pin a plain name, such as `check`."""
        return self._pinned(node.id, node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """Pin a dotted name, such as `cv.check`."""
        if not isinstance(node.value, ast.Name) or not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        owner, dotted = node.value.id, f"{node.value.id}.{node.attr}"
        if owner in self._aliases and dotted not in self._meanings and hasattr(_PACKAGE, node.attr):
            self._meanings[dotted] = getattr(_PACKAGE, node.attr)
        return self._pinned(dotted, node)

    def _pinned(self, name: str, node: ast.expr) -> ast.AST:
        if name not in self._meanings or name.partition(".")[0] in self._rebound:
            return self.generic_visit(node)
        lookup = ast.Subscript(ast.Name(self._table, ast.Load()), ast.Constant(name), ast.Load())
        return ast.copy_location(lookup, node)

    def _pin_imported(self, name: str, origin: str, value: object) -> None:
        if value is _PACKAGE:
            self._aliases.add(name)
            self._pin_checks(name)
        elif isinstance(value, ModuleType):
            for key, held in list(vars(value).items()):
                self._pin(f"{name}.{key}", f"{value.__name__}.{key}", held)
        else:
            self._pin(name, origin, value)

    def _pin(self, name: str, origin: str, value: object) -> None:
        """A later import may give a name another exercise, but never replaces a check."""
        is_exercise = issubclass(type(value), checks.Exercise)
        if (is_exercise or _is_check(value)) and not _is_check(self._meanings.get(name)):
            self._meanings[name] = self._first.setdefault(origin, value)

    def _pin_checks(self, alias: str) -> None:
        self._meanings |= {f"{alias}.check": checks.check, f"{alias}.assess": checks.assess}


def _is_check(value: object) -> bool:
    return value is checks.check or value is checks.assess
