"""A marking sheet out and back, for markers on other machines."""

import io
import sqlite3
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path

from xlsxwriter import Workbook

from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import digest_of, write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.export.cells import as_text, write_number, write_table
from cvteach.course.export.sheet import read_sheet
from cvteach.course.mark.answers import (
    GradedCell,
    IndexedAnswer,
    graded_cells,
    output_text,
    outputs,
)
from cvteach.course.mark.changes import Pen, changes_to, open_for_marking, transaction
from cvteach.course.mark.desk import Desk
from cvteach.course.mark.marks import HandMark, read_mark, read_points, same_points, tidy_comment
from cvteach.course.record import graded_lessons
from cvteach.course.report.pages import clip

_NEEDED = ("student", "question", "mark")
_WIDTHS = {"answer": 70, "mark": 7, "out of": 7, "comment": 40, "notes": 30, "guide": 90}
_LONGEST_CELL = 30_000  # Excel holds 32,767 characters.


@dataclass
class SheetReading:
    """How many rows changed a mark or comment, and why each of the rows left out was."""

    taken: int = 0
    left_out: list[str] = field(default_factory=list)


def write_marking_sheet(course: Course, lesson: str, path: Path) -> int:
    """Write a row for each written answer, identical ones together, and say how many."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise CourseError(f"Name the sheet {path.stem}.xlsx or {path.stem}.csv.")
    if path.exists():
        raise CourseError(f"{path} exists, and may hold someone's marks. Give another name.")
    desk, rows = Desk(course), []
    with open_for_marking(course) as db:
        for cell in (cell for cell in _cells(db, lesson) if cell.written):
            guide = desk.guide(db, cell)
            items = (f"{i.points(cell.max_score):+g} {i.words}" for i in desk.items(db, cell))
            text = "\n\n".join([guide.question, guide.model, "\n".join(items) or guide.scheme])
            answers = sorted(desk.index.answers(db, cell), key=lambda a: (a.group, a.student))
            rows += [_row(db, desk, cell, answer) for answer in answers]
            if answers:
                first = rows[-len(answers)]
                first["guide"] = f"{first['guide']}\n\n{text}".strip()
    if not rows:
        raise CourseError(f"{lesson} has no written answers to mark.")
    rows = [{name: clip(text, _LONGEST_CELL) for name, text in row.items()} for row in rows]
    write_atomically(path, _as_csv(rows) if path.suffix.lower() == ".csv" else _as_workbook(rows))
    return len(rows)


def read_marking_sheet(course: Course, lesson: str, path: Path, marker: str) -> SheetReading:
    """Take each row that was filled in, unless its mark has changed since the sheet went out."""
    sheet = read_sheet(
        path,
        lambda cells: set(_NEEDED) <= {cell.casefold() for cell in cells},
        "the columns student, question and mark",
        workbooks=True,
    )
    columns = {name.casefold(): n for n, name in reversed(list(enumerate(sheet.headings)))}
    index, reading = Desk(course).index, SheetReading()
    with open_for_marking(course) as db:
        pens = [Pen(db, marker, cell, index.answers(db, cell)) for cell in _cells(db, lesson)]
        known = [(pen, answer) for pen in pens for answer in pen.answers]
        by_name = {(pen.cell.title, answer.student): (pen, answer) for pen, answer in known}
        by_key = {_key(answer): (pen, answer) for pen, answer in known}
        with transaction(db):
            for line in sheet.rows:
                row = {name: _unescaped(line[column]) for name, column in columns.items()}
                named = by_name.get((row["question"], row["student"]))
                # A spreadsheet may rewrite an id such as 0012, but leaves the version alone.
                keyed = by_key.get(row.get("version", "").partition("_")[0])
                try:
                    if not (found := keyed if row.get("version") else named):
                        raise CourseError(f"{lesson} has no such answer.")
                    if named not in (None, found):
                        raise CourseError("Its version is another row's. Sort whole rows only.")
                    reading.taken += _take(*found, row)
                except CourseError as error:
                    where = f"Line {line.line} ({row['student']}, {row['question']})"
                    reading.left_out.append(f"{where}: {error}")
    return reading


def _cells(db: sqlite3.Connection, lesson: str) -> list[GradedCell]:
    if lesson not in graded_lessons(db):
        raise CourseError(f"Nothing is graded for {lesson!r}. Run `cvteach grade` first.")
    return graded_cells(db, lesson)


def _row(
    db: sqlite3.Connection, desk: Desk, cell: GradedCell, answer: IndexedAnswer
) -> dict[str, str]:
    question, flags = desk.work(db, cell, answer)
    mark = read_mark(db, cell, answer)
    shown = None if mark.review else question.score
    printed = (output_text(output) for output in outputs(desk.course, cell, answer.student))
    pictures = ["[picture: see it in `cvteach mark`]"] * len(question.pictures)
    earlier = [f"The earlier answer had {mark.score:g}."] if mark.review else []
    return {
        "student": answer.student,
        "question": cell.title,
        "answer": "\n".join(filter(None, [question.answer, *printed, *pictures])),
        "mark": "" if shown is None else write_number(shown),
        "out of": write_number(cell.max_score),
        "comment": mark.comment,
        "notes": " ".join([*flags, *earlier]),
        "guide": question.task,
        "version": "_".join([_key(answer), _version(mark, answer), *_digests(shown, mark.comment)]),
    }


def _as_csv(rows: list[dict[str, str]]) -> str:
    """With a byte order mark, by which Excel knows UTF-8."""
    safe = [{name: as_text(row[name]) for name in row} | {"mark": row["mark"]} for row in rows]
    return f"\ufeff{write_table(safe)}"


def _as_workbook(rows: list[dict[str, str]]) -> bytes:
    """Every cell is text, so that none becomes a formula, nor a typed mark a date."""
    with Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(rows[0]):
            sheet.set_column(column, column, _WIDTHS.get(name, 16), text)
            for line, cell in enumerate([name, *(row[name] for row in rows)]):
                sheet.write_string(line, column, cell.encode(errors="replace").decode())
    return content.getvalue()


def _take(pen: Pen, answer: IndexedAnswer, row: dict[str, str]) -> bool:
    """Write what the marker changed in a row. An empty mark changes nothing."""
    now = read_mark(pen.db, pen.cell, answer)
    unmarked = HandMark(None, now.out_of)
    went_out = row.get("version", "").split("_")[1:] or [
        _version(unmarked, answer),
        *_digests(None, ""),
    ]
    score = read_points(row["mark"], -inf, inf)
    comment = tidy_comment(row.get("comment", now.comment))
    came_back = _digests(score, comment)
    wanted = now
    if score is not None and came_back[:1] != went_out[1:2]:
        if not same_points(score, now.score):
            wanted = replace(now, score=read_points(row["mark"], 0, now.out_of), items=())
        wanted = replace(wanted, review=False)
    if came_back[1:] != went_out[2:]:
        wanted = replace(wanted, comment=comment)
    if wanted != now and went_out[0] != _version(now, answer):
        by = "".join(f" by {each.marker}" for each in changes_to(pen.db, answer)[:1])
        has = "no mark" if now.score is None else f"{now.score:g}"
        raise CourseError(f"The answer or its mark has changed since, and it now has {has}{by}.")
    pen.mark(answer, wanted)
    return wanted != now


def _key(answer: IndexedAnswer) -> str:
    return f"v{answer.id[:12]}"


def _version(mark: HandMark, answer: IndexedAnswer) -> str:
    """A sheet cannot change the flag, so a change to that is no clash."""
    return replace(mark, flagged=False).version(answer)


def _digests(score: float | None, comment: str) -> list[str]:
    """What tells, when a row comes back, whether each of its two cells was edited."""
    return [digest_of({}, each)[:6] for each in (score is None or write_number(score), comment)]


def _unescaped(cell: str) -> str:
    return cell[1:] if as_text(cell[1:]) == cell else cell
