"""The exercises `diagnose` and `break_even_size`, which read errors and curves."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.engine import common_mistakes as common
from cvteach.checks.engine.call import Call, matches_reference
from cvteach.checks.engine.exercise import Answer, Clue, Exercise, Inputs, Mistake, Vague, Wrong
from cvteach.checks.engine.wording import show

# diagnose

BIAS, VARIANCE, OK = "high bias", "high variance", "ok"

MISSPELT = Mistake(
    "label-misspelt",
    "Spelt a label differently",
    'Return exactly "high bias", "high variance" or "ok".',
)
REGIMES_SWAPPED = Mistake(
    "regimes-swapped",
    "Mixed up bias and variance",
    "A model that cannot even fit the rows it has seen is too rigid. Which word is that?",
)
EQUAL_IS_TOO_HIGH = Mistake(
    "equal-counted-as-above",
    "Rejected an error exactly at the acceptable level",
    "An error that equals `acceptable` is not above it.",
)
VALIDATION_FIRST = Mistake(
    "validation-tested-first",
    "Let the validation error overrule the training error",
    "High bias depends on the training error alone. Test that first, and by itself.",
)
GAP_FOR_LEVEL = Mistake(
    "judged-by-gap",
    "Judged by the gap between the errors",
    "A gap alone does not say if a model is good enough. Compare each error with `acceptable`.",
)
REGIME_MISSING = Mistake(
    "regime-never-returned",
    "One of the three answers is never given",
    "There are three outcomes. Which inputs should lead to each, and does a later `else` undo one?",
)
TRAINING_TEST_WRONG = Vague(
    "level-test-wrong",
    "Did not test each error against the acceptable level",
    "Your function is right when the training error is 0. What do you compare that error with?",
)
VALIDATION_TEST_WRONG = replace(
    TRAINING_TEST_WRONG,
    advice="Once the training error is acceptable, the validation error alone decides.",
)
READ_AS_SCORES = replace(common.MAXIMISED, advice="These are errors: *above* the level is bad.")


def _diagnose_cases(rng: Generator) -> Iterator[Inputs]:
    plain = [(3, 4, 2), (1, 4, 2), (1, 2, 3), (0.25, 0.375, 0.3), (3, 30, 2), (0, 1, 0), (0, 0, 0)]
    near = [(2.000001, 3, 2), (1, 2.000001, 2), (1, 29, 30)]
    drawn = np.round(rng.uniform(0, 1, (20, 3)) * 10.0 ** rng.integers(-1, 3, (20, 1)), 3).tolist()
    for train, validation, acceptable in [
        *plain,
        *product((1, 2, 3), (1, 2, 3), [2]),
        *near,
        *drawn,
    ]:
        yield {"train_error": train, "validation_error": validation, "acceptable": acceptable}


def _read_regime(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.size == 1:  # as `np.where` gives
        value = value.item()
    if not isinstance(value, str):
        raise reading.misshapen(value, "one of three strings")
    if value not in (BIAS, VARIANCE, OK):
        raise Wrong(f"your function returned {show(value)}.", MISSPELT)
    return value


def _regime(bias: bool, variance: bool) -> str:
    return BIAS if bias else VARIANCE if variance else OK


_WRONG_DIAGNOSES: list[tuple[Mistake, Answer]] = [
    (REGIMES_SWAPPED, lambda t, v, a: VARIANCE if t > a else BIAS if v > a else OK),
    (EQUAL_IS_TOO_HIGH, lambda t, v, a: _regime(t >= a, v >= a)),
    (EQUAL_IS_TOO_HIGH, lambda t, v, a: _regime(t >= a, v > a)),
    (EQUAL_IS_TOO_HIGH, lambda t, v, a: _regime(t > a, v >= a)),
    (EQUAL_IS_TOO_HIGH, lambda t, v, a: _regime(t > a, t < a < v)),
    (EQUAL_IS_TOO_HIGH, lambda t, v, a: _regime(t > a, max(t, v) >= a)),
    (VALIDATION_FIRST, lambda t, v, a: _regime(t > a >= v, v > a)),
    (VALIDATION_FIRST, lambda t, v, a: _regime(t > a and v > a, v > a)),
    (VALIDATION_FIRST, lambda t, v, a: _regime(v > a, t > a)),
    (GAP_FOR_LEVEL, lambda t, v, a: _regime(t > a, v - t > a)),
    (GAP_FOR_LEVEL, lambda t, v, a: _regime(t > a, abs(v - t) > a)),
    (GAP_FOR_LEVEL, lambda t, v, a: _regime(t > a, v > t)),
    (GAP_FOR_LEVEL, lambda t, v, a: _regime(t > a, v > 2 * t)),
    (GAP_FOR_LEVEL, lambda t, v, a: VARIANCE if v - t > a else _regime(t > a, False)),
    (GAP_FOR_LEVEL, lambda t, v, a: _regime(t > v, v > a)),
    (GAP_FOR_LEVEL, lambda t, v, a: _regime(t > v, v > t)),
    (READ_AS_SCORES, lambda t, v, a: _regime(t < a, v < a)),
    (READ_AS_SCORES, lambda t, v, a: _regime(t <= a, v <= a)),
    (READ_AS_SCORES, lambda t, v, a: _regime(t < a, v > a)),
    (READ_AS_SCORES, lambda t, v, a: _regime(t > a, v < a)),
    (REGIME_MISSING, lambda t, v, a: _regime(False, t <= a < v)),
    (REGIME_MISSING, lambda t, v, a: _regime(t > a, True)),
    (REGIME_MISSING, lambda t, v, a: _regime(t > a, False)),
    (REGIME_MISSING, lambda t, v, a: _regime(False, v > a)),
    (REGIME_MISSING, lambda t, v, a: _regime(t > a or v > a, False)),
]


def _only_compares_the_errors(call: Call) -> bool:
    """The label follows the errors' difference or ratio, whatever the acceptable level."""

    def labels(acceptable: float, scale: float = 1, shift: float = 0) -> list[str | None]:
        errors = [scale * error + shift for error in (1 / 64, 1, 1.03125, 3, 64)]
        return [
            call.probe(train_error=train, validation_error=validation, acceptable=acceptable)
            for train, validation in product(errors, repeat=2)
        ]

    found = labels(2)
    if None in found or len(set(found)) == 1 or not found == labels(1 / 128) == labels(128):
        return False
    return found in (labels(2, scale=1024), labels(2, shift=1024))


