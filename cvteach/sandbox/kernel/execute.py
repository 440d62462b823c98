"""Run a cell as a notebook does, one top-level statement at a time.

IPython's `run_cell` is not used: it is full of hooks, and a test's result must pass through none.
"""

import __future__

import ast
import inspect
import linecache
import mmap
import numbers
import os
from contextlib import nullcontext
from dataclasses import dataclass, field

from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult

from cvteach.sandbox.jobs import MEGABYTE
from cvteach.sandbox.kernel.guard import Guard
from cvteach.sandbox.kernel.shell import Shell
from cvteach.sandbox.names import is_deliberate, names_of, one_by_one
from cvteach.sandbox.protocol import CellPart, Outcome

_HEADROOM = 64 * MEGABYTE
_OUTSIDE_ERRORS = (ImportError, OSError, EOFError)
"""What code raises for want of a package, a file, the network or a keyboard."""
_show_error = Shell.showtraceback


async def execute(part: CellPart, shell: Shell, guard: Guard) -> Outcome:
    """Run one part, and show its value, its error and its figures."""
    shell.execution_count += 1
    name = f"<cell {shell.execution_count}>"
    outcome: Outcome = "finished"
    info = ExecutionInfo("" if part.is_test else part.source, True, False, True, None)
    shell.events.trigger("pre_execute")
    shell.events.trigger("pre_run_cell", info)
    with guard.testing() if part.is_test else nullcontext():
        try:
            outcome = await _run_statements(part, name, shell, guard)
        except MemoryError:
            return "memory"
        except BaseException:
            outcome = "raised"
            _show_error(shell)
    _end_if_forked(shell)
    shell.events.trigger("post_execute")
    shell.events.trigger("post_run_cell", ExecutionResult(info))
    if part.hidden:
        linecache.cache.pop(name, None)
    return outcome if _has_memory_to_spare() else "memory"


async def _run_statements(part: CellPart, name: str, shell: Shell, guard: Guard) -> Outcome:
    python, statements = _parse(part, name, shell, guard)
    before = dict(shell.user_ns) if part.is_test and part.statements is not None else {}
    value, failures = None, _Failures(name, shell)
    for statement in statements[: part.statements]:
        if part.goes_on and not part.is_test:
            value = await failures.run_past(statement)
        else:
            value = await _run(statement, name, shell)
        _end_if_forked(shell)
        if not _has_memory_to_spare():
            raise MemoryError
        shell.outbox.say("step")
    # A test that was cut short may have set a function aside, meaning to put it back.
    shell.user_ns.update({key: held for key, held in before.items() if callable(held)})
    if value is not None and not shell.displayhook.semicolon_at_end_of_expression(python):
        _show_value(value, part, shell)
    return failures.outcome


@dataclass
class _Failures:
    """What has failed so far in a cell that goes on, and the names that it left half made."""

    name: str
    shell: Shell
    outcome: Outcome = "finished"
    spoiled: set[str] = field(default_factory=set)

    async def run_past(self, statement: ast.stmt) -> object:
        """As `_run`, but an error ends the cell only where the code raises or asserts it."""
        if self.spoiled:
            names = names_of([statement])
            if self.spoiled & names.used:
                self._spoil(statement)
                return None
            self.spoiled -= names.defined.keys()
        value = None
        for each in one_by_one(statement):
            try:
                value = await _run(each, self.name, self.shell)
            except Exception as error:
                self.shell.outbox.say("failed", each.lineno)
                is_outside = isinstance(error, _OUTSIDE_ERRORS)
                if isinstance(error, MemoryError) or (is_deliberate(each) and not is_outside):
                    raise
                self.outcome = "raised"
                _show_error(self.shell)
                if not is_outside:
                    self._spoil(each)
        return value

    def _spoil(self, statement: ast.stmt) -> None:
        """A name with no value needs no guard: whatever reads it fails by itself."""
        held = self.shell.user_ns
        changed = names_of([statement]).changed & held.keys()
        self.spoiled |= {name for name in changed if not inspect.ismodule(held[name])}


def _show_value(value: object, part: CellPart, shell: Shell) -> None:
    if not part.is_test:
        shell.displayhook.update_user_ns(value)
    if not part.shows_value:
        return
    if part.is_test and isinstance(value, numbers.Number):  # Partial credit is read from this text.
        shell.show("execute_result", {"text/plain": repr(value)}, {})
        return
    data, metadata = shell.display_formatter.format(value)
    if data:
        shell.show("execute_result", data, metadata)


def _parse(part: CellPart, name: str, shell: Shell, guard: Guard) -> tuple[str, list[ast.stmt]]:
    python = shell.transform_cell(part.source)
    linecache.cache[name] = (len(python), None, python.splitlines(keepends=True), name)
    tree = ast.parse(python, name)
    if part.is_test or part.imports:
        guard.rewrite(tree, dict(part.imports), part.is_test)
    if not part.is_test:
        shell.history_manager.store_inputs(shell.execution_count, python, part.source)
        tree = shell.transform_ast(tree)
    return python, tree.body


async def _run(statement: ast.stmt, name: str, shell: Shell) -> object:
    """The value of an expression, or None for any other statement."""
    flags = shell.compile.flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    if isinstance(statement, ast.Expr):
        code = compile(ast.Expression(statement.value), name, "eval", flags, dont_inherit=True)
    else:
        code = compile(ast.Module([statement], []), name, "exec", flags, dont_inherit=True)
    shell.compile.flags |= code.co_flags & __future__.annotations.compiler_flag
    value = eval(code, shell.user_ns)
    return await value if code.co_flags & inspect.CO_COROUTINE else value


def _end_if_forked(shell: Shell) -> None:
    """After a bare `os.fork()`, only the parent goes on with the notebook."""
    if shell.outbox.is_forked:
        os._exit(0)


def _has_memory_to_spare() -> bool:
    """A statement that leaves memory full would otherwise cost the cells after it."""
    try:
        mmap.mmap(-1, _HEADROOM, access=mmap.ACCESS_COPY).close()
    except (OSError, MemoryError):
        return False
    return True
