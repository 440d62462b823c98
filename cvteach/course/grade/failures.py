"""Tell a wrong answer from one that could not run here, and list the lines that were run past."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from cvteach.course.repair import Placed
from cvteach.sandbox import CellResult
from cvteach.sandbox.names import (
    EVERYTHING,
    Names,
    is_deliberate,
    names_of,
    one_by_one,
    reachable,
    unwrapped,
)
from cvteach.sandbox.source import parse

Ran = Mapping[Placed, CellResult]

# What code raises for want of a package or its version, a file, the network or a keyboard.
_OUTSIDE = re.compile(
    r"\b(?:(?:ModuleNotFound|Import|FileNotFound|Permission|OS|EOF|URL|Connection)Error|gaierror)\b"
    r"|AttributeError(?=: (?:module |`[\w.]+` was removed))"
)
_UNDEFINED = re.compile(r"name \\?'(\w+)\\?' is not defined")
_LONGEST_LINE = 80
_LISTED = 3


@dataclass(frozen=True)
class _Statement:
    """One of the student's top-level statements. If it failed, `errors` are those of its cell."""

    names: Names
    line: str
    errors: str


def run_past(ran: Ran) -> Iterator[str]:
    """A repair for each of a cell's first few failed lines that had more below or beside it."""
    for cell, result in ran.items():
        statements = _parsed(cell) if result.failed else []
        pieces = [piece for statement in statements for piece in one_by_one(statement)]
        passable = {each.lineno for each in pieces[:-1] if not is_deliberate(each)}
        for line in sorted(passable.intersection(result.failed))[:_LISTED]:
            yield f"`{_lines(cell)[line]}` failed here, and the rest of its cell was run."


def doubts_about(tests: Sequence[Placed], ran: Ran) -> Iterator[tuple[Placed, str]]:
    """Of some tests that lost points, those that may not have tried the answer, and why."""
    cells = list(ran) if tests else []
    written = [list(_statements(cell, ran[cell])) if cell.is_theirs else [] for cell in cells]
    for test in tests:
        at = cells.index(test)
        earlier, later = list(chain(*written[:at])), list(chain(*written[at:]))
        if doubt := _doubt(_needed(test, earlier), _errors(ran[test]), earlier, later):
            yield test, doubt


def _doubt(
    needed: set[str], errors: str, earlier: list[_Statement], later: list[_Statement]
) -> str:
    failed = [each for each in earlier if each.errors and each.names.changed & needed]
    for each in failed:
        if error := _OUTSIDE.search(each.errors):
            return f"needs `{each.line}`, which failed here with {error[0]}"
    if error := _OUTSIDE.search(errors):
        return f"stopped at {error[0]}, which may happen only here"
    if not all(_UNDEFINED.search(each.errors) for each in failed):
        return ""  # The answer ran into an error of its own.
    all_errors = " ".join({errors, *(each.errors for each in earlier)})
    undefined = needed.intersection(_UNDEFINED.findall(all_errors))
    for each in (*earlier, *later):
        if not each.errors and (names := undefined & each.names.defined.keys()):
            return f"needs {min(names)}, but `{each.line}` had not been run"
    return ""


def _needed(test: Placed, statements: list[_Statement]) -> set[str]:
    """The names that a test reads, and those that the statements make them from."""
    made_from = defaultdict[str, set[str]](set)
    for each in statements:
        for name in each.names.changed:
            made_from[name] |= each.names.used
    return reachable({EVERYTHING, *test.names.used}, made_from)


def _statements(cell: Placed, result: CellResult) -> Iterator[_Statement]:
    errors, failed, lines = _errors(result), set(result.failed), _lines(cell)
    statements = _parsed(cell)
    with suppress(RecursionError):
        for each in statements:
            names = cell.names if len(statements) == 1 else names_of(unwrapped(each))
            yield _Statement(names, lines[each.lineno], errors if each.lineno in failed else "")


def _as_run(cell: Placed) -> str:
    """IPython counts lines from the first that is not blank."""
    return re.sub(r"\A\s*\n", "", cell.source)


def _parsed(cell: Placed) -> list[ast.stmt]:
    return parse(_as_run(cell)) or []


def _lines(cell: Placed) -> dict[int, str]:
    """The start of each line, by its number."""
    lines = _as_run(cell).split("\n")
    return defaultdict(str, {n: line.strip()[:_LONGEST_LINE] for n, line in enumerate(lines, 1)})


def _errors(result: CellResult) -> str:
    """The words of a cell's errors, and of the verdicts of its checks."""
    return " ".join(
        f"{each['ename']}: {each['evalue']}" if "ename" in each else str(each["metadata"])
        for each in result.outputs
        if each["output_type"] != "stream"
    )
