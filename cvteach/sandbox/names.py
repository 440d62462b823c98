"""Which names a cell's code defines and uses, found without running it."""

import ast
import builtins
import copy
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from cvteach.sandbox.source import parse

EVERYTHING = "*"
_DEFINITION = re.compile(r"^(?:async def|def|class)[ \t]+(\w+)", re.MULTILINE)
_NAMED = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*_NAMED, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(frozen=True)
class Names:
    """What a cell does with names.

    `defined` maps each name that it binds to a hash of the code that does so, free of layout and
    comments. `functions` are those that are functions or classes, and `hollow` the functions that
    do nothing. `changed` adds to `defined` the names whose objects it may alter in place.
    `used` are those that it reads, built-ins and its functions' own variables aside, and
    `used_at_once` those of them that it reads outside the functions that it defines.
    """

    defined: Mapping[str, int]
    functions: frozenset[str]
    hollow: frozenset[str]
    changed: frozenset[str]
    used: frozenset[str]
    used_at_once: frozenset[str] = frozenset()


@lru_cache(maxsize=512)
def names_in(source: str) -> Names:
    """The names in a cell. One that does not parse still defines what it has a `def` for.

    >>> names = names_in("%time pass\\nrows.append(1)\\ndef f(): return g")
    >>> sorted(names.defined), sorted(names.changed), sorted(names.used)
    (['f'], ['f', 'rows'], ['g', 'rows'])
    """
    with suppress(RecursionError):
        if (statements := top_level_code(source)) is not None:
            return names_of(statements)
    found = frozenset(_DEFINITION.findall(source))
    return Names(dict.fromkeys(found, hash(source)), found, frozenset(), found, frozenset())


def top_level_code(source: str) -> list[ast.stmt] | None:
    """A cell's statements, with those inside `%time` and its like. None if it does not parse."""
    if (statements := parse(source)) is None:
        return None
    return [each for statement in statements for each in unwrapped(statement)]


def names_of(statements: Sequence[ast.stmt]) -> Names:
    """The names in some top-level statements."""
    defined, changed, used, at_once = dict[str, int](), set[str](), set[str](), set[str]()
    for statement in statements:
        nodes = list(top_level(statement))
        bound = set(filter(None, map(_bound, nodes)))
        code = ast.dump(statement) if bound else None
        for name in bound:
            defined[name] = hash((defined.get(name, 0), code))
        changed.update(name for node in nodes for name in _altered(node))
        read = {name for node in nodes for name in _read(node)}
        used |= read
        at_once |= set() if isinstance(statement, _NAMED) else read
    functions = {node.name: node for node in statements if isinstance(node, _NAMED)}
    return Names(
        defined=defined,
        functions=frozenset(functions),
        hollow=frozenset(name for name in functions if all(map(_is_idle, functions[name].body))),
        changed=frozenset(changed | set(defined)),
        used=frozenset(used - set(vars(builtins))),
        used_at_once=frozenset(at_once - set(vars(builtins))),
    )


def reachable(names: Iterable[str], leads_to: Mapping[str, Iterable[str]]) -> set[str]:
    """Some names, and all that they lead to in any number of steps."""
    found, new = set[str](), set(names)
    while new:
        found |= new
        new = {each for name in new for each in leads_to.get(name, ())} - found
    return found


def one_by_one(statement: ast.stmt) -> Iterator[ast.stmt]:
    """An import as one statement for each of its names. Any other statement stays whole."""
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        yield statement
        return
    for name in statement.names:
        only = copy.copy(statement)
        only.names = [name]
        yield only


def is_deliberate(statement: ast.stmt) -> bool:
    """Whether a statement holds a `raise` or `assert`, and so may be meant to end its cell."""
    return any(isinstance(node, ast.Raise | ast.Assert) for node in top_level(statement))


def unwrapped(statement: ast.stmt) -> list[ast.stmt]:
    """The statements that `%time` or its like would run, or else the statement itself."""
    match statement:
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_line_magic" | "run_cell_magic"),
                [ast.Constant("time" | "capture" | "prun"), *_, ast.Constant(str(code))],
            )
        ):
            return top_level_code(code) or []
    return [statement]


def _is_idle(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant)
    return isinstance(statement, ast.Pass | ast.Raise)


def top_level(node: ast.AST) -> Iterator[ast.AST]:
    """A node and all within it that runs at once, in the notebook's own scope."""
    yield node
    if not isinstance(node, _SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from top_level(child)


def _bound(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id if isinstance(node.ctx, ast.Store) else None
    if isinstance(node, ast.alias):
        return (node.asname or node.name).partition(".")[0]
    if isinstance(node, ast.arg):
        return node.arg
    return node.name if isinstance(node, _NAMED) else None


def _altered(node: ast.AST) -> Iterator[str]:
    match node:
        case (
            ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
            | ast.Attribute(ast.Name(name), ctx=ast.Store())
            | ast.Subscript(ast.Name(name), ctx=ast.Store())
        ):
            yield name


def _read(node: ast.AST) -> set[str]:
    inside = list(ast.walk(node)) if isinstance(node, _SCOPES) else [node]
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        return {node.target.id}
    mentioned = {each.id for each in inside if isinstance(each, ast.Name)}
    return mentioned.difference(map(_bound, inside))
