"""The exercises `validation_curve` and `choose_degree`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.audits import clues, curve_audit, fit_audit
from cvteach.checks.audits.curve_audit import Trained
from cvteach.checks.audits.error_formulas import Values
from cvteach.checks.audits.recording import UNKNOWN_ROW, Fit, Recorder, Smoother, small_table
from cvteach.checks.audits.split_audit import PARTS_SWAPPED
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.common_mistakes import (
    BAR_TOO_LOW,
    BEAT_THE_PREVIOUS,
    BEST_ERROR_STALE,
    CANDIDATE_SKIPPED,
    LAST_CANDIDATE,
    MAXIMISED,
    OFF_BY_ONE,
)
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake, Misuse, Wrong
from cvteach.checks.engine.wording import listed, rows

# validation_curve

WRONG_DEGREES = Mistake(
    "wrong-degrees",
    "Made models of other degrees than those given",
    "Pass each value in `degrees` to `make_model`, not its position or a fixed number.",
)
OTHER_ROWS = replace(
    fit_audit.OWN_SPLITS,
    advice="Use `train` as it is given. Some rows are in neither part: they are kept for the test.",
)


def model_of(degree: Any = None) -> Smoother:
    """The checks' stand-in for a polynomial: a higher degree follows its rows more closely."""
    if degree is None or np.size(degree) != 1:
        raise Misuse("make_model needs one degree.", WRONG_DEGREES)
    return Smoother(degree)


def _curve_cases(rng: Generator) -> Iterator[Inputs]:
    def case(n: int, degrees: list[int], train: Any, validation: Any) -> Inputs:
        parts = {"train": np.array(train), "validation": np.array(validation)}
        return {"make_model": model_of, "degrees": degrees, **small_table(n, rng), **parts}

    yield case(7, [1, 2, 4], [0, 2, 3, 6], [1, 4, 5])
    yield case(10, [3, 0, 2, 1], [7, 1, 4, 9], [5, 0, 8])
    yield case(8, [2], *core.holdout(8, seed=rng))
    yield case(30, [0, 1, 2, 3, 5], *core.train_validation_test(30, seed=rng)[:2])
    whole = case(7, [1, 2], [0, 2, 3, 6], [1, 4, 5])
    yield {**whole, "y": whole["y"].astype(int)}


def _judge_curve(call: Call) -> None:
    X, y, degrees = call["X"], call["y"], call["degrees"]
    recorder = Recorder(X, y, model_of)
    actual = call.run(make_model=recorder)
    curve_audit.require_length(actual, len(degrees))
    try:
        models = [[Trained.on(call["train"], X, y, degree)] for degree in degrees]
        curve_audit.compare_curves(call, actual, models)
    except Wrong:
        _audit_fits(call, recorder.fits)
        raise


def _audit_fits(call: Call, fits: Sequence[Fit]) -> None:
    curve_audit.require_sound_fits(fits)
    train, validation = set(call["train"].tolist()), set(call["validation"].tolist())
    for fit in fits:
        fitted = set(fit.rows)
        if fitted == train or UNKNOWN_ROW in fitted:
            continue
        mistake = fit_audit.FIT_ON_ALL_ROWS if len(fitted) == len(call["y"]) else OTHER_ROWS
        if fitted == validation:
            swapped = train <= set(fit.asked) and all(set(f.rows) == fitted for f in fits)
            mistake = PARTS_SWAPPED if swapped else fit_audit.FIT_ON_VALIDATION
        raise Wrong(f"one model was fitted on {rows(fitted)}.", mistake)
    made = [fit.setting[0] for fit in fits]
    if set(made) != set(call["degrees"]):
        raise Wrong(f"the models that you fitted had degrees {listed(made)}.", WRONG_DEGREES)


VALIDATION_CURVE = Exercise(
    name="validation_curve",
    contract="For each degree, fit `make_model(degree)` on the training rows. Return "
    "(train_errors, validation_errors): two lists of mean squared errors, in the same order.",
    cases=_curve_cases,
    reference=reference.validation_curve,
    judge=_judge_curve,
    read=curve_audit.read_curves,
    clues=[clues.HELD_OUT_SORTED, clues.one_part("degree", "degrees")],
    hints=(
        "Each degree needs one fit and two scores.",
        "`X[train]` and `y[train]` are all that a model may learn from. The same fitted model then "
        "predicts `X[train]` and `X[validation]`.",
        "Start two empty lists. For each degree: make a model, fit it, and append its mean squared "
        "error on each part to that part's list. Return both lists after the loop.",
    ),
    shortcuts=(*fit_audit.CROSS_VALIDATORS, "sklearn.validation_curve"),
    revisit="01-validation: Trace the trade-off",
)

# choose_degree