def _judge_diagnosis(call: Call) -> None:
    try:
        matches_reference(call)
    except Wrong as wrong:
        if not wrong.mistake and _only_compares_the_errors(call):
            wrong.mistake = GAP_FOR_LEVEL
        raise


DIAGNOSE = Exercise(
    name="diagnose",
    contract='Return "high bias" if the training error is above `acceptable`, otherwise '
    '"high variance" if the validation error is, otherwise "ok".',
    cases=_diagnose_cases,
    reference=reference.diagnose,
    judge=_judge_diagnosis,
    read=_read_regime,
    mistakes=[mistake.made_by(like) for mistake, like in _WRONG_DIAGNOSES],
    clues=[Clue(lambda case: {"train_error": 0}, TRAINING_TEST_WRONG, VALIDATION_TEST_WRONG)],
    hints=(
        "There are two questions to ask, and their order matters.",
        "First: is the model good enough on the rows it has seen? Then: is it on new ones?",
        "Use `if`, `elif` and `else`. Compare the training error with `acceptable` using `>`, then "
        "the validation error, and return the matching string from each branch.",
    ),
    shortcuts=("cvteach.diagnose",),
    revisit="02-bias-variance: Two regimes, two kinds of remedy",
)

# break_even_size

FIRST_LEAD = Mistake(
    "lead-not-kept",
    "Took a lead that is lost again",
    "Measured curves can cross more than once. From where does the flexible model stay ahead?",
)
LISTS_COMPARED = Mistake(
    "lists-compared-whole",
    "Compared two lists as wholes",
    "`<` on lists looks only at the first entries that differ. Arrays are compared entry by entry.",
)
TIE_AS_LEAD = Mistake(
    "tie-counted-as-lead", "Counted a tie as a lead", "Ahead means strictly lower."
)
POSITION_FOR_SIZE = Mistake(
    "position-for-size", "Returned a position, not the size", "Which size stands at that position?"
)
LAST_BEHIND = Mistake(
    "size-before-the-lead",
    "Returned the last size before the lead",
    "At that size the flexible model is not ahead yet.",
)
LAST_LEAD = Mistake(
    "largest-size-ahead",
    "Returned the largest size with a lead",
    "The question is where the lasting lead begins.",
)
FIRST_SIZE_ONLY = Mistake(
    "first-size-only",
    "Gave up unless ahead from the start",
    "The lead may begin later. Is `return None` inside your loop, or are you comparing from 0?",
)
ANY_LEAD = Mistake(
    "any-for-all", "Settled for a lead at any later size", "It has to be ahead at all of them."
)
END_SKIPPED = replace(
    common.CANDIDATE_SKIPPED,
    advice="The lead may begin at the first size, or at the last. Can you return both?",
)
ACROSS_SIZES = Mistake(
    "compared-across-sizes",
    "Compared errors from different sizes",
    "At each size, compare the two models' errors at that same size.",
)
NEVER_AHEAD = Mistake(
    "no-break-even-missed",
    "Gave a size where there is none",
    "If the flexible model is not ahead at the largest size, return `None`. Mind that `argmax` "
    "gives 0 even when nothing is True.",
)
ALWAYS_NONE = replace(
    common.RETURNED_NONE,
    advice="It does so on every input. Can your condition ever hold, and is the size returned?",
)


