"""Divide an instructor's tests between the judge and the student's process.

A statement that only calls `cv.check` goes to the judge, with the instructor's earlier statements
that it builds on. The student's process is left with a request that names the functions to try.
A check that builds on the student's own work in another way stays where it is, like an `assert`.
"""

import ast
import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from cvteach.course.common.assignment import Assignment, Master, Part
from cvteach.sandbox import Cell
from cvteach.sandbox.jobs import ANSWERS, ASK_JUDGE
from cvteach.sandbox.names import EVERYTHING, Names, names_of, one_by_one, top_level_code

_GIVEN = {"cv", "cvteach", "STUDENT"}
"""Names that the judge has from the start."""


@dataclass(frozen=True)
class Plan:
    """The instructor's locked cells as they are to run, and the judge's programs."""

    cells: Mapping[Part, Cell]
    checks: Sequence[str]


@dataclass(eq=False)
class _Statement:
    """`text` is what the student's process runs in its place, if that is something else."""

    node: ast.stmt
    part: Part
    is_students: bool = False
    is_judges: bool = False
    text: str | None = None

    @cached_property
    def names(self) -> Names:
        return names_of([self.node])

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


def judges_files(assignment: Assignment) -> dict[str, Path] | None:
    """What the judge's folder holds, or None if the assignment can have no check to judge."""
    modules = [path for name, path in assignment.files.items() if name.endswith(".py")]
    texts = [part.source for part in assignment.parts]
    texts += [path.read_text("utf-8", "replace") for path in modules]
    has_checks = any("cvteach" in text or "cv." in text for text in texts)
    return {**assignment.files, **assignment.private} if has_checks else None


@lru_cache(maxsize=4)
def plan(masters: tuple[Master, ...]) -> Plan:
    """The plan for an assignment's notebooks."""
    checks: list[str] = []
    cells = {}
    for master in masters:
        code = [part for part in master.parts if part.kind == "code"]
        whole = _divided({part: part.source for part in code}, checks)
        released = _divided({part: part.released for part in code}, checks)
        for part in (part for part in code if part.is_locked):
            cells[part] = Cell(
                _edited(part.source, [each for each in whole if each.part is part]),
                is_test=part.is_test,
                hidden_from=part.first_hidden_line,
                released=_edited(part.released, [each for each in released if each.part is part]),
                imports=_imports(part, whole),
            )
    return Plan(cells, checks)


def _divided(sources: Mapping[Part, str], checks: list[str]) -> list[_Statement]:
    """A notebook's statements. The programs that they ask for are added to `checks`."""
    statements: list[_Statement] = []
    for part, source in sources.items():
        for statement in _statements(part, source):
            if part.is_test and _is_python(source):
                _hand_to_judge(statement, statements, checks)
            statements.append(statement)
    used: set[str] = set()
    for each in reversed(statements):
        hidden_from = (
            each.part.first_hidden_line if sources[each.part] == each.part.source else None
        )
        is_hidden = hidden_from is not None and each.node.lineno > hidden_from
        is_spare = each.is_judges and is_hidden and not (used | {EVERYTHING}) & each.names.changed
        if is_spare and _is_python(sources[each.part]):
            each.text = "(None)"
        used |= (each.names if each.text is None else names_of(ast.parse(each.text).body)).used
    return statements


def _statements(part: Part, source: str) -> Iterator[_Statement]:
    """Of an answer, only the imports are the instructor's: the rest is the student's to write."""
    given = top_level_code(source) or []
    if not part.is_answer:
        yield from (_Statement(node, part) for node in given)
        return
    yield from (each for node in given if (each := _Statement(node, part)).is_import)
    for node in top_level_code(part.solution) or given:
        if not (each := _Statement(node, part, is_students=True)).is_import:
            yield each


def _hand_to_judge(statement: _Statement, earlier: list[_Statement], checks: list[str]) -> None:
    program = copy.deepcopy(statement.node)
    answers = []
    for call in _check_calls(program, earlier) or []:
        answers.append(call.args[1])
        call.args[1] = ast.parse(f"{ANSWERS}({len(answers) - 1})", mode="eval").body
    in_answers = names_of([ast.Expr(answer) for answer in answers]).used
    if not answers or in_answers & statement.names.defined.keys():
        return
    if (setup := _builds_on(names_of([program]), earlier)) is None:
        return
    text = "\n".join(map(ast.unparse, [*(each.node for each in setup), program]))
    if text not in checks:
        checks.append(text)
    statement.text = f"{ASK_JUDGE}({checks.index(text)}, {', '.join(map(ast.unparse, answers))})"
    for each in setup:
        each.is_judges = True


