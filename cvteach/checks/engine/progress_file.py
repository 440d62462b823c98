"""Remember which exercises have been passed, in the learner's work folder.

Each pass is a file of its own, `.cvteach/passed/<exercise>.json`, so two open notebooks never
write over each other.
"""

import html
import json
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from cvteach.checks.engine.catalogue import all_exercises, all_lessons

FORMAT = 1


class Progress(frozenset[str]):
    """The names of the exercises passed. Shows as a table of lessons."""

    def _rows(self) -> list[tuple[str, list[str]]]:
        rows = [(lesson.name, [e.name for e in lesson.exercises]) for lesson in all_lessons()]
        others = sorted(self.difference(all_exercises()))
        return [*rows, ("other", others)] if others else rows

    def __repr__(self) -> str:
        lines = []
        for lesson, names in self._rows():
            passed = [name for name in names if name in self]
            lines.append(f"{lesson}: {len(passed)} of {len(names)} passed  {', '.join(passed)}")
        return "\n".join(line.rstrip() for line in lines)

    def _repr_html_(self) -> str:
        def row(tag: str, *cells: str) -> str:
            line = "".join(
                f'<{tag} style="text-align:left">{html.escape(c)}</{tag}>' for c in cells
            )
            return f"<tr>{line}</tr>"

        table = [row("th", "Lesson", "Passed", "Still to do")]
        for lesson, names in self._rows():
            left = [name for name in names if name not in self]
            count = f"{len(names) - len(left)} of {len(names)}"
            table.append(row("td", lesson, count, ", ".join(left) or "✓ all done"))
        return f"<table>{''.join(table)}</table>"


def progress() -> Progress:
    """The exercises whose latest check passed, in any notebook of this work folder.

    >>> "no_such_exercise" in progress()
    False
    """
    return Progress(unquote(file.stem) for file in _folder().glob("*.json"))


def record(name: str, *, passed: bool) -> None:
    """Note the latest verdict. A read-only folder must not turn a right answer into an error."""
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return
    file = _folder() / f"{quote(name, safe='')}.json"
    with suppress(OSError):
        if passed:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps({"format": FORMAT}))
        else:
            file.unlink()


def _folder() -> Path:
    """A kernel starts beside its notebook, so a lesson's work folder is one level up."""
    here = Path.cwd()
    in_lesson = any(here.name == lesson.name for lesson in all_lessons())
    return (here.parent if in_lesson else here) / ".cvteach" / "passed"