def _break_even_cases(rng: Generator) -> Iterator[Inputs]:
    fixed = [
        [9, 6, 4, 3],
        [4, 6, 4, 3],
        [9, 5, 4],
        [5, 6, 4],
        [9, 7, 6],
        [4, 3, 2],
        [9, 4, 6],
        [9, 6, 4],
        [4, 5],
    ]
    drawn = [rng.integers(1, 8, size).tolist() for size in np.sort(rng.integers(4, 9, 20))]
    for position, flexible in enumerate(fixed + drawn):
        count = len(flexible)
        slope = np.arange(count)[::-1] * (position >= len(fixed)) / 2
        yield {
            "sizes": 10 * 2 ** np.arange(count),
            "simple_errors": 5.0 + slope,
            "flexible_errors": flexible + slope,
        }
    for sizes, gaps in (([25], [-1]), ([25], [1]), ([3, 7, 90], [1e-5, -1e-5, -1e-5])):
        simple = np.full(len(sizes), 0.25)
        yield {"sizes": np.array(sizes), "simple_errors": simple, "flexible_errors": simple + gaps}


def _lasting(ahead: Any) -> Any:
    return np.logical_and.accumulate(ahead[::-1])[::-1]


def _first(values: Any, wanted: Any) -> Any:
    return values[wanted][0] if wanted.any() else None


def _by_start(holds: Answer, sizes: Any) -> Any:
    return np.array([holds(start) for start in range(len(sizes))])


def _judge_break_even(call: Call) -> None:
    actual, expected = call.run(), call.expected()
    if actual != expected:
        # None is a fair answer here, so it must not be read as a missing `return`.
        raise Wrong(f"your function returned {actual}; it should be {expected}.")


