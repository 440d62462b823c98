"""Write students' results to the gradebook, a few at a time, leaving a marker's work alone."""

import json
import re
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC
from typing import Any

from cvteach.course.common.assignment import Assignment
from cvteach.course.common.results import NEARBY, MarkedQuestion, Result
from cvteach.course.record.gradebook import add_missing_rows, upsert
from cvteach.course.record.rubric import automatic_score
from cvteach.course.record.stored import COMMENTS, GRADES, GradedOn, last_questions
from cvteach.course.record.work import dumps

_SECONDS_BETWEEN_COMMITS = 0.5


@dataclass(frozen=True)
class NewResult:
    """A result to record, and what it was graded on."""

    result: Result
    basis: GradedOn


@dataclass
class MarkWriter:
    """The one writer. Entries wait in memory, so a marker is never kept waiting."""

    db: sqlite3.Connection
    assignment: Assignment
    waiting: list[NewResult] = field(default_factory=list)
    committed_at: float = 0.0

    def add(self, entry: NewResult) -> None:
        """Record a result soon."""
        self.waiting.append(entry)
        if time.monotonic() - self.committed_at > _SECONDS_BETWEEN_COMMITS:
            self.commit()

    def commit(self) -> None:
        """Record all that is waiting, in one transaction."""
        with self.db:
            for entry in self.waiting:
                self._write(entry)
        self.waiting.clear()
        self.committed_at = time.monotonic()

    def note_passed_over(self, sentences: tuple[str, ...]) -> None:
        """Remember the files of this download that are no student's, for the report."""
        with self.db:
            self.db.execute(
                "UPDATE cvteach_lesson SET passed_over = ? WHERE name = ?",
                [json.dumps(sentences), self.assignment.name],
            )

    def _write(self, entry: NewResult) -> None:
        result, lesson = entry.result, self.assignment.name
        _add_student(self.db, result)
        if result.status == "graded":
            _add_submission(self.db, lesson, result)
            _write_comments(self.db, lesson, result)
        before = last_questions(self.db, lesson, result.student)
        _write_grades(self.db, lesson, result, before)
        # While a student has no score, their hand marks are still for the questions before.
        kept = {} if result.status == "graded" else {"before": before}
        fingerprint = entry.basis.as_text()
        self.db.execute(
            "INSERT OR REPLACE INTO cvteach_result VALUES (?, ?, ?, ?, ?)",
            [lesson, result.student, self.assignment.digest, fingerprint, dumps(result, **kept)],
        )
        self.db.execute(
            "UPDATE cvteach_work SET waiting = NULL WHERE lesson = ? AND student = ?",
            [lesson, result.student],
        )


def _add_student(db: sqlite3.Connection, result: Result) -> None:
    """A name that the instructor entered stands. The formgrader's pages do not escape names."""
    first, _, last = re.sub(r'[<>"\\]', "", result.name).strip().rpartition(" ")
    db.execute(
        "INSERT OR IGNORE INTO student (id, first_name, last_name) VALUES (?, ?, ?)",
        [result.student, first or None, last or None],
    )


def _add_submission(db: sqlite3.Connection, lesson: str, result: Result) -> None:
    (assignment,) = db.execute("SELECT id FROM assignment WHERE name = ?", [lesson]).fetchone()
    key = {"assignment_id": assignment, "student_id": result.student}
    submission = upsert(db, "submitted_assignment", key, timestamp=timestamp(result))
    add_missing_rows(db, submission)


def timestamp(result: Result) -> str | None:
    """When the work was sent, as nbgrader stores it: in UTC, where the zone is known."""
    if (sent := result.submitted_at) is None:
        return None
    return f"{sent.astimezone(UTC) if sent.tzinfo else sent:%Y-%m-%d %H:%M:%S.%f}"


def _write_grades(
    db: sqlite3.Connection, lesson: str, result: Result, before: Iterable[dict[str, Any]]
) -> None:
    """A manual mark always stands, but is put up for review if what it was given for changed."""
    questions = {(question.notebook, question.id): question for question in result.questions}
    earlier = {(each["notebook"], each["id"]): each for each in before}
    updates = []
    for notebook, name, key, auto, manual, _, review in db.execute(
        GRADES, [lesson, result.student]
    ).fetchall():
        question = questions.get((notebook, name))
        score = automatic_score(db, lesson, question) if question else None
        if manual is None:
            review = score is None and (question is None or question.max_score > 0)
        elif question:
            old = earlier.get((notebook, name))
            review = review or (_differs(question, old) if old else score != auto)
        updates.append((score, review, key))
    db.executemany("UPDATE grade SET auto_score = ?, needs_manual_grade = ? WHERE id = ?", updates)


def _differs(new: MarkedQuestion, old: dict[str, Any]) -> bool:
    """Whether a marker would see another answer than the one stored, or another test result."""
    if new.written and "pictures" not in old:  # Stored without the text from other cells, too.
        return bool(new.answer.partition(NEARBY)[0].strip() != old["answer"].strip())
    if (new.answer, new.pictures) != (old["answer"], old.get("pictures", ())):
        return True
    if new.max_score == old["max_score"]:
        return not new.written and new.score != old["score"]
    return [new.outcome, old["outcome"]].count("passed") == 1


def _write_comments(db: sqlite3.Connection, lesson: str, result: Result) -> None:
    blank = {
        (question.notebook, name)
        for question in result.questions
        if question.outcome == "unattempted" and not question.answer
        for name in question.answer_ids
    }
    rows = db.execute(COMMENTS, [lesson, result.student])
    updates = [("No response." if row[:2] in blank else None, row[2]) for row in rows]
    db.executemany("UPDATE comment SET auto_comment = ? WHERE id = ?", updates)
