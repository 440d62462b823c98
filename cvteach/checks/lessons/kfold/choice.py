"""The exercise `one_standard_error_choice`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits.error_formulas import Values
from cvteach.checks.engine.common_mistakes import (
    CANDIDATE_SKIPPED,
    MAXIMISED,
    OFF_BY_ONE,
    VALUE_FOR_POSITION,
)
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake
from cvteach.checks.engine.variants import Family

PICKED_MINIMUM = Mistake(
    "picked-the-minimum",
    "Picked the lowest error",
    "That is where the rule starts. Is a simpler candidate too close to tell apart from it?",
)
MOST_COMPLEX = Mistake(
    "most-complex-within",
    "Picked the most complex candidate within reach",
    "Which end of the list holds the simplest candidates? Stop at the first that will do.",
)
WRONG_STANDARD_ERROR = Mistake(
    "wrong-standard-error",
    "Used the wrong standard error",
    "There is one limit for everyone, and the candidate with the lowest error sets it.",
)
STRICT_LIMIT = Mistake(
    "strict-limit",
    "Left out a candidate exactly on the limit",
    "An error that equals the limit is within it.",
)
LIMIT_BELOW = Mistake(
    "limit-subtracted",
    "Subtracted the standard error",
    "Nothing lies below the lowest error. On which side of it are the near misses?",
)
WRONG_MULTIPLE = Mistake(
    "not-one-standard-error", "Used a wider or narrower limit", "How wide does the task make it?"
)
DIVIDED_AGAIN = Mistake(
    "standard-error-divided-again",
    "Divided the standard error by a root again",
    "You are given standard errors, not standard deviations. Use them as they are.",
)
STOPPED_AT_BUMP = Mistake(
    "stopped-at-a-bump",
    "Stopped at the first candidate over the limit",
    "The curve need not fall steadily: a still simpler candidate may be under the limit again.",
)
NEAREST_LIMIT = Mistake(
    "nearest-to-limit",
    "Picked the error nearest to the limit",
    "Among those within the limit, it is simplicity that decides.",
)
LIMIT_REVERSED = Mistake(
    "first-over-the-limit",
    "Picked a candidate over the limit",
    "Which way does your comparison point? On a mask, `argmin` finds the first False.",
)
POSITION_IN_SHORTLIST = Mistake(
    "position-in-shortlist",
    "Gave a position among the shortlisted only",
    "Filtering an array renumbers it. Where does that candidate stand in the whole of `errors`?",
)
WRONG_BASE = Mistake(
    "limit-from-wrong-value",
    "Did not build the limit on the lowest error",
    "Print your limit and its two parts. `argmin` gives a position, and `min` the value there.",
)


_MULTIPLES = {"one": 1, "half": 0.5, "two": 2}


def _choice_cases(rng: Generator, step: int, multiple: float) -> Iterator[Inputs]:
    fixed: list[tuple[list[float], list[float]]] = [
        ([9, 5, 4, 4.5], [1, 0.5, 1.5, 1]),
        ([8, 4, 6], [0.5, 1, 0.5]),
        ([7, 5, 4], [0.25, 0.25, 1]),
        ([6, 5, 4, 7], [3, 2, 0.5, 4]),
        ([4.5, 8, 4, 4.25], [0.25, 0.25, 1, 0.25]),
        ([2, 3, 5], [0.5, 2, 4]),
        ([9, 7, 5.5, 3], [0.5, 0.5, 0.5, 1.5]),
        ([5, 3, 3.5], [0, 0, 0]),
        ([3], [1]),
        ([7, 5, 4], [1, 1, 0.25]),
    ]
    for errors, spreads in fixed:
        yield {
            "errors": np.array(errors[::step], float),
            "standard_errors": np.array(spreads[::step]) / multiple,
        }
    # Eighths and their halves add without rounding, so every fair way to compare agrees.
    for size in np.sort(rng.integers(4, 13, 40)):
        scale = 2.0 ** rng.integers(-6, 3)
        errors = scale * (8 + rng.choice(40, size, replace=False)) / 8
        yield {
            "errors": errors,
            "standard_errors": scale * rng.integers(1, 20, size) / 8 / multiple,
        }


def _wrong_choices(step: int, whose: str) -> list[tuple[Mistake, Callable[[Values, Values], Any]]]:
    """Each takes the errors, and the margins that the standard errors give."""

    def first(within: Any) -> int:
        return int(np.flatnonzero(within)[::step][0])

    def limit(e: Values, s: Values, multiple: float = 1) -> Any:
        return e.min() + multiple * (s[e.argmin()] if whose == "best" else s)

    def right(e: Values, s: Values) -> int:
        return first(e <= limit(e, s))

    def walk_back(e: Values, s: Values) -> int:
        within, at = e <= limit(e, s), int(e.argmin())
        while 0 <= at - step < len(e) and within[at - step]:
            at -= step
        return at

    wrong_spread = WRONG_STANDARD_ERROR
    if whose == "own":
        wrong_spread = replace(wrong_spread, advice="Here each candidate has a limit of its own.")
    return [
        (PICKED_MINIMUM, lambda e, s: e.argmin()),
        (MOST_COMPLEX, lambda e, s: np.flatnonzero(e <= limit(e, s))[::step][-1]),
        (STRICT_LIMIT, lambda e, s: first(e < limit(e, s))),
        (wrong_spread, lambda e, s: first(e <= e.min() + s)),
        (wrong_spread, lambda e, s: first(e <= e.min() + s.mean())),
        (wrong_spread, lambda e, s: first(e <= e.min() + s.min())),
        (wrong_spread, lambda e, s: first(e <= e.min() + s.max())),
        (wrong_spread, lambda e, s: first(e <= e.min() + s[0])),
        (wrong_spread, lambda e, s: first(e <= e.min() + s[-1])),
        (wrong_spread, lambda e, s: first(e <= e.min() + e.std())),
        (wrong_spread, lambda e, s: first(e <= e.min() + e.std() / len(e) ** 0.5)),
        (wrong_spread, lambda e, s: first(e - s <= limit(e, s))),
        (wrong_spread, lambda e, s: first(e + s <= limit(e, s))),
        (wrong_spread, lambda e, s: first(e <= (e + s).min())),
        (wrong_spread, lambda e, s: (e + s).argmin()),
        (LIMIT_BELOW, lambda e, s: np.argmax(e <= limit(e, s, -1))),
        (WRONG_MULTIPLE, lambda e, s: first(e <= limit(e, s, 2))),
        (WRONG_MULTIPLE, lambda e, s: first(e <= limit(e, s, 1.96))),
        (WRONG_MULTIPLE, lambda e, s: first(e <= limit(e, s, 0.5))),
        (WRONG_MULTIPLE, lambda e, s: first(e <= e.min() + 1)),
        (DIVIDED_AGAIN, lambda e, s: first(e <= limit(e, s, len(e) ** -0.5))),
        (LIMIT_REVERSED, lambda e, s: np.argmax(e > limit(e, s))),
        (LIMIT_REVERSED, lambda e, s: first(e >= limit(e, s))),
        (POSITION_IN_SHORTLIST, lambda e, s: e[e <= limit(e, s)].argmin()),
        (WRONG_BASE, lambda e, s: np.argmax(e <= e.argmin() + s[e.argmin()])),
        (WRONG_BASE, lambda e, s: first(e <= (e + s)[s.argmin()])),
        (WRONG_BASE, lambda e, s: np.argmax(e <= s[e.argmin()])),
        (CANDIDATE_SKIPPED, lambda e, s: 1 + first(e[1:] <= limit(e, s))),
        (STOPPED_AT_BUMP, walk_back),
        (NEAREST_LIMIT, lambda e, s: np.where(e <= limit(e, s), e, -np.inf).argmax()),
        (NEAREST_LIMIT, lambda e, s: np.abs(e - limit(e, s)).argmin()),
        (VALUE_FOR_POSITION, lambda e, s: e[right(e, s)]),
        (OFF_BY_ONE, lambda e, s: right(e, s) + 1),
        (OFF_BY_ONE, lambda e, s: right(e, s) - 1),
        (MAXIMISED, lambda e, s: right(-e, s)),
        (MAXIMISED, lambda e, s: first(e <= e.max() + s[e.argmax()])),
    ]


def _exercise(simplest: str, margin: str, whose: str) -> Exercise:
    step, multiple = 1 if simplest == "first" else -1, _MULTIPLES[margin]

    def with_margins(like: Callable[[Values, Values], Any]) -> Callable[[Values, Values], Any]:
        return lambda errors, spreads: like(errors, multiple * spreads)

    return Exercise(
        name="one_standard_error_choice",
        contract="Return the position of the first candidate whose error is at most the lowest "
        "error plus the standard error of that lowest one.",
        cases=partial(_choice_cases, step=step, multiple=multiple),
        reference=reference.one_standard_error_choice,
        read=reading.whole_number,
        mistakes=[m.made_by(with_margins(like)) for m, like in _wrong_choices(step, whose)],
        hints=(
            "There are two parts: work out one limit, then find the simplest candidate within it.",
            "`np.argmin` gives the position of the lowest error. Use it on both arrays.",
            "The limit is that error plus its standard error. Go through the errors from the "
            "start, and return the first position where the error is at most the limit.",
        ),
        shortcuts=("cvteach.one_standard_error",),
        revisit="04-kfold: When errors are close, prefer the simpler model",
    )


def _answer(
    errors: Values,
    standard_errors: Values,
    *,
    simplest: str = "first",
    margin: str = "one",
    whose: str = "best",
) -> int:
    best = np.argmin(errors)
    spread = standard_errors[best] if whose == "best" else standard_errors
    limit = errors[best] + spread * (2 if margin == "two" else 0.5 if margin == "half" else 1)
    return int(np.flatnonzero(errors <= limit)[0 if simplest == "first" else -1])


ONE_STANDARD_ERROR_CHOICE = Family(
    build=_exercise,
    answer=_answer,
    task="`errors` and `standard_errors` are arrays with one entry for each candidate model, and "
    "one error is lower than all the others. Return the **position** in `errors` (counting from "
    "0) of the simplest candidate whose error is at most the lowest error plus a *margin*. Do not "
    "call `cv.one_standard_error`.",
    twists={
        "simplest": {
            "first": "The candidates run from the simplest to the most complex.",
            "last": "The candidates run from the most complex to the simplest.",
        },
        "margin": {
            "half": "The margin is half a standard error.",
            "two": "The margin is two standard errors.",
        },
        "whose": {
            "best": "Use the standard error of the candidate with the lowest error, for everyone.",
            "own": "Use each candidate's own standard error when you judge that candidate.",
        },
    },
    hints=(
        "There are two parts: find the candidates within the margin, then the simplest of them.",
        "`np.argmin` gives the position of the lowest error, and `np.flatnonzero` the positions "
        "where a comparison is true.",
        "Compare the errors with the lowest error plus the margin. Of the positions that qualify, "
        "return the one nearest to the simple end.",
    ),
).lesson
