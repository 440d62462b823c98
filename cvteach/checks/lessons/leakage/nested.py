"""`nested_cv_error`: the choice is made afresh inside each outer fold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.audits import clues, fit_audit
from cvteach.checks.audits.error_formulas import BEST_FOLD, POOLED, Loss, Values, fold_errors
from cvteach.checks.audits.recording import Recorder
from cvteach.checks.audits.split_audit import backwards
from cvteach.checks.engine.call import Call, Crashed, compare
from cvteach.checks.engine.common_mistakes import LAST_CANDIDATE, MAXIMISED
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake
from cvteach.checks.engine.values import remembered, same
from cvteach.checks.lessons.leakage.nested_audit import audit_models, audit_rows
from cvteach.checks.lessons.leakage.rates import (
    WRONG_LOSSES,
    Scored,
    Vote,
    error_rate,
    labelled_table,
    mean_rate,
    wrong_rates,
)
from cvteach.checks.lessons.search.winner import FIRST_CANDIDATE
from cvteach.core import Split

INNER_SIZE = Mistake(
    "inner-splits-of-wrong-size",
    "Made inner splits for the wrong number of rows",
    "The inner splits divide the outer training rows. How many of those are there?",
)
WINNER_CARRIED_OVER = Mistake(
    "winner-carried-over",
    "Carried the best so far across outer folds",
    "Earlier folds chose with rows that are now held out. Where do you reset the best so far?",
)


def _three_folds(n: int) -> list[Split]:
    return list(core.kfold(n, 3, shuffle=False))


def _uneven_folds(n: int) -> list[Split]:
    return [core.holdout(n, share) for share in (0.15, 0.6, 0.3)]


def _cases(rng: Generator) -> Iterator[Inputs]:
    def case(n: int, outer: Sequence[Split], inner: Answer, source: Generator) -> Inputs:
        return {
            "make_model": Vote,
            "candidates": source.permutation([0.25, 1.5, 9.0]).tolist(),
            **labelled_table(n, source),
            "outer_splits": list(outer),
            "make_inner_splits": inner,
        }

    # Errors are coarse, so only known tables are sure to tell the nearby procedures apart.
    yield case(13, core.kfold(13, 3, shuffle=False), _three_folds, np.random.default_rng(1))
    yield case(34, core.kfold(34, 4), _uneven_folds, np.random.default_rng(0))
    yield case(28, core.forward_splits(28, 2), _three_folds, np.random.default_rng(0))
    # Here, treating the labels as numbers picks another winner.
    yield case(31, core.kfold(31, 2), _three_folds, np.random.default_rng(18))
    yield case(26, backwards(core.kfold(26, 2)), _three_folds, np.random.default_rng(0))
    for n, k in ((25, 2), (int(rng.integers(31, 40)), 3)):
        yield case(n, core.kfold(n, k, seed=rng), _three_folds, rng)


def _inner_errors(
    make_model: Answer,
    candidates: Sequence[Any],
    X: Values,
    y: Values,
    splits: Sequence[Split],
    loss: Loss = error_rate,
) -> Values:
    """One row for each candidate, and one column for each split."""
    makers = [partial(make_model, candidate) for candidate in candidates]
    return np.array([fold_errors(make, X, y, splits, loss) for make in makers])


def _lowest(tables: Sequence[Values], inner: Sequence[Split]) -> Any:
    return tables[-1].mean(axis=1).argmin()


def _scored(*args: Any, choose: Callable[..., Any] = _lowest, loss: Loss = error_rate) -> Scored:
    """`choose` gets the inner errors of the outer folds so far, and this fold's inner splits."""
    make_model, candidates, X, y, outer_splits, make_inner_splits = args
    scored, tables = [], []
    for train, validation in outer_splits:
        inner = list(make_inner_splits(len(train)))
        tables.append(_inner_errors(make_model, candidates, X[train], y[train], inner, loss))
        model = make_model(candidates[choose(tables, inner)]).fit(X[train], y[train])
        scored.append((y[validation], model.predict(X[validation])))
    return scored


