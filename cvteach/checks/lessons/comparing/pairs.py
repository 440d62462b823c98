"""The exercises `fold_differences` and `corrected_standard_error`."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.audits import clues
from cvteach.checks.audits.error_formulas import WRONG_LOSSES, Loss, Values, fold_errors
from cvteach.checks.audits.fit_audit import CROSS_VALIDATORS, audit_fits
from cvteach.checks.audits.recording import Recorder, Smoother, small_table
from cvteach.checks.engine.call import Call, compare
from cvteach.checks.engine.exercise import Answer, Clue, Exercise, Inputs, Mistake, Vague, Wrong
from cvteach.checks.engine.wording import show

ONE_MODEL_TWICE = Mistake(
    "one-model-twice", "Used only one of the two models", "Look for `make_a` and for `make_b`."
)
DIFFERENCES_AVERAGED = Mistake(
    "differences-combined",
    "Returned one number for all the splits",
    "Their spread is needed next, so return one difference for each split.",
)
SIGN_DROPPED = Mistake(
    "sign-dropped",
    "Dropped the sign of the differences",
    "The sign says which model won. Without it, even equal models seem to differ.",
)
PREDICTIONS_COMPARED = Mistake(
    "predictions-compared",
    "Compared the two models' predictions with each other",
    "That says how much they disagree, not which is nearer to `y`.",
)
PAIRS_BROKEN = Mistake(
    "pairs-broken",
    "Subtracted the errors of different splits",
    "A hard fold cancels only against itself. Keep both lists in the order of `splits`.",
)


def _difference_cases(rng: Generator) -> Iterator[Inputs]:
    for n, splits in (
        (7, core.kfold(7, 3, shuffle=False)),
        (9, core.forward_splits(9, 3)),
        (11, core.repeated_kfold(11, 3, 2, seed=rng)),
        (23, core.kfold(23, 5, seed=rng)),
    ):
        makers = {"make_a": lambda: Smoother(2.0), "make_b": lambda: Smoother(0.5)}
        yield {**makers, **small_table(n, rng), "splits": list(splits)}


def _read_differences(value: Any) -> Values:
    if isinstance(value, float):
        raise Wrong(f"your function returned the one number {show(value)}.", DIFFERENCES_AVERAGED)
    return reading.numbers(value)


def _judge_differences(call: Call) -> None:
    recorders = {name: Recorder(call["X"], call["y"], call[name]) for name in ("make_a", "make_b")}
    actual = call.run(**recorders)
    try:
        compare(actual, call.expected())
    except Wrong:
        unused = [name for name, recorder in recorders.items() if not recorder.fits]
        if len(unused) == 1:
            raise Wrong(f"no model from `{unused[0]}` was fitted.", ONE_MODEL_TWICE) from None
        for recorder in recorders.values():
            if recorder.fits:
                audit_fits(recorder.fits, call["splits"], len(call["y"]))
        raise


def _combining(
    combine: Callable[[Values, Values], Any], loss: Loss = reference.mean_squared_error
) -> Answer:
    return lambda a, b, X, y, splits: combine(*(fold_errors(m, X, y, splits, loss) for m in (a, b)))


def _disagreement(make_a: Answer, make_b: Answer, X: Values, y: Values, splits: Any) -> Any:
    return [
        core.mse(*(make().fit(X[train], y[train]).predict(X[held]) for make in (make_a, make_b)))
        for train, held in splits
    ]


FOLD_DIFFERENCES = Exercise(
    name="fold_differences",
    contract="For each split, fit a new model of each kind on its training rows. Return, in the "
    "order of the splits, A's mean squared error on the validation rows minus B's.",
    cases=_difference_cases,
    reference=reference.fold_differences,
    judge=_judge_differences,
    read=_read_differences,
    mistakes=[
        SIGN_DROPPED.made_by(_combining(lambda a, b: np.abs(a - b))),
        SIGN_DROPPED.made_by(_combining(lambda a, b: (a - b) ** 2)),
        PAIRS_BROKEN.made_by(_combining(lambda a, b: np.sort(a) - np.sort(b))),
        PAIRS_BROKEN.made_by(_combining(lambda a, b: a - b.mean())),
        PREDICTIONS_COMPARED.made_by(_disagreement),
        *(mistake.made_by(_combining(np.subtract, loss)) for mistake, loss in WRONG_LOSSES),
    ],
    clues=clues.OF_SPLITS,
    hints=(
        "This is the loop of cross-validation, with two models in it and no mean at the end.",
        "For each `train, validation` in `splits`, make and fit one model from `make_a` and one "
        "from `make_b`, both on `X[train]` and `y[train]`.",
        "Take each model's mean squared error on the validation rows, and append A's minus B's "
        "to a list. Return the list.",
    ),
    shortcuts=CROSS_VALIDATORS,
    revisit="10-comparing: Compare on the same folds",
)

UNCORRECTED = Mistake(
    "overlap-ignored",
    "Left out the correction",
    "That is the standard error of independent folds. Where do the two sizes come in?",
)
COUNT_TERM_MISSING = Mistake(
    "count-term-missing",
    "Left out the term for the number of differences",
    "The correction is added to 1/J. It does not replace it.",
)
WRONG_RATIO = Mistake(
    "wrong-size-ratio",
    "Took the wrong ratio of sizes",
    "The correction divides the validation rows by the training rows, and is not rounded down.",
)
CORRECTION_SHRINKS = Mistake(
    "correction-divided",
    "Divided the correction by the number of differences",
    "Then enough repeats would make any difference look certain. Only one term shrinks with J.",
)
WRONG_CORRECTION = Vague(
    "correction-wrong",
    "Brought the correction in wrongly",
    "Your function is right when `n_validation` is 0. The ratio is added to 1/J, under the root.",
)
POPULATION_VARIANCE = Mistake(
    "variance-without-ddof",
    "Divided the variance by J, not by J − 1",
    "numpy does so unless you pass `ddof=1`.",
)
NOT_CENTRED = Mistake(
    "variance-not-centred",
    "Measured the spread around 0, not around the mean",
    "A steady lead is no spread at all. What is taken from each difference before it is squared?",
)
HALVED = Mistake(
    "halved-for-root",
    "Halved the value in place of taking its root",
    "`x ** 1 / 2` is `(x ** 1) / 2`. A power of one half needs brackets, or use `np.sqrt`.",
)
ROOT_MISPLACED = Mistake(
    "root-misplaced",
    "Mixed up variance and standard deviation",
    "The bracket multiplies the variance, and one root covers both.",
)


def _error_cases(rng: Generator) -> Iterator[Inputs]:
    for count, train, held in (
        (3, 8, 2),
        (5, 40, 10),
        (30, 90, 10),
        (8, 15, 25),
        (20, 352.8, 39.2),
    ):
        differences = (rng.permutation(count) + rng.uniform(-4, -1, count)).round(2) * 2
        yield {"differences": differences, "n_train": train, "n_validation": held}


def _with_factor(factor: Callable[[int, float, float], float], ddof: int = 1) -> Answer:
    return lambda d, train, held: np.sqrt(factor(len(d), train, held) * np.var(d, ddof=ddof))


_FACTORS: list[tuple[Mistake, Callable[[int, float, float], float]]] = [
    (UNCORRECTED, lambda j, train, held: 1 / j),
    (COUNT_TERM_MISSING, lambda j, train, held: held / train),
    (COUNT_TERM_MISSING, lambda j, train, held: 1 + held / train),
    (COUNT_TERM_MISSING, lambda j, train, held: 1 / (train + held) + held / train),
    (WRONG_RATIO, lambda j, train, held: 1 / j + train / held),
    (WRONG_RATIO, lambda j, train, held: 1 / j + held / (train + held)),
    (WRONG_RATIO, lambda j, train, held: 1 / j + held // train),
    (WRONG_RATIO, lambda j, train, held: 1 / j + 1 / (j - 1)),
    (CORRECTION_SHRINKS, lambda j, train, held: (1 + held / train) / j),
]
_ROOTS: list[Answer] = [
    lambda d, train, held: (1 / len(d) + held / train) * np.var(d, ddof=1),
    lambda d, train, held: (1 / len(d) + held / train) * np.std(d, ddof=1),
    lambda d, train, held: np.sqrt((1 / len(d) + held / train) * np.std(d, ddof=1)),
    lambda d, train, held: np.sqrt(1 / len(d) + held / train) * np.var(d, ddof=1),
]

CORRECTED_STANDARD_ERROR = Exercise(
    name="corrected_standard_error",
    contract="Return the square root of (1/J + n_validation/n_train) × s², where J is the number "
    "of differences and s² their variance, with divisor J − 1.",
    cases=_error_cases,
    reference=reference.corrected_standard_error,
    read=reading.number,
    mistakes=[
        POPULATION_VARIANCE.made_by(_with_factor(lambda j, train, held: 1 / j + held / train, 0)),
        *(slip.made_by(_with_factor(factor, ddof)) for slip, factor in _FACTORS for ddof in (1, 0)),
        HALVED.made_by(lambda *args: _ROOTS[0](*args) / 2),
        NOT_CENTRED.made_by(lambda d, n, held: np.sqrt((1 / len(d) + held / n) * np.mean(d**2))),
        NOT_CENTRED.made_by(
            lambda d, n, held: np.sqrt((1 / len(d) + held / n) * (d @ d) / (len(d) - 1))
        ),
        *map(ROOT_MISPLACED.made_by, _ROOTS),
    ],
    clues=[Clue(lambda case: {"n_validation": 0}, WRONG_CORRECTION)],
    hints=(
        "J is `len(differences)`. It counts the folds of all the repeats.",
        "`np.var(differences, ddof=1)` is s².",
        "Add 1/J to the validation size over the training size, multiply by s², and take the root.",
    ),
    revisit="10-comparing: Allow for the overlap",
)
