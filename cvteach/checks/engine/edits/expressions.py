"""Edits that rewrite one expression."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from typing import Any

from cvteach.checks.engine import slips
from cvteach.checks.engine.edits.code import Listing, Splice, is_set
from cvteach.checks.engine.exercise import Mistake

STEPS = {
    replace(slips.STEP_MISSING, advice=f"{slips.STEP_MISSING.advice} {question}"): step
    for step, question in [
        ("({}) ** 2", "Should it be squared?"),
        ("({})[0]", "Do you need a whole collection, or one item of it?"),
        ("[{}]", "Do you need a single item, or a collection that holds it?"),
        ("len({})", "Do you need a collection, or how many items it has?"),
        ("range({})", "Do you need a count, or the numbers up to it?"),
        ("list({})", "Is it a list? A set or a dict's keys are not."),
        ("np.array({})", "Is it an array?"),
        ("any({})", "Do you need several truth values, or one?"),
        ("np.mean({})", "Do you need several numbers, or one that sums them up?"),
        ("np.sort({})", "Should it be in order?"),
        ("np.unique({})", "Should it be without repeats?"),
        ("np.flatnonzero({})", "Do you need a mask, or row numbers?"),
        ("np.concatenate({})", "Do you need several pieces, or one flat array?"),
        ("({}).items()", "Do you need a dict's keys alone, or its values too?"),
    ]
}


def other_variables(code: Listing) -> Iterator[tuple[Mistake, Splice]]:
    """Put one variable for another: first those never read, then those used in like ways."""
    pairs = re.finditer(r"(?<=\()(\w+), (\w+)(?=[,)])", code.text)  # such as `X, y`
    places = {pair.span(): pair[0] for pair in pairs if code.names >= set(pair.groups())}
    for span, text in product(list(places)[1:], sorted(set(places.values()))):
        yield slips.VARIABLE, Splice(*span, text)
    roles, reads = defaultdict(set), []
    for parent in ast.walk(code.function):
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.Name) and node.id in code.names:
                roles[node.id].add((type(parent), type(node.ctx), getattr(parent, "attr", "")))
                reads += [node] if isinstance(parent, ast.AugAssign) or not is_set(node) else []
    unread = code.names - {node.id for node in reads}

    def likeness(old: str, new: str) -> float:
        return (new in unread) + len(roles[old] & roles[new]) / len(roles[old] | roles[new])

    others = [(node, name) for node in reads for name in sorted(code.names - {node.id})]
    for node, name in sorted(others, key=lambda other: -likeness(other[0].id, other[1])):
        yield slips.VARIABLE, code.put(node, name)
    for divisor in re.finditer(r"(?<= / )\w+\b(?![.([])", code.text):
        for name in sorted(code.names):
            yield slips.VARIABLE, Splice(*divisor.span(), f"len({name})")


def rewritten(code: Listing) -> Iterator[tuple[Mistake, Splice]]:
    nodes = [node for statement in code.function.body for node in ast.walk(statement)]
    names = code.names
    lookups = [node for node in nodes if isinstance(node, ast.Subscript)]
    indices = {ast.unparse(node.slice) for node in lookups if isinstance(node.slice, ast.Name)}
    counters = set(re.findall(r"for (\w+) in range", code.text))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    for node in sorted(nodes, key=lambda each: not isinstance(each, ast.Constant)):
        if isinstance(node, ast.Name) and node.id in indices and not is_set(node):
            for lookup in (each for each in lookups if ast.unparse(each.slice) == node.id):
                yield slips.POSITION, code.put(node, ast.unparse(lookup))
        if isinstance(node, ast.Name) and node.id in names:
            for index in sorted((indices | counters) - {node.id}):
                yield slips.NOT_INDEXED, code.put(node, f"{node.id}[{index}]")
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            yield from ((slips.FIXED_NUMBER, code.put(node, name)) for name in sorted(names))
        is_foreign = not isinstance(node, ast.expr) or getattr(node, "id", "") not in {"", *names}
        if (
            node not in called
            and not is_foreign
            and (isinstance(node, ast.Tuple) or not is_set(node))
        ):
            yield from ((slip, code.put(node, text)) for slip, text in _rewritings(node))


def _rewritings(node: Any) -> Iterator[tuple[Mistake, str]]:
    """What else one expression might have been meant to be."""
    text = ast.unparse(node)
    yield from ((slips.SWAPPED, swapped) for swapped in _swaps(node))
    yield from _as_collections(node)
    yield from ((slips.EXTRA_STEP, f"({ast.unparse(part)})") for part in _parts(node) if part)
    yield from ((slips.BRACKETS, f"({ast.unparse(new)})") for new in _regrouped(node))
    match node:
        case ast.Constant(int(value)):
            yield from ((slips.OFF_BY_ONE, f"({value + step})") for step in (1, -1))
        case ast.BinOp(left, op, right):
            yield slips.SWAPPED, f"({ast.unparse(ast.BinOp(right, op, left))})"
        case ast.Dict(keys, values):
            yield slips.SWAPPED, ast.unparse(ast.Dict(keys[::-1], values[::-1]))
        case ast.Compare():
            yield slips.LOGIC, f"(not {text})"
    if isinstance(node, ast.Name | ast.Subscript | ast.Call | ast.BinOp):
        # `| 0` fails on all but whole numbers. A 1 added to another only makes up for some slip.
        yield from ((slips.OFF_BY_ONE, f"((({text}) | 0) {sign} 1)") for sign in "+-")
        yield from ((slip, f"({step.format(text)})") for slip, step in STEPS.items())
    if isinstance(node, ast.Name):
        yield slips.NOT_COPIED, f"{text}.copy()"
        yield slips.LOGIC, f"(~{text})"


def _parts(node: ast.AST) -> list[Any]:
    """What may be left of an expression when its last operation is taken away."""
    match node:
        case ast.BinOp(_, ast.Add() | ast.Sub(), ast.Constant(1)):  # better named as one out
            return []
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.BoolOp(_, values):
            return values
        case ast.Subscript(value) | ast.Attribute(value, "T"):
            return [value]
        case ast.Call(func, args):
            return [*args[:1], getattr(func, "value", None if args else func)]
    return []


def _as_collections(node: ast.AST) -> Iterator[tuple[Mistake, str]]:
    match node:
        case ast.BinOp(left, ast.Add(), right):
            yield slips.ADDED_FOR_JOINED, f"np.r_[{ast.unparse(left)}, {ast.unparse(right)}]"
        case ast.Call(func, [only], []):
            yield slips.STAR_MISSING, f"{ast.unparse(func)}(*({ast.unparse(only)}))"


def _swaps(node: Any) -> Iterator[str]:
    items = node.args if isinstance(node, ast.Call) else getattr(node, "elts", [])
    for a, b in combinations(range(len(items)), 2):
        items[a], items[b] = items[b], items[a]
        swapped = ast.unparse(node)
        items[a], items[b] = items[b], items[a]
        yield swapped


def _regrouped(node: ast.AST) -> Iterator[ast.expr]:
    """The same terms with one pair of brackets moved, be it a call's."""
    match node:
        case ast.BinOp(left, op, right):
            if isinstance(left, ast.BinOp):
                yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
            if isinstance(right, ast.BinOp):
                yield ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
            if isinstance(left, ast.Subscript):
                yield ast.Subscript(left.value, ast.BinOp(left.slice, op, right))
            if isinstance(left, ast.Call) and len(left.args) == 1 and not _is_length(left):
                yield ast.Call(left.func, [ast.BinOp(left.args[0], op, right)], left.keywords)
            if isinstance(right, ast.Call) and len(right.args) == 1:
                yield ast.Call(right.func, [ast.BinOp(left, op, right.args[0])], right.keywords)
            if (text := ast.unparse(node)).startswith("-"):
                yield ast.UnaryOp(ast.USub(), ast.parse(text[1:], mode="eval").body)
        case ast.Call(func, [ast.BinOp(left, op, right)], keywords):
            yield ast.BinOp(ast.Call(func, [left], keywords), op, right)
            yield ast.BinOp(left, op, ast.Call(func, [right], keywords))


def _is_length(call: ast.Call) -> bool:
    """A term moved into `len` is only thrown away."""
    return getattr(call.func, "id", "") == "len"
