"""Change marks and rubrics, keeping who did it and when, so that each change can be undone."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import Course
from cvteach.course.mark.answers import GradedCell, IndexedAnswer
from cvteach.course.mark.marks import (
    HandMark,
    read_mark,
    rubric_total,
    same_points,
    write_mark,
    write_score,
)
from cvteach.course.record import open_gradebook
from cvteach.course.record.rubric import RubricItem, rubric

# An edit's target is a `grade` row or a rubric item, and its states are JSON.
_TABLES = """
CREATE TABLE IF NOT EXISTS cvteach_change (
    id INTEGER PRIMARY KEY, cell TEXT NOT NULL, marker TEXT NOT NULL, at TEXT NOT NULL,
    what TEXT NOT NULL, answer TEXT, undoes INTEGER UNIQUE);
CREATE TABLE IF NOT EXISTS cvteach_edit (
    change INTEGER, target TEXT, before TEXT NOT NULL, after TEXT NOT NULL,
    PRIMARY KEY (change, target));
CREATE INDEX IF NOT EXISTS cvteach_edit_target ON cvteach_edit (target);
"""
_QUOTED = 80
Edit = tuple[str, str, str]


@contextmanager
def open_for_marking(course: Course) -> Iterator[sqlite3.Connection]:
    """The gradebook, with the tables of its history."""
    with open_gradebook(course) as db:
        db.executescript(_TABLES)
        yield db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Keep other writers out between reading a mark and writing it."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        yield


@dataclass(frozen=True)
class Change:
    """A line of the history. `answer` is the one that was open, and `at` is in UTC."""

    id: int
    cell: str
    marker: str
    at: str
    what: str
    answer: str | None
    undoes: int | None
    undone: bool

    @property
    def when(self) -> str:
        return f"{datetime.fromisoformat(self.at).astimezone():%d %b %H:%M}"


def history(db: sqlite3.Connection, where: str, *values: object, limit: int = -1) -> list[Change]:
    """The changes that meet an SQL condition, latest first."""
    rows = db.execute(
        "SELECT *, EXISTS (SELECT 1 FROM cvteach_change u WHERE u.undoes = c.id) AS undone"
        f" FROM cvteach_change c WHERE {where} ORDER BY id DESC LIMIT ?",
        [*values, limit],
    )
    return [Change(*row) for row in rows]


def changes_to(db: sqlite3.Connection, answer: IndexedAnswer) -> list[Change]:
    """The changes to one answer's mark, latest first."""
    return history(db, "id IN (SELECT change FROM cvteach_edit WHERE target = ?)", answer.id)


