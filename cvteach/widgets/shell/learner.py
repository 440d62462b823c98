"""Run a learner's function for an explorer, and say in one note what came of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Generic, Self, TypeVar

from cvteach.checks.engine.exercise import Wrong
from cvteach.checks.engine.running import attempt, settle
from cvteach.checks.engine.values import copied, same
from cvteach.checks.engine.watchdog import Stopped
from cvteach.checks.engine.wording import listed, show
from cvteach.plots.words import figure

T = TypeVar("T")
U = TypeVar("U")

Function = Callable[..., Any]


@dataclass(frozen=True)
class Answer(Generic[T]):
    """What a learner's function gave. `value` is None if there is nothing of theirs to draw."""

    name: str
    value: T | None = None
    note: str = ""
    is_problem: bool = False

    def saying(self, words: str) -> Self:
        """With the note "Your <name> <words>"."""
        return replace(self, note=f"Your {self.name} {words}")

    def faulting(self, words: str) -> Self:
        """Like `saying`, for a result that is wrong."""
        advice = f'cv.check("{self.name}", {self.name}) can tell you more.'
        return replace(self.saying(f"{words} {advice}"), is_problem=True)

    def beside(self, reference: Any) -> Self:
        """With a note on whether the value is the reference's.

        >>> Answer("cv_error", 19.25).beside(19.25).note
        'Your cv_error gives 19.2, as the reference does.'
        """
        if self.value is None:
            return self
        yours, ours = _in_words(self.value), _in_words(reference)
        if same(self.value, reference):
            return self.saying(
                f"gives {yours}, as the reference does." if yours else "matches the reference."
            )
        if yours and yours == ours:
            yours, ours = show(self.value), show(reference)
        return self.faulting(
            f"gives {yours} where the reference gives {ours}."
            if yours
            else "does not match the reference."
        )


class LearnerFunction(Generic[T]):
    """A learner's function, or None. `read`, from `checks.reading`, puts its result in one form.

    It is called with copies of its arguments, so that it cannot change the explorer's data.
    An `excuse` says why it does not apply here, and is not called at all.

    >>> from cvteach.checks import reading
    >>> LearnerFunction("double", lambda x: 2 * x, reading.number)(4).value
    8.0
    """

    def __init__(
        self, name: str, function: Function | None, read: Callable[[Any], T], excuse: str = ""
    ) -> None:
        if function is not None and not callable(function):
            raise TypeError(
                f"{name}={show(function)} is not a function; "
                f"pass the function itself, as {name}={name}, without calling it."
            )
        self.name, self.function, self._read = name, function, read
        self._excuse, self._stopped = excuse, ""

    def __call__(self, *args: Any) -> Answer[T]:
        """One call."""
        return self.run(lambda function: function(*args))

    def run(self, work: Callable[[Callable[..., T]], U]) -> Answer[U]:
        """`work(function)`, for many calls under one guard. The first that fails ends it."""
        function = self.function
        if function is None:
            return Answer(self.name)
        if self._excuse:
            return Answer[U](self.name).saying(f"is not run, because {self._excuse}.")
        if self._stopped:
            return Answer(self.name, None, self._stopped, is_problem=True)
        outcome = attempt(work, lambda *args: self._read(settle(function(*copied(args)))))
        if outcome.status == "returned":
            return Answer(self.name, outcome.value).saying("is in use.")
        if outcome.status == "unattempted":
            return Answer[U](self.name).saying("is not written yet, so this shows the reference.")
        cause = outcome.error.problem if isinstance(outcome.error, Wrong) else outcome.message
        cause = cause[:1].upper() + cause[1:]
        note = f"Your {self.name} gave nothing to draw, so this shows the reference.\n{cause}"
        if isinstance(outcome.error, Stopped):  # or every later move would wait for it too
            note = self._stopped = f"{note}\nIt stays off until you run this cell again."
        return Answer(self.name, None, note, is_problem=True)


def _in_words(value: Any) -> str:
    """A number, a word or a tuple of those; nothing for what only the picture can show."""
    if isinstance(value, tuple) and all(isinstance(part, Real | str) for part in value):
        return listed(map(_in_words, value))
    if isinstance(value, float):
        return figure(value)
    return show(value) if isinstance(value, Real | str) else ""
