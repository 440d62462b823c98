"""Put values, rows and inputs into a few words."""

import textwrap
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from cvteach.checks.engine.exercise import Inputs

ITEMS_SHOWN = 12
INLINE_CHARACTERS = 90


def show(value: Any, depth: int = 4) -> str:
    """A short form of any value, without numpy's type names.

    >>> show((np.arange(3), np.float64(1 / 3)))
    '([0, 1, 2], 0.3333333)'
    """
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return f"{value:.7g}"
    if not isinstance(value, Mapping | list | tuple):
        return textwrap.shorten(repr(value)[:1000], 120, placeholder="…")
    if depth == 0:
        return "…"
    if isinstance(value, Mapping):
        brackets, items = "{}", (f"{show(k)}: {show(v, depth - 1)}" for k, v in value.items())
    else:
        brackets = "()" if isinstance(value, tuple) else "[]"
        items = (show(item, depth - 1) for item in value)
    more = f", … ({len(value)} in all)" if len(value) > ITEMS_SHOWN else ""
    return brackets[0] + ", ".join(islice(items, ITEMS_SHOWN)) + more + brackets[1]


def listed(items: Iterable[object]) -> str:
    """Items as a reader would say them.

    >>> listed([1, 2, 3])
    '1, 2 and 3'
    """
    words = [str(item) for item in items]
    if len(words) > 7:
        words[5:] = [f"{len(words) - 5} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def rows(indices: Iterable[int]) -> str:
    """Name some rows.

    >>> rows([6]), rows({3, 1})
    ('row 6', 'rows 1 and 3')
    """
    ordered = sorted({int(index) for index in indices})
    if not ordered:
        return "no rows"
    return ("row " if len(ordered) == 1 else "rows ") + listed(ordered)


def rows_are(indices: Iterable[int]) -> str:
    """`rows` with its verb: "row 6 is", "rows 1 and 3 are"."""
    named = rows(indices)
    return named + (" is" if named.startswith("row ") else " are")


def situated(problem: str, inputs: Inputs) -> tuple[str, str]:
    """The problem as a sentence that starts from its input, and the input if too long for that."""
    data = {
        name: show(value)
        for name, value in inputs.items()
        if not callable(value) and not isinstance(value, np.random.Generator)
    }
    if not data:
        return problem[:1].upper() + problem[1:], ""
    pairs = [f"{name}={value}" for name, value in data.items()]
    if sum(map(len, pairs)) <= INLINE_CHARACTERS:
        return f"With {listed(pairs)}, {problem}", ""
    block = "\n".join(f"    {name} = {value}" for name, value in data.items())
    return f"On the input below, {problem}", block
