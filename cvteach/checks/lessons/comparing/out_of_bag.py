"""The exercise `out_of_bag_error`."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits import clues
from cvteach.checks.audits.error_formulas import Values, wrong_estimates
from cvteach.checks.audits.fit_audit import CROSS_VALIDATORS, judge_cross_validation
from cvteach.checks.audits.recording import Smoother, small_table
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake
from cvteach.core import Split
from cvteach.core.inputs import Indices

REPEATS_DROPPED = Mistake(
    "repeats-dropped",
    "Fitted on each drawn row only once",
    "A row that was drawn twice counts twice. A mask, a set or `np.unique` forgets that.",
)
PREDICTIONS_AVERAGED = Mistake(
    "predictions-averaged",
    "Averaged the predictions before scoring them",
    "That scores the bagged model, as a random forest does. Here each fit is scored by itself.",
)


def _splits(y: Values, resamples: Sequence[Indices]) -> list[Split]:
    return [Split(drawn, np.setdiff1d(np.arange(len(y)), drawn)) for drawn in resamples]


def _cases(rng: Generator) -> Iterator[Inputs]:
    for n, count in ((6, 3), (9, 4), (15, 6), (24, 2)):
        # Sizes differ, and the first row or the last is out of the bag, but never both.
        resamples = []
        for turn in range(count):
            kept = np.append(rng.permutation(np.arange(1, n - 1))[1 + turn :], turn % 2 * (n - 1))
            resamples.append(rng.permutation(np.append(kept, rng.choice(kept, n - len(kept)))))
        yield {"make_model": Smoother, **small_table(n, rng), "resamples": resamples}


def _without_repeats(make: Answer, X: Values, y: Values, resamples: Sequence[Indices]) -> float:
    return reference.out_of_bag_error(make, X, y, [np.unique(drawn) for drawn in resamples])


def _bagged(make: Answer, X: Values, y: Values, resamples: Sequence[Indices]) -> float:
    totals, counts = np.zeros((2, len(y)))
    for drawn, left_out in _splits(y, resamples):
        totals[left_out] += make().fit(X[drawn], y[drawn]).predict(X[left_out])
        counts[left_out] += 1
    return float(np.nanmean((y - totals / counts) ** 2))


OUT_OF_BAG_ERROR = Exercise(
    name="out_of_bag_error",
    contract="For each resample, fit a new model on its rows, repeats included, and take the mean "
    "squared error on the rows that it lacks. Return the mean of those errors.",
    cases=_cases,
    reference=reference.out_of_bag_error,
    judge=lambda call: judge_cross_validation(call, _splits(call["y"], call["resamples"])),
    read=reading.number,
    mistakes=[
        REPEATS_DROPPED.made_by(_without_repeats),
        PREDICTIONS_AVERAGED.made_by(_bagged),
        *wrong_estimates(_splits),
    ],
    clues=[clues.one_part("resample", "resamples")],
    hints=(
        "Each resample makes a split: its rows train, and the rows that it lacks validate.",
        "`np.setdiff1d(np.arange(len(y)), rows)` gives the row numbers that are not in `rows`.",
        "For each `rows`, fit a new model on `X[rows]` and `y[rows]`, and append its mean squared "
        "error on the others to a list. Return the list's mean.",
    ),
    shortcuts=CROSS_VALIDATORS,
    revisit="10-comparing: Out of the bag",
)
