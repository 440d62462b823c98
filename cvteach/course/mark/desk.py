"""What all the markers of a course share while it is being marked."""

import sqlite3
from collections import Counter
from threading import Lock

from itsdangerous import BadData, URLSafeSerializer

from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import Course
from cvteach.course.common.results import MarkedQuestion
from cvteach.course.mark.answers import AnswerIndex, GradedCell, IndexedAnswer
from cvteach.course.mark.changes import transaction
from cvteach.course.mark.guide import MarkingGuide, guide_for
from cvteach.course.mark.leases import Leases
from cvteach.course.record import senders, stored_result
from cvteach.course.record.rubric import RubricItem, rubric
from cvteach.course.release.load import load_assignment
from cvteach.course.roster import attendance_for, id_flags


class Desk:
    """`host` may invite other markers, `saves` counts by lesson, and `named` have names shown."""

    def __init__(self, course: Course, key: str = "", host: str = "") -> None:
        self.course, self.host = course, host
        self.index, self.leases = AnswerIndex(course), Leases()
        self.saves: Counter[str] = Counter()
        self.named: set[str] = set()
        self._links = URLSafeSerializer(key)
        self._guides: dict[tuple[GradedCell, str], MarkingGuide] = {}
        self._flags: dict[str, tuple[int, dict[str, tuple[str, ...]]]] = {}
        self._lock = Lock()

    def link(self, marker: str) -> str:
        """The part of a marker's address that proves who they are."""
        return self._links.dumps(marker)

    def marker(self, link: str) -> str | None:
        """Whose link this is, if anyone's."""
        try:
            return str(self._links.loads(link))
        except BadData:
            return None

    def work(
        self, db: sqlite3.Connection, cell: GradedCell, answer: IndexedAnswer
    ) -> tuple[MarkedQuestion, tuple[str, ...]]:
        """An answer in full, and the student's flags as the report has them."""
        if result := stored_result(db, cell.lesson, answer.student):
            flags = (*result.flags, *self._odd_ids(db, cell.lesson).get(answer.student, ()))
            for question in result.questions:
                if (question.notebook, question.id) == (cell.notebook, cell.name):
                    return question, flags
        raise CourseError("That answer is no longer in the gradebook.")

    def _odd_ids(self, db: sqlite3.Connection, lesson: str) -> dict[str, tuple[str, ...]]:
        """These flags take the whole class to work out, so are kept until more is graded."""
        (latest,) = db.execute("SELECT max(rowid) FROM cvteach_result").fetchone()
        if lesson not in self._flags or self._flags[lesson][0] != latest:
            sent = senders(db, lesson)
            self._flags[lesson] = latest, id_flags(sent, attendance_for(self.course, lesson, sent))
        return self._flags[lesson][1]

    def guide(self, db: sqlite3.Connection, cell: GradedCell) -> MarkingGuide:
        """A question's guide, read again when the lesson has been graded in a new form."""
        (digest,) = db.execute(
            "SELECT digest FROM cvteach_lesson WHERE name = ?", [cell.lesson]
        ).fetchone()
        with self._lock:
            if (cell, digest) not in self._guides:
                if cell.lesson not in self.course.lessons():
                    return MarkingGuide()
                assignment = load_assignment(self.course, cell.lesson)
                self._guides[cell, digest] = guide_for(self.course, assignment, cell)
            return self._guides[cell, digest]

    def items(self, db: sqlite3.Connection, cell: GradedCell) -> list[RubricItem]:
        """The items that a marker can apply. A question's first are made from its mark scheme."""
        if not rubric(db, cell.place) and cell.max_score:
            rows = [(*cell.place, *each) for each in self.guide(db, cell).shares(cell.max_score)]
            if rows:
                with transaction(db):
                    db.executemany(
                        "INSERT INTO cvteach_item VALUES (NULL, ?, ?, ?, ?, ?, '')",
                        [] if rubric(db, cell.place) else rows,
                    )
        return [i for i in rubric(db, cell.place) if i.share is not None and not i.mistake]
