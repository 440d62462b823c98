"""Read results back from the gradebook, with the marks and comments that it holds now."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from cvteach.course.common.results import FoundMistake, MarkedQuestion, Result
from cvteach.course.record.rescale import as_given, scaled, scales
from cvteach.course.record.rubric import applied, credit_for
from cvteach.course.record.work import loads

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
COMMENTS = "SELECT n.name, c.name, r.id, manual_comment " + _ONE_STUDENT.format(table="comment")
_SENDER = ("student", "name", "status", "max_score", "platform", "return_as", "username", "task_id")
_FLAGGED = "A marker flagged this for a second look."
_STALE = "The lesson has changed since this was graded. Run `cvteach grade` again."
_WAITING = "A run was cut short before this was graded again. Run `cvteach grade` again."


@dataclass(frozen=True)
class GradedOn:
    """All that a result depends on: digests of the lesson, work and limits, and our version."""

    lesson: str
    work: str = ""
    version: str = ""
    limits: str = ""

    def as_text(self) -> str:
        """All but the lesson, which has a column of its own."""
        return "\n".join([self.work, self.version, self.limits])


def graded_lessons(db: sqlite3.Connection) -> list[str]:
    """The lessons that have results."""
    return [name for (name,) in db.execute("SELECT DISTINCT lesson FROM cvteach_result")]


def bases(db: sqlite3.Connection, lesson: str) -> dict[str, GradedOn]:
    """What each result was graded on. Those of the first release have no `version`."""
    rows = db.execute(
        "SELECT student, digest, fingerprint FROM cvteach_result WHERE lesson = ?", [lesson]
    )
    return {student: GradedOn(digest, *rest.split("\n")) for student, digest, rest in rows}


def waiting_students(db: sqlite3.Connection, lesson: str) -> set[str]:
    """Those whom a run set out to grade, and did not."""
    rows = db.execute(
        "SELECT student FROM cvteach_work WHERE lesson = ? AND waiting NOT NULL", [lesson]
    )
    return {student for (student,) in rows}


def passed_over(db: sqlite3.Connection, lesson: str) -> list[str]:
    """What was said of the files in the last download that were no student's."""
    row = db.execute("SELECT passed_over FROM cvteach_lesson WHERE name = ?", [lesson]).fetchone()
    return list(json.loads(row[0]))


def senders(db: sqlite3.Connection, lesson: str) -> list[Result]:
    """A lesson's results with no more than their status and sender, which is quick to read."""
    waiting = "SELECT waiting FROM cvteach_work WHERE lesson = ? AND waiting NOT NULL"
    found = {}
    for query in (waiting, "SELECT result FROM cvteach_result WHERE lesson = ?"):
        for each in (json.loads(text) for (text,) in db.execute(query, [lesson])):
            found[each["student"]] = Result(**{n: each[n] for n in _SENDER if n in each})
    return list(found.values())


def stored_results(db: sqlite3.Connection, lesson: str) -> Iterator[Result]:
    """A lesson's results in order of student, one in memory at a time, before any penalty."""
    students = sorted(waiting_students(db, lesson).union(bases(db, lesson)))
    return filter(None, (stored_result(db, lesson, student) for student in students))


def stored_result(db: sqlite3.Connection, lesson: str, student: str) -> Result | None:
    """One student's result with its marks and flags, or None if their marks were deleted."""
    rows = db.execute(
        "SELECT waiting FROM cvteach_work WHERE lesson = ? AND student = ? AND waiting NOT NULL",
        [lesson, student],
    ).fetchall()
    waiting = _decoded(loads(rows[0][0])) if rows else None
    result = graded_result(db, lesson, student)
    if result is None or result.status != "graded":
        return waiting or result
    stale, flagged = db.execute(
        f"SELECT max(r.digest != l.digest), max(sn.flagged) FROM {_NOTEBOOKS}"
        " JOIN cvteach_lesson l ON l.name = a.name"
        " JOIN cvteach_result r ON r.lesson = a.name AND r.student = s.student_id"
        " WHERE a.name = ? AND s.student_id = ?",
        [lesson, student],
    ).fetchone()
    if stale is None:
        return waiting
    result = _with_marks(db, lesson, result)
    holding = {_WAITING: waiting, _STALE: stale and not waiting, _FLAGGED: flagged}
    return replace(result, flags=(*result.flags, *(flag for flag in holding if holding[flag])))