BY_TRAINING_ERROR = Mistake(
    "chose-by-training-error",
    "Let the training error choose",
    "It rewards a model for memorising. Which error speaks for new data?",
)
BY_GAP = Mistake(
    "chose-smallest-gap",
    "Chose the smallest gap between the curves",
    "A model that is equally bad on both parts has no gap at all. What do you want to be small?",
)
POSITION_FOR_DEGREE = Mistake(
    "position-for-degree",
    "Returned a position, not the degree",
    "The degrees need not be 0, 1, 2 or 1, 2, 3. Which degree stands at that position?",
)
ERROR_FOR_DEGREE = Mistake(
    "error-for-degree", "Returned the error, not the degree", "Which degree has that error?"
)
BY_DEGREE = Mistake(
    "first-degree-always",
    "Chose the first or lowest degree, whatever the errors",
    "Is `return` inside your loop? Or does `min` compare degrees, as it does a dict's keys?",
)
FIRST_DIP = Mistake(
    "stopped-at-first-dip",
    "Stopped where the curve first turns up",
    "A measured curve is bumpy, and may fall again. Look at all of it.",
)
TIE_TO_COMPLEX = Mistake(
    "tie-to-complex", "Gave a tie to the more complex model", "On a tie, the lower degree wins."
)


def _choice_cases(rng: Generator) -> Iterator[Inputs]:
    def case(degrees: Any, train: Any, validation: Any) -> Inputs:
        return {
            "degrees": np.array(degrees),
            "train_errors": np.array(train, float),
            "validation_errors": np.array(validation, float),
        }

    yield case([1, 3, 5], [8, 3, 1], [9, 6, 7])
    yield case([1, 2, 4, 8], [7, 6, 2, 1], [8, 9, 5, 5.5])
    yield case([2, 4, 6], [3, 2, 1], [6, 4, 4])
    yield case([0, 1, 2], [0.5, 0.25, 0.125], [0.625, 0.75, 2])
    yield case([1, 2, 3], [90, 50, 40], [80, 70, 30])
    yield case([4], [1], [2])
    yield case([1, 2, 3], [1, 0, 0], [2, 0, 1])
    yield case([0, 1, 2], [3, 2, 1], [4, 6, 5])
    for scale in (1e6, 1e-5):  # no made-up starting error or tolerance suits both
        yield case([1, 2, 3], scale * np.array([3, 2, 1]), scale * np.array([6, 4, 5]))
    for size in np.sort(rng.integers(4, 12, 20)):
        train = np.sort(rng.integers(1, 60, size))[::-1] / 4
        yield case(np.cumsum(rng.integers(1, 4, size)), train, rng.integers(20, 80, size) / 4)


def _first_dip(errors: Values, rises: Callable[..., Any]) -> int:
    return int(np.append(rises(np.diff(errors), 0), True).argmax())


def _last(wins: Any) -> int:
    return int(np.flatnonzero(wins).max(initial=0))


_WRONG_CHOICES: list[tuple[Mistake, Answer]] = [
    (BY_TRAINING_ERROR, lambda d, t, v: d[t.argmin()]),
    (BY_TRAINING_ERROR, lambda d, t, v: d[(t + v).argmin()]),
    (BY_GAP, lambda d, t, v: d[(v - t).argmin()]),
    (BY_GAP, lambda d, t, v: d[np.abs(v - t).argmin()]),
    (MAXIMISED, lambda d, t, v: d[v.argmax()]),
    (POSITION_FOR_DEGREE, lambda d, t, v: v.argmin()),
    (POSITION_FOR_DEGREE, lambda d, t, v: v.argmin() + 1),
    (POSITION_FOR_DEGREE, lambda d, t, v: v.argmin() + d[0]),
    (ERROR_FOR_DEGREE, lambda d, t, v: v.min()),
    (FIRST_DIP, lambda d, t, v: d[_first_dip(v, np.greater)]),
    (FIRST_DIP, lambda d, t, v: d[_first_dip(v, np.greater_equal)]),
    (TIE_TO_COMPLEX, lambda d, t, v: d[v == v.min()][-1]),
    (BY_DEGREE, lambda d, t, v: d[0]),
    (LAST_CANDIDATE, lambda d, t, v: d[-1]),
    (BEST_ERROR_STALE, lambda d, t, v: d[_last(v < v[0])]),
    (BEAT_THE_PREVIOUS, lambda d, t, v: d[_last(v < np.append(np.inf, v[:-1]))]),
    (CANDIDATE_SKIPPED, lambda d, t, v: d[v[:-1].argmin()]),
    (CANDIDATE_SKIPPED, lambda d, t, v: d[1:][v[1:].argmin()]),
    (OFF_BY_ONE, lambda d, t, v: d[v.argmin() - 1]),
    (BAR_TOO_LOW, lambda d, t, v: 0),
    (BAR_TOO_LOW, lambda d, t, v: d[v.argmin()] if v.min() < 100 else 0),
    (BAR_TOO_LOW, lambda d, t, v: d[v.argmin() if v.min() < 100 else 0]),
    (BAR_TOO_LOW, lambda d, t, v: d[v.argmin()] if v.min() < 100 else None),
]

CHOOSE_DEGREE = Exercise(
    name="choose_degree",
    contract="Return the degree that should do best on new data; on a tie, the lowest such degree.",
    cases=_choice_cases,
    reference=reference.choose_degree,
    read=reading.whole_number,
    mistakes=[mistake.made_by(like) for mistake, like in _WRONG_CHOICES],
    hints=(
        "Only one of the two curves says anything about new data.",
        "`np.argmin` gives the position of the lowest value, and the first one if there is a tie.",
        "Find the position of the lowest validation error, and look that position up in `degrees`.",
    ),
    revisit="01-validation: Trace the trade-off",
)
