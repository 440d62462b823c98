"""The exercise `cv_error`."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.audits import clues, twists
from cvteach.checks.audits.error_formulas import wrong_estimates
from cvteach.checks.audits.fit_audit import CROSS_VALIDATORS, judge_cross_validation
from cvteach.checks.audits.recording import Smoother, small_table
from cvteach.checks.audits.split_audit import backwards
from cvteach.checks.engine.exercise import Exercise, Inputs
from cvteach.checks.engine.variants import Family
from cvteach.core import Split
from cvteach.reference.aliases import Array, Maker, Splits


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


def _exercise(loss: str, doubled: str, mean: str) -> Exercise:
    errors, pooled = twists.row_errors(loss, doubled), mean == "pooled"

    wrong = wrong_estimates(
        lambda y, splits: splits,
        lambda y, p: errors(y, p).mean(),
        twists.wrong_losses(loss, doubled),
        pooled=pooled,
    )
    return Exercise(
        name="cv_error",
        contract="For each split, fit a new model on its training rows and take the mean squared "
        "error on its validation rows. Return the mean of those errors.",
        cases=_cv_error_cases,
        reference=reference.cv_error,
        judge=lambda call: judge_cross_validation(call, call["splits"]),
        read=reading.number,
        mistakes=wrong,
        clues=clues.OF_SPLITS,
        hints=(
            "Loop over `splits`. Each item unpacks as `train, validation`, two arrays of row "
            "numbers.",
            "`X[train]` and `y[train]` are all that a fold's model may see. Make it inside the "
            "loop.",
            "In the loop: make a model, fit it, predict `X[validation]`, and append the mean of "
            "the squared differences from `y[validation]` to a list. Afterwards, return the "
            "list's mean.",
        ),
        shortcuts=CROSS_VALIDATORS,
        revisit="04-kfold: Average the folds",
    )


def _answer(
    make_model: Maker,
    X: Array,
    y: Array,
    splits: Splits,
    *,
    loss: str = "squared",
    doubled: str = "none",
    mean: str = "of folds",
) -> float:
    folds = []
    for train, validation in splits:
        model = make_model()
        model.fit(X[train], y[train])
        miss = y[validation] - model.predict(X[validation])
        errors = miss**2 if loss == "squared" else np.abs(miss)
        if doubled == "low":
            errors[miss > 0] *= 2
        elif doubled == "high":
            errors[miss < 0] *= 2
        folds.append(errors)
    return float(np.mean(np.concatenate(folds) if mean == "pooled" else [f.mean() for f in folds]))


CV_ERROR = Family(
    build=_exercise,
    answer=_answer,
    task="For each `(train, validation)` pair in the list `splits`, fit a new model on the "
    "training rows and predict the validation rows. Return the cross-validated error as one "
    "number. The parts are arrays of row numbers. Use them as given: they need not cover all the "
    f"rows, and a row may be validated more than once.\n\n{twists.MODEL_RULES}",
    twists={
        "loss": twists.LOSS,
        "doubled": twists.DOUBLED,
        "mean": {
            "of folds": "Every fold counts alike, whatever its size: take the mean of each fold's "
            "errors, and then the mean of those.",
            "pooled": "Every prediction counts alike, whatever its fold: take one mean over the "
            "errors of all the folds together.",
        },
    },
    hints=(
        "Loop over `splits`. In the loop, make a model and fit it on `X[train]` and `y[train]`.",
        twists.DOUBLING_HINT,
        "Keep each fold's errors in a list. After the loop, average them as your task says.",
    ),
).lesson
