"""Put the instructor's cells and the student's in the order in which they will run."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from cvteach.course.common.assignment import Part
from cvteach.course.repair.draft import Draft, untouched
from cvteach.course.repair.read import Submitted, defined_by
from cvteach.sandbox.names import EVERYTHING, Names, names_in


@dataclass(frozen=True, eq=False)
class Placed:
    """A cell of the rebuilt notebook.

    `part` is the instructor's cell that it stands for, and `origin` the student's cell that it
    came from. An added cell has no part, and one that was put back has no origin.
    """

    part: Part | None
    origin: Submitted | None

    @property
    def kind(self) -> str:
        """The type of cell, which the student can change only for an ordinary one."""
        if self.origin and not (self.part and self.part.grade_id):
            return self.origin.kind
        return self.part.kind if self.part else "raw"

    @property
    def source(self) -> str:
        """The student's text, except in a locked cell or one that was put back."""
        if self.part and self.part.is_locked:
            return self.part.source
        return self.origin.source if self.origin else self.part.released if self.part else ""

    @cached_property
    def names(self) -> Names:
        """What its code does with names."""
        return names_in(self.source)

    @property
    def is_theirs(self) -> bool:
        """Whether the student wrote any of it."""
        if self.part is None or self.origin is None:
            return self.part is None
        return not self.part.is_locked and not untouched(self.origin, self.part)

    @property
    def runs(self) -> bool:
        """A stub that was put back does not run: it could only undo the student's definitions."""
        put_back_stub = self.part is not None and self.part.is_answer and self.origin is None
        return self.kind == "code" and not put_back_stub


def arrange(draft: Draft) -> list[Placed]:
    """The instructor's cells in the instructor's order, each followed by those added below it."""
    below = _added_below(draft)
    placed = [Placed(None, cell) for cell in below[-1]]
    for index, part in enumerate(draft.master.parts):
        cell = draft.found.get(index)
        if cell or _is_needed(draft, part):
            placed.append(Placed(part, cell))
            _note_repair(draft, part, cell, index)
        if cell and part.is_locked and part.kind != "code" and not untouched(cell, part):
            placed.append(Placed(None, Submitted("markdown", cell.source)))
        placed += [Placed(None, cell) for cell in below[index]]
    in_order = [draft.found[index] for index in sorted(draft.found)]
    if in_order != [cell for cell in draft.cells if cell in in_order]:
        draft.repairs.append("Cells had been moved, and were put back in order.")
    return _dependencies_first(draft, placed)


def _added_below(draft: Draft) -> dict[int, list[Submitted]]:
    """Added cells follow what is put back, but not a test; a retyped answer goes above its test."""
    answers = {
        cell: index for index in sorted(draft.retyped)[::-1] for cell in draft.retyped[index]
    }
    below = defaultdict(list)
    for above, cell in draft.added():
        slot = min(draft.gap(above).stop, draft.next_test(above)) - 1
        if cell in answers and not answers[cell] <= slot < draft.next_test(answers[cell]):
            slot = answers[cell]
        below[slot].append(cell)
    return below


def _is_needed(draft: Draft, part: Part) -> bool:
    """An ordinary cell of code that is missing comes back only for a name that it alone gives."""
    if part.grade_id or part.kind != "code":
        return True
    return bool(names_in(part.released).defined.keys() - defined_by(draft.cells))


def _note_repair(draft: Draft, part: Part, cell: Submitted | None, index: int) -> None:
    if part.grade_id in draft.master.unreleased:
        return
    if cell is None:
        if (part.grade_id or part.kind == "code") and index not in draft.retyped:
            name = part.grade_id or f"Cell {index + 1}"
            draft.repairs.append(f"{name} was missing, and was put back.")
    elif part.is_locked and not untouched(cell, part):
        draft.repairs.append(f"{part.grade_id} had been edited, and was put back as it was.")
    elif part.grade_id and (cell.kind == "code") != (part.kind == "code"):
        draft.repairs.append(f"{part.grade_id} was turned back into a {part.kind} cell.")
    elif part.is_answer and not cell.grade_id and any(each.grade_id for each in draft.cells):
        draft.repairs.append(f"The answer to {part.grade_id} was found in a cell without its id.")


def _dependencies_first(draft: Draft, placed: list[Placed]) -> list[Placed]:
    """Where the new order parts a cell from the code that it builds on, bring that code along."""
    theirs = {each.origin: each for each in placed if each.runs and each.origin}
    as_sent = [theirs[cell] for cell in draft.cells if cell in theirs]
    if as_sent == list(theirs.values()) and not draft.retyped:
        return placed
    waiting = [each for each in as_sent if not (each.part and each.part.is_test)]
    ordered, defined = dict[Placed, None](), set[str]()
    for cell in placed:
        needed = []
        if cell in waiting:
            # A retyped answer was run out of turn, so it may build on cells below it too.
            is_retyped = cell.origin and draft.is_retyped(cell.origin)
            above = waiting if is_retyped else waiting[: waiting.index(cell)]
            needed = _needed_by(cell, above, defined)
        for each in (*needed, cell):
            ordered[each] = None
            defined.update(each.names.defined if each.runs else ())
        waiting = [each for each in waiting if each not in ordered]
    return list(ordered)


def _needed_by(cell: Placed, candidates: list[Placed], defined: set[str]) -> list[Placed]:
    """The candidates that a cell builds on, directly or through others, in the student's order."""
    needed, wanted = {cell}, {EVERYTHING, *cell.names.used}
    while wanted := wanted.difference(defined, cell.names.defined):
        new = [each for each in candidates if each not in needed and wanted & each.names.changed]
        needed.update(new)
        wanted = {name for each in new for name in each.names.used}
    return [each for each in candidates if each in needed and each is not cell]
