"""Each question's rubric items, which answers have them, and the credit for named mistakes."""

import sqlite3
from dataclasses import dataclass

from cvteach.course.common.results import MarkedQuestion

RUBRIC_TABLES = """
CREATE TABLE IF NOT EXISTS cvteach_item (
    id INTEGER PRIMARY KEY, lesson TEXT NOT NULL, notebook TEXT NOT NULL, question TEXT NOT NULL,
    words TEXT NOT NULL, share REAL, mistake TEXT NOT NULL DEFAULT '');
CREATE INDEX IF NOT EXISTS cvteach_item_question ON cvteach_item (lesson, notebook, question);
CREATE TABLE IF NOT EXISTS cvteach_applied (grade TEXT, item INTEGER, PRIMARY KEY (grade, item));
"""
Place = tuple[str, str, str]
"""A question's lesson, notebook and cell id."""


@dataclass(frozen=True)
class RubricItem:
    """Words for the student, and a share of the question's points, so that it follows their scale.

    `share` is None once the item is removed. An item with a `mistake` is not applied by a marker:
    it is the credit for every answer in which a check names that mistake.
    """

    id: int
    words: str
    share: float | None
    mistake: str

    def points(self, max_score: float) -> float:
        """What it is worth in a question of `max_score` points."""
        return round((self.share or 0.0) * max_score, 6)


def rubric(db: sqlite3.Connection, place: Place) -> list[RubricItem]:
    """A question's items, oldest first, with those that were removed."""
    rows = db.execute(
        "SELECT id, words, share, mistake FROM cvteach_item"
        " WHERE lesson = ? AND notebook = ? AND question = ? ORDER BY id",
        place,
    )
    return [RubricItem(*row) for row in rows]


def applied(db: sqlite3.Connection, grade: str) -> list[RubricItem]:
    """The items behind the hand mark in one of nbgrader's `grade` rows."""
    rows = db.execute(
        "SELECT i.id, words, share, mistake FROM cvteach_applied a"
        " JOIN cvteach_item i ON i.id = a.item JOIN grade g ON g.id = a.grade"
        " WHERE a.grade = ? AND share NOT NULL AND manual_score NOT NULL ORDER BY i.id",
        [grade],
    )
    return [RubricItem(*row) for row in rows]


def credit_for(db: sqlite3.Connection, lesson: str, question: MarkedQuestion) -> RubricItem | None:
    """The credit that was decided for the mistake in an answer, if any."""
    if not question.mistake:
        return None
    items = rubric(db, (lesson, question.notebook, question.id))
    credits = {item.mistake: item for item in items if item.share is not None}
    return credits.get(question.mistake.id)


def automatic_score(db: sqlite3.Connection, lesson: str, question: MarkedQuestion) -> float | None:
    """nbgrader's `auto_score`: what the test gave, or the credit for its mistake if more."""
    credit = credit_for(db, lesson, question)
    return (
        max(question.score or 0.0, credit.points(question.max_score)) if credit else question.score
    )


def copy_rubrics(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """Give a new gradebook the rubrics and credits of the lessons for which it has none."""
    columns = "lesson, notebook, question, words, share, mistake"
    have = {lesson for (lesson,) in new.execute("SELECT lesson FROM cvteach_item")}
    rows = old.execute(f"SELECT {columns} FROM cvteach_item WHERE share NOT NULL ORDER BY id")
    with new:
        new.executemany(
            f"INSERT INTO cvteach_item ({columns}) VALUES (?, ?, ?, ?, ?, ?)",
            [row for row in rows if row[0] not in have],
        )