_WRONG_SIZES: list[tuple[Mistake, Answer]] = [
    (FIRST_LEAD, lambda n, s, f: _first(n, f < s)),
    (FIRST_LEAD, lambda n, s, f: _first(n, f <= s)),
    (FIRST_LEAD, lambda n, s, f: n[np.argmax(f < s)]),
    (FIRST_LEAD, lambda n, s, f: _first(n, f < s) if f[-1] < s[-1] else None),
    (FIRST_LEAD, lambda n, s, f: _first(n, (f < s) & np.append((f < s)[1:], True))),
    (LISTS_COMPARED, lambda n, s, f: _first(n, _by_start(lambda i: list(f[i:]) < list(s[i:]), n))),
    (ACROSS_SIZES, lambda n, s, f: _first(n, _by_start(lambda i: all(f[i:] < s[i]), n))),
    (ACROSS_SIZES, lambda n, s, f: _first(n, _by_start(lambda i: all(f[i] < s[i:]), n))),
    (ACROSS_SIZES, lambda n, s, f: _first(n, _by_start(lambda i: max(f[i:]) < min(s[i:]), n))),
    (ACROSS_SIZES, lambda n, s, f: _first(n, _by_start(lambda i: sum(f[i:]) < sum(s[i:]), n))),
    (END_SKIPPED, lambda n, s, f: reference.break_even_size(n[1:], s[1:], f[1:])),
    (END_SKIPPED, lambda n, s, f: _first(n[:-1], _lasting(f < s)[:-1])),
    (END_SKIPPED, lambda n, s, f: reference.break_even_size(n[:-1], s[:-1], f[:-1])),
    (LAST_LEAD, lambda n, s, f: n[-1] if f[-1] < s[-1] else None),
    (FIRST_SIZE_ONLY, lambda n, s, f: n[0] if all(f < s) else None),
    (FIRST_SIZE_ONLY, lambda n, s, f: n[0] if f[0] < s[0] else None),
    (FIRST_SIZE_ONLY, lambda n, s, f: _first(n[::-1], _lasting((f < s)[::-1]))),
    (ANY_LEAD, lambda n, s, f: n[0] if any(f < s) else None),
    (TIE_AS_LEAD, lambda n, s, f: _first(n, _lasting(f <= s))),
    (common.MAXIMISED, lambda n, s, f: reference.break_even_size(n, f, s)),
    (common.MAXIMISED, lambda n, s, f: _first(n, f > s)),
    (POSITION_FOR_SIZE, lambda n, s, f: reference.break_even_size(np.arange(len(n)), s, f)),
    (POSITION_FOR_SIZE, lambda n, s, f: _first(np.arange(len(n)), f < s)),
    (LAST_BEHIND, lambda n, s, f: _first(n[::-1], (f >= s)[::-1])),
    (LAST_BEHIND, lambda n, s, f: reference.break_even_size(np.roll(n, 1), s, f)),
    (LAST_BEHIND, lambda n, s, f: _first(n, _lasting(np.append((f < s)[1:], True)))),
    (LAST_LEAD, lambda n, s, f: _first(n[::-1], (f < s)[::-1])),
    (NEVER_AHEAD, lambda n, s, f: reference.break_even_size(n, s, f) or n[0]),
    (NEVER_AHEAD, lambda n, s, f: reference.break_even_size(n, s, f) or n[-1]),
    (NEVER_AHEAD, lambda n, s, f: reference.break_even_size(n, s, f) or 0),
    (NEVER_AHEAD, lambda n, s, f: reference.break_even_size(n, s, f) or -1),
    (END_SKIPPED, lambda n, s, f: None if all(f < s) else reference.break_even_size(n, s, f)),
    (ALWAYS_NONE, lambda n, s, f: None),
]

BREAK_EVEN_SIZE = Exercise(
    name="break_even_size",
    contract="Return the smallest size from which the flexible model's error is strictly lower, at "
    "that size and at every larger one. Return None if there is no such size.",
    cases=_break_even_cases,
    reference=reference.break_even_size,
    judge=_judge_break_even,
    read=lambda value: None if value is None else reading.whole_number(value),
    mistakes=[mistake.made_by(like) for mistake, like in _WRONG_SIZES],
    hints=(
        "A lead counts only if it lasts to the end of the curve.",
        "`flexible_errors[i:] < simple_errors[i:]` compares everything from position i onwards.",
        "Try each position in turn, and return its size as soon as all those comparisons are true. "
        "If the loop ends, return None.",
    ),
    revisit="02-bias-variance: When does the larger model win?",
)
