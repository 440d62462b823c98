"""The exercise `grouped_nested_error`, which is solved with scikit-learn.

An answer is given plain data and judged by its number. The right number and each mistake's are
worked out in numpy, since scikit-learn's searches would take a second over them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits import clues
from cvteach.checks.audits.error_formulas import ROOT_TAKEN, SUMMED_FOLDS, Values
from cvteach.checks.audits.fit_audit import FIT_ON_ALL_ROWS
from cvteach.checks.audits.split_audit import WRONG_FOLD_COUNT
from cvteach.checks.engine import common_mistakes as common
from cvteach.checks.engine.call import Call, Crashed, compare
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Wrong
from cvteach.checks.engine.values import remembered, same
from cvteach.checks.lessons.leakage.nested_audit import (
    INNER_ERROR_REPORTED,
    WINNER_CROSS_VALIDATED,
)
from cvteach.core.inputs import Array

INNER_UNGROUPED = Mistake(
    "inner-folds-ungrouped",
    "Ignored the groups in the inner folds",
    "The search then favours a model that recognises groups. Give it a `GroupKFold` as its `cv`.",
)
OUTER_UNGROUPED = Mistake(
    "outer-folds-ungrouped",
    "Ignored the groups in the outer folds",
    "A number as `cv` means plain folds, even if you also pass `groups`.",
)
GROUPS_NOT_PASSED = Mistake(
    "groups-not-passed",
    "Gave a GroupKFold no groups",
    "Both splitters need them. The search gets them through `fit`, and `cross_val_score` keeps its "
    '`groups` for the outer folds: add `params={"groups": groups}`.',
)
DEFAULT_SCORING = Mistake(
    "default-scoring",
    "Scored by something other than squared error",
    "The default, in a search and in `score`, is R². Give the search "
    '`scoring="neg_mean_squared_error"`, and measure the outer folds by squared error too.',
)
NEGATED = replace(
    common.NEGATED,
    advice="scikit-learn gives scores, so its `neg_mean_squared_error` is minus the error.",
)


def _folds(rows: Array, groups: Array, k: int, grouped: bool = True) -> list[tuple[Array, Array]]:
    from sklearn.model_selection import GroupKFold, KFold

    splits = GroupKFold(k).split(rows, groups=groups[rows]) if grouped else KFold(k).split(rows)
    return [(rows[train], rows[held]) for train, held in splits]


@remembered
def _results(
    X: Values, y: Values, groups: Array, candidates: Sequence[int], k: int
) -> tuple[float, list[tuple[Mistake, float]]]:
    """The right result, and what each known mistake gives."""
    distances, every = ((X[:, None] - X) ** 2).sum(axis=2), np.arange(len(y))

    def errors(folds: list[tuple[Array, Array]], by_r2: bool = False) -> Values:
        """As folds × candidates. With `by_r2` they are 1 − R²."""
        table = []
        for train, held in folds:
            nearest = y[train][distances[held][:, train].argsort(axis=1)]
            misses = [y[held] - nearest[:, :size].mean(axis=1) for size in candidates]
            table.append(np.mean(np.square(misses), axis=1) / (y[held].var() if by_r2 else 1))
        return np.array(table)

    def searches(outer: Any, *inner: Any, by_r2: bool = False) -> Values:
        """Each candidate's inner error, for each outer fold."""
        return np.array([errors(_folds(t, groups, *inner), by_r2).mean(axis=0) for t, _ in outer])

    def nested(outer: Any, inner_errors: Values, by_r2: bool = False) -> float:
        return float(np.choose(inner_errors.argmin(axis=1), errors(outer, by_r2).T).mean())

    outer, five = _folds(every, groups, k), _folds(every, groups, 5)
    plain = _folds(every, groups, k, grouped=False)
    inner, by_r2 = searches(outer, k), searches(outer, k, by_r2=True)
    right, overall = nested(outer, inner), errors(outer).mean(axis=0)
    return right, [
        (INNER_UNGROUPED, nested(outer, searches(outer, k, False))),
        (INNER_UNGROUPED, nested(outer, searches(outer, 5, False))),
        (OUTER_UNGROUPED, nested(plain, searches(plain, k))),
        (OUTER_UNGROUPED, nested(plain, searches(plain, k, False))),
        (DEFAULT_SCORING, nested(outer, by_r2)),
        *((DEFAULT_SCORING, sign * (1 - nested(outer, by_r2, True))) for sign in (1, -1)),
        *((DEFAULT_SCORING, sign * (1 - nested(outer, inner, True))) for sign in (1, -1)),
        (WINNER_CROSS_VALIDATED, overall.min()),
        (FIT_ON_ALL_ROWS, errors([(every, held) for _, held in outer])[:, overall.argmin()].mean()),
        (INNER_ERROR_REPORTED, inner.min(axis=1).mean()),
        (WRONG_FOLD_COUNT, nested(five, searches(five, 5))),
        (WRONG_FOLD_COUNT, nested(outer, searches(outer, 5))),
        (NEGATED, -right),
        (SUMMED_FOLDS, k * right),
        (ROOT_TAKEN, np.sqrt(right)),
    ]


