"""All built-in exercises, found by name. Each module in `lessons/` defines one `LESSON`."""

import difflib
import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache

from cvteach.checks.engine.exercise import Exercise, Lesson


@cache
def all_lessons() -> tuple[Lesson, ...]:
    """The lessons in teaching order."""
    lessons = importlib.import_module("cvteach.checks.lessons")  # they are built on the engine
    modules = pkgutil.iter_modules(lessons.__path__, f"{lessons.__name__}.")
    found: list[Lesson] = [importlib.import_module(module.name).LESSON for module in modules]
    return tuple(sorted(found, key=lambda lesson: lesson.name))


def all_exercises() -> dict[str, Exercise]:
    """Every exercise by name, in teaching order."""
    return {exercise.name: exercise for lesson in all_lessons() for exercise in lesson.exercises}


def find(name: str | Exercise) -> Exercise:
    """The exercise of that name; an instructor's own `Exercise` stands for itself."""
    if isinstance(name, Exercise):
        return name
    exercises = all_exercises()
    if not isinstance(name, str) or name not in exercises:
        raise unknown_name(name, exercises)
    return exercises[name]


def unknown_name(name: object, known: Iterable[str]) -> Exception:
    """The error for a name that is not among the `known` ones."""
    if not isinstance(name, str):
        example = getattr(name, "__name__", "kfold_split")
        return TypeError(f'Give the exercise\'s name in quotes, like "{example}", not {name!r}.')
    close = difflib.get_close_matches(name, list(known), n=1)
    fix = f"Did you mean {close[0]!r}?" if close else f"Choose from {', '.join(known)}."
    return ValueError(f"There is no exercise called {name!r}. {fix}")