def _check_calls(node: ast.stmt, earlier: list[_Statement]) -> list[ast.Call] | None:
    """The calls of `cv.check` that make up a statement or a loop. None if it does anything else."""
    match node:
        case ast.For(body=body, orelse=[]):
            inside = [_check_calls(each, earlier) for each in body]
            return None if None in inside else [call for calls in inside for call in calls or []]
        case ast.Expr(ast.Call(function, args, keywords) as call) if _is_check(function, earlier):
            for name in ("name", "answer")[len(args) :]:
                named = [keyword for keyword in keywords if keyword.arg == name]
                args += [keyword.value for keyword in named]
                keywords[:] = [keyword for keyword in keywords if keyword not in named]
            is_plain = len(args) == 2 and not any(isinstance(arg, ast.Starred) for arg in args)
            return [call] if is_plain else None
    return None


def _is_check(function: ast.expr, earlier: list[_Statement]) -> bool:
    first, dot, rest = ast.unparse(function).partition(".")
    meaning = {"cv": "cvteach", "check": "cvteach.check"}.get(first, first)
    for each in earlier:
        if first in each.names.defined and not each.is_import:
            meaning = meaning if dot else ""  # `cv = KFold(5)` does not hide `cv.check`.
        for alias in getattr(each.node, "names", []) if each.is_import else []:
            if (alias.asname or alias.name) == first:
                meaning = ".".join(filter(None, [getattr(each.node, "module", ""), alias.name]))
    return meaning + dot + rest in ("cvteach.check", "cvteach.checks.check")


def _builds_on(names: Names, earlier: list[_Statement]) -> list[_Statement] | None:
    """The statements that give these names their values. None if any is the student's."""
    imported = {name for each in earlier if each.is_import for name in each.names.defined}
    own = {ANSWERS, *_GIVEN, *names.defined}
    wanted, found = {EVERYTHING, *names.used} - own, list[_Statement]()
    while more := [
        each
        for each in earlier
        # `np.save(...)` does not change what `np` is.
        if each not in found and wanted & (each.names.changed - imported | set(each.names.defined))
    ]:
        found += more
        wanted |= {name for each in more for name in each.names.used} - own
    defined = {name for each in found for name in each.names.defined}
    is_known = EVERYTHING in defined or wanted <= {EVERYTHING, *defined}
    if not is_known or any(each.is_students or each.text for each in found):
        return None
    return [each for each in earlier if each in found]


def _imports(part: Part, statements: list[_Statement]) -> tuple[tuple[str, str], ...]:
    """The names that a cell uses and that the instructor last gave a value by importing."""
    own = [each for each in statements if each.part is part]
    latest = {"cv": "import cvteach as cv"}
    for each in statements[: statements.index(own[0])] if own else []:
        for node in one_by_one(each.node):
            for name in names_of([node]).defined:
                latest[name] = ast.unparse(node) if each.is_import else ""
    nodes = [node for each in own for node in ast.walk(each.node)]
    used = {name for each in own for name in each.names.used}
    used -= {name for each in own for name in each.names.defined}
    used -= {node.arg for node in nodes if isinstance(node, ast.arg)}
    used -= {n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)}
    return tuple((name, latest[name]) for name in sorted(used) if latest.get(name))


@lru_cache(maxsize=256)
def _is_python(source: str) -> bool:
    """With a magic in it, a cell's statements are not where their line numbers say."""
    try:
        ast.parse(source)
    except SyntaxError:
        return False
    return True


def _edited(source: str, statements: list[_Statement]) -> str:
    """The cell with each statement's `text` in its place, and every other line where it was."""
    lines = source.encode().split(b"\n")
    for each in reversed(statements):
        if each.text is not None:
            first, last = each.node.lineno - 1, (each.node.end_lineno or 0) - 1
            text = each.text[:-1].encode() + b"\n" * (last - first) + b")"
            text = lines[first][: each.node.col_offset] + text
            lines[first : last + 1] = (text + lines[last][each.node.end_col_offset :]).split(b"\n")
    return b"\n".join(lines).decode()
