"""The exercise `cv_error`."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.audits.error_formulas import Values, wrong_estimates
from cvteach.checks.audits.fit_audit import CROSS_VALIDATORS, judge_cross_validation
from cvteach.checks.audits.recording import Smoother, small_table
from cvteach.checks.audits.split_audit import backwards
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake
from cvteach.core import Split
from cvteach.reference import mean_squared_error

OUT_OF_STEP = Mistake(
    "predictions-out-of-step",
    "Took predictions and y in different orders",
    "Row numbers come in any order, but a mask gives the table's. Index `X` and `y` the same way.",
)


def _cv_error_cases(rng: Generator) -> Iterator[Inputs]:
    def case(n: int, splits: Sequence[Split]) -> Inputs:
        return {"make_model": Smoother, **small_table(n, rng), "splits": list(splits)}

    yield case(7, core.kfold(7, 3, shuffle=False))
    yield case(9, core.forward_splits(9, 3))
    yield case(5, core.leave_one_out(5))
    yield case(8, [core.holdout(8, 0.4, seed=rng)])
    yield case(9, backwards(core.kfold(9, 2, seed=rng)))
    yield case(10, [core.holdout(10, share, seed=rng) for share in (0.2, 0.7, 0.4, 0.3)])
    for n, k in ((23, 5), (int(rng.integers(31, 40)), 10), (26, 12)):
        yield case(n, core.kfold(n, k, seed=rng))
    whole = case(6, core.kfold(6, 3, seed=rng))
    yield {**whole, "y": whole["y"].astype(int)}


def _out_of_step(make_model: Answer, X: Values, y: Values, splits: Sequence[Split]) -> float:
    errors = [
        mean_squared_error(y[held], make_model().fit(X[train], y[train]).predict(X[np.sort(held)]))
        for train, held in splits
    ]
    return float(np.mean(errors))


CV_ERROR = Exercise(
    name="cv_error",
    contract="For each split, fit a new model on its training rows and take the mean squared error "
    "on its validation rows. Return the mean of those errors.",
    cases=_cv_error_cases,
    reference=reference.cv_error,
    judge=lambda call: judge_cross_validation(call, call["splits"]),
    read=reading.number,
    mistakes=[*wrong_estimates(lambda y, splits: splits), OUT_OF_STEP.made_by(_out_of_step)],
    hints=(
        "Loop over `splits`. Each item unpacks as `train, validation`, two arrays of row numbers.",
        "`X[train]` and `y[train]` are all that a fold's model may see. Make it inside the loop.",
        "In the loop: make a model, fit it, predict `X[validation]`, and append the mean of the "
        "squared differences from `y[validation]` to a list. Afterwards, return the list's mean.",
    ),
    shortcuts=CROSS_VALIDATORS,
    revisit="04-kfold: Average the folds",
)
