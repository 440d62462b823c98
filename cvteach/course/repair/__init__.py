"""Rebuild a student's notebook so that the instructor's tests run, each after its answer."""

from collections.abc import Mapping
from dataclasses import dataclass

from cvteach.course.common.assignment import Master, Part
from cvteach.course.repair.arrange import Placed, arrange
from cvteach.course.repair.choose import Choice, UngradableError, choose_notebooks
from cvteach.course.repair.draft import Draft, untouched
from cvteach.course.repair.match import match_by_label, match_by_position, match_repeated_text
from cvteach.course.repair.misplaced import rescue_misplaced_code
from cvteach.course.repair.read import Submitted
from cvteach.course.repair.retyped import (
    find_retyped_answers,
    flag_nameless_answers,
    release_borrowed_cells,
)

__all__ = ["Choice", "Placed", "Rebuilt", "UngradableError", "choose_notebooks", "rebuild"]

# From the surest evidence to the weakest. Each step looks only at what is still unmatched.
_STEPS = (
    match_by_label,
    match_repeated_text,
    release_borrowed_cells,
    rescue_misplaced_code,
    find_retyped_answers,
    match_by_position,
    flag_nameless_answers,
)


@dataclass(frozen=True)
class Rebuilt:
    """A notebook that is ready to run.

    `answers` has what the student wrote for each answer that they attempted, by nbgrader's id.
    `blank` names the answers marked by hand to which there is plainly no response.
    """

    master: Master
    cells: tuple[Placed, ...]
    answers: Mapping[str, str]
    blank: frozenset[str]
    repairs: tuple[str, ...]
    flags: tuple[str, ...]

    @property
    def to_run(self) -> list[Placed]:
        """The cells that run. None do in a notebook that was not sent."""
        was_sent = any(cell.origin for cell in self.cells)
        return [cell for cell in self.cells if cell.runs and was_sent]


def rebuild(master: Master, cells: list[Submitted]) -> Rebuilt:
    """Hold a student's cells against the instructor's notebook. No cells give the handout."""
    draft = Draft(master, cells)
    for step in _STEPS:
        step(draft)
    placed = arrange(draft)
    answers = {
        part.grade_id: text
        for index, part in enumerate(master.parts)
        if part.is_answer and (text := _answer(draft, index, part))
    }
    repairs = tuple(draft.repairs) if cells else ()
    return Rebuilt(master, tuple(placed), answers, _blank(draft), repairs, tuple(draft.flags))


def _answer(draft: Draft, index: int, part: Part) -> str:
    own = draft.found.get(index)
    cells = [own] if own and not untouched(own, part) else []
    return "\n\n".join(cell.source for cell in cells + draft.retyped.get(index, [])).strip("\n")


def _blank(draft: Draft) -> frozenset[str]:
    """nbgrader's rule, the stub untouched, unless the answer may have been written elsewhere."""
    parts = draft.master.parts
    added = [(above, cell.kind) for above, cell in draft.added() if cell.source.strip()]
    written = {kind for _, kind in added} | {
        cell.kind
        for index, cell in draft.found.items()
        if not parts[index].is_answer and not untouched(cell, parts[index])
    }
    return frozenset(
        part.grade_id
        for index, cell in draft.found.items()
        if (part := parts[index]).is_answer and cell.source == part.source
        if part.kind not in written and not any(above == index for above, _ in added)
    )
