"""Name a wrong answer after the known mistake that it behaves like on every input."""

import math
from collections.abc import Sequence

from cvteach.checks.engine.common_mistakes import near_misses
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake
from cvteach.checks.engine.running import Outcome, attempt
from cvteach.checks.engine.subject import Subject
from cvteach.checks.engine.values import copied, same
from cvteach.checks.engine.watchdog import Stopped


def recognise(
    exercise: Exercise, answer: Subject, failing: Inputs, cases: Sequence[Inputs]
) -> Mistake | None:
    """The first known mistake that gives the answer's result on `failing` and on all `cases`.

    One agreement can be chance. Where a mistake's own function crashes, it says nothing.
    """

    def run(function: Answer, inputs: Inputs) -> Outcome:
        return attempt(function, *copied(dict(inputs)).values(), seconds=exercise.seconds)

    known = list(exercise.mistakes)
    if exercise.reference:
        known += near_misses(exercise.reference)
    suspects = [(mistake, mistake.like) for mistake in known if mistake.like]
    for position, inputs in enumerate([failing, *cases]):
        if not suspects:
            break
        actual = answer.run(inputs, exercise.seconds)
        if isinstance(actual.error, Stopped):
            return None
        suspects = [
            (mistake, like)
            for mistake, like in suspects
            if _agree(actual, run(like, inputs), may_crash=position > 0)
        ]
    return suspects[0][0] if suspects else None


def _agree(actual: Outcome, imitation: Outcome, *, may_crash: bool) -> bool:
    if imitation.status != "returned":
        return may_crash
    if isinstance(actual.error, ZeroDivisionError):  # where numpy's floats give infinity
        return may_crash and same(imitation.value, math.inf)
    return actual.status == "returned" and same(actual.value, imitation.value)
