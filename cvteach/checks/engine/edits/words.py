"""Edits of one word or sign."""

import ast
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import permutations
from typing import Any

from cvteach.checks.engine import slips
from cvteach.checks.engine.edits.code import Listing, Splice, Splices
from cvteach.checks.engine.exercise import Mistake

# Words and signs that are taken for one another.
_CONFUSED: list[tuple[Any, ...]] = [
    (slips.BOUNDARY, [" < ", " <= "], [" > ", " >= "]),
    (slips.COMPARISON, [" < ", " > ", " <= ", " >= ", " == ", " != "]),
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
    (slips.OFF_BY_ONE, r"(?<=\w):\]", " + 1:]"),
    (slips.KEY_ABSENT, r"(?<=\w)\[(\w+)\](?! \S?= )", r".get(\1, 0)"),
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
_VALUE, _NAN = r"[\w.]+(?:\[[^][]*\])*", r"(?:\w+\.nan|float\('nan'\))"
# Whoever has one of these habits shows it at every chance.
_HABITS = [
    (slips.DELETED_BY_POSITION, r"\bdelete\(", "setdiff1d("),
    (slips.EQUALS_NAN, rf"({_VALUE}) (==|is) {_NAN}", r"np.isnan(\1)"),
    (slips.EQUALS_NAN, rf"({_VALUE}) (!=|is not) {_NAN}", r"(~np.isnan(\1))"),
    (slips.LENGTH_OF_WHERE, r"\blen(?=\(np\.(where|nonzero)\()", "np.size"),
    (slips.NEGATIVE_INDEX, r"(\w+)\[-([a-z]\w*)(, :)?\]", r"np.delete(\1, \2, 0)"),
    (slips.RANGE_COMPARED, r"(?<![\w.])range(?=\((\w+|\w+\(\w+\))\) [=!]=)", "np.arange"),
    (slips.IS_FOR_EQUALS, r" is (?!not |None)", " == "),
    (slips.IS_FOR_EQUALS, r" is not (?!None)", " != "),
]
_COMPARED = r"[\w.]+(\[\w+\])? [=!<>]=? [\w.]+"
_MAKE_ARRAYS = re.compile(r"(_like|\.full|\.zeros|\.empty)$")
_HAVE_AN_AXIS = re.compile(r"(nan|arg)?(delete|append|concatenate|mean|sum|var|std|min|max)$")


def masks(code: Listing) -> Splices:
    """Bracket all comparisons beside `&` or `|`, or make masks of one name, or after each `~`."""
    bare = re.finditer(rf"(?<=[&|] ){_COMPARED}|{_COMPARED}(?= [&|])", code.text)
    yield slips.BRACKETS, [Splice(*each.span(), f"({each[0]})") for each in bare]
    changes = defaultdict(list)
    for use in re.finditer(r"(~|(?<=\[)1 - |(?<=\[))([^\W\d]\w*)(?=[],)\n ])", code.text):
        change = Splice(*use.span(), f"({use[2]} == {0 if use[1] else 1})")
        for group in (use[2], "~") if use[1] == "~" else (use[2],):
            changes[group].append(change)
    yield from ((slips.NUMBERS_AS_MASK, each) for each in changes.values())


def replaced(code: Listing, wanted: Container[str]) -> Iterator[tuple[Mistake, Splice]]:
    for slip, pattern, text in (*_HABITS, *_REPLACED):
        if slip.id in wanted:
            yield from ((slip, each) for each in _matches(code, pattern, text))


def habits(code: Listing) -> Splices:
    return ((slip, _matches(code, pattern, text)) for slip, pattern, text in _HABITS)


def _matches(code: Listing, pattern: str, text: str) -> list[Splice]:
    found = re.compile(pattern, re.MULTILINE).finditer(code.text, code.starts[1])
    return [Splice(*match.span(), match.expand(text)) for match in found]


def calls(code: Listing) -> Iterator[tuple[Mistake, Splice]]:
    """Give a call an axis, or make its new array one of floats."""
    for node in ast.walk(code.function):
        if not isinstance(node, ast.Call):
            continue
        name, end = ast.unparse(node.func), code.span(node)[1] - 1
        if _MAKE_ARRAYS.search(name):
            yield slips.TRUNCATED, Splice(end, end + 1, ").astype(float)")
        if _HAVE_AN_AXIS.search(name):
            comma = ", " if node.args or node.keywords else ""
            for axis in (0, 1):
                yield slips.AXIS_MISSING, Splice(end, end, f"{comma}axis={axis}")