def _case(rng: Generator, candidates: list[int], k: int) -> Inputs:
    """A group's rows are near-copies, scattered through the table.

    Every fit has over twice as many rows as neighbours, or scikit-learn would start threads.
    """
    group = rng.permutation(np.repeat(np.arange(24), rng.integers(2, 4, 24)))
    centres = rng.normal(size=(24, 1))
    X = centres[group] + rng.normal(0, 0.01, (len(group), 1))
    y = (8 * centres[:, 0] + rng.normal(0, 4, 24))[group] + rng.normal(0, 0.3, len(group))
    return {"X": X, "y": y, "groups": 7 * group + 100, "candidates": candidates, "k": k}


def _tells_apart(case: Inputs) -> bool:
    right, mistakes = _results(*case.values())
    named: dict[float, Mistake | None] = {round(right, 4): None}
    return all(named.setdefault(round(value, 4), slip) is slip for slip, value in mistakes)


def _cases(rng: Generator) -> Iterator[Inputs]:
    # A mistake in the search shows only where it changes the winner. Few tables show them all,
    # so start from one that does. Scaling y changes the result, and no winner.
    source = np.random.default_rng(0)
    while not _tells_apart(first := _case(source, [1, 3, 4, 5], 2)):
        pass
    yield {**first, "y": first["y"] * rng.uniform(1, 2)}
    yield _case(rng, [6, 2], 3)


def _judge(call: Call) -> None:
    try:
        actual = call.run()
    except Crashed as crash:
        if "'groups' parameter should not be None" in crash.problem:
            crash.mistake = GROUPS_NOT_PASSED
        raise
    right, mistakes = _results(*call.inputs.values())
    try:
        compare(actual, right)
    except Wrong as wrong:
        wrong.mistake = next((m for m, value in mistakes if same(actual, value)), wrong.mistake)
        raise


GROUPED_NESTED_ERROR = Exercise(
    name="grouped_nested_error",
    contract="In each outer fold of GroupKFold(k), choose n_neighbors by a search with its own "
    "GroupKFold(k), and score the refitted winner. Return the mean of those mean squared errors.",
    cases=_cases,
    reference=reference.grouped_nested_error,
    judge=_judge,
    read=reading.number,
    clues=[clues.one_candidate("candidates")],
    hints=(
        "A `GridSearchCV` is itself a model: `fit` chooses and refits, and `predict` uses the "
        "winner. Cross-validate that model.",
        'Its grid is `{"n_neighbors": candidates}`. It also needs `cv` and `scoring`.',
        "Loop over `GroupKFold(k).split(X, y, groups)`. Fit the search on the training rows, with "
        "`groups=groups[train]`, and take its mean squared error on the others. Return the mean.",
    ),
    shortcuts=("cvteach.nested_cv",),
    revisit="10-comparing: A whole procedure, in scikit-learn",
    seconds=20,  # the first call may have to import scikit-learn
)
