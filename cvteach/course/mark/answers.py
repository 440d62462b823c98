"""A lesson's questions, and an index of the class's answers to each."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from threading import Lock
from typing import Any

from cvteach.course.common.files import digest_of
from cvteach.course.common.layout import Course
from cvteach.course.common.results import FoundMistake, MarkedQuestion
from cvteach.course.record import stored_result
from cvteach.course.record.rescale import scales
from cvteach.course.record.rubric import Place

_EXCERPT = 120
_CELLS = """
SELECT c.id, n.name, c.name,
    CASE WHEN c.type = 'TaskCell' THEN 'task' WHEN s.id NOT NULL THEN g.cell_type ELSE 'test' END
FROM base_cell c JOIN notebook n ON n.id = c.notebook_id JOIN assignment a ON a.id = n.assignment_id
LEFT JOIN grade_cells g ON g.id = c.id
LEFT JOIN base_cell s ON (s.notebook_id, s.name, s.type) = (c.notebook_id, c.name, 'SolutionCell')
WHERE c.type != 'SolutionCell' AND a.name = ? ORDER BY n.name, c.rowid
"""


@dataclass(frozen=True)
class GradedCell:
    """A question in the gradebook. `kind` is "test", "task", or the type of the answer's cell."""

    id: str
    lesson: str
    notebook: str
    name: str
    max_score: float
    kind: str

    @property
    def place(self) -> Place:
        return self.lesson, self.notebook, self.name

    @property
    def written(self) -> bool:
        return self.kind != "test"

    @property
    def title(self) -> str:
        name = self.name.removeprefix("test_") or self.name
        return name if self.notebook == self.lesson else f"{self.notebook}: {name}"


@dataclass(frozen=True, slots=True)
class IndexedAnswer:
    """What is kept in memory of an answer. `id` is its `grade` row's, which names no one.

    `cells` are the cells that it was written in, and answers with the same `group` are identical.
    `test_share` is the share of the points that a test gave it.
    """

    id: str
    student: str
    name: str
    cells: tuple[str, ...]
    digest: str
    group: str
    excerpt: str
    test_share: float
    mistake: FoundMistake | None


def graded_cells(db: sqlite3.Connection, lesson: str) -> list[GradedCell]:
    """A lesson's questions."""
    points = dict(scales(db, lesson).values())
    rows = db.execute(_CELLS, [lesson])
    return [
        GradedCell(key, lesson, book, name, points[key], kind) for key, book, name, kind in rows
    ]


def waiting(db: sqlite3.Connection, cell: GradedCell) -> set[str]:
    """The answers that have no mark, or one that was given for an older answer."""
    # As one row: the threads take turns between rows, and a class has thousands.
    (ids,) = db.execute(
        "SELECT group_concat(id, ' ') FROM grade WHERE cell_id = ?"
        " AND CASE WHEN manual_score IS NULL THEN auto_score IS NULL ELSE needs_manual_grade END",
        [cell.id],
    ).fetchone()
    return set(ids.split()) if ids and cell.max_score else set()


def grade_ids(db: sqlite3.Connection, lesson: str, student: str) -> dict[str, str]:
    """A student's answers, by the id of the question."""
    rows = db.execute(
        "SELECT g.cell_id, g.id FROM assignment a"
        " JOIN submitted_assignment s ON s.assignment_id = a.id"
        " JOIN submitted_notebook n ON n.assignment_id = s.id JOIN grade g ON g.notebook_id = n.id"
        " WHERE a.name = ? AND s.student_id = ?",
        [lesson, student],
    )
    return dict(rows)


def notebook_cells(course: Course, cell: GradedCell, student: str) -> list[dict[str, Any]]:
    """The student's notebook as it was run, or nothing if it is no longer in autograded/."""
    path = course.folder("autograded", cell.lesson, student) / f"{cell.notebook}.ipynb"
    return list(json.loads(path.read_bytes())["cells"]) if path.is_file() else []


def outputs(course: Course, cell: GradedCell, student: str) -> list[dict[str, Any]]:
    """What a hand-marked code cell showed."""
    cells = notebook_cells(course, cell, student) if cell.kind == "code" else []
    own = (c for c in cells if c["metadata"].get("nbgrader", {}).get("grade_id") == cell.name)
    return [output for each in own for output in each.get("outputs", ())]


def output_text(output: dict[str, Any]) -> str:
    """The text of a cell's output, or nothing if it is a picture."""
    data = output.get("data", {})
    if "ename" in output:
        return f"{output['ename']}: {output['evalue']}"
    if any(kind.startswith("image/") for kind in data):
        return ""
    return "".join(output.get("text") or data.get("text/plain", ""))


class AnswerIndex:
    """Reads each result once, and again whenever `grade` replaces it."""

    def __init__(self, course: Course) -> None:
        self._course, self._lock = course, Lock()
        self._read: dict[str, int] = defaultdict(int)
        self._answers: dict[str, dict[str, IndexedAnswer]] = defaultdict(dict)

    def answers(self, db: sqlite3.Connection, cell: GradedCell) -> list[IndexedAnswer]:
        """The answers to a question, in an order that is fixed but tells nothing of the names."""
        with self._lock:
            newer = db.execute(
                "SELECT rowid, student FROM cvteach_result WHERE rowid > ? AND +lesson = ?"
                " ORDER BY rowid",
                [self._read[cell.lesson], cell.lesson],
            ).fetchall()
            cells = graded_cells(db, cell.lesson) if newer else []
            for row, student in newer:
                self._add(db, cells, student)
                self._read[cell.lesson] = row
            return sorted(self._answers[cell.id].values(), key=lambda answer: answer.id)

    def _add(self, db: sqlite3.Connection, cells: list[GradedCell], student: str) -> None:
        result = stored_result(db, cells[0].lesson, student)
        questions = {(q.notebook, q.id): q for q in result.questions} if result else {}
        grades = grade_ids(db, cells[0].lesson, student)
        for cell in cells:
            self._answers[cell.id].pop(student, None)
            if result and (question := questions.get((cell.notebook, cell.name))):
                answer = self._indexed(cell, grades[cell.id], student, result.name, question)
                self._answers[cell.id][student] = answer

    def _indexed(
        self, cell: GradedCell, grade: str, student: str, name: str, question: MarkedQuestion
    ) -> IndexedAnswer:
        shown = outputs(self._course, cell, student)
        digest = digest_of({}, question.answer, question.pictures, question.task, shown)[:16]
        blank = not (question.answer or question.pictures)
        # A test's mark is changed for one student, and a task's work may be anywhere.
        group = grade if cell.kind in ("test", "task") else "blank" if blank else digest
        excerpt = " ".join(question.answer[: 2 * _EXCERPT].split())[:_EXCERPT]
        tested = question.score if question.test_score is None else question.test_score
        return IndexedAnswer(
            *(grade, student, name, question.answer_ids, digest, group, excerpt),
            test_share=tested / cell.max_score if tested and cell.max_score else 0.0,
            mistake=question.mistake,
        )
