"""The pages that a marker reads. `g` holds the request's `desk`, `db` and `marker`."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from cvteach.course.mark.answers import (
    GradedCell,
    IndexedAnswer,
    grade_ids,
    graded_cells,
    notebook_cells,
    outputs,
    waiting,
)
from cvteach.course.mark.changes import changes_to, history
from cvteach.course.mark.marks import HandMark, counts_down, read_mark, rubric_total, same_points
from cvteach.course.record import graded_lessons
from cvteach.course.record.rubric import RubricItem, rubric
from cvteach.course.report.publish import current_results

pages = Blueprint("pages", __name__)
_COMMENTS_OFFERED = 8
_CHANGES_LISTED = 200


@dataclass(frozen=True)
class MarkingProgress:
    """A question's answers, and who else has which of them open."""

    cell: GradedCell
    answers: list[IndexedAnswer]
    open_with: dict[str, str]

    @cached_property
    def waiting(self) -> set[str]:
        """The ids of the answers that wait for a mark."""
        return waiting(g.db, self.cell).intersection(answer.id for answer in self.answers)

    def find(self, key: str) -> IndexedAnswer:
        return next((each for each in self.answers if each.id == key), None) or abort(404)

    def mistakes(self) -> list[tuple[list[IndexedAnswer], RubricItem]]:
        """The answers with each named mistake, commonest first, and the credit for it."""
        found, credits = defaultdict(list), {i.mistake: i for i in rubric(g.db, self.cell.place)}
        for answer in self.answers:
            if answer.mistake:
                found[answer.mistake.id].append(answer)
        return [
            (found[name], credits.get(name) or RubricItem(0, "", None, name))
            for name in sorted(found, key=lambda name: -len(found[name]))
        ]


def progress(key: str | GradedCell) -> MarkingProgress:
    """Where a question stands, given it or its id."""
    cells = (cell for lesson in graded_lessons(g.db) for cell in graded_cells(g.db, lesson))
    cell = key if isinstance(key, GradedCell) else next((c for c in cells if c.id == key), None)
    if cell is None:
        abort(404)
    return MarkingProgress(
        cell, g.desk.index.answers(g.db, cell), g.desk.leases.others(g.marker, cell)
    )


@pages.get("/")
def home() -> ResponseReturnValue:
    (name,) = g.db.execute("SELECT lesson FROM cvteach_result ORDER BY rowid DESC").fetchone()
    return redirect(url_for(".lesson", name=name))


@pages.get("/lesson/<name>")
def lesson(name: str) -> bytes:
    g.desk.leases.release(g.marker)
    invited = request.args.get("marker", "").strip() if g.marker == g.desk.host else ""
    return _page(
        "lesson.html",
        name,
        lessons=graded_lessons(g.db),
        questions=[progress(cell) for cell in graded_cells(g.db, name) or abort(404)],
        invited=invited,
        invitation=url_for(".home", link=g.desk.link(invited), _external=True),
    )


@pages.get("/lesson/<name>/students")
def students(name: str) -> bytes:
    results = current_results(g.db, g.desk.course, name)
    rows = ((result, grade_ids(g.db, name, result.student)) for result in results)
    return _page("students.html", name, rows=rows, cells=graded_cells(g.db, name))


@pages.get("/lesson/<name>/history")
def changes(name: str) -> bytes:
    cells = {cell.id: cell for cell in graded_cells(g.db, name)}
    where = f"cell IN ({', '.join('?' * len(cells))}) AND id < ?"
    before = request.args.get("before", float("inf"), type=float)
    listed = history(g.db, where, *cells, before, limit=_CHANGES_LISTED)
    more = len(listed) == _CHANGES_LISTED
    return _page("history.html", name, cells=cells, changes=listed, more=more)


@pages.get("/question/<cell>")
def question(cell: str) -> bytes:
    at = progress(cell)
    item, mistake = request.args.get("item", type=int), request.args.get("mistake")
    rows = [(answer, read_mark(g.db, at.cell, answer)) for answer in at.answers]
    groups = defaultdict(list)
    for each, mark in rows:
        if item in (None, *mark.items) and mistake in (None, each.mistake and each.mistake.id):
            groups[each.id if g.marker in g.desk.named else (each.group, mark)].append((each, mark))
    automatic = g.db.execute("SELECT id, auto_score FROM grade WHERE cell_id = ?", [cell])
    return _page(
        "question.html",
        at.cell.lesson,
        at=at,
        items=g.desk.items(g.db, at.cell),
        uses=Counter(key for _, mark in rows for key in mark.items),
        groups=list(groups.values()),
        automatic=dict(automatic),
        example=lambda answer: g.desk.work(g.db, at.cell, answer)[0],
    )


