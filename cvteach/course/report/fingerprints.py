"""Reduce an answer to what copying keeps: the structure of code, and the wording of prose."""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from cvteach.sandbox.source import parse

LONGEST = 20_000
"""Characters of an answer that are compared."""
# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+")
_BUILT_IN = frozenset(dir(builtins))
_DECORATION = ("ctx", "annotation", "returns")


@lru_cache(maxsize=256)
def fingerprints(answer: str, prose: bool) -> tuple[int, ...]:
    """A number for each run of three words, or of four nodes within one statement.

    Names, comments, layout and the order of statements make no difference.

    >>> before = fingerprints("total = sum(x * x for x in row)", prose=False)
    >>> before == fingerprints("t=sum(v*v for v in r)  # mine", prose=False)
    True
    """
    answer = answer[:LONGEST]
    runs: Iterator[tuple[str, ...]]
    if not prose and (module := parse(answer)):
        runs = (run for each in _statements(module) for run in _runs(list(_shape(each)), 4))
    else:
        runs = _runs(_WORD.findall(answer.casefold()), 3)
    return tuple(dict.fromkeys(map(hash, runs)))


def _runs(items: Sequence[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(items[start:] for start in range(length)), strict=False)


def _statements(module: list[ast.stmt]) -> Iterator[ast.AST]:
    waiting: list[ast.AST] = [*module]
    for statement in waiting:
        yield statement
        for block in ("body", "orelse", "handlers", "finalbody", "cases"):
            waiting += getattr(statement, block, ())


def _shape(statement: ast.AST) -> Iterator[str]:
    """A statement's nodes from the top down, without the statements inside it."""
    waiting = [statement]
    while waiting:
        node = waiting.pop()
        yield _label(node)
        for field in reversed(node._fields):
            if field not in _DECORATION:
                value = getattr(node, field, None)
                for child in reversed(value) if isinstance(value, list) else (value,):
                    if isinstance(child, ast.AST) and not isinstance(child, ast.stmt):
                        waiting.append(child)


def _label(node: ast.AST) -> str:
    """What a node does. Of names, only those that a student cannot choose are kept."""
    match node:
        case ast.Name(id=name) if name in _BUILT_IN:
            return name
        case ast.Attribute(attr=name):
            return name
        case ast.Constant(value=int() | float() as value):
            return str(hash(value))
    return type(node).__name__
