"""Find the cells of a built-in lesson that only demonstrate, and that a submission can do without.

A demonstration is an ordinary cell of code that is word for word as cvteach ships it, so it is
known to leave nothing behind but variables. It runs if later code can reach any that it can.
"""

import ast
import dis
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from cvteach.checks.engine.notebooks import shipped
from cvteach.course.common.assignment import Assignment, Master, Part
from cvteach.course.repair import Placed
from cvteach.course.repair.read import tidy
from cvteach.sandbox.names import EVERYTHING, Names, names_in, names_of, reachable
from cvteach.sandbox.source import parse

# Ways to a variable that do not spell its name. Every magic is a call of `get_ipython`.
_INDIRECT = re.compile(r"eval|exec|globals|locals|vars|dir|get_ipython|In|Out|_+|_i+\d*|_\d+")
_INTROSPECTS = re.compile(
    r"import __main__|from __main__|__globals__|__builtins__|__import__|_getframe"
    r"|\.modules|\.(eval|query)\(|\b(builtins|inspect|gc|importlib|IPython|pickle)\b"
)


def demonstrations(assignment: Assignment) -> frozenset[Part]:
    """The instructor's cells that may be left out."""
    masters = () if assignment.runs_all else assignment.masters
    return frozenset(part for master in masters for part in _as_shipped(master))


@lru_cache(maxsize=16)
def _as_shipped(master: Master) -> list[Part]:
    path = shipped("solutions") / master.name / f"{master.name}.ipynb"
    cells = json.loads(path.read_bytes())["cells"] if path.is_file() else []
    texts = {tidy("".join(cell["source"])) for cell in cells if cell["cell_type"] == "code"}
    ordinary = (part for part in master.parts if part.kind == "code" and not part.grade_id)
    return [part for part in ordinary if tidy(part.solution) in texts]


def not_needed(cells: Sequence[Placed], optional: frozenset[Part]) -> frozenset[Placed]:
    """Of a notebook's cells of code, the untouched `optional` ones that no other depends on."""
    if not optional:
        return frozenset()
    statements = [each for cell in cells for each in _statements(cell.source)]
    variables = {name for each in statements for name in each.variables}
    own = variables.union(*(each.names.functions for each in statements))
    leads_to = defaultdict[str, set[str]](set)
    for each in statements:
        # `cv.plot(curve)` does not put the curve into `cv`.
        for name in (each.names.changed & own).union(each.names.defined):
            leads_to[name] |= each.reads
    wanted, spare = set[str](), set[Placed]()
    for cell in reversed(cells):
        reads = (name for each in _statements(cell.source) for name in each.reads)
        reached = reachable(reads, leads_to)
        touched = {EVERYTHING, *cell.names.defined, *(reached & variables)}
        if cell.part in optional and not cell.is_theirs and not touched & wanted:
            spare.add(cell)
        else:
            wanted |= reached
    return frozenset(spare)


class _Statement(NamedTuple):
    """`variables` are the names that it gives to anything but an import or a function."""

    names: Names
    variables: frozenset[str]
    reads: frozenset[str]


@lru_cache(maxsize=512)
def _statements(source: str) -> list[_Statement]:
    try:
        nodes, introspects = parse(source) or [], bool(_INTROSPECTS.search(source))
        names = [names_in(source)] if len(nodes) == 1 else [names_of([node]) for node in nodes]
        return [_statement(*each, introspects) for each in zip(nodes, names, strict=True)]
    except (SyntaxError, RecursionError, ValueError):  # The statements above the fault still run.
        return [_Statement(names_of([]), frozenset(), frozenset({EVERYTHING}))]


def _statement(node: ast.stmt, names: Names, introspects: bool) -> _Statement:
    """`Names.used` may miss a name that is a function's own too. The compiler misses none."""
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with warnings.catch_warnings(action="ignore"):
        reads = set(_globals_in(compile(ast.Module([node], []), "", "exec", flags)))
    if introspects or any(map(_INDIRECT.fullmatch, reads)):
        reads.add(EVERYTHING)
    variables = () if isinstance(node, ast.Import | ast.ImportFrom) else names.defined
    return _Statement(names, frozenset(variables) - names.functions, frozenset(reads))


def _globals_in(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL", "DELETE_NAME", "DELETE_GLOBAL"):
            yield step.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_in(constant)
