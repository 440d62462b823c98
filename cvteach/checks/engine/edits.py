"""Every small edit of a function's source, each with the slip that it would undo.

The source is first put in `ast.unparse`'s standard form, with one statement on a line and one
space round an operator, so that most edits are plain replacements of text.
"""

import ast
import re
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, combinations, pairwise, permutations, product
from typing import Any, NamedTuple

from cvteach.checks.engine import slips
from cvteach.checks.engine.exercise import Mistake


@dataclass(frozen=True)
class Edit:
    """`source` is the whole edited function, and `lines` the original's lines that it changes."""

    slip: Mistake
    source: str
    lines: tuple[int, ...]


class _Change(NamedTuple):
    start: int
    end: int
    text: str


_Changes = Iterator[tuple[Mistake, list[_Change]]]

# Words and signs that are taken for one another.
_CONFUSED: list[tuple[Any, ...]] = [
    (slips.BOUNDARY, [" < ", " <= "], [" > ", " >= "]),
    (slips.COMPARISON, [" < ", " > ", " <= ", " >= ", " == ", " != "], [" is ", " == "]),
    (slips.LOGIC, [" and ", " or "], [" & ", " | "], ["True", "False"], ["any", "all"]),
    (slips.LOOP_EXIT, ["break", "continue"]),
    (slips.BRANCHES, ["if", "elif"]),
    (slips.OPERATOR, [" + ", " - ", " * ", " / "], [" / ", " // ", " % "], [" * 2", " ** 2"]),
    (slips.RUNNING_TOTAL, [" += ", " -= "]),
    (slips.COMPARISON, [" & ", " == "]),
    (slips.AXIS, ["axis=0", "axis=1"], [".shape[0]", ".shape[1]"]),
    (slips.FUNCTION, ["min", "max", "argmin", "argmax"], ["sum", "mean", "len"], ["std", "var"]),
    (slips.FUNCTION, ["append", "extend"], ["keys", "values", "items"], ["log", "log10"]),
    (slips.FUNCTION, ["mean", "nanmean"], ["sort", "unique"], ["floor", "ceil"]),
    (slips.FUNCTION, ["mean", "max", "min"], ["sort", "argsort"], ["zeros", "ones"]),
    (slips.FUNCTION, ["nanmedian", "nanmean"], ["any", "sum"]),
]
_REPLACED = [
    (slips.MATRIX_PRODUCT, r" \* ", " @ "),
    *((slips.OFF_BY_ONE, r" [+-] 1\b(?!\.)", text) for text in ("", " + 1", " - 1")),
    *((slips.START, r"(?<== )[\d.e+]+$", text) for text in ("float('inf')", "0", "-float('inf')")),
    (slips.FUNCTION, r"(?<![\w.])(np\.)?(min|max|sum|median)\(", "np.mean("),
    (slips.LOGIC, r"\bnot |~", ""),
    (slips.SLICE_SIDE, r"\[([^][:,]+):\]", r"[:\1]"),
    (slips.SLICE_SIDE, r"\[:([^][:,]+)\]", r"[\1:]"),
    (slips.RUNNING_TOTAL, " = ", " += "),
    (slips.RUNNING_TOTAL, r" \+= ", " = "),
    (slips.AXIS, r"(, )?axis=-?\d", ""),
    (slips.RESULT_DROPPED, r"^( +)([\w.]+\((\w+)[,)].*)", r"\1\3 = \2"),
    (slips.RESULT_DROPPED, r"^( +)((\w+)\.\w+\(.*)", r"\1\3 = \2"),
    *(
        (slip, rf"\b{old}\b" if old[0].isalpha() else re.escape(old) + r"(?!1\b(?<=[+-] 1))", new)
        for slip, *groups in _CONFUSED
        for group in groups
        for old, new in permutations(group, 2)
    ),
]
# Edits never to make. numpy unpacks a list that holds itself until memory runs out, and cannot be
# stopped. A power of 1 only hides that the power does not belong.
_BARRED = re.compile(
    r"\b(\w+)(\.(append|extend|insert)\(|\[.*\] = | \+= ).*\b\1\b(?![\[.])|\*\* \(1\)"
)
_COMPARED = r"[\w.]+(\[\w+\])? [=!<>]=? [\w.]+"
_LOOPS = (ast.For, ast.While)
_HAVE_AN_AXIS = re.compile(r"(nan|arg)?(delete|append|concatenate|mean|sum|var|std|min|max)$")
_STEPS = {
    replace(slips.STEP_MISSING, advice=f"{slips.STEP_MISSING.advice} {question}"): step
    for step, question in [
        ("({}) ** 2", "Should it be squared?"),
        ("({})[0]", "Do you need a whole collection, or one item of it?"),
        ("[{}]", "Do you need a single item, or a collection that holds it?"),
        ("len({})", "Do you need a collection, or how many items it has?"),
        ("range({})", "Do you need a count, or the numbers up to it?"),
        ("np.array({})", "Is it an array?"),
        ("any({})", "Do you need several truth values, or one?"),
        ("np.mean({})", "Do you need several numbers, or one that sums them up?"),
        ("np.unique({})", "Should it be in order, and without repeats?"),
        ("np.flatnonzero({})", "Do you need a mask, or row numbers?"),
        ("np.concatenate({})", "Do you need several pieces, or one flat array?"),
        ("({}).items()", "Do you need a dict's keys alone, or its values too?"),
    ]
}


