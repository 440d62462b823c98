"""Name a wrong answer after the known mistake that it behaves like on every input."""

import math
import pickle
from collections import Counter
from collections.abc import Sequence, Sized
from functools import lru_cache
from itertools import permutations
from typing import Any

from cvteach.checks.engine.call import Call, Crashed, Unattempted, judge
from cvteach.checks.engine.common_mistakes import MISCOUNTED, near_misses
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake, Wrong
from cvteach.checks.engine.running import Outcome, attempt
from cvteach.checks.engine.subject import Subject
from cvteach.checks.engine.values import copied, same
from cvteach.checks.engine.watchdog import Stopped

_ENOUGH = 4  # different results, to be sure of a ratio between them and a known function's


def recognise(
    exercise: Exercise, answer: Subject, failing: Inputs, cases: Sequence[Inputs]
) -> Mistake | None:
    """The first known mistake that gives the answer's result on `failing` and on all `cases`.

    One agreement can be chance. Where a mistake's own function crashes, it says nothing.
    Failing that, a number may be the right one, or a known mistake's, with a count misplaced.
    """
    known = list(exercise.mistakes)
    expected: list[Any] = []  # the reference may be slow, so all the near misses share one call
    if exercise.reference:
        known += near_misses(lambda *_: expected[-1])
    suspects = [(mistake, mistake.like) for mistake in known if mistake.like]
    for position, inputs in enumerate([failing, *cases]):
        if not suspects:
            break
        actual = answer.run(inputs, exercise.seconds)
        if isinstance(actual.error, Stopped):
            return None
        if exercise.reference:
            expected.append(_run(exercise, exercise.reference, inputs).value)
        suspects = [
            (mistake, like)
            for mistake, like in suspects
            if _agree(actual, _run(exercise, like, inputs), may_crash=position > 0)
        ]
    if suspects:
        return suspects[0][0]
    right = [MISCOUNTED.made_by(exercise.reference)] if exercise.reference else []
    return _but_for_a_count(exercise, answer, [*right, *exercise.mistakes], [failing, *cases])


def narrow_down(exercise: Exercise, answer: Subject, cases: Sequence[Inputs]) -> Mistake | None:
    """The step at fault, by the first clue that tells. A crash on simpler inputs tells nothing."""
    for clue in exercise.clues:
        try:
            for inputs in cases:
                judge(Call(exercise, answer, {**inputs, **clue.simplify(inputs)}))
        except Unattempted:
            continue
        except Wrong as wrong:
            if clue.if_wrong and not wrong.mistake and not isinstance(wrong, Crashed):
                return clue.if_wrong
        else:
            return clue.if_right
    return None


def _run(exercise: Exercise, function: Answer, inputs: Inputs) -> Outcome:
    """A whole class meets the same inputs, so what a known function makes of them is kept."""
    try:
        data = pickle.dumps(list(inputs.values()))
    except (pickle.PicklingError, AttributeError, TypeError):  # such as a lambda among them
        return attempt(function, *copied(dict(inputs)).values(), seconds=exercise.seconds)
    return _kept(function, data, exercise.seconds)


@lru_cache(maxsize=1024)
def _kept(function: Answer, data: bytes, seconds: float) -> Outcome:
    return attempt(function, *pickle.loads(data), seconds=seconds)


def _but_for_a_count(
    exercise: Exercise,
    answer: Subject,
    known: Sequence[Mistake],
    cases: Sequence[Inputs],
) -> Mistake | None:
    """The first of `known` that always gives the answer's number, times one count over another."""
    if len(cases) < _ENOUGH:
        return None
    results: list[Any] = []
    for inputs in cases:
        results.append(answer.run(inputs, exercise.seconds).value)
        if not isinstance(results[-1], float):
            return None
    if len({result for result in results if math.isfinite(result)}) < _ENOUGH:
        return None
    for mistake in known:
        ratios = set(permutations(_counts(cases[0]), 2)) if mistake.like else set()
        for inputs, result in zip(cases, results, strict=True):
            if not ratios or not mistake.like:
                break
            value, count = _run(exercise, mistake.like, inputs).value, _counts(inputs)
            is_number = isinstance(value, float)
            ratios = {
                (a, b) for a, b in ratios if is_number and same(result * count[a], value * count[b])
            }
        if ratios:
            return mistake
    return None


def _counts(inputs: Inputs) -> Counter[tuple[str, int]]:
    """What a total might be divided by: ±1, 2, and each argument's length, give or take one."""
    lengths = {name: len(value) for name, value in inputs.items() if isinstance(value, Sized)}
    near = {(name, by): n + by for name, n in lengths.items() for by in (0, -1, 1)}
    return Counter({("", 1): 1, ("", -1): -1, ("", 2): 2, **near})


def _agree(actual: Outcome, imitation: Outcome, *, may_crash: bool) -> bool:
    if imitation.status != "returned":
        return may_crash
    if isinstance(actual.error, ZeroDivisionError):  # where numpy's floats give infinity
        return may_crash and same(imitation.value, math.inf)
    return actual.status == "returned" and same(actual.value, imitation.value)
