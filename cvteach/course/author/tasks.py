"""Cut each exercise and written question out of its lesson, so that it can stand alone.

A task is the text from the last `###` heading above an answer cell, the locked cells that lie
between the two or that the text names, the answer cell and its test. Two kinds of comment fit the
text to both uses: `<!-- alone: words -->` shows its words only in an assignment, and
`<!-- lesson -->words<!-- /lesson -->` only in the lesson.
"""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from cvteach.checks.engine.catalogue import all_exercises
from cvteach.checks.engine.notebooks import lessons, shipped
from cvteach.checks.engine.variants import Version

JsonCell = dict[str, Any]

_ALONE = re.compile(r"<!-- alone:\s(.*?)\s-->", re.DOTALL)
_LESSON_ONLY = re.compile(r"<!-- lesson -->.*?<!-- /lesson -->", re.DOTALL)


@dataclass(frozen=True)
class Task:
    """One exercise or written question.

    `given` are the locked cells that its text speaks of, and `helpers` the imports and functions
    that it takes from its lesson's setup cell. A written question has no `test`.
    """

    name: str
    lesson: str
    text: str
    helpers: tuple[str, ...]
    given: tuple[JsonCell, ...]
    answer: JsonCell
    test: JsonCell | None

    @property
    def points(self) -> float:
        """What it is worth in its lesson."""
        return float(_role(self.test or self.answer)["points"])

    @property
    def varies(self) -> bool:
        """Whether it has variants."""
        return isinstance(all_exercises().get(self.name), Version)


def all_tasks() -> dict[str, Task]:
    """Every task by name, in teaching order.

    >>> all_tasks()["grid_search"].helpers[0]
    'from itertools import product'
    """
    return {task.name: task for lesson in lessons() for task in _tasks_of(lesson)}


def _tasks_of(lesson: str) -> Iterator[Task]:
    notebook = json.loads((shipped("solutions") / lesson / f"{lesson}.ipynb").read_bytes())
    cells = [cell | {"source": "".join(cell["source"])} for cell in notebook["cells"]]
    setup = next(cell["source"] for cell in cells if _role(cell).get("grade_id") == "setup")
    for at, answer in enumerate(cells):
        if _role(answer).get("solution"):
            between = list(takewhile(_role, reversed(cells[:at])))
            text = _standing_alone(cells[at - len(between) - 1]["source"])
            locked = (cell for cell in cells if _role(cell).get("locked"))
            given = [c for c in locked if c in between or f"`{_role(c)['grade_id']}`" in text]
            test = cells[at + 1] if answer["cell_type"] == "code" else None
            code = [cell["source"] for cell in (*given, answer, test) if test and cell]
            helpers = tuple(_helpers(setup, "\n".join(code)))
            yield Task(_role(answer)["grade_id"], lesson, text, helpers, tuple(given), answer, test)


def _role(cell: JsonCell) -> dict[str, Any]:
    return dict(cell["metadata"].get("nbgrader", {}))


def _standing_alone(markdown: str) -> str:
    """What follows the last heading, less any paragraph that points to the answer."""
    text = _ALONE.sub(r"\1", _LESSON_ONLY.sub("", re.split(r"(?m)^### .*$", markdown)[-1]))
    return "\n\n".join(part for part in text.strip().split("\n\n") if "cv.solution" not in part)


def _helpers(setup: str, code: str) -> Iterator[str]:
    """The setup cell's imports and functions that `code` uses, and numpy, which any answer may."""
    used = {"np", *(node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))}
    for node in ast.parse(setup).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = {alias.asname or alias.name for alias in node.names}
        else:
            names = {node.name} if isinstance(node, ast.FunctionDef) else set()
        if names & used:
            yield ast.get_source_segment(setup, node) or ""
