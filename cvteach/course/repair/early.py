"""Define early what a student defined too late, as after working out of order."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from cvteach.course.repair.arrange import Placed
from cvteach.course.repair.read import Submitted
from cvteach.sandbox.names import (
    EVERYTHING,
    names_in,
    names_of,
    one_by_one,
    reachable,
    top_level,
    top_level_code,
)

_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def with_late_definitions(placed: list[Placed], repairs: list[str]) -> list[Placed]:
    """Above a cell that would fail for want of a name, put a copy of its later definition."""
    ordered = list[Placed]()
    reads: dict[str, frozenset[str]] = {}
    later: dict[str, str] | None = None
    for at, cell in enumerate(placed):
        if cell.runs:
            if missing := _missing(cell, reads):
                later = _sole_definitions(placed[at + 1 :]) if later is None else later
                if copies := _copies(missing, later, reads):
                    ordered.append(Placed(None, Submitted("code", "\n".join(copies.values()))))
                    reads |= dict.fromkeys(ordered[-1].names.defined, frozenset())
                    repairs.append(f"{', '.join(copies)} came too late, and was run earlier too.")
            reads |= _reads(cell)
        ordered.append(cell)
    return ordered


def _reads(cell: Placed) -> dict[str, frozenset[str]]:
    """For each name that a cell defines, the names that a call to it may look up."""
    names = cell.names
    return {name: names.used if name in names.functions else frozenset() for name in names.defined}


def _missing(cell: Placed, reads: dict[str, frozenset[str]]) -> set[str]:
    """The names that a student's code would look for in vain while this cell runs."""
    known = reads | _reads(cell)
    if EVERYTHING in known:
        return set()
    reached = reachable(cell.names.used_at_once, known)
    return reached - known.keys() - (set() if cell.is_theirs else cell.names.used)


def _sole_definitions(cells: list[Placed]) -> dict[str, str]:
    """Each name that is imported, or made in one way only by code that can safely run twice."""
    ways = defaultdict[str, list[str]](list)
    for cell in cells:
        if cell.runs and (cell.is_theirs or not (cell.part and cell.part.grade_id)):
            for name, code in _definitions(cell.source):
                ways[name].append(code)
    return {
        name: first
        for name, (first, *rest) in ways.items()
        if first.startswith(("import ", "from ")) or (first and set(rest) <= {first})
    }


def _definitions(source: str) -> Iterator[tuple[str, str]]:
    """Each name that a cell changes, and the code if it is an import, function or constant."""
    with suppress(RecursionError):
        for whole in top_level_code(source) or ():
            for statement in one_by_one(whole):
                calls = any(isinstance(node, ast.Call) for node in top_level(statement))
                is_constant = isinstance(statement, ast.Assign | ast.AnnAssign) and not calls
                is_plain = is_constant or isinstance(statement, _DEFINITIONS)
                names = names_of([statement])
                code = ast.unparse(statement) if is_plain else ""
                yield from ((name, code) for name in names.defined)
                yield from ((name, "") for name in names.changed - names.defined.keys())


def _copies(
    missing: set[str], later: dict[str, str], known: dict[str, frozenset[str]]
) -> dict[str, str]:
    """The definitions of some names, and of those that they use in turn, in the order written."""
    wanted = set[str]()
    while missing := (missing & later.keys()) - known.keys() - wanted:
        wanted |= missing
        missing = {used for name in missing for used in names_in(later[name]).used}
    return {name: code for name, code in later.items() if name in wanted}
