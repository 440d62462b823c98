"""Build an assignment from built-in exercises and written questions."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from cvteach.checks.engine.catalogue import find, unknown_name
from cvteach.checks.engine.variants import variant_of
from cvteach.course.author.create import with_secret_seeds
from cvteach.course.author.solved import answer_cell
from cvteach.course.author.tasks import JsonCell, Task, all_tasks
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.common.varied import ID_CELL, ID_LINE

_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
_STAFF = "staff"
_OPENING = """\
# {name}

Open this file in JupyterLab, or in another notebook program where cvteach is installed, and run \
the cells in order with Shift+Enter. No task needs the answer to another.
"""
_HOW_TO_CODE = """
Write each function in place of `raise NotImplementedError()`, and keep its `def` line. It must \
not change the data that it is given. The test cell under it says what, if anything, is wrong, and \
`cv.hint("{example}")` gives a hint. A function earns its points if it passes that test, and the \
same test on other inputs.
"""
_HOW_TO_WRITE = """
For a written answer, click YOUR ANSWER HERE, press Enter, and type your answer.
"""
_ASK_FOR_ID = """
**Your tasks are not the same as your classmates'.** First type your student id between the quotes \
in the next cell, as in `STUDENT = "ab123"`, and run it. Your tasks follow from that id, so do not \
change it once you have begun.
"""
_ID_SOURCE = f"""\
{ID_LINE}
### BEGIN SOLUTION
STUDENT = "{_STAFF}"  # The answers below are for this id. `cvteach preview` writes a student's.
### END SOLUTION"""
_CLOSING = """\
## Hand in

Restart the kernel and run all the cells{look}. Then save this notebook and hand in that one file, \
`{name}.ipynb`.
"""


