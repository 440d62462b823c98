"""Save work that was typed into the wrong cell, where restoring or running cells would undo it."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from cvteach.course.repair.draft import Draft, untouched
from cvteach.course.repair.read import Submitted, defined_by
from cvteach.course.repair.retyped import is_answered
from cvteach.course.repair.targets import targets
from cvteach.sandbox.names import EVERYTHING, names_in, one_by_one, top_level_code


def rescue_misplaced_code(draft: Draft) -> None:
    """Copy such statements to a cell of their own, as if the student had added it.

    From a test or locked cell comes what the student's answers need, such as an import, and any
    answer that is nowhere else. From an answer's cell comes only a function asked for elsewhere.
    """
    parts = draft.master.parts
    edited = {
        index: cell
        for index, cell in draft.found.items()
        if parts[index].grade_id and parts[index].kind == "code"
        if not untouched(cell, parts[index])
    }
    lacking = _lacking(draft)
    for index, cell in edited.items():
        part = parts[index]
        if part.is_locked:
            kept = _from_locked(draft, cell, lacking)
        else:
            strays = lacking.difference(names_in(part.solution).defined)
            statements = _statements(cell.source) if strays else ()
            kept = [text for text in statements if names_in(text).functions & strays]
        if kept:
            at = draft.cells.index(cell) + (not part.is_test)
            draft.cells.insert(at, Submitted("code", "\n".join(kept)))
            draft.repairs.append(f"Code typed into {part.grade_id} was given a cell of its own.")


def _lacking(draft: Draft) -> set[str]:
    """The names that are asked for, and are neither in their own cells nor in added ones."""
    asked = targets(draft.master).items()
    unanswered = {n for i, names in asked for n in names if not is_answered(draft, i, n)}
    return unanswered - defined_by(cell for _, cell in draft.added())


def _from_locked(draft: Draft, cell: Submitted, lacking: set[str]) -> list[str]:
    """Nothing is kept that would rebind a name of the instructor's, or of another answer."""
    locked = {index: part for index, part in enumerate(draft.master.parts) if part.is_locked}
    restored = {draft.found.get(index) for index in locked}
    theirs = [names_in(c.source) for c in draft.cells if c.kind == "code" and c not in restored]
    taken = {name for part in locked.values() for name in names_in(part.source).defined}
    taken |= {name for names in theirs for name in names.defined} - lacking
    issued = {text for part in locked.values() for text in _statements(part.released)}
    new = [
        text
        for text in _statements(cell.source)
        if text not in issued and taken.isdisjoint(names_in(text).defined.keys() - {EVERYTHING})
    ]
    wanted, kept = {EVERYTHING, *lacking}.union(*(names.used for names in theirs)), set[str]()
    while more := {text for text in new if wanted & names_in(text).defined.keys()} - kept:
        kept |= more
        wanted = wanted.union(*(names_in(text).used for text in more))
    return [text for text in new if text in kept]


def _statements(source: str) -> Iterator[str]:
    """The top-level statements of a cell that bind a name, each in one spelling."""
    for statement in top_level_code(source) or ():
        with suppress(RecursionError):
            texts = map(ast.unparse, one_by_one(statement))
            yield from (text for text in texts if names_in(text).defined)
