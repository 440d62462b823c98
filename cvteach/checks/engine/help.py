"""Hints and worked answers, for a learner with no teacher at hand."""

import json
import re
from collections import Counter
from pathlib import Path

from cvteach.checks.engine.catalogue import all_exercises, find, unknown_name
from cvteach.checks.engine.exercise import Exercise
from cvteach.checks.engine.notebooks import lessons, shipped

_MARK_SCHEME = re.compile(r"=== BEGIN MARK SCHEME ===.*?=== END MARK SCHEME ===", re.DOTALL)
_SOLUTION_MARKER = re.compile(r"^ *### (BEGIN|END) SOLUTION *\n?", re.MULTILINE)
_hints_given: Counter[str] = Counter()

shown: dict[str, Exercise] = {}
"""The variants that `task` has shown, by name. Their hints are the ones to give."""


class Text(str):
    """A string that shows without quotes, and as Markdown in a notebook."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        return str(self)


class Code(Text):
    """Python source, highlighted in a notebook."""

    def _repr_markdown_(self) -> str:
        return f"```python\n{self}\n```"


def hint(name: str | Exercise) -> Text:
    """The next hint. They go from a nudge to an outline; after the last you get them all.

    >>> hint("cv_error").startswith("Hint")
    True
    """
    exercise = find(shown.get(name, name) if isinstance(name, str) else name)
    count = len(exercise.hints)
    hints = [f"Hint {i} of {count}: {text}" for i, text in enumerate(exercise.hints, start=1)]
    given = _hints_given[exercise.name]
    _hints_given[exercise.name] += 1
    if given < count:
        return Text(hints[given])
    ending = "There are no more hints."
    # Only self-study lessons have the contents page above them. A course's handout has not.
    if isinstance(name, str) and name not in shown and Path("../index.ipynb").exists():
        ending += f' `cv.solution("{name}")` shows the worked answer.'
    return Text("\n\n".join([*hints, ending]))


def solution(name: str | Exercise) -> Text:
    """The worked answer to a built-in exercise, or the model answer to a written question.

    >>> solution("cv_error").splitlines()[0]
    'def cv_error(make_model, X, y, splits):'
    """
    if isinstance(name, Exercise):
        if name not in all_exercises().values():
            return Text(f"`{name.name}` was set by your instructor, who holds its solution.")
        name = name.name
    answers = worked_answers()
    if not answers:
        return Text("This copy of cvteach came from your instructor, who holds the solutions.")
    if not isinstance(name, str) or name not in answers:
        raise unknown_name(name, answers)
    return answers[name]


def without_markers(source: str) -> str:
    """An answer cell's text, less its mark scheme and the lines that mark its solution."""
    return _SOLUTION_MARKER.sub("", _MARK_SCHEME.sub("", source)).strip()


def worked_answers() -> dict[str, Text]:
    """The answer cells of the solution notebooks, by nbgrader's `grade_id`."""
    answers: dict[str, Text] = {}
    for lesson in lessons():
        notebook = json.loads((shipped("solutions") / lesson / f"{lesson}.ipynb").read_bytes())
        for cell in notebook["cells"]:
            grading = cell["metadata"].get("nbgrader", {})
            if grading.get("solution"):
                kind = Code if cell["cell_type"] == "code" else Text
                answers[grading["grade_id"]] = kind(without_markers("".join(cell["source"])))
    return answers