def _judge(call: Call) -> None:
    recorder, sizes = Recorder(call["X"], call["y"], Vote), []

    def make_inner_splits(n: int) -> Any:
        sizes.append(n)
        return call["make_inner_splits"](n)

    try:
        actual = call.run(make_model=recorder, make_inner_splits=make_inner_splits)
    except Crashed as crash:
        fair = [len(train) for train, _ in call["outer_splits"]]
        if isinstance(crash.error, IndexError | TypeError | ValueError) and not all(
            np.isscalar(size) and size in fair for size in sizes
        ):
            crash.mistake = crash.mistake or INNER_SIZE
        raise
    outer, fair_errors = _outer_errors(*call.inputs.values())
    if not any(same(actual, np.mean(errors)) for errors in product(*fair_errors)):
        audit_models(call, recorder.fits)
        audit_rows(call, recorder.fits, reports_best_mean=same(actual, outer.mean(axis=1).min()))
        compare(actual, call.expected())


@remembered
def _outer_errors(*args: Any) -> tuple[Values, list[set[float]]]:
    """Every candidate's, and for each outer fold those of the ones that tie for first place."""
    make_model, candidates, X, y, outer_splits, make_inner_splits = args
    outer, fair = _inner_errors(make_model, candidates, X, y, outer_splits), []
    for errors, (train, _) in zip(outer.T, outer_splits, strict=True):
        inner = make_inner_splits(len(train))
        means = _inner_errors(make_model, candidates, X[train], y[train], inner).mean(axis=1)
        fair.append(set(errors[np.isclose(means, means.min())]))
    return outer, fair


def _choosing(mistake: Mistake, choose: Callable[..., Any]) -> Mistake:
    return mistake.made_by(lambda *args: mean_rate(_scored(*args, choose=choose)))


def _choosing_by(loss: Loss, reported: Loss) -> Answer:
    return lambda *args: mean_rate(_scored(*args, loss=loss), reported)


def _best_ever(tables: Sequence[Values], inner: Sequence[Split]) -> Any:
    return np.mean(tables, axis=2).argmin() % len(tables[0])


def _lowest_running_mean(tables: Sequence[Values], inner: Sequence[Split]) -> Any:
    return (tables[-1].mean(axis=1).cumsum() / np.arange(1, len(tables[-1]) + 1)).argmin()


_MIXED = Mistake(
    "candidates-errors-mixed",
    "Mixed the fold errors of different candidates",
    "Each candidate needs a list of inner errors of its own. Where do you start that list?",
)
_INNER_LAST = replace(fit_audit.LAST_FOLD_ONLY, advice="A candidate's inner folds all count.")
_WRONG_CHOICES: list[tuple[Mistake, Callable[..., Any]]] = [
    (MAXIMISED, lambda tables, inner: tables[-1].mean(axis=1).argmax()),
    (LAST_CANDIDATE, lambda tables, inner: -1),
    (FIRST_CANDIDATE, lambda tables, inner: 0),
    (WINNER_CARRIED_OVER, _best_ever),
    (_MIXED, _lowest_running_mean),
    (_INNER_LAST, lambda tables, inner: tables[-1][:, -1].argmin()),
    (BEST_FOLD, lambda tables, inner: tables[-1].min(axis=1).argmin()),
    (fit_audit.FIRST_FOLD_ONLY, lambda tables, inner: tables[-1][:, 0].argmin()),
    (POOLED, lambda tables, inner: (tables[-1] @ [len(v) for _, v in inner]).round().argmin()),
]

NESTED_CV_ERROR = Exercise(
    name="nested_cv_error",
    contract="In each outer fold, choose a candidate by inner cross-validation on the training "
    "rows, refit it on all of them, and take its error rate on the validation rows. Return the "
    "mean of those rates.",
    cases=_cases,
    reference=reference.nested_cv_error,
    judge=_judge,
    read=reading.number,
    mistakes=[
        *(_choosing(*choice) for choice in _WRONG_CHOICES),
        *wrong_rates(_scored),
        *(
            mistake.made_by(_choosing_by(loss, reported))
            for mistake, loss in WRONG_LOSSES
            for reported in (loss, error_rate)
        ),
    ],
    clues=[
        clues.HELD_OUT_SORTED,
        replace(clues.one_candidate("candidates"), if_wrong=None),
        clues.one_part("outer split", "outer_splits"),
    ],
    hints=(
        "Write a helper that gives one candidate's cross-validated error on any table and splits.",
        "Begin each outer fold with `X_train, y_train = X[train], y[train]`. The inner loop sees "
        "only those two, and its splits are `make_inner_splits(len(train))`.",
        "For each outer fold: get every candidate's inner error, take the candidate with the "
        "lowest, fit a new model of it on `X_train, y_train`, and keep its error on the outer "
        "validation rows. Return the mean.",
    ),
    shortcuts=("cvteach.nested_cv",),
    revisit="07-leakage: Cross-validate the choosing",
)
