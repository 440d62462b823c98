"""What an exercise is made of. Built-in exercises and an instructor's own use these types."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from cvteach.checks.engine.watchdog import CPU_SECONDS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from cvteach.checks.engine.call import Call

Answer = Callable[..., Any]
Inputs = Mapping[str, Any]
Drawing = Callable[["Axes"], object]


@dataclass(frozen=True)
class Mistake:
    """A known way to go wrong.

    `id` is short and stable, `title` names it in a class report, and `advice` nudges the learner
    without giving the code away. `like` is a function that makes this mistake: a wrong answer
    that agrees with it on every input earns the name. Without `like`, the judge gives the name.

    >>> Mistake("summed", "Summed the errors", "Should more rows mean more error?", like=sum).id
    'summed'
    """

    id: str
    title: str
    advice: str
    like: Answer | None = None

    def made_by(self, like: Answer) -> Mistake:
        """This mistake as it looks in one exercise, so that exercises can share its name."""
        return replace(self, like=like)


class Symptom(Mistake):
    """Says what went wrong, which has many possible causes. A slip, if found, gives the cause."""


class Vague(Mistake):
    """Says so little that a slip, if found, takes its place."""


@dataclass(frozen=True)
class Clue:
    """Simpler inputs, on which one step of the task cannot go wrong.

    `simplify` takes a case and gives the arguments to replace. An answer that is right on all the
    simplified cases earns `if_right`. One that gives a wrong result on any earns `if_wrong`.
    """

    simplify: Callable[[Inputs], Inputs]
    if_right: Mistake
    if_wrong: Mistake | None = None


class Wrong(Exception):
    """Raised by a judge. `problem` continues the sentence "With n=7 and k=3, …".

    `draw(ax)`, if given, adds a picture to the verdict.

    >>> Wrong("row 6 is never validated.").mistake is None
    True
    """

    def __init__(
        self, problem: str, mistake: Mistake | None = None, draw: Drawing | None = None
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.mistake = mistake
        self.draw = draw


class Misuse(ValueError):
    """Raised inside an answer by something it was given, to name the mistake behind a crash."""

    def __init__(self, message: str, mistake: Mistake) -> None:
        super().__init__(message)
        self.mistake = mistake


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """Everything needed to judge one function.

    name: the function's name.
    contract: what it must return, in a sentence or two.
    cases: makes inputs from a random generator, smallest first. Each is a dict of the
        arguments in order.
    reference: a right answer. Optional if there is a `judge`.
    judge: takes a `Call` and raises `Wrong`. By default results must match the reference's.
    read: brings a result into one standard form, or raises `Wrong`; see `cvteach.checks.reading`.
    mistakes: those to recognise through `Mistake.like`.
    clues: tried in order on a wrong answer that is like none of `mistakes`.
    hints: from a nudge to an outline.
    shortcuts: library functions and classes that do the whole job, as "package.name".
    revisit: the part of the lesson to teach again when a class goes wrong here.
    seconds: processor time allowed for one call.

    >>> import cvteach as cv
    >>> spread = cv.Exercise(
    ...     name="spread",
    ...     contract="Return the largest value minus the smallest.",
    ...     cases=lambda rng: [{"values": rng.normal(size=n)} for n in (2, 5, 50)],
    ...     reference=np.ptp,
    ...     mistakes=[cv.Mistake("only-max", "Only the maximum", "Where does it start?", max)],
    ... )
    >>> cv.assess(spread, lambda values: values.max()).mistake
    'only-max'
    """

    name: str
    contract: str
    cases: Callable[[np.random.Generator], Iterable[Inputs]]
    reference: Answer | None = None
    judge: Callable[[Call], None] | None = None
    read: Callable[[Any], Any] | None = None
    mistakes: Sequence[Mistake] = ()
    clues: Sequence[Clue] = ()
    hints: Sequence[str] = ()
    shortcuts: Sequence[str] = ()
    revisit: str = ""
    seconds: float = CPU_SECONDS

    def __post_init__(self) -> None:
        if self.reference is None and self.judge is None:
            raise ValueError(
                f"Exercise {self.name!r} cannot judge: give it a reference or a judge."
            )


@dataclass(frozen=True)
class Lesson:
    """A built-in lesson's exercises, in the order of its notebook."""

    name: str
    exercises: Sequence[Exercise]
