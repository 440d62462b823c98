"""Write grades.csv, the feedback pages and the report from the gradebook as it stands."""

import csv
import io
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.common.results import Result
from cvteach.course.export.cells import as_text
from cvteach.course.record import (
    graded_lessons,
    open_gradebook,
    passed_over,
    save_penalties,
    stored_results,
)
from cvteach.course.report import write_pages
from cvteach.course.report.deadlines import deadline_for

_COLUMNS = ("student", "status", "score", "max_score", "name", "late", "penalty", "unmarked")


@dataclass
class Summary:
    """Where a lesson's results are, and who needs attention and why, under headings."""

    folder: Path
    students: int = 0
    scored: int = 0
    attention: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))

    def add(self, result: Result) -> None:
        """Count a student, and list them wherever they belong."""
        self.students += 1
        self.scored += result.score is not None
        reasons = {
            "Not graded": result.cause,
            "To check": " ".join(result.flags),
            "Timed out": "A test was stopped." if result.timed_out and not result.flags else "",
            "Repaired": " ".join(result.repairs),
            "Late": result.late_reason,
            "Unmarked": ", ".join(result.unmarked),
        }
        for heading, reason in reasons.items():
            listed = self.attention[heading]
            if reason:
                listed[result.student] = reason


def current_results(db: sqlite3.Connection, course: Course, lesson: str) -> Iterator[Result]:
    """A lesson's results, lazily, with today's marks, comments and late penalties."""
    if lesson not in (lessons := graded_lessons(db)):
        raise CourseError(
            f"Nothing is graded for {lesson!r} (graded so far: {', '.join(lessons) or 'none'}). "
            "Run `cvteach grade LESSON PATH` first."
        )
    deadline = deadline_for(course.results(lesson))

    def judged(result: Result) -> Result:
        lateness = deadline.judge(result)
        penalty = lateness.penalty(result.earned, result.max_score)
        return replace(result, late=lateness.late, late_reason=lateness.reason, penalty=penalty)

    return map(judged, stored_results(db, lesson))


def load_results(course: Course, lesson: str) -> Iterator[Result]:
    """As `current_results`, opening the gradebook for as long as they are being read."""
    with open_gradebook(course) as db:
        yield from current_results(db, course, lesson)


def publish(course: Course, lesson: str) -> Summary:
    """Bring results/<lesson>/ up to date, in one pass over the class. Lock the course first."""
    summary = Summary(course.results(lesson))
    rows, penalties = [], {}

    def noted(result: Result) -> Result:
        summary.add(result)
        rows.append(_row(result))
        penalties[result.student] = result.penalty
        return result

    with open_gradebook(course) as db:
        results = map(noted, current_results(db, course, lesson))
        write_pages(summary.folder, lesson, results, passed_over=passed_over(db, lesson))
        save_penalties(db, lesson, penalties)
    write_atomically(summary.folder / "grades.csv", _table(rows))
    return summary


def _row(result: Result) -> dict[str, str]:
    states = {"graded": True, "flagged": result.flags, "unmarked": result.unmarked}
    status = ", ".join(state for state, holds in states.items() if holds)
    fields = (
        as_text(result.student),
        status if result.status == "graded" else f"{result.status}: {result.cause}",
        _number(result.score),
        _number(result.max_score),
        as_text(result.name),
        "yes" if result.late else "no",
        _number(result.penalty),
        str(len(result.unmarked)),
    )
    return {
        **dict(zip(_COLUMNS, fields, strict=True)),
        "notes": as_text(" ".join((*result.flags, *result.repairs, *result.notes))),
        **{as_text(f"{each.notebook}/{each.id}"): _number(each.score) for each in result.questions},
    }


def _number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 6):.12g}"


def _table(rows: list[dict[str, str]]) -> str:
    columns = dict.fromkeys([*_COLUMNS, *(column for row in rows for column in row)])
    text = io.StringIO()
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
