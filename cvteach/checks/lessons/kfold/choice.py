"""The exercise `one_standard_error_choice`."""

from collections.abc import Callable, Iterator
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

PICKED_MINIMUM = Mistake(
    "picked-the-minimum",
    "Picked the lowest error",
    "That is where the rule starts. Is a simpler candidate too close to tell apart from it?",
)
MOST_COMPLEX = Mistake(
    "most-complex-within",
    "Picked the most complex candidate within reach",
    "The candidates run from simplest to most complex. Which end should you search from?",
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
    "not-one-standard-error", "Used a wider or narrower limit", "The rule allows exactly one."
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


def _choice_cases(rng: Generator) -> Iterator[Inputs]:
    fixed = [
        ([9, 5, 4, 4.5], [1, 0.5, 1.5, 1]),
        ([8, 4, 6], [0.5, 1, 0.5]),
        ([7, 5, 4], [0.25, 0.25, 1]),
        ([6, 5, 4, 7], [3, 2, 0.5, 4]),
        ([4.5, 8, 4, 4.25], [0.25, 0.25, 1, 0.25]),
        ([2, 3, 5], [0.5, 2, 4]),
        ([9, 7, 5.5, 3], [0.5, 0.5, 0.5, 1.5]),
        ([5, 3, 3.5], [0, 0, 0]),
        ([3], [1]),
    ]
    for errors, spreads in fixed:
        yield {"errors": np.array(errors, float), "standard_errors": np.array(spreads, float)}
    # Eighths and their halves add without rounding, so every fair way to compare agrees.
    for size in np.sort(rng.integers(4, 13, 40)):
        scale = 2.0 ** rng.integers(-6, 3)
        errors = scale * (8 + rng.choice(40, size, replace=False)) / 8
        yield {"errors": errors, "standard_errors": scale * rng.integers(1, 20, size) / 8}


def _first(within: Any) -> int:
    return int(np.flatnonzero(within)[0])


def _limit(errors: Values, spreads: Values, multiple: float = 1) -> Any:
    return errors.min() + multiple * spreads[errors.argmin()]


def _walk_back(errors: Values, spreads: Values) -> int:
    over = np.flatnonzero(errors[: errors.argmin()] > _limit(errors, spreads))
    return int(over[-1]) + 1 if over.size else 0


def _worst_within(errors: Values, spreads: Values) -> int:
    return int(np.where(errors <= _limit(errors, spreads), errors, -np.inf).argmax())


_WRONG_CHOICES: list[tuple[Mistake, Callable[[Values, Values], Any]]] = [
    (PICKED_MINIMUM, lambda e, s: e.argmin()),
    (MOST_COMPLEX, lambda e, s: np.flatnonzero(e <= _limit(e, s))[-1]),
    (STRICT_LIMIT, lambda e, s: _first(e < _limit(e, s))),
    (WRONG_STANDARD_ERROR, lambda e, s: _first(e <= e.min() + s)),
    (WRONG_STANDARD_ERROR, lambda e, s: _first(e <= e.min() + s.mean())),
    (WRONG_STANDARD_ERROR, lambda e, s: _first(e <= e.min() + s.min())),
    (WRONG_STANDARD_ERROR, lambda e, s: _first(e <= e.min() + s.max())),
    (WRONG_STANDARD_ERROR, lambda e, s: _first(e <= e.min() + s[0])),
    (WRONG_STANDARD_ERROR, lambda e, s: _first(e <= e.min() + s[-1])),
    (WRONG_STANDARD_ERROR, lambda e, s: _first(e <= e.min() + e.std())),
    (WRONG_STANDARD_ERROR, lambda e, s: _first(e <= e.min() + e.std() / len(e) ** 0.5)),
    (WRONG_STANDARD_ERROR, lambda e, s: _first(e - s <= _limit(e, s))),
    (WRONG_STANDARD_ERROR, lambda e, s: _first(e + s <= _limit(e, s))),
    (WRONG_STANDARD_ERROR, lambda e, s: _first(e <= (e + s).min())),
    (WRONG_STANDARD_ERROR, lambda e, s: (e + s).argmin()),
    (LIMIT_BELOW, lambda e, s: np.argmax(e <= _limit(e, s, -1))),
    (WRONG_MULTIPLE, lambda e, s: _first(e <= _limit(e, s, 2))),
    (WRONG_MULTIPLE, lambda e, s: _first(e <= _limit(e, s, 1.96))),
    (WRONG_MULTIPLE, lambda e, s: _first(e <= _limit(e, s, 0.5))),
    (WRONG_MULTIPLE, lambda e, s: _first(e <= e.min() + 1)),
    (WRONG_MULTIPLE, lambda e, s: _first(e <= _limit(e, s, len(e) ** -0.5))),
    (LIMIT_REVERSED, lambda e, s: np.argmax(e > _limit(e, s))),
    (LIMIT_REVERSED, lambda e, s: _first(e >= _limit(e, s))),
    (POSITION_IN_SHORTLIST, lambda e, s: e[e <= _limit(e, s)].argmin()),
    (WRONG_BASE, lambda e, s: np.argmax(e <= e.argmin() + s[e.argmin()])),
    (WRONG_BASE, lambda e, s: _first(e <= (e + s)[s.argmin()])),
    (WRONG_BASE, lambda e, s: np.argmax(e <= s[e.argmin()])),
    (CANDIDATE_SKIPPED, lambda e, s: 1 + _first(e[1:] <= _limit(e, s))),
    (STOPPED_AT_BUMP, _walk_back),
    (NEAREST_LIMIT, _worst_within),
    (NEAREST_LIMIT, lambda e, s: np.abs(e - _limit(e, s)).argmin()),
    (VALUE_FOR_POSITION, lambda e, s: e[reference.one_standard_error_choice(e, s)]),
    (OFF_BY_ONE, lambda e, s: reference.one_standard_error_choice(e, s) + 1),
    (OFF_BY_ONE, lambda e, s: reference.one_standard_error_choice(e, s) - 1),
    (MAXIMISED, lambda e, s: reference.one_standard_error_choice(-e, s)),
    (MAXIMISED, lambda e, s: _first(e <= e.max() + s[e.argmax()])),
]

ONE_STANDARD_ERROR_CHOICE = Exercise(
    name="one_standard_error_choice",
    contract="Return the position of the first candidate whose error is at most the lowest error "
    "plus the standard error of that lowest one.",
    cases=_choice_cases,
    reference=reference.one_standard_error_choice,
    read=reading.whole_number,
    mistakes=[mistake.made_by(like) for mistake, like in _WRONG_CHOICES],
    hints=(
        "There are two steps: work out one limit, then find the simplest candidate within it.",
        "`np.argmin` gives the position of the lowest error. Use it on both arrays.",
        "The limit is that error plus its standard error. Go through the errors from the start, "
        "and return the first position where the error is at most the limit.",
    ),
    shortcuts=("cvteach.one_standard_error",),
    revisit="04-kfold: When is a lower error really lower?",
)
