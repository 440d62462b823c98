"""What a marker's forms do. Each may be sent twice, as when the reply to it was lost."""

from dataclasses import replace
from math import inf

from flask import Blueprint, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from cvteach.course.common.errors import CourseError
from cvteach.course.mark.answers import IndexedAnswer
from cvteach.course.mark.changes import Pen, history, transaction
from cvteach.course.mark.marks import (
    HandMark,
    item_version,
    read_mark,
    read_points,
    rubric_total,
    same_points,
    tidy_comment,
)
from cvteach.course.mark.pages import MarkingProgress, answer_page, progress
from cvteach.course.record.rubric import RubricItem, rubric

actions = Blueprint("actions", __name__)


@actions.post("/question/<cell>/<key>")
def save(cell: str, key: str) -> ResponseReturnValue:
    with transaction(g.db):
        at = progress(cell)
        answer = at.find(key)
        now = read_mark(g.db, at.cell, answer)
        wanted = _wanted(at, answer, now)
        unseen = wanted != now and request.form["seen"] != now.version(answer)
        if not unseen:
            _pen(at).mark(answer, wanted, identical="identical" in request.form)
    g.desk.saves[at.cell.lesson] += 1
    return (answer_page(at, answer, refused=wanted), 409) if unseen else answer_page(at, answer)


@actions.post("/question/<cell>/<key>/hold")
def hold(cell: str, key: str) -> str:
    at = progress(cell)
    g.desk.leases.take(g.marker, at.cell, [at.find(key)])
    return ""


@actions.post("/question/<cell>/item")
def item(cell: str) -> ResponseReturnValue:
    """Add, change or remove a rubric item, or the credit for a mistake."""
    at, form = progress(cell), request.form
    key, mistake, most = form.get("id", 0, type=int), form.get("mistake", ""), at.cell.max_score
    points = read_points(form["points"], 0 if mistake else -most, most)
    removed = "remove" in form or (mistake and points is None)
    share = None if removed else (points or 0.0) / most if most else 0.0
    words = tidy_comment(form["words"])
    if not (words or mistake or removed):
        raise CourseError("A rubric item needs words, which the student will read.")
    with transaction(g.db):
        items = rubric(g.db, at.cell.place)
        same = (i for i in items if (i.mistake == mistake if mistake else i.id == key))
        old = next(same, RubricItem(0, "", None, mistake))
        if share is not None and old.share and same_points(points, old.points(most)):
            share = old.share
        new = replace(old, words=words, share=share)
        added_already = not old.id and new in (replace(each, id=0) for each in items)
        if new != old and not added_already:
            if form.get("seen", item_version(old)) != item_version(old):
                raise CourseError("Someone has just changed that. Reload the page to see how.")
            _pen(progress(at.cell)).set_item(new)
    g.desk.saves[at.cell.lesson] += 1
    return _back()


@actions.post("/undo/<int:key>")
def undo(key: int) -> ResponseReturnValue:
    if not (change := next(iter(history(g.db, "id = ?", key)), None)):
        raise CourseError("You have no change to undo in this lesson.")
    at = progress(change.cell)
    with transaction(g.db):
        if not history(g.db, "undoes = ?", key):
            _pen(at).undo(change)
    g.desk.saves[at.cell.lesson] += 1
    if change.answer and "stay" not in request.form:
        return redirect(url_for("pages.answer", cell=change.cell, key=change.answer), 303)
    return _back()


@actions.post("/names")
def names() -> ResponseReturnValue:
    (g.desk.named.add if "show" in request.form else g.desk.named.discard)(g.marker)
    return _back()


def _wanted(at: MarkingProgress, answer: IndexedAnswer, now: HandMark) -> HandMark:
    """The mark in the form. A number that is already the answer's is not refused again."""
    cell, form = at.cell, request.form
    items = [each for each in rubric(g.db, cell.place) if not each.mistake]
    ticked = form.getlist("item", type=int)
    chosen = tuple(each.id for each in items if each.id in ticked and each.share is not None)
    score = read_points(form["mark"], -inf, inf)
    if not same_points(score, now.score):
        score = read_points(form["mark"], 0, cell.max_score)
    if score is None:
        score = rubric_total(g.db, cell, answer.id, items, chosen)
    kept = same_points(score, now.score)
    return replace(
        now,
        score=now.score if kept else score,
        items=chosen,
        comment=tidy_comment(form.get("comment", "")),
        review=now.review and kept and chosen == now.items and "keep" not in form,
        flagged="flagged" in form,
    )


def _pen(at: MarkingProgress) -> Pen:
    return Pen(g.db, g.marker, at.cell, at.answers)


def _back() -> ResponseReturnValue:
    return redirect(request.referrer or url_for("pages.home"), 303)