def graded_result(db: sqlite3.Connection, lesson: str, student: str) -> Result | None:
    """A student's result as grading left it, without any marker's work."""
    return _decoded(stored) if (stored := _stored(db, lesson, student)) else None


def last_questions(db: sqlite3.Connection, lesson: str, student: str) -> tuple[dict[str, Any], ...]:
    """The questions as they were stored when a student last had a score."""
    stored = _stored(db, lesson, student)
    return tuple(stored.get("questions") or stored.get("before", ()))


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


def _stored(db: sqlite3.Connection, lesson: str, student: str) -> dict[str, Any]:
    rows = db.execute(
        "SELECT result FROM cvteach_result WHERE lesson = ? AND student = ?", [lesson, student]
    ).fetchall()
    return loads(rows[0][0]) if rows else {}


def _decoded(stored: dict[str, Any]) -> Result:
    stored.pop("before", None)
    stored["submitted_at"] = (sent := stored["submitted_at"]) and datetime.fromisoformat(sent)
    for question in stored["questions"]:
        question.pop("answer_is_public", None)  # Only the first release stored it.
    stored["questions"] = tuple(
        MarkedQuestion(**each | {"mistake": each["mistake"] and FoundMistake(**each["mistake"])})
        for each in stored["questions"]
    )
    return Result(**stored)


def _with_marks(db: sqlite3.Connection, lesson: str, result: Result) -> Result:
    grades = {row[:2]: row[2:] for row in db.execute(GRADES, [lesson, result.student])}
    comments = {row[:2]: row[3] for row in db.execute(COMMENTS, [lesson, result.student]) if row[3]}
    current = [each for each in result.questions if (each.notebook, each.id) in grades]
    questions, flags, notes = [], list(result.flags), list(result.notes)
    points = {question: worth for question, (_, worth) in scales(db, lesson).items()}
    for question in current:
        grade, auto, manual, extra, review = grades[question.notebook, question.id]
        question = _out_of(question, points[question.notebook, question.id])
        if not question.max_score:
            auto, manual = 0.0, None
        if manual is not None:
            question = replace(question, review=bool(review))
            flags += _doubts(question, manual)
            if (given := as_given(db, grade, manual)) and given[1] != question.max_score:
                was, now = "{:g} of {:g}".format(*given), f"{manual:g} of {question.max_score:g}"
                notes.append(f"The hand mark for {question.title}, given as {was}, is now {now}.")
        # A comment on an answer that no question covers goes with the last, so none is lost.
        own = [(question.notebook, name) for name in question.answer_ids]
        keys = [key for key in comments if key in own or question is current[-1]]
        question = replace(question, comment="\n\n".join(comments.pop(key) for key in keys))
        by_hand = manual is not None or bool(extra)
        items = applied(db, grade) if by_hand else [credit_for(db, lesson, question)]
        rubric = tuple((each.words, each.points(question.max_score)) for each in items if each)
        question = replace(question, by_hand=by_hand, rubric=rubric)
        questions.append(_marked(question, auto if manual is None else manual, extra or 0.0))
    return replace(
        result,
        max_score=round(sum(points.values()), 6),
        questions=tuple(questions),
        flags=tuple(flags),
        notes=tuple(notes),
    )


def _out_of(question: MarkedQuestion, points: float) -> MarkedQuestion:
    """A question whose points may have changed since it was graded."""
    score = question.score and scaled(question.score, question.max_score, points)
    return replace(question, score=score, max_score=points)


def _doubts(question: MarkedQuestion, manual: float) -> Iterator[str]:
    if question.review:
        yield f"{question.title} has changed since it was marked. The mark was kept."
    if manual > question.max_score:
        yield f"{question.title} is marked {manual:g}, but is worth {question.max_score:g}."


def _marked(question: MarkedQuestion, score: float | None, extra: float) -> MarkedQuestion:
    if score is None:
        return replace(question, score=None, outcome="unmarked")
    if score + extra != question.score:
        outcome = "marked" if question.written else question.outcome
        test_score = None if question.written else question.score
        question = replace(question, outcome=outcome, test_score=test_score)
    return replace(question, score=score + extra)
