"""What a student's process has in place of the parts of cvteach that know the answers."""

import builtins
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import cvteach
from cvteach import checks
from cvteach.checks.engine.exercise import Answer
from cvteach.checks.engine.recorded import RecordedExercise
from cvteach.checks.engine.running import attempt
from cvteach.checks.engine.subject import Subject
from cvteach.checks.engine.watchdog import CPU_SECONDS, Stopped
from cvteach.sandbox.jobs import ASK_JUDGE
from cvteach.sandbox.kernel.link import KernelLink, Line
from cvteach.sandbox.readable import is_withheld

QUIET = ("ask", "hint", "progress", "review", "summary", "task")
"""These only show something to a learner. Here they do nothing, like the explorers."""

_check, _assess = checks.check, checks.assess


class Withheld(Exception):
    """Not an ImportError, which would pass for a package that the grader lacks."""


class _Withholding:
    """Refuses an import even where no confinement hides the files."""

    def find_spec(self, name: str, *_: object) -> None:
        if is_withheld(name):
            raise Withheld(f"{name} cannot be used while a notebook is graded.")


def _nothing(*args: object, **keywords: object) -> None:
    return None


class _Explorers(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _nothing


class StandIns:
    """`cv.check` and its kin. Once there is a `line`, those in a test go to the judge."""

    def __init__(self) -> None:
        self.line: Line | None = None
        self._is_testing = False
        sys.meta_path.insert(0, _Withholding())
        sys.modules["cvteach.widgets"] = _Explorers("cvteach.widgets")
        for module in (cvteach, checks):
            vars(module).update(
                dict.fromkeys(QUIET, _nothing), check=self.check, assess=self.assess
            )
            vars(module).update(working=_working, solution=lambda name: "# Not shown in grading.")
        setattr(builtins, ASK_JUDGE, self._try)

    @contextmanager
    def testing(self) -> Iterator[None]:
        """The judge listens for as long as a test runs."""
        self._is_testing = True
        try:
            yield
        finally:
            self._is_testing = False
            if self.line:
                self.line.end_test()

    def _try(self, number: int, *answers: object) -> None:
        self._ask("try", number, [_offered(answer) for answer in answers])

    def check(self, name: Any, answer: object, **options: Any) -> None:
        """A check that the judge could not foresee, such as one inside a function."""
        if not isinstance(name, checks.Exercise):
            self._ask("check", name, _offered(answer), options)
        elif self._is_testing:
            _check(self._own(name), answer, **options)

    def assess(self, name: Any, answer: object, **options: Any) -> checks.Verdict:
        """Outside a test, a built-in exercise gets no verdict."""
        if isinstance(name, checks.Exercise):
            return _assess(self._own(name), answer, **options)
        fields = self._ask("assess", name, _offered(answer), options)
        return checks.Verdict(*fields or ("unattempted", f"{name}: only a test can judge this."))

    def _own(self, exercise: checks.Exercise) -> checks.Exercise:
        if self._is_testing and isinstance(exercise, RecordedExercise):
            raise Withheld(
                f"{exercise.name} is private, so a test must judge it in a statement of its own, "
                "as in cv.check(EXERCISE, function), and have no magic."
            )
        return exercise

    def _ask(self, *request: Any) -> Any:
        if not (self._is_testing and self.line):
            return None
        link, self._is_testing = KernelLink(self.line), False
        try:
            return link.call(0, *request)
        finally:
            link.line, self._is_testing = None, True


def _offered(answer: object) -> tuple[bool, object]:
    return (True, Subject(answer)) if callable(answer) else (False, answer)


def _working(name: object, answer: Answer) -> Answer:
    """The student's function, right or wrong. One that never ends must not stop the cell."""
    stopped: list[str] = []

    def function(*args: Any) -> Any:
        if not stopped:
            outcome = attempt(answer, *args, seconds=2 * CPU_SECONDS)
            if outcome.status == "returned":
                return outcome.value
            if not isinstance(outcome.error, Stopped):
                raise outcome.error or NotImplementedError
            stopped.append(outcome.message)
        raise RuntimeError(stopped[0])

    return function