@dataclass(frozen=True)
class Pen:
    """One marker at one question. Call its methods inside a `transaction`."""

    db: sqlite3.Connection
    marker: str
    cell: GradedCell
    answers: Sequence[IndexedAnswer]

    def mark(self, answer: IndexedAnswer, mark: HandMark, *, identical: bool = False) -> None:
        """Mark an answer and, if asked, the identical ones that had the same mark as it had."""
        before = read_mark(self.db, self.cell, answer)
        edits = self._write(answer, before, mark)
        for twin in self.answers if identical else ():
            if twin.group == answer.group and twin != answer:
                had = read_mark(self.db, self.cell, twin)
                if had == replace(before, flagged=had.flagged):
                    edits += self._write(twin, had, replace(mark, flagged=had.flagged))
        if edits:
            others = f", and {len(edits) - 1} identical" if edits[1:] else ""
            self._log(_described(before, mark) + others, edits, answer.id)

    def set_item(self, item: RubricItem) -> None:
        """Add an item, if its id is 0, or change or remove one, for every answer that has it."""
        old = self._item(item.id) or replace(item, share=None)
        if old == item:
            return
        item = self._write_item(item)
        kind = "Credit" if item.mistake else "Rubric item"
        states = (self._in_words(each) for each in (old, item) if each.share is not None)
        verb = "added" if old.share is None else "removed" if item.share is None else "changed"
        before, after = (json.dumps([each.words, each.share]) for each in (old, item))
        self._log(f"{kind} {verb}: {' → '.join(states)}", [(str(item.id), before, after)])

    def undo(self, change: Change) -> None:
        """Put back what a change replaced, wherever nothing has changed it since."""
        rows = self.db.execute(
            "SELECT target, before, after FROM cvteach_edit WHERE change = ?", [change.id]
        ).fetchall()
        answers, edits = {answer.id: answer for answer in self.answers}, list[Edit]()
        for target, before, after in rows:
            if answer := answers.get(target):
                if (now := read_mark(self.db, self.cell, answer)) == HandMark.from_json(after):
                    edits += self._write(answer, now, HandMark.from_json(before))
            elif not change.answer and (item := self._item(int(target))):
                words, share = json.loads(before)
                if [item.words, item.share] == json.loads(after):
                    self._write_item(replace(item, words=words, share=share))
                    edits.append((target, after, before))
        if not edits:
            raise CourseError("That has been changed again since, so it was not undone.")
        left = f" (but for {len(rows) - len(edits)} changed since)" * (len(edits) < len(rows))
        self._log(f"Undone{left}: {change.what}", edits, change.answer, change.id)

    def _write(self, answer: IndexedAnswer, before: HandMark, mark: HandMark) -> list[Edit]:
        write_mark(self.db, answer, before, mark)
        return [(answer.id, before.to_json(), mark.to_json())] if mark != before else []

    def _item(self, key: int) -> RubricItem | None:
        return next((item for item in rubric(self.db, self.cell.place) if item.id == key), None)

    def _write_item(self, item: RubricItem) -> RubricItem:
        before = rubric(self.db, self.cell.place)
        key = self.db.execute(
            "INSERT OR REPLACE INTO cvteach_item VALUES (?, ?, ?, ?, ?, ?, ?)",
            [item.id or None, *self.cell.place, item.words, item.share, item.mistake],
        ).lastrowid
        if item.mistake:
            self._give_credit(item)
        else:
            self._follow_rubric([each for each in before if not each.mistake])
        return replace(item, id=key or 0)

    def _give_credit(self, item: RubricItem) -> None:
        credit, most = item.share or 0.0, self.cell.max_score
        self.db.executemany(
            "UPDATE grade SET auto_score = ? WHERE id = ?",
            [
                (round(max(answer.test_share, credit) * most, 6), answer.id)
                for answer in self.answers
                if answer.mistake and answer.mistake.id == item.mistake
            ],
        )

    def _follow_rubric(self, before: list[RubricItem]) -> None:
        """A mark that was typed over its items moves by as much as they do."""
        db, cell = self.db, self.cell
        after = [each for each in rubric(db, cell.place) if not each.mistake]
        for answer in self.answers:
            rows = db.execute("SELECT item FROM cvteach_applied WHERE grade = ?", [answer.id])
            chosen = [item for (item,) in rows]
            old, new = (rubric_total(db, cell, answer.id, r, chosen) for r in (before, after))
            if old == new:
                continue
            mark = read_mark(db, cell, answer)
            if same_points(mark.score, old):
                write_score(db, answer.id, replace(mark, score=new))
            elif mark.score is not None and old is not None and new is not None:
                lowest, highest = min(mark.score, 0.0), max(mark.score, cell.max_score)
                moved = min(max(mark.score + new - old, lowest), highest)
                write_score(db, answer.id, replace(mark, score=moved))

    def _in_words(self, item: RubricItem) -> str:
        return f"{item.points(self.cell.max_score):g} for {_quoted(item.words or item.mistake)}"

    def _log(
        self, what: str, edits: list[Edit], answer: str | None = None, undoes: int | None = None
    ) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        change = self.db.execute(
            "INSERT INTO cvteach_change VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            [self.cell.id, self.marker, now, what, answer, undoes],
        ).lastrowid
        rows = [(change, *edit) for edit in edits]
        self.db.executemany("INSERT INTO cvteach_edit VALUES (?, ?, ?, ?)", rows)


def _described(before: HandMark, after: HandMark) -> str:
    old, new = ("none" if each.score is None else f"{each.score:g}" for each in (before, after))
    phrases = {
        f"mark {old} → {new}": old != new,
        f"mark {new} kept": old == new and before.review > after.review,
        "other rubric items": old == new and before.items != after.items,
        f"comment {_quoted(after.comment) or 'removed'}": before.comment != after.comment,
        "flagged" if after.flagged else "flag removed": before.flagged != after.flagged,
    }
    text = ", ".join(phrase for phrase, holds in phrases.items() if holds)
    return text[:1].upper() + text[1:]


def _quoted(text: str) -> str:
    return text and f"“{text[:_QUOTED]}{'…' * (len(text) > _QUOTED)}”"
