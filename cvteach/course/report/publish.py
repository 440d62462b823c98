"""Write grades.csv, the feedback pages and the report from the gradebook as it stands."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.common.results import Result
from cvteach.course.export.cells import as_text, write_table
from cvteach.course.record import (
    graded_lessons,
    open_gradebook,
    passed_over,
    save_penalties,
    senders,
    stored_results,
)
from cvteach.course.report import write_pages
from cvteach.course.report.deadlines import deadline_for
from cvteach.course.report.similar import handed_out, notes_on
from cvteach.course.roster import Attendance, Person, attendance_for, id_flags, keep_team_worksheet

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
            "Timed out": "" if result.flags else ", ".join(result.timed_out),
            "Repaired": " ".join(result.repairs),
            "Late": result.late_reason,
            "Unmarked": ", ".join(result.unmarked),
        }
        for heading, reason in reasons.items():
            listed = self.attention[heading]
            if reason:
                listed[result.student] = reason

    def flag_lines(self) -> list[str]:
        """A heading, and a line for each student with a flag. Nothing if there are none."""
        lines = [f"  {student}: {flags}" for student, flags in self.attention["To check"].items()]
        return [f"Flagged, so check before you upload: {len(lines)}", *lines] if lines else []


def current_results(
    db: sqlite3.Connection, course: Course, lesson: str, attendance: Attendance | None = None
) -> Iterator[Result]:
    """A lesson's submissions, lazily, with today's marks, comments and late penalties."""
    if lesson not in (lessons := graded_lessons(db)):
        raise CourseError(
            f"Nothing is graded for {lesson!r} (graded so far: {', '.join(lessons) or 'none'}). "
            "Run `cvteach grade LESSON PATH` first."
        )
    deadline = deadline_for(course.results(lesson))
    sent = senders(db, lesson)
    attendance = attendance or attendance_for(course, lesson, sent)
    aliases, odd_ids = attendance.aliases, id_flags(sent, attendance)

    def judged(result: Result) -> Result:
        result = replace(result, flags=(*result.flags, *odd_ids.get(result.student, ())))
        lateness = deadline.judge(result, aliases(result.student))
        penalty = lateness.penalty(result.earned, result.max_score)
        return replace(result, late=lateness.late, late_reason=lateness.reason, penalty=penalty)

    return map(judged, stored_results(db, lesson))


def load_results(course: Course, lesson: str) -> Iterator[Result]:
    """As `current_results`, but a group's comes once for each of its members."""
    with open_gradebook(course) as db:
        attendance = attendance_for(course, lesson, senders(db, lesson))
        for result in current_results(db, course, lesson, attendance):
            yield from attendance.shares(result)


def learn_teams(course: Course, lesson: str, gradebook: Path) -> None:
    """Take the members of a lesson's Moodle teams from a gradebook file, if it names them."""
    with open_gradebook(course) as db:
        keep_team_worksheet(course, lesson, gradebook, senders(db, lesson))


def publish_all(course: Course) -> list[Summary]:
    """Publish every lesson that has been graded."""
    with open_gradebook(course) as db:
        lessons = sorted(graded_lessons(db))
    return [publish(course, lesson) for lesson in lessons]


def publish(course: Course, lesson: str) -> Summary:
    """Bring results/<lesson>/ up to date, in one pass over the class. Lock the course first."""
    summary = Summary(course.results(lesson))
    rows: dict[str, list[dict[str, str]]] = {}  # A group's stand under its first member.
    penalties: dict[str, float] = {}

    def noted(result: Result) -> Result:
        if person := attendance.own.get(result.student):  # A file's name may say only "leeann".
            result = replace(result, name=person.name or result.name)
        for share in (shares := attendance.shares(result)):
            summary.add(share)
            rows.setdefault(shares[0].student, []).append(_row(share))
        penalties[result.student] = result.penalty
        return result

    with open_gradebook(course) as db:
        attendance = attendance_for(course, lesson, senders(db, lesson))
        results = map(noted, current_results(db, course, lesson, attendance))
        skipped, handout = passed_over(db, lesson), handed_out(course.folder("release", lesson))
        alike = write_pages(summary.folder, lesson, results, skipped, attendance, handout)
        save_penalties(db, lesson, penalties)
    for student, note in notes_on(alike).items():
        summary.attention["Similar answers"][student] = note
        for row in rows[student]:
            row["notes"] = as_text(f"{row['notes']} {note}".strip())
    summary.attention.update(attendance.notices())
    table = [*chain(*rows.values()), *map(_empty_row, attendance.missing)]
    write_atomically(summary.folder / "grades.csv", write_table(table, _COLUMNS))
    return summary


def _empty_row(person: Person) -> dict[str, str]:
    return {"student": as_text(person.id), "status": "no submission", "name": as_text(person.name)}


def _row(result: Result) -> dict[str, str]:
    states = {"graded": True, "flagged": result.flags, "unmarked": result.unmarked}
    status = ", ".join(state for state, holds in states.items() if holds)
    return {
        "student": as_text(result.student),
        "status": status if result.status == "graded" else f"{result.status}: {result.cause}",
        "score": _number(result.score),
        "max_score": _number(result.max_score),
        "name": as_text(result.name),
        "late": "yes" if result.late else "no",
        "penalty": _number(result.penalty),
        "unmarked": str(len(result.unmarked)),
        "notes": as_text(" ".join((*result.flags, *result.repairs, *result.notes))),
        **{as_text(f"{each.notebook}/{each.id}"): _number(each.score) for each in result.questions},
    }


def _number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 6):.12g}"