def new_assignment(
    course: Course,
    name: str,
    chosen: Sequence[str],
    *,
    variants: bool = False,
    say: Callable[[str], None] = print,
) -> Path:
    """Write the instructor's notebook. `chosen` holds names of tasks, each with any ":POINTS"."""
    if not re.fullmatch(r"\w([\w .-]{0,98}\w)?", name):
        raise CourseError(f"{name!r} cannot name a folder. Use letters, digits, - and _, as hw-1.")
    folder, tasks = course.folder("source", name), all_tasks()
    if folder.exists():
        raise CourseError(f"{folder} exists already. Choose another name, or remove that folder.")
    points = _read_choices(chosen, tasks)
    picked = [tasks[each] for each in points]
    if variants and not any(task.varies for task in picked):
        varied = ", ".join(task.name for task in tasks.values() if task.varies)
        raise CourseError(f"None of these tasks has variants. Those that do are {varied}.")
    notebook = {
        "cells": list(_cells(name, picked, points, variants)),
        "metadata": {"kernelspec": _KERNEL, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    path = folder / f"{name}.ipynb"
    write_atomically(path, json.dumps(notebook, indent=1, ensure_ascii=False) + "\n")
    say(f"{name} is worth {in_points(sum(points.values()))}.")
    if public := [task.name for task in picked if not (variants and task.varies)]:
        say(f"The same for every student, with answers that are public: {', '.join(public)}.")
    return path


def listing() -> Iterator[str]:
    """The lines of a table of all the tasks."""
    tasks = all_tasks().values()
    width = max(len(task.name) for task in tasks)
    for lesson in dict.fromkeys(task.lesson for task in tasks):
        yield lesson
        for task in (each for each in tasks if each.lesson == lesson):
            kind = "has variants" if task.varies else "" if task.test else "written"
            yield f"  {task.name:{width}}  {in_points(task.points):10}{kind}".rstrip()


def in_points(points: float) -> str:
    """A number of points in words.

    >>> in_points(1.0), in_points(2.5)
    ('1 point', '2.5 points')
    """
    return f"{round(points, 2):g} point{'' if points == 1 else 's'}"


def _read_choices(chosen: Sequence[str], tasks: dict[str, Task]) -> dict[str, float]:
    if not chosen:
        raise CourseError("Name the tasks after the assignment. `cvteach new` alone lists them.")
    points = {}
    for choice in chosen:
        name, colon, worth = choice.partition(":")
        if name not in tasks:
            raise CourseError(str(unknown_name(name, tasks)))
        if name in points:
            raise CourseError(f"{name} is given twice. An assignment can hold it once.")
        if colon and not re.fullmatch(r"\d{1,4}(\.\d\d?)?|\.\d\d?", worth):
            raise CourseError(f"{choice}: give the points as a number, like {name}:3 or :2.5.")
        points[name] = float(worth) if colon else tasks[name].points
    return points


def _cells(
    name: str, tasks: list[Task], points: dict[str, float], variants: bool
) -> Iterator[JsonCell]:
    coded = [task.name for task in tasks if task.test]
    opening = _OPENING.format(name=name)
    opening += _HOW_TO_CODE.format(example=coded[0]) if coded else ""
    opening += _HOW_TO_WRITE * (len(coded) < len(tasks)) + _ASK_FOR_ID * variants
    yield _cell("markdown", "opening", opening)
    if variants:
        yield _cell("code", ID_CELL, _ID_SOURCE, solution=True)
    if coded:
        yield _cell("code", "setup", _setup([task for task in tasks if task.test]), locked=True)
    for number, task in enumerate(tasks, 1):
        yield from _task_cells(task, number, points[task.name], name * (variants and task.varies))
    look = ", and see that the table below says what you expect" * bool(coded)
    yield _cell("markdown", "closing", _CLOSING.format(name=name, look=look))
    if coded:
        names = "".join(f'    "{each}",\n' for each in coded)
        yield _cell("code", "summary", f"cv.summary(\n{names})", locked=True)


def _setup(tasks: list[Task]) -> str:
    helpers = dict.fromkeys(helper for task in tasks for helper in task.helpers)
    imports = sorted((each for each in helpers if not each.startswith("def ")), reverse=True)
    return "\n\n\n".join(["\n".join(imports), *(each for each in helpers if each not in imports)])


def _task_cells(task: Task, number: int, points: float, varied_in: str) -> Iterator[JsonCell]:
    """`varied_in` is the assignment's name if this task is to vary, and otherwise empty."""
    title = f"`{task.name}`" if task.test else "written answer"
    text = "Run the next cell to see your task." if varied_in else task.text
    heading = f"## Task {number}: {title} ({in_points(points)})"
    yield _cell("markdown", f"about_{task.name}", f"{heading}\n\n{text}")
    for cell in task.given:
        yield _cell("code", cell["metadata"]["nbgrader"]["grade_id"], cell["source"], locked=True)
    answer = task.answer["source"]
    if not task.test:
        answer = _rescaled(answer, points / task.points)
        yield _cell("markdown", task.name, answer, solution=True, grade=True, points=points)
        return
    test = with_secret_seeds(task.test["source"])
    if varied_in:
        variant = f'variant=("{varied_in}", STUDENT)'
        yield _cell("code", f"task_{task.name}", f'cv.task("{task.name}", {variant})', locked=True)
        answer = answer_cell(variant_of(find(task.name), varied_in, _STAFF))
        test = re.sub(r"(?m)^(cv\.check\(.*)\)$", rf"\1, {variant})", test)
    yield _cell("code", task.name, answer, solution=True)
    yield _cell("code", f"test_{task.name}", test, locked=True, grade=True, points=points)


def _rescaled(answer: str, factor: float) -> str:
    """A model answer whose mark scheme adds up to the points that were chosen."""
    return re.sub(
        r"(?m)^- ([\d.]+) points?:", lambda line: f"- {in_points(float(line[1]) * factor)}:", answer
    )


def _cell(kind: str, name: str, source: str, **roles: Any) -> JsonCell:
    unset = dict.fromkeys(("grade", "locked", "solution", "task"), False)
    grading = {**unset, "grade_id": name, "schema_version": 3, **roles}
    return {
        "cell_type": kind,
        "id": name,
        "metadata": {"nbgrader": grading} if roles else {},
        "source": source.strip().splitlines(keepends=True),
        **({"execution_count": None, "outputs": []} if kind == "code" else {}),
    }
