"""The instructor's side of an assignment, in the form that submissions are held against."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any


@dataclass(frozen=True, eq=False)
class Part:
    """One of the instructor's cells.

    `solution` is its text as written, `source` has stubs in place of solutions, and `released`
    has lost its hidden tests and mark scheme too. `nbgrader` is its metadata of that name.
    """

    kind: str
    cell_id: str
    solution: str
    source: str
    released: str
    nbgrader: Mapping[str, Any]
    attachments: Mapping[str, Any]

    @property
    def grade_id(self) -> str:
        """nbgrader's name for the cell, or "" for an ordinary cell."""
        return str(self.nbgrader.get("grade_id", ""))

    @property
    def points(self) -> float:
        """What the cell is worth."""
        return float(self.nbgrader.get("points", 0))

    @property
    def is_answer(self) -> bool:
        """Whether the student is meant to fill it in."""
        return bool(self.nbgrader.get("solution"))

    @property
    def is_task(self) -> bool:
        """Whether it sets work that is marked by hand and has no answer cell."""
        return bool(self.nbgrader.get("task"))

    @property
    def is_graded(self) -> bool:
        """Whether it carries points."""
        return bool(self.nbgrader.get("grade")) or self.is_task

    @property
    def is_test(self) -> bool:
        """Whether running it decides its points."""
        return self.is_graded and not self.is_answer and not self.is_task

    @property
    def is_locked(self) -> bool:
        """Whether the instructor's text replaces the student's."""
        return not self.is_answer and (self.is_graded or bool(self.nbgrader.get("locked")))

    @property
    def first_hidden_line(self) -> int | None:
        """The index of the first line of a test that students do not get, if there is one."""
        if not self.is_test or self.source == self.released:
            return None
        lines, released = self.source.split("\n"), self.released.split("\n")
        return next(n for n, line in enumerate(lines) if released[n : n + 1] != [line])


@dataclass(frozen=True, eq=False)
class Master:
    """One of the instructor's notebooks. `name` has no file ending.

    `unreleased` holds the ids of the cells that were added after it was released, and which no
    student can be expected to have.
    """

    name: str
    kernelspec: Mapping[str, Any]
    parts: tuple[Part, ...]
    unreleased: frozenset[str] = frozenset()

    @staticmethod
    def from_dict(fields: dict[str, Any]) -> "Master":
        """Undo `dataclasses.asdict` and a trip through JSON."""
        parts = tuple(Part(**part) for part in fields["parts"])
        return replace(Master(**fields), parts=parts, unreleased=frozenset(fields["unreleased"]))


@dataclass(frozen=True)
class Assignment:
    """A lesson's notebooks and the supporting files that replace a student's copies of them.

    `editable` names the supporting files that a student's copy replaces instead. `digest` changes
    when a cell or file does, but not when the instructor only runs a notebook and saves it.
    `private` holds the files that only the judge gets. With `runs_all`, grading leaves out no
    demonstration.
    """

    name: str
    masters: tuple[Master, ...]
    files: Mapping[str, Path]
    editable: frozenset[str]
    digest: str
    private: Mapping[str, Path] = field(default_factory=dict)
    runs_all: bool = False

    @property
    def parts(self) -> list[Part]:
        """The cells of all its notebooks."""
        return [part for master in self.masters for part in master.parts]

    @cached_property
    def max_score(self) -> float:
        """The points for the whole assignment."""
        return round(sum(part.points for part in self.parts if part.is_graded), 6)