def edits(source: str, wanted: Iterable[Mistake] = slips.IN_ORDER) -> Iterator[Edit]:
    """The edits of one `def`, the likeliest slips first. Some of them do not compile.

    >>> edit = next(edits("def total(rows):\\n    for row in rows:\\n        return row"))
    >>> edit.slip.id, edit.lines
    ('return-inside-loop', (3,))
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            code = _Code(source)
    except (SyntaxError, ValueError, IndexError, RecursionError):  # the text may be anything
        return
    order = {slip.id: place for place, slip in enumerate(wanted)}
    is_full = slips.SWAPPED.id in order  # the edits of expressions are slow to list
    many = (*_of_expressions(code), *_of_variables(code)) if is_full else ()
    small = [pair for pair in (*_of_text(code), *_axes(code), *many) if pair[0].id in order]
    large = (*_moves_outwards(code), *_moves_within_blocks(code), *_renamings(code), *_masks(code))
    found = [*(pair for pair in large if pair[0].id in order), *_alone_and_together(code, small)]
    seen, barred = {code.text}, len(_BARRED.findall(code.text))
    for slip, changes in sorted(found, key=lambda pair: order[pair[0].id]):
        text = code.text
        for start, end, new in sorted(changes, reverse=True):
            text = text[:start] + new + text[end:]
        if text not in seen and len(_BARRED.findall(text)) <= barred:
            seen.add(text)
            edited = changes[:1] if slip in (*slips.OF_PLACE, slips.NAME_REUSED) else changes
            yield Edit(slip, text, tuple(sorted({code.line_at(start) for start, _, _ in edited})))


class _Plainer(ast.NodeTransformer):
    """Drops docstrings, and gives each starting value in `total, found = 0, []` its own line."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        if isinstance(node.value, ast.Constant):
            node.value = ast.Constant(...)
        return node

    def visit_Assign(self, node: ast.Assign) -> list[ast.Assign]:
        match node:
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
                if not any(isinstance(each, ast.Name) for each in ast.walk(node.value)):
                    pairs = zip(names, values, strict=True)
                    return [ast.copy_location(ast.Assign([n], value), node) for n, value in pairs]
        return [node]


class _Code:
    """A function in standard form."""

    def __init__(self, source: str) -> None:
        original: Any = ast.parse(textwrap.dedent(source)).body[0]
        if not isinstance(original, ast.FunctionDef):
            raise ValueError("This is not a function.")
        original.decorator_list = []
        self.text = ast.unparse(_Plainer().visit(original)) + "\n"
        self.function: Any = ast.parse(self.text).body[0]
        self.lines = self.text.splitlines(keepends=True)
        nodes = list(ast.walk(self.function))
        self.names = {node.id for node in nodes if isinstance(node, ast.Name) and _is_set(node)}
        self.names |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        self.starts = [0, *accumulate(map(len, self.lines))]
        pairs = zip(*(_statements(tree) for tree in (self.function, original)), strict=True)
        self._original_lines: dict[int, int] = {new.lineno: old.lineno for new, old in pairs}

    def line_at(self, offset: int) -> int:
        line = self.text.count("\n", 0, offset) + 1
        return self._original_lines[max(known for known in self._original_lines if known <= line)]

    def span(self, node: Any) -> tuple[int, int]:
        def offset(line: int, column: int) -> int:  # `ast` counts columns in bytes
            return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

        return offset(node.lineno, node.col_offset), offset(node.end_lineno, node.end_col_offset)

    def put(self, node: ast.AST, text: str) -> _Change:
        return _Change(*self.span(node), text)

    def move(self, statement: ast.stmt, after_line: Any, beside: ast.stmt) -> list[_Change]:
        text = textwrap.indent(ast.unparse(statement), " " * beside.col_offset) + "\n"
        place = self.starts[after_line]
        return [self.put(statement, "pass"), _Change(place, place, text)]


def _statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def _blocks(code: _Code) -> list[list[Any]]:
    found = _statements(code.function)
    return [getattr(parent, part, []) for parent in found for part in ("body", "orelse")]


def _moves_within_blocks(code: _Code) -> _Changes:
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


def _moves_outwards(code: _Code) -> _Changes:
    for parent in _statements(code.function):
        for each in _statements(parent)[1:]:
            if isinstance(parent, ast.If):
                yield slips.INSIDE_IF, code.move(each, parent.end_lineno, parent)
            elif isinstance(parent, _LOOPS) and isinstance(each, ast.Return):
                yield slips.RETURN_IN_LOOP, code.move(each, parent.end_lineno, parent)
            elif isinstance(parent, _LOOPS):
                yield slips.INSIDE_LOOP, code.move(each, parent.lineno - 1, parent)
                yield slips.INSIDE_LOOP, code.move(each, parent.end_lineno, parent)


