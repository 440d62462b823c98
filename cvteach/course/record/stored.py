"""Read results back from the gradebook, with the marks and comments that it holds now."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from cvteach.course.common.results import FoundMistake, MarkedQuestion, Result
from cvteach.course.record.rubric import applied, credit_for

_SUBMISSIONS = "assignment a JOIN submitted_assignment s ON s.assignment_id = a.id"
_NOTEBOOKS = f"{_SUBMISSIONS} JOIN submitted_notebook sn ON sn.assignment_id = s.id"
_ONE_STUDENT = (
    f"FROM {_NOTEBOOKS} JOIN notebook n ON n.id = sn.notebook_id"
    " JOIN {table} r ON r.notebook_id = sn.id JOIN base_cell c ON c.id = r.cell_id"
    " WHERE a.name = ? AND s.student_id = ?"
)
GRADES = (
    "SELECT n.name, c.name, r.id, auto_score, manual_score, extra_credit, needs_manual_grade "
    + _ONE_STUDENT.format(table="grade")
)
_COMMENTS = "SELECT n.name, c.name, manual_comment " + _ONE_STUDENT.format(table="comment")
FLAGGED = "A marker flagged this for a second look."
_STALE = "The lesson has changed since this was graded. Grade this student's files again."


def graded_lessons(db: sqlite3.Connection) -> list[str]:
    """The lessons that have results."""
    return [name for (name,) in db.execute("SELECT DISTINCT lesson FROM cvteach_result")]


def fingerprints(db: sqlite3.Connection, lesson: str) -> dict[str, str]:
    """Each student's fingerprint, or "" if the gradebook has no marks of theirs to keep."""
    marked = _students_with_marks(db, lesson)
    rows = db.execute("SELECT student, fingerprint FROM cvteach_result WHERE lesson = ?", [lesson])
    return {student: fingerprint if student in marked else "" for student, fingerprint in rows}


def passed_over(db: sqlite3.Connection, lesson: str) -> list[str]:
    """What was said of the files in the last download that were no student's."""
    row = db.execute("SELECT passed_over FROM cvteach_lesson WHERE name = ?", [lesson]).fetchone()
    return list(json.loads(row[0]))


def marking_digest(db: sqlite3.Connection, lesson: str) -> bytes:
    """A value that changes whenever a mark or comment in a lesson does."""
    digest = hashlib.sha256()
    for table in ("grade", "comment"):
        joined = f"{_NOTEBOOKS} JOIN {table} r ON r.notebook_id = sn.id"
        for row in db.execute(f"SELECT r.* FROM {joined} WHERE a.name = ?", [lesson]):
            digest.update(ascii(row).encode())
    return digest.digest()


def stored_results(db: sqlite3.Connection, lesson: str) -> Iterator[Result]:
    """A lesson's results in order of student, one in memory at a time, before any penalty."""
    students = db.execute(
        "SELECT student FROM cvteach_result WHERE lesson = ? ORDER BY student", [lesson]
    ).fetchall()
    return filter(None, (stored_result(db, lesson, student) for (student,) in students))


def stored_result(db: sqlite3.Connection, lesson: str, student: str) -> Result | None:
    """One student's result with its marks and flags, or None if their marks were deleted."""
    result = _decoded(_stored(db, lesson, student))
    if result.status != "graded":
        return result
    stale, flagged = db.execute(
        f"SELECT max(r.digest != l.digest), max(sn.flagged) FROM {_NOTEBOOKS}"
        " JOIN cvteach_lesson l ON l.name = a.name"
        " JOIN cvteach_result r ON r.lesson = a.name AND r.student = s.student_id"
        " WHERE a.name = ? AND s.student_id = ?",
        [lesson, student],
    ).fetchone()
    if stale is None:
        return None
    result = _with_marks(db, lesson, result)
    return replace(result, flags=(*result.flags, *[_STALE] * stale, *[FLAGGED] * bool(flagged)))


def stored_answers(db: sqlite3.Connection, lesson: str, student: str) -> dict[tuple[str, str], str]:
    """The answers that a student was last graded on, by notebook and cell."""
    questions = _stored(db, lesson, student).get("questions", ())
    return {(each["notebook"], each["id"]): each["answer"] for each in questions}


def save_penalties(db: sqlite3.Connection, lesson: str, penalties: Mapping[str, float]) -> None:
    """Put each penalty on a student's first notebook, where `nbgrader export` will subtract it."""
    notebooks = db.execute(
        "SELECT student_id, sn.id, coalesce(late_submission_penalty, 0)"
        f" FROM {_NOTEBOOKS} WHERE a.name = ?",
        [lesson],
    )
    left = dict(penalties)
    updates = [
        (points, notebook)
        for student, notebook, before in notebooks
        if student in penalties and (points := left.pop(student, 0.0)) != before
    ]
    with db:
        db.executemany(
            "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?", updates
        )


def _students_with_marks(db: sqlite3.Connection, lesson: str) -> set[str]:
    rows = db.execute(f"SELECT student_id FROM {_SUBMISSIONS} WHERE a.name = ?", [lesson])
    return {student for (student,) in rows}


def _stored(db: sqlite3.Connection, lesson: str, student: str) -> dict[str, Any]:
    rows = db.execute(
        "SELECT result FROM cvteach_result WHERE lesson = ? AND student = ?", [lesson, student]
    ).fetchall()
    return dict(json.loads(rows[0][0], object_hook=_with_tuples)) if rows else {}


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(each) if isinstance(each, list) else each for name, each in fields.items()}


def _decoded(stored: dict[str, Any]) -> Result:
    stored["submitted_at"] = (sent := stored["submitted_at"]) and datetime.fromisoformat(sent)
    stored["questions"] = tuple(
        MarkedQuestion(**each | {"mistake": each["mistake"] and FoundMistake(**each["mistake"])})
        for each in stored["questions"]
    )
    return Result(**stored)


def _with_marks(db: sqlite3.Connection, lesson: str, result: Result) -> Result:
    grades = {row[:2]: row[2:] for row in db.execute(GRADES, [lesson, result.student])}
    comments = {
        row[:2]: row[2] for row in db.execute(_COMMENTS, [lesson, result.student]) if row[2]
    }
    current = [each for each in result.questions if (each.notebook, each.id) in grades]
    questions, flags = [], list(result.flags)
    for question in current:
        grade, auto, manual, extra, review = grades[question.notebook, question.id]
        if manual is not None and review:
            flags.append(f"{question.title} has changed since it was marked. The mark was kept.")
        # A comment on an answer that no question covers goes with the last, so none is lost.
        own = [(question.notebook, name) for name in question.answer_ids]
        keys = [key for key in comments if key in own or question is current[-1]]
        question = replace(question, comment="\n\n".join(comments.pop(key) for key in keys))
        by_hand = manual is not None or bool(extra)
        items = applied(db, grade) if by_hand else [credit_for(db, lesson, question)]
        rubric = tuple((each.words, each.points(question.max_score)) for each in items if each)
        question = replace(question, by_hand=by_hand, rubric=rubric)
        questions.append(_marked(question, auto if manual is None else manual, extra or 0.0))
    return replace(result, questions=tuple(questions), flags=tuple(flags))


def _marked(question: MarkedQuestion, score: float | None, extra: float) -> MarkedQuestion:
    if score is None:
        return replace(question, score=None, outcome="unmarked")
    if score + extra != question.score:
        outcome = "marked" if question.written else question.outcome
        test_score = None if question.written else question.score
        question = replace(question, outcome=outcome, test_score=test_score)
    return replace(question, score=score + extra)
