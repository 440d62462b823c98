"""One answer's hand mark, read from and written to nbgrader's own tables."""

import json
import math
import re
import sqlite3
from collections.abc import Collection
from dataclasses import astuple, dataclass
from unicodedata import normalize

from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import digest_of
from cvteach.course.mark.answers import GradedCell, IndexedAnswer
from cvteach.course.record.rubric import RubricItem, applied

_POINTS = re.compile(r"([-+−]?(?:\d{1,6}(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]0\d)?) ?(!?)")
_NOTEBOOK = "(SELECT notebook_id FROM grade WHERE id = ?)"


@dataclass(frozen=True)
class HandMark:
    """All that a marker can change on an answer.

    `score` includes extra credit, and is None where no marker gave one. `review` says that it was
    given for an older answer, and `flagged` is nbgrader's flag on the student's notebook.
    """

    score: float | None
    out_of: float
    items: tuple[int, ...] = ()
    comment: str = ""
    review: bool = False
    flagged: bool = False

    def version(self, answer: IndexedAnswer) -> str:
        """Changes with the mark or the answer, so a marker can prove that they saw both."""
        return digest_of({}, astuple(self), answer.digest)[:12]

    def to_json(self) -> str:
        return json.dumps(astuple(self))

    @staticmethod
    def from_json(text: str) -> "HandMark":
        score, out_of, items, *rest = json.loads(text)
        return HandMark(score, out_of, tuple(items), *rest)


def item_version(item: RubricItem) -> str:
    """As `HandMark.version`, for a rubric item."""
    return digest_of({}, item.words, item.share)[:12]


def read_points(text: str, lowest: float, highest: float) -> float | None:
    """Points as a marker types them, or None for nothing. A last "!" allows any number.

    >>> read_points("1,5", 0, 2), read_points(" ", 0, 2), read_points("3!", 0, 2)
    (1.5, None, 3.0)
    >>> read_points("5.0E-01", 0, 2)
    0.5
    """
    if not (text := normalize("NFKC", text).strip()):
        return None
    if not (found := _POINTS.fullmatch(text)):
        raise CourseError(f"{text!r} is not a number of points. Write it as 1.5 or 1,5.")
    points = float(found[1].replace(",", ".").replace("−", "-"))
    if not (found[2] or lowest <= points <= highest):
        raise CourseError(
            f"{text} is outside {lowest:g} to {highest:g}. If you mean it, write it as {text}!"
        )
    return points


def same_points(a: float | None, b: float | None) -> bool:
    """Whether two marks are the same as far as a page or a sheet shows them."""
    return a is b if a is None or b is None else math.isclose(a, b, abs_tol=1e-4)


def counts_down(items: list[RubricItem]) -> bool:
    """Whether a rubric starts from full marks, which it does if its first item takes some away."""
    return next((item.share < 0 for item in items if item.share), False)


def rubric_total(
    db: sqlite3.Connection,
    cell: GradedCell,
    grade: str,
    items: list[RubricItem],
    chosen: Collection[int],
) -> float | None:
    """What the chosen items come to, within the question's range, or None if there are none."""
    points = [i.points(cell.max_score) for i in items if i.id in chosen and i.share is not None]
    if not points:
        return None
    (tested,) = db.execute("SELECT auto_score FROM grade WHERE id = ?", [grade]).fetchone()
    start = cell.max_score * counts_down(items) if cell.written else tested or 0.0
    return round(min(max(start + sum(points), 0.0), cell.max_score), 6)


def read_mark(db: sqlite3.Connection, cell: GradedCell, answer: IndexedAnswer) -> HandMark:
    """The mark as it stands, whichever program wrote it."""
    auto, manual, extra, review, flagged = db.execute(
        "SELECT auto_score, manual_score, extra_credit, needs_manual_grade, flagged FROM grade g"
        " JOIN submitted_notebook n ON n.id = g.notebook_id WHERE g.id = ?",
        [answer.id],
    ).fetchone()
    given = (auto if extra else None) if manual is None else manual
    return HandMark(
        None if given is None else round(given + (extra or 0.0), 6),
        cell.max_score,
        tuple(item.id for item in applied(db, answer.id)),
        "\n\n".join(filter(None, _comments(db, answer).values())),
        manual is not None and bool(review),
        bool(flagged),
    )


def write_mark(
    db: sqlite3.Connection, answer: IndexedAnswer, before: HandMark, mark: HandMark
) -> None:
    """Write the parts that differ from `before`. The comment may be refused, so it goes first."""
    if mark.comment != before.comment:
        if not (comments := list(_comments(db, answer))):
            raise CourseError("This test has no answer cell to hold a comment. Use a rubric item.")
        texts = dict.fromkeys(comments) | {comments[0]: mark.comment or None}
        db.executemany("UPDATE comment SET manual_comment = ?2 WHERE id = ?1", texts.items())
    if (mark.score, mark.review) != (before.score, before.review):
        write_score(db, answer.id, mark)
    if (mark.score, mark.items) != (before.score, before.items):
        db.execute("DELETE FROM cvteach_applied WHERE grade = ?", [answer.id])
        rows = [(answer.id, item) for item in mark.items]
        db.executemany("INSERT INTO cvteach_applied VALUES (?, ?)", rows)
    if mark.flagged != before.flagged:
        db.execute(
            f"UPDATE submitted_notebook SET flagged = ? WHERE id = {_NOTEBOOK}",
            [mark.flagged, answer.id],
        )


def write_score(db: sqlite3.Connection, grade: str, mark: HandMark) -> None:
    """Points above the question's are nbgrader's extra credit."""
    manual = None if mark.score is None else min(mark.score, mark.out_of)
    extra = round(max((mark.score or 0.0) - mark.out_of, 0.0), 6)
    db.execute(
        "UPDATE grade SET manual_score = ?1, extra_credit = ?2, needs_manual_grade ="
        " CASE WHEN ?1 IS NULL THEN auto_score IS NULL ELSE ?3 END WHERE id = ?4",
        [manual, extra or None, mark.review, grade],
    )


def _comments(db: sqlite3.Connection, answer: IndexedAnswer) -> dict[str, str]:
    rows = db.execute(
        "SELECT m.id, c.name, manual_comment FROM comment m JOIN base_cell c ON c.id = m.cell_id"
        f" WHERE m.notebook_id = {_NOTEBOOK} ORDER BY c.rowid",
        [answer.id],
    )
    return {key: tidy_comment(text or "") for key, name, text in rows if name in answer.cells}


def tidy_comment(text: str) -> str:
    """Browsers and spreadsheets change a comment's line ends, which is no change to it."""
    return "\n".join(text.strip().splitlines())