def _renamings(code: _Code) -> _Changes:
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
            names = {node.id for node in targets if _is_set(node)}
            renamed = [node for node in targets + uses(*reach) if node.id in names]
            yield slips.NAME_REUSED, [code.put(node, f"{node.id}_new") for node in renamed]


def _masks(code: _Code) -> _Changes:
    """Bracket all comparisons beside `&` or `|`, or make masks of one name, or after each `~`."""
    bare = re.finditer(rf"(?<=[&|] ){_COMPARED}|{_COMPARED}(?= [&|])", code.text)
    yield slips.BRACKETS, [_Change(*each.span(), f"({each[0]})") for each in bare]
    changes = defaultdict(list)
    for use in re.finditer(r"(~|(?<=\[)1 - |(?<=\[))([^\W\d]\w*)(?=[],)\n ])", code.text):
        change = _Change(*use.span(), f"({use[2]} == {0 if use[1] else 1})")
        for group in (use[2], "~") if use[1] == "~" else (use[2],):
            changes[group].append(change)
    yield from ((slips.NUMBERS_AS_MASK, each) for each in changes.values())


def _of_text(code: _Code) -> Iterator[tuple[Mistake, _Change]]:
    for slip, pattern, text in _REPLACED:
        for match in re.compile(pattern, re.MULTILINE).finditer(code.text, code.starts[1]):
            yield slip, _Change(*match.span(), match.expand(text))


def _axes(code: _Code) -> Iterator[tuple[Mistake, _Change]]:
    for node in ast.walk(code.function):
        if isinstance(node, ast.Call) and _HAVE_AN_AXIS.search(ast.unparse(node.func)):
            end, comma = code.span(node)[1] - 1, ", " if node.args or node.keywords else ""
            for axis in (0, 1):
                yield slips.AXIS_MISSING, _Change(end, end, f"{comma}axis={axis}")


def _of_variables(code: _Code) -> Iterator[tuple[Mistake, _Change]]:
    """Put one variable for another: first those never read, then those used in like ways."""
    pairs = re.finditer(r"(?<=\()(\w+), (\w+)(?=[,)])", code.text)  # such as `X, y`
    places = {pair.span(): pair[0] for pair in pairs if code.names >= set(pair.groups())}
    for span, text in product(list(places)[1:], sorted(set(places.values()))):
        yield slips.VARIABLE, _Change(*span, text)
    roles, reads = defaultdict(set), []
    for parent in ast.walk(code.function):
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.Name) and node.id in code.names:
                roles[node.id].add((type(parent), type(node.ctx), getattr(parent, "attr", "")))
                reads += [node] if isinstance(parent, ast.AugAssign) or not _is_set(node) else []
    unread = code.names - {node.id for node in reads}

    def likeness(old: str, new: str) -> float:
        return (new in unread) + len(roles[old] & roles[new]) / len(roles[old] | roles[new])

    others = [(node, name) for node in reads for name in sorted(code.names - {node.id})]
    for node, name in sorted(others, key=lambda other: -likeness(other[0].id, other[1])):
        yield slips.VARIABLE, code.put(node, name)
    for divisor in re.finditer(r"(?<= / )\w+\b(?![.([])", code.text):
        for name in sorted(code.names):
            yield slips.VARIABLE, _Change(*divisor.span(), f"len({name})")


def _of_expressions(code: _Code) -> Iterator[tuple[Mistake, _Change]]:
    nodes = [node for statement in code.function.body for node in ast.walk(statement)]
    names = code.names
    lookups = [node for node in nodes if isinstance(node, ast.Subscript)]
    indices = {ast.unparse(node.slice) for node in lookups if isinstance(node.slice, ast.Name)}
    counters = set(re.findall(r"for (\w+) in range", code.text))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in indices and not _is_set(node):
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
            and (isinstance(node, ast.Tuple) or not _is_set(node))
        ):
            yield from ((slip, code.put(node, text)) for slip, text in _rewritings(node))


def _is_set(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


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
        yield from ((slip, f"({step.format(text)})") for slip, step in _STEPS.items())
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


def _alone_and_together(code: _Code, found: list[tuple[Mistake, _Change]]) -> _Changes:
    """A slip is often made twice: try like changes all along a line, and all through the code."""
    alike = defaultdict(list)
    for slip, change in found:
        yield slip, [change]
        kind = slip, code.text[change.start : change.end], change.text.removeprefix(", ")
        alike[kind, code.line_at(change.start)].append(change)
        is_index = slip == slips.VARIABLE and code.text[change.end] == "]"
        if is_index or slip not in (*slips.MANY, *_STEPS):
            alike[kind, 0].append(change)
    yield from ((kind[0], changes) for (kind, _), changes in alike.items() if len(changes) > 1)
