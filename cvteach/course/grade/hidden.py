"""What in an instructor's notebook is secret, and what is public by design."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache

from cvteach.course.common.assignment import Assignment, Part
from cvteach.course.common.results import FoundMistake, MarkedQuestion


def first_hidden_line(part: Part) -> int | None:
    """The index of the first line of a test that students do not get, if there is one."""
    if not part.is_test or part.source == part.released:
        return None
    lines, released = part.source.split("\n"), part.released.split("\n")
    return next(n for n, line in enumerate(lines) if released[n : n + 1] != [line])


def vouched_for(assignment: Assignment, question: MarkedQuestion) -> MarkedQuestion:
    """The question, less a mistake from a hidden test unless the course itself has those words.

    The code under test can forge a verdict, and name its "mistake" after the hidden inputs.
    """
    mistake = question.mistake
    if question.outcome != "hidden failed" or not mistake or _is_declared(assignment, mistake):
        return question
    return replace(question, mistake=None)


def _is_declared(assignment: Assignment, mistake: FoundMistake) -> bool:
    exercises, built_in = _built_in()
    words = set() if (mistake.id, mistake.title) in built_in else {mistake.id, mistake.title}
    if (mistake.exercise, mistake.revisit) not in exercises:
        words |= {mistake.exercise, mistake.revisit}
    return not words or words <= {"", *_strings(assignment)}


@cache
def _built_in() -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
    """Each built-in exercise's name and part to revisit, and each mistake's id and title."""
    from cvteach.checks.engine import catalogue, exercise  # Slow, and seldom needed.

    exercises = catalogue.all_exercises().values()
    modules = [m for name, m in list(sys.modules.items()) if name.startswith("cvteach.checks.")]
    held = [value for module in modules for value in vars(module).values()]
    mistakes = [each for each in held if isinstance(each, exercise.Mistake)]
    mistakes += [mistake for each in exercises for mistake in each.mistakes]
    return {(e.name, e.revisit) for e in exercises}, {(m.id, m.title) for m in mistakes}


def _strings(assignment: Assignment) -> Iterator[str]:
    """The strings that students are given, in modules and in cells."""
    modules = [path.read_bytes() for name, path in assignment.files.items() if name.endswith(".py")]
    cells = [part.released for master in assignment.masters for part in master.parts]
    sources: list[str | bytes] = [*modules, *cells]
    for source in sources:
        with suppress(SyntaxError, ValueError):
            constants = (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Constant))
            yield from (each.value for each in constants if isinstance(each.value, str))
