"""Keep what a student's cells have changed from deciding a test."""

import ast
import builtins
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import IPython
import numpy as np
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell

from cvteach.checks.engine.catalogue import all_lessons
from cvteach.sandbox.kernel.pins import Pins
from cvteach.sandbox.kernel.seal import Seal
from cvteach.sandbox.kernel.shell import Shell

_CHECKER = ("cvteach.checks", "cvteach.sandbox.kernel")
_LIBRARY = ("cvteach.core", "cvteach.datasets")
_RUNNING = (
    *("run_cell", "run_cell_async", "run_ast_nodes", "run_code"),
    *("run_cell_magic", "run_line_magic", "transform_cell"),
)
_OFTEN_REPLACED = {"_", "input", "open", "print", "display", "breakpoint", "__import__"}


class Tampering(Exception):
    """Code under test changed the code that judges it."""


class Guard:
    """Made before any student's code runs, so it knows how things ought to stand."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._pins = Pins({"get_ipython": shell.get_ipython})
        self._modules = {
            name: module
            for name, module in sys.modules.items()
            if name in ("cvteach", "IPython") or name.startswith(_CHECKER + _LIBRARY)
        }
        self._checker = self._sealed(lambda name: name.startswith(_CHECKER))
        self._checker.add([all_lessons(), IPython.get_ipython])
        self._library = self._sealed(lambda name: name == "cvteach" or name.startswith(_LIBRARY))
        self._reporting = [
            *_attributes(shell, ["showtraceback", "show", "outbox", "display_pub"]),
            *_attributes(shell.display_pub, ["publish", "shell"]),
            *_attributes(InteractiveShell, ["_instance"]),
            *_attributes(IPython, ["get_ipython"]),
        ]
        self._comparing = [
            *_attributes(builtins, vars(builtins).keys() - _OFTEN_REPLACED),
            *_attributes(ast, ["parse"]),
            *_attributes(math, ["isclose"]),
            *_attributes(np, ["all", "allclose", "array_equal", "isclose"]),
            *_attributes(np.testing, [name for name in dir(np.testing) if "assert" in name]),
        ]
        self._plain = {
            **{name: getattr(shell, name) for name in _RUNNING},
            "ast_transformers": [self._pins],
            "input_transformers_post": [],
            "input_transformer_manager": TransformerManager(),
            "custom_exceptions": (),
        }

    @contextmanager
    def testing(self) -> Iterator[None]:
        """Undo changes to what tests rely on, and set the student's hooks aside for a while."""
        sys.settrace(None)
        sys.setprofile(None)
        _put_back(self._comparing)
        self._library.restore()
        self._restore_checker()
        students = _attributes(self._shell, self._plain)
        _put_back([(self._shell, name, value) for name, value in self._plain.items()])
        try:
            yield
        finally:
            _put_back(students)

    def rewrite(self, test: ast.Module) -> None:
        """Point a test's names for the checker at the real one."""
        self._pins.visit(test)

    def after(self, statement: ast.stmt, is_test: bool) -> None:
        """Note what a statement imported. In a test, raise if it changed the checker."""
        if is_test and self._restore_checker():
            raise Tampering("The code being tested changed the checker, so the test has failed.")
        if exercises := self._pins.learn(statement, self._shell.user_ns):
            self._checker.restore()
            self._checker.add(exercises)
        if is_test:
            self._pins.publish()

    def _restore_checker(self) -> bool:
        replaced = any(sys.modules.get(name) is not kept for name, kept in self._modules.items())
        sys.modules.update(self._modules)
        return any([self._checker.restore(), _put_back(self._reporting), replaced])

    def _sealed(self, is_ours: Callable[[str], bool]) -> Seal:
        seal = Seal(is_ours, exempt=self._shell)
        seal.add(module for name, module in self._modules.items() if is_ours(name))
        return seal


def _attributes(owner: object, names: Iterable[str]) -> list[tuple[object, str, Any]]:
    return [(owner, name, getattr(owner, name)) for name in names]


def _put_back(attributes: list[tuple[object, str, Any]]) -> bool:
    """Set each attribute to its saved value, and say whether any had changed."""
    changed = False
    for owner, name, saved in attributes:
        found = getattr(owner, name, None)
        # A bound method is a new object each time, so it can only be compared.
        if found is not saved and not (type(found) is type(saved) and found == saved):
            setattr(owner, name, saved)
            changed = True
    return changed
