"""Remember which exercises have been passed, in the learner's work folder.

Each pass is a file of its own, `.cvteach/passed/<exercise>.json`, so two open notebooks never
write over each other.
"""

import html
import json
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from urllib.parse import quote, unquote

from cvteach.checks.engine.catalogue import all_exercises, all_lessons
from cvteach.checks.engine.history import (
    PastAnswer,
    history,
    is_being_graded,
    remember,
    state_folder,
    to_review,
)
from cvteach.checks.engine.verdict import Verdict

FORMAT = 1


class Progress(frozenset[str]):
    """The names of the exercises passed. Shows as a table of lessons, with what to review."""

    def _rows(self) -> list[tuple[str, list[str], str, str]]:
        """Each lesson's name, its exercises, how its questions went, and its slips."""
        rows = [(lesson.name, [e.name for e in lesson.exercises]) for lesson in all_lessons()]
        if others := sorted(self.difference(all_exercises())):
            rows.append(("other", others))
        past = history()
        return [(lesson, names, *_recall(lesson, past)) for lesson, names in rows]

    def __repr__(self) -> str:
        lines = []
        for lesson, names, score, slips in self._rows():
            passed = [name for name in names if name in self]
            lines.append(f"{lesson}: {len(passed)} of {len(names)} passed  {', '.join(passed)}")
            lines += [f"    Questions: {score}"] if score else []
            lines += [f"    For cv.review(): {slips}"] if slips else []
        return "\n".join(line.rstrip() for line in lines)

    def _repr_html_(self) -> str:
        def row(tag: str, *cells: str) -> str:
            line = "".join(
                f'<{tag} style="text-align:left">{html.escape(c)}</{tag}>' for c in cells
            )
            return f"<tr>{line}</tr>"

        table = [row("th", "Lesson", "Passed", "Still to do", "Questions", "For cv.review()")]
        for lesson, names, score, slips in self._rows():
            left = [name for name in names if name not in self]
            count = f"{len(names) - len(left)} of {len(names)}"
            table.append(row("td", lesson, count, ", ".join(left) or "✓ all done", score, slips))
        return f"<table>{''.join(table)}</table>"


def _recall(lesson: str, past: list[PastAnswer]) -> tuple[str, str]:
    """How a lesson's questions went at the latest try, and the slips that are left to review."""
    slips = [slip for slip in to_review(past) if slip.lesson == lesson]
    named = ", ".join(f"{s.name} ({s.title})" if s.title else s.name for s in slips)
    latest = {o.name: o for o in past if o.lesson == lesson and o.kind == "question"}.values()
    if not latest:
        return "", named
    day = date.fromtimestamp(max(outcome.when for outcome in latest))
    return f"{sum(o.right for o in latest)} of {len(latest)} right, last on {day}", named


def progress() -> Progress:
    """The exercises whose latest check passed, in any notebook of this work folder.

    >>> "no_such_exercise" in progress()
    False
    """
    return Progress(unquote(file.stem) for file in _folder().glob("*.json"))


def record(name: str, verdict: Verdict) -> None:
    """Note the latest verdict. A read-only folder must not turn a right answer into an error."""
    if is_being_graded():
        return
    lesson = next((x.name for x in all_lessons() for e in x.exercises if e.name == name), None)
    if lesson and verdict.status == "wrong":
        slip = PastAnswer(kind="check", name=name, lesson=lesson, right=False)
        remember(replace(slip, mistake=verdict.mistake, title=verdict.title))
    file = _folder() / f"{quote(name, safe='')}.json"
    with suppress(OSError):
        if verdict.status == "passed":
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps({"format": FORMAT}))
        else:
            file.unlink()


def _folder() -> Path:
    return state_folder() / "passed"
