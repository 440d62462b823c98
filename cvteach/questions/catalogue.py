"""All the questions, found by name or by lesson."""

import difflib
import importlib
import pkgutil
from collections.abc import Iterable, Sequence
from functools import cache
from types import ModuleType

from cvteach.questions import lessons
from cvteach.questions.question import Problem, Question


@cache
def by_lesson() -> dict[str, list[Question]]:
    """Each lesson's questions, in teaching order."""
    names = pkgutil.iter_modules(lessons.__path__, f"{lessons.__name__}.")
    modules = [importlib.import_module(module.name) for module in names]
    modules.sort(key=lambda module: module.LESSON)
    return {module.LESSON: _questions_in(module) for module in modules}


def find(name: str) -> Question:
    """The question of that name."""
    known = {question.name: question for found in by_lesson().values() for question in found}
    _require("question", name, known)
    return known[name]


def lesson_of(question: Question) -> str:
    """The name of the lesson that a question belongs to."""
    return next(lesson for lesson, found in by_lesson().items() if question in found)


def standalone(names: Sequence[str]) -> list[Question]:
    """These lessons' questions, less the predictions, which need their notebook."""
    for name in names:
        _require("lesson", name, by_lesson())
    return [q for name in dict.fromkeys(names) for q in by_lesson()[name] if not q.is_prediction]


def _questions_in(module: ModuleType) -> list[Question]:
    def asked(name: str, found: Question | Problem) -> Question:
        if isinstance(found, Question):
            return found
        return Question(name, lambda rng: found, is_prediction=True)

    members = vars(module).items()
    return [asked(name, found) for name, found in members if isinstance(found, Question | Problem)]


def _require(kind: str, name: object, known: Iterable[str]) -> None:
    names = list(known)
    if name not in names:
        close = difflib.get_close_matches(str(name), names, n=1)
        fix = f"Did you mean {close[0]!r}?" if close else f"Choose from {', '.join(names)}."
        raise ValueError(f"There is no {kind} called {name!r}. {fix}")
