"""Explain a wrong pair of training and validation curves, whatever they are drawn against."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cvteach.checks import reading
from cvteach.checks.audits import fit_audit
from cvteach.checks.audits.error_formulas import WRONG_DIVISOR, WRONG_LOSSES, Loss, Values
from cvteach.checks.audits.recording import MISALIGNED, Fit, Smoother
from cvteach.checks.engine import common_mistakes as common
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.exercise import Mistake, Symptom, Wrong
from cvteach.checks.engine.slips import TRUNCATED
from cvteach.checks.engine.values import same
from cvteach.checks.engine.wording import rows, show
from cvteach.reference import mean_squared_error

Curves = tuple[Values, Values]

ONE_POINT = Mistake(
    "one-point-for-curve",
    "Returned one point of the curve",
    "Each pass has to leave its errors behind. What is inside the loop, and what after?",
)
PAIRS_FOR_CURVES = Mistake(
    "pairs-for-curves",
    "Returned a list of pairs",
    "Return two lists: first all the training errors, then all the validation errors.",
)
WRONG_LENGTH = Symptom(
    "wrong-curve-length",
    "The curve has too many or too few points",
    "Where does your loop start and stop, and which list does each error join?",
)
ONE_LIST = Mistake(
    "one-list-for-both-curves",
    "Kept both curves in one list",
    "Each curve needs a list of its own. `a = b = []` makes one list with two names.",
)
ROW_NUMBERS_FOR_Y = Mistake(
    "row-numbers-for-y",
    "Compared predictions with row numbers",
    "`train` and `validation` only say which rows. Where are those rows' true values?",
)
REORDERED = Mistake(
    "curve-reordered", "Changed the order of the points", "Keep the order that you were given."
)
TRAINING_ERROR_HELD_OUT = Mistake(
    "training-error-on-validation",
    "Measured the training error on validation rows",
    "The training error comes from the rows that the model was fitted on.",
)
TRAINING_ERROR_UNUSED = Mistake(
    "training-error-on-unused-rows",
    "Measured the training error on rows the model never saw",
    "The training error comes from the rows that this model was fitted on, and no others.",
)
VALIDATED_ON_THE_REST = Mistake(
    "validated-on-all-other-rows",
    "Validated on every row that did not train",
    "Use `validation` as it is given. Some rows are in neither part, or are kept for the test.",
)
VALIDATION_SHRINKS = Mistake(
    "validation-shrinks",
    "Shrank the validation set too",
    "Points can be compared only if they sit the same exam. Use every validation row each time.",
)
FRESH_MODEL_NEEDED = replace(
    fit_audit.MODEL_REUSED,
    advice="Some models carry on from their last fit. Where do you call `make_model`?",
)


@dataclass(frozen=True)
class Trained:
    """A check's model, as the rows that it was fitted on and its prediction for every row."""

    rows: Any
    predicted: Values

    @classmethod
    def on(cls, rows: Any, X: Values, y: Values, degree: float = 1) -> "Trained":
        return cls(rows, Smoother(degree).fit(X[rows], y[rows]).predict(X))

    def error(self, y: Values, scored: Any, loss: Loss = mean_squared_error) -> Any:
        return loss(y[scored], self.predicted[scored])


def read_curves(value: Any) -> tuple[Any, ...]:
    """Two flat sequences of numbers."""
    wanted = "a pair (train_errors, validation_errors), each a list of numbers,"
    found = reading.items(value, wanted)
    if len(found) == 2 and all(isinstance(part, float) for part in found):
        raise Wrong(f"your function returned just two numbers, {show(value)}.", ONE_POINT)
    if len(found) > 2 and all(isinstance(part, tuple | list) and len(part) == 2 for part in found):
        raise Wrong(f"your function returned {show(value)}.", PAIRS_FOR_CURVES)
    if len(found) == 2 and isinstance(found[0], np.ndarray) and found[0] is found[1]:
        raise Wrong("your function returned the very same array twice.", ONE_LIST)
    return reading.parts(wanted, reading.numbers, reading.numbers)(found)