@pages.get("/question/<cell>/next")
def next_answer(cell: str) -> ResponseReturnValue:
    at, after = progress(cell), request.args.get("after", "")
    left = sorted((a for a in at.answers if a.id in at.waiting), key=lambda a: a.id <= after)
    if found := g.desk.leases.take(g.marker, at.cell, left):
        return redirect(url_for(".answer", cell=cell, key=found.id))
    return redirect(url_for(".lesson", name=at.cell.lesson))


@pages.get("/question/<cell>/<key>")
def answer(cell: str, key: str) -> bytes:
    at = progress(cell)
    return answer_page(at, at.find(key))


@pages.get("/question/<cell>/<key>/notebook")
def notebook(cell: str, key: str) -> bytes:
    at = progress(cell)
    found = at.find(key)
    comments = g.db.execute(
        "SELECT name, manual_comment FROM comment m JOIN base_cell c ON c.id = m.cell_id"
        " JOIN grade g ON g.notebook_id = m.notebook_id WHERE g.id = ?",
        [key],
    )
    cells = notebook_cells(g.desk.course, at.cell, found.student)
    values = {"at": at, "answer": found, "cells": cells, "comments": dict(comments)}
    return _page("notebook.html", at.cell.lesson, **values)


def answer_page(
    at: MarkingProgress, found: IndexedAnswer, refused: HandMark | None = None
) -> bytes:
    """One answer. `refused` is a mark that was not saved, since another had come first."""
    cell, db = at.cell, g.db
    g.desk.leases.take(g.marker, cell, [found])
    own, flags = g.desk.work(db, cell, found)
    mark, items = read_mark(db, cell, found), g.desk.items(db, cell)
    twins = [each for each in at.answers if each.group == found.group and each != found]
    twin = next((each for each in twins if each.id not in at.waiting), None)
    like = read_mark(db, cell, twin) if twin and found.id in at.waiting else None
    (automatic,) = db.execute("SELECT auto_score FROM grade WHERE id = ?", [found.id]).fetchone()
    used = db.execute(
        "SELECT manual_comment FROM comment m JOIN base_cell c ON c.id = m.cell_id"
        " JOIN base_cell q ON q.notebook_id = c.notebook_id WHERE q.id = ? AND c.name = ?"
        " AND manual_comment != '' GROUP BY 1 ORDER BY count(*) DESC LIMIT ?",
        [cell.id, "".join(found.cells[:1]), _COMMENTS_OFFERED],
    )

    def typed(mark: HandMark) -> float | None:
        """What goes in the mark's box: nothing, if the items come to it."""
        total = rubric_total(db, cell, found.id, items, mark.items)
        return None if same_points(mark.score, total) else mark.score

    return _page(
        "answer.html",
        cell.lesson,
        flags=flags,
        question=own,
        shown=outputs(g.desk.course, cell, found.student),
        at=at,
        answer=found,
        mark=mark,
        automatic=automatic,
        items=items,
        counts_down=counts_down(items),
        full=HandMark(cell.max_score, cell.max_score, _full_marks(items) if cell.written else ()),
        typed=typed,
        refused=refused,
        like=like if like and like.score is not None else None,
        twins=len(twins),
        guide=g.desk.guide(db, cell),
        comments=[text for (text,) in used],
        changes=changes_to(db, found),
        grades=grade_ids(db, cell.lesson, found.student),
        cells=graded_cells(db, cell.lesson),
    )


def _full_marks(items: list[RubricItem]) -> tuple[int, ...]:
    """The first items, if they add up to full marks."""
    chosen, total = [], 0.0
    for item in (item for item in items if item.share):
        chosen.append(item.id)
        if same_points(total := total + (item.share or 0.0), 1.0):
            return tuple(chosen)
    return ()


def _page(template: str, lesson: str, **values: Any) -> bytes:
    """Text that UTF-8 cannot hold, which JSON can, becomes `?`."""
    own = "marker = ? AND undoes IS NULL AND NOT undone"
    cells = [cell.id for cell in graded_cells(g.db, lesson)]
    where = f"{own} AND cell IN ({', '.join('?' * len(cells))})"
    last = history(g.db, where, g.marker, *cells, limit=1)
    names = g.marker in g.desk.named
    page = render_template(template, lesson=lesson, last=last, names=names, **values)
    return page.encode(errors="replace")
