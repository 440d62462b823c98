"""Rebuild a student's notebook so that the instructor's tests run, each after its answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cvteach.course.common.assignment import Master
from cvteach.course.repair.arrange import Placed, arrange
from cvteach.course.repair.choose import UngradableError, choose_notebooks
from cvteach.course.repair.draft import Draft
from cvteach.course.repair.early import with_late_definitions
from cvteach.course.repair.match import match_by_label, match_by_position, match_repeated_text
from cvteach.course.repair.misplaced import rescue_misplaced_code
from cvteach.course.repair.pictures import linked
from cvteach.course.repair.read import Submitted
from cvteach.course.repair.retyped import (
    find_retyped_answers,
    flag_nameless_answers,
    release_borrowed_cells,
)
from cvteach.course.repair.written import blank_answers, responses

__all__ = ["Placed", "Rebuilt", "UngradableError", "choose_notebooks", "rebuild"]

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

    `answers` has what the student wrote for each answer that they attempted, by nbgrader's id, and
    `pictures` those in it.
    `blank` names the answers marked by hand to which there is plainly no response.
    `left_out` are the demonstrations that need not run.
    """

    master: Master
    cells: tuple[Placed, ...]
    answers: Mapping[str, str]
    pictures: Mapping[str, tuple[str, ...]]
    blank: frozenset[str]
    repairs: tuple[str, ...]
    flags: tuple[str, ...]
    left_out: frozenset[Placed] = frozenset()

    @property
    def to_run(self) -> list[Placed]:
        """The cells that run. None do in a notebook that was not sent."""
        was_sent = any(cell.origin for cell in self.cells)
        return [cell for cell in self.cells if cell.runs and was_sent and cell not in self.left_out]


def rebuild(
    master: Master, cells: list[Submitted], files: Mapping[str, Path] | None = None
) -> Rebuilt:
    """Hold a student's cells against the instructor's notebook. No cells give the handout.

    `files` are the student's others, among which are the pictures that their answers link to.
    """
    draft = Draft(master, cells)
    for step in _STEPS:
        step(draft)
    placed = with_late_definitions(arrange(draft), draft.repairs)
    found = responses(draft)
    answers, pictures = {}, {}
    for index, response in found.items():
        part = master.parts[index]
        if text := response.text(part.kind):
            answers[part.grade_id] = text
            pictures[part.grade_id] = (*response.pictures, *linked(text, files or {}))
    repairs = tuple(draft.repairs) if cells else ()
    blank = blank_answers(draft, found)
    return Rebuilt(master, tuple(placed), answers, pictures, blank, repairs, tuple(draft.flags))
