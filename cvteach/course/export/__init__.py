"""Fill one column of the instructor's own gradebook file with a lesson's marks."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.common.results import Result
from cvteach.course.common.words import listed
from cvteach.course.export.cells import read_number, write_number
from cvteach.course.export.gradebook import (
    IDS,
    NAMES,
    Column,
    Gradebook,
    find_column,
    read_gradebook,
)
from cvteach.course.export.match import Mark, Matches, match
from cvteach.course.export.outcome import Exported
from cvteach.course.export.sheet import Row

__all__ = ["Exported", "export"]

# Canvas's words for a student who is excused, and for one who was not set the assignment.
_EXCUSED = {"ex", "excused", "exempt", "n/a"}
_NAMED = 10


def export(
    results: Iterable[Result],
    lesson: str,
    gradebook: Path,
    output: Path,
    column: str | None = None,
    unmarked: Literal["zero", "skip"] | None = None,
    points: Literal["scale", "keep"] | None = None,
    overwrite: bool = False,
) -> Exported:
    r"""Copy `gradebook` to `output` with the marks filled in and every other byte as it was.

    Stops at unmarked written answers unless `unmarked` says what to do, and at points possible
    that differ from the lesson's unless `points` does.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     book, filled = Path(folder, "book.csv"), Path(folder, "filled.csv")
    ...     _ = book.write_text("Username;04-kfold\nalee;\nbo;\n")
    ...     outcome = export([Result("alee", "", "graded", 10)], "04-kfold", book, filled)
    ...     filled.read_text(), outcome.no_submission
    ('Username;04-kfold\nalee;0\nbo;\n', ('bo, line 3',))
    """
    book = read_gradebook(gradebook)
    if output.exists() and output.samefile(gradebook) and not overwrite:
        raise CourseError(f"{output} is the gradebook itself. Name another, or add --overwrite.")
    target = find_column(book, lesson, column)
    marks = [
        Mark(r.student, r.name, r.platform, r.username, r.status, r.score, r.max_score, r.unmarked)
        for r in results
    ]
    decimal = book.decimal_mark(target)
    possible = read_number(target.points, decimal)
    stops = [
        *([] if unmarked else _unmarked(marks)),
        *([] if points else _other_points(marks, target, possible)),
    ]
    if stops:
        raise CourseError("\n\n".join([*stops, "Nothing was written."]))
    matches = match(marks, book)

    values: dict[Row, str] = {}
    left, replaced = [], []
    for mark, position in matches.sure.items():
        row = book.people[position]
        before = row[target.index]
        if reason := _reason_to_leave(mark, before, unmarked):
            left.append(f"{mark}: {reason}")
            continue
        values[row] = write_number(_score(mark, possible if points == "scale" else None), decimal)
        if read_number(before, decimal) not in (None, read_number(values[row], decimal)):
            replaced.append(f"{mark}: {before} is now {values[row]}")
    _write(output, book.sheet.filled(target.index, values))
    remarks = tuple(_remarks(book, possible, points))
    return Exported(
        output,
        target.heading,
        len(values),
        remarks,
        tuple(replaced),
        tuple(left),
        *_unmatched(matches, book),
    )


def _unmarked(marks: list[Mark]) -> Iterator[str]:
    waiting = [mark for mark in marks if mark.score is not None and mark.unmarked]
    if not waiting:
        return
    lines = ["Some written answers are unmarked:"]
    for title in dict.fromkeys(title for mark in waiting for title in mark.unmarked):
        students = [mark.student for mark in waiting if title in mark.unmarked]
        lines.append(f"  {title}: {listed(students)}")
    lines.append(
        "Mark them with `cvteach mark`. Or add --unmarked skip to leave these students' cells as "
        "they are, or --unmarked zero to count these answers as 0."
    )
    yield "\n".join(lines)


def _other_points(marks: list[Mark], column: Column, possible: float | None) -> Iterator[str]:
    ours = {mark.max_score for mark in marks if mark.score is not None}
    # Platforms show points possible to two decimal places.
    differing = sorted(m for m in ours if possible is not None and abs(m - possible) > 0.0051)
    if differing:
        yield (
            f"The column {column.heading!r} has {column.points} points possible, but the "
            f"assignment has {write_number(differing[0])}. Add --points scale to convert the "
            "marks, or --points keep to write them as they are."
        )


def _reason_to_leave(mark: Mark, cell: str, unmarked: str | None) -> str:
    if mark.score is None:
        return f"nothing was graded ({mark.status})"
    if cell.lower() in _EXCUSED:
        return f"the gradebook says {cell}"
    if mark.unmarked and unmarked == "skip":
        return f"unmarked: {', '.join(mark.unmarked)}"
    return ""


def _score(mark: Mark, out_of: float | None) -> float:
    score = mark.score or 0.0
    return round(score * out_of / mark.max_score, 2) if out_of is not None and score else score


def _write(output: Path, data: bytes) -> None:
    try:
        write_atomically(output, data)
    except OSError as error:
        raise CourseError(
            f"{output} cannot be written: {error.strerror}. Choose another --output."
        ) from error


def _remarks(book: Gradebook, possible: float | None, points: str | None) -> Iterator[str]:
    if possible is None:
        yield "The file does not state the points possible, so the marks are as graded."
    elif points == "scale":
        yield f"The marks are scaled to be out of {write_number(possible)}."
    if book.worksheet:
        yield (
            "Moodle skips a student whose grade changed after this worksheet was downloaded, "
            "unless you allow updating such records when you upload it."
        )


def _unmatched(
    matches: Matches[Mark], book: Gradebook
) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """Students who are ambiguous, students with no row, and rows with no student."""
    ids = book.headed(IDS - NAMES)[:1] or [0]
    labels = [
        ", ".join([*filter(None, dict.fromkeys([name, row[ids[0]]])), f"line {row.line}"])
        for name, row in zip(book.names(), book.people, strict=True)
    ]
    claimed = set(matches.sure.values()).union(*matches.doubtful.values(), book.summaries())
    return (
        tuple(
            f"{_with_score(mark)} may be {' or '.join(labels[i] for i in sorted(rows)[:_NAMED])}"
            for mark, rows in matches.doubtful.items()
        ),
        tuple(map(_with_score, matches.absent)),
        tuple(label for position, label in enumerate(labels) if position not in claimed),
    )


def _with_score(mark: Mark) -> str:
    return f"{mark} [{mark.status if mark.score is None else write_number(mark.score)}]"