def require_sound_fits(fits: Sequence[Fit]) -> None:
    """The given models were used, each of them once, with every row's own y."""
    if not fits:
        raise Wrong("your function never fitted a model from `make_model`.", fit_audit.MODEL_UNUSED)
    for fit in fits:
        if not fit.aligned:
            problem = f"you fitted {rows(fit.rows)} of X to other values than their y."
            raise Wrong(problem, MISALIGNED)


def require_length(curves: Curves, points: int) -> None:
    """Both curves have `points` entries."""
    lengths = [len(curve) for curve in curves]
    if lengths != [points, points]:
        problem = f"each list needs {points} errors, and yours have {lengths[0]} and {lengths[1]}."
        if lengths[0] == 2 * points and same(*curves):
            raise Wrong(problem, ONE_LIST)
        raise Wrong(problem, ONE_POINT if lengths == [1, 1] else WRONG_LENGTH)


def compare_curves(call: Call, actual: Curves, models: Sequence[Sequence[Trained]]) -> None:
    """Raise `Wrong` unless each point is the mean error of that point's `models`."""
    y, train, validation = call["y"], call["train"], call["validation"]
    everything = np.arange(len(y))

    def curve(scored: Any, loss: Loss = mean_squared_error, truth: Any = y) -> Any:
        """`scored` is some rows, or a function of the rows that a model was fitted on."""
        pick = scored if callable(scored) else lambda own: scored
        return [np.mean([m.error(truth, pick(m.rows), loss) for m in point]) for point in models]

    right_rows = (lambda own: own, validation)
    wrong_rows = (
        [
            (TRAINING_ERROR_HELD_OUT, validation),
            (TRAINING_ERROR_UNUSED, train),
            (TRAINING_ERROR_UNUSED, everything),
            (TRAINING_ERROR_UNUSED, lambda own: train[: len(own)]),
        ],
        [
            (fit_audit.SCORED_TRAINING_ROWS, lambda own: own),
            (fit_audit.SCORED_TRAINING_ROWS, train),
            (fit_audit.SCORED_ALL_ROWS, everything),
            (VALIDATED_ON_THE_REST, lambda own: np.setdiff1d(everything, own)),
            (VALIDATION_SHRINKS, lambda own: validation[: len(own)]),
        ],
    )
    expected = [curve(scored) for scored in right_rows]

    def suspects(side: int) -> Iterator[tuple[Mistake, Any]]:
        if same(actual[::-1], expected):
            yield common.SWAPPED_RESULTS, actual[side]
        yield from ((mistake, curve(scored)) for mistake, scored in wrong_rows[side])
        yield from ((mistake, curve(right_rows[side], loss)) for mistake, loss in WRONG_LOSSES)
        yield TRUNCATED, curve(right_rows[side], lambda t, p: np.mean((t - p.astype(t.dtype)) ** 2))
        totals = np.array(curve(right_rows[side], lambda t, p: np.sum((t - p) ** 2)))
        yield from ((WRONG_DIVISOR, totals / len(part)) for part in (y, train, validation))
        yield ROW_NUMBERS_FOR_Y, curve(right_rows[side], truth=everything)
        yield from _spoiled(expected[side], actual[side])

    for side, name in enumerate(("training", "validation")):
        if not same(actual[side], expected[side]):
            cause = next((m for m, found in suspects(side) if same(actual[side], found)), None)
            raise Wrong(
                f"your {name} errors are {show(actual[side])}; "
                f"they should be {show(expected[side])}.",
                cause,
            )


def _spoiled(right: Sequence[float], actual: Values) -> Iterator[tuple[Mistake, Any]]:
    if same(sorted(actual), sorted(right)):
        yield REORDERED, actual
    yield ONE_POINT, [right[-1]] * len(right)
    for mistake in common.near_misses(lambda: right)[1:]:
        if mistake.like:
            yield mistake, mistake.like()
