"""Read cells without running them: what they import, and where a test's hidden part begins."""

import ast
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from cvteach.sandbox.jobs import ASK_JUDGE, Cell
from cvteach.sandbox.protocol import CellPart

_IMPORT = re.compile(r"^[ \t]*((?:from[ \t]+[\w.]+[ \t]+)?import[ \t]+(?:\([^)]*\)|.*))", re.M)
_MOST_TRANSLATION = 2_000_000
"""IPython reads a cell again for each magic in it, so this bounds its length times their number."""


def parse(source: str) -> list[ast.stmt] | None:
    """The top-level statements of a cell, as IPython reads it, or None if it does not parse.

    >>> [ast.unparse(each) for each in parse("!ls\\nx = 1")]
    ["get_ipython().system('ls')", 'x = 1']
    """
    with (
        suppress(SyntaxError, ValueError, RuntimeError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        with suppress(SyntaxError):
            return ast.parse(source).body
        if len(source) * sum(map(source.count, "%!?")) <= _MOST_TRANSLATION:
            # IPython is slow to import, and needed only for magics and shell escapes.
            from IPython.core.inputtransformer2 import TransformerManager

            return ast.parse(TransformerManager().transform_cell(source)).body
    return None


def imported_modules(sources: Iterable[str]) -> list[str]:
    """The modules that cells may import, for `preload`. A name that is no module does no harm.

    >>> imported_modules(["%matplotlib inline\\nimport numpy as np", "from scipy import stats"])
    ['numpy', 'scipy', 'scipy.stats']
    """
    names = set()
    for found in _IMPORT.findall("\n".join(sources)):
        for node in parse(found) or []:
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return sorted(names)


def parts_of(cell: Cell) -> tuple[CellPart, ...]:
    """The cell whole, or its visible and hidden parts, which in turn do what the whole does."""
    whole = CellPart(cell.source, cell.is_test, goes_on=cell.goes_on)
    parts = (whole,) if cell.hidden_from is None else _split(cell.source, cell.hidden_from)
    return tuple(replace(part, imports=cell.imports) for part in parts)


def hides_released_code(cell: Cell) -> bool:
    """Whether lines that the student has run only in the hidden part, being in or below it."""
    first = parts_of(cell)[0]
    visible = "" if first.hidden else first.source
    return len(parse(cell.released) or ()) > len(parse(visible) or ())


def checks_in(source: str) -> list[int]:
    """The numbers of the checks that a test asks the judge for."""
    return [int(number) for number in re.findall(rf"{ASK_JUDGE}\((\d+)", source)]


@lru_cache(maxsize=1024)
def only_checks(source: str) -> bool:
    """Whether a test does nothing but ask the judge.

    >>> only_checks("__judge__(0, f)"), only_checks("rows = [1]\\n__judge__(0, f)")
    (True, False)
    """
    statements = parse(source) if ASK_JUDGE in source else None
    return bool(statements and all(ast.unparse(s).startswith(ASK_JUDGE) for s in statements))


@lru_cache(maxsize=1024)
def _split(source: str, hidden_from: int) -> tuple[CellPart, ...]:
    """Cut between top-level statements: one that holds a hidden line is hidden whole."""
    lines = source.split("\n")
    if not source.lstrip().startswith("%%") and parse(source):
        for cut in range(hidden_from, 0, -1):
            visible, hidden = "\n".join(lines[:cut]), "\n".join(lines[cut:])
            if not parse(visible) or not _starts_a_statement(hidden):
                continue
            if not parse(hidden):
                return (CellPart(visible, is_test=True),)
            return CellPart(visible, True, shows_value=False), CellPart(hidden, True, hidden=True)
    return (CellPart(source, is_test=True, hidden=True),)


def _starts_a_statement(source: str) -> bool:
    # IPython forgives an indent on a cell's first line, which here means the middle of a block.
    return parse("pass\n" + source) is not None
