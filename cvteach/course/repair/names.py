"""Which names a cell's code defines and uses, found without running it."""

import ast
import builtins
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from textwrap import dedent

from cvteach.course.common.assignment import Master

EVERYTHING = "*"
# IPython's own translation takes time that grows with the square of a cell's magics.
_BEFORE_CODE = re.compile(r"^(?:>>> ?|\.\.\. |%time +)", re.MULTILINE)
_MAGIC = re.compile(r"^([ \t]*)(?:(?:\w+[ \t]*=[ \t]*)?[%!?](?!=).*|[\w.]+\?+$)", re.MULTILINE)
_NOT_RUN_HERE = re.compile(r"\s*%%(?!(time|capture|prun)\b)")
_DEFINITION = re.compile(r"^(?:async def|def|class)[ \t]+(\w+)", re.MULTILINE)
_NAMED = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*_NAMED, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(frozen=True)
class Names:
    """What a cell does with names.

    `defined` maps each name that it binds to a hash of the code that does so, free of layout and
    comments. `functions` are those that are functions or classes, and `hollow` the functions that
    do nothing. `changed` adds to `defined` the names whose objects it may alter in place.
    `used` are those that it reads, built-ins and its functions' own variables aside.
    """

    defined: Mapping[str, int]
    functions: frozenset[str]
    hollow: frozenset[str]
    changed: frozenset[str]
    used: frozenset[str]


@lru_cache(maxsize=512)
def names_in(source: str) -> Names:
    """The names in a cell. One that does not parse still defines what it has a `def` for.

    >>> names = names_in("%time pass\\nrows.append(1)\\ndef f(): return g")
    >>> sorted(names.defined), sorted(names.changed), sorted(names.used)
    (['f'], ['f', 'rows'], ['g', 'rows'])
    """
    if _NOT_RUN_HERE.match(source):
        source = ""
    with suppress(RecursionError):
        if module := parse(source):
            return _names(module)
    found = frozenset(_DEFINITION.findall(source))
    return Names(dict.fromkeys(found, hash(source)), found, frozenset(), found, frozenset())


def parse(source: str) -> ast.Module | None:
    """A cell's code without its magics and shell escapes, or None if it does not parse."""
    for text in (source, _MAGIC.sub(r"\1pass", _BEFORE_CODE.sub("", dedent(source)))):
        with (
            suppress(SyntaxError, ValueError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            return ast.parse(text)
    return None


@cache
def targets(master: Master) -> dict[int, frozenset[str]]:
    """For each code answer, by position, the names that it must define for later cells."""
    found, needed = {}, set[str]()
    for index, part in reversed(list(enumerate(master.parts))):
        if part.kind != "code":
            continue
        names = names_in(part.solution)
        if part.is_answer:
            given = names_in(part.released).defined
            written = {name for name, code in names.defined.items() if code != given.get(name)}
            found[index] = frozenset(written & (needed | names.functions))
        needed |= names.used - set(names.defined)
    return dict(sorted(found.items()))


def _names(module: ast.Module) -> Names:
    defined, changed, used = dict[str, int](), set[str](), set[str]()
    for statement in module.body:
        nodes, code = list(_top_level(statement)), ast.dump(statement)
        for name in {name for node in nodes for name in _bound(node)}:
            defined[name] = hash((defined.get(name, 0), code))
        changed.update(name for node in nodes for name in _altered(node))
        used.update(name for node in nodes for name in _read(node))
    functions = {node.name: node for node in module.body if isinstance(node, _NAMED)}
    return Names(
        defined=defined,
        functions=frozenset(functions),
        hollow=frozenset(name for name in functions if all(map(_is_idle, functions[name].body))),
        changed=frozenset(changed | set(defined)),
        used=frozenset(used - set(vars(builtins))),
    )


def _is_idle(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant)
    return isinstance(statement, ast.Pass | ast.Raise)


def _top_level(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, _SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from _top_level(child)


def _bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, _NAMED):
        yield node.name
    elif isinstance(node, ast.arg):
        yield node.arg
    elif isinstance(node, ast.alias):
        yield (node.asname or node.name).partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id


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
    mentioned = {each.id for each in inside if isinstance(each, ast.Name)}
    return mentioned.difference(*map(_bound, inside))
