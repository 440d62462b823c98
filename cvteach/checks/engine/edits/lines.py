"""Edits that move, add or delete a line, or rename what it sets."""

import ast
from itertools import pairwise, permutations
from typing import Any

from cvteach.checks.engine import slips
from cvteach.checks.engine.common_mistakes import BEST_ERROR_STALE
from cvteach.checks.engine.edits.code import Listing, Splices, is_set, statements

_LOOPS = (ast.For, ast.While)


def _blocks(code: Listing) -> list[list[Any]]:
    found = statements(code.function)
    return [getattr(parent, part, []) for parent in found for part in ("body", "orelse")]


def moved_within(code: Listing) -> Splices:
    """Delete a statement, or move it past its neighbour or into a loop or `if` beside it."""
    for block in _blocks(code):
        yield from ((slips.EXTRA_LINE, [code.put(each, "pass")]) for each in block)
        for first, second in pairwise(block):
            yield slips.LINE_ORDER, code.move(first, second.end_lineno, first)
            if isinstance(first, ast.If) and not isinstance(second, ast.Return):
                yield slips.OUTSIDE_IF, code.move(second, first.body[-1].end_lineno, first.body[0])
        for loop, other in permutations(block, 2):
            if isinstance(loop, _LOOPS) and not isinstance(other, ast.Return):
                line = loop.lineno if other.lineno < loop.lineno else loop.body[-1].end_lineno
                yield slips.OUTSIDE_LOOP, code.move(other, line, loop.body[0])


def moved_out(code: Listing) -> Splices:
    for parent in statements(code.function):
        for each in statements(parent)[1:]:
            if isinstance(parent, ast.If):
                yield slips.INSIDE_IF, code.move(each, parent.end_lineno, parent)
            elif isinstance(parent, _LOOPS) and isinstance(each, ast.Return):
                yield slips.RETURN_IN_LOOP, code.move(each, parent.end_lineno, parent)
            elif isinstance(parent, _LOOPS):
                yield slips.INSIDE_LOOP, code.move(each, parent.lineno - 1, parent)
                yield slips.INSIDE_LOOP, code.move(each, parent.end_lineno, parent)


def renamed(code: Listing) -> Splices:
    """Give new names to what a loop or an assignment sets, for as long as that is in use."""

    def uses(*trees: ast.AST) -> list[ast.Name]:
        return [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)]

    for block in _blocks(code):
        for place, each in enumerate(block):
            if isinstance(each, ast.For):
                targets, reach = uses(each.target), each.body
            elif isinstance(each, ast.Assign):
                targets, reach = uses(*each.targets), block[place + 1 :]
            else:
                continue
            names = {node.id for node in targets if is_set(node)}
            reached = [node for node in targets + uses(*reach) if node.id in names]
            yield slips.NAME_REUSED, [code.put(node, f"{node.id}_new") for node in reached]


def bests_updated(code: Listing) -> Splices:
    """Under `if error < best:`, add `best = error`."""
    for each in statements(code.function):
        match each:
            case ast.If(ast.Compare(left, [_], [right]), [first, *_] as body):
                for best, value in permutations((left, right)):
                    if isinstance(best, ast.Name):
                        update = ast.parse(f"{best.id} = {ast.unparse(value)}").body[0]
                        test = code.put(each.test, ast.unparse(each.test))  # the line to show
                        yield BEST_ERROR_STALE, [test, code.add(update, body[-1].end_lineno, first)]


def exits(code: Listing) -> Splices:
    """In a loop, end an `if` with `break`, or put `continue` or `break` for a `return`."""
    loops = [each for each in statements(code.function) if isinstance(each, _LOOPS)]
    for each in (inner for loop in loops for inner in statements(loop)):
        if isinstance(each, ast.Return):
            yield from ((slips.LOOP_EXIT, [code.put(each, word)]) for word in ("continue", "break"))
        elif isinstance(each, ast.If):
            last = each.body[-1]
            shown = code.put(last, code.text[slice(*code.span(last))])
            yield slips.LOOP_EXIT, [shown, code.add(ast.Break(), last.end_lineno, last)]
