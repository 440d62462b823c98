"""The repair exercise `fill_and_scale`: means and spreads come from the training rows alone."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.audits.error_formulas import Values
from cvteach.checks.engine.call import Call, compare
from cvteach.checks.engine.exercise import Answer, Clue, Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.values import same
from cvteach.checks.lessons.leakage.pipeline import STEP_BEFORE_SPLIT, STEP_ON_VALIDATION

FILLED_BEFORE_SPLIT = Mistake(
    "filled-before-split",
    "Filled missing cells before the split",
    "The scaling no longer leaks, but the filling does. Which rows give the mean that you fill in?",
)
LEFT_UNFILLED = Symptom(
    "cells-left-missing",
    "Left missing cells in the result",
    "Both parts need filling, and `mean` of a column that still holds NaN is NaN. "
    "Dividing 0 by 0 gives NaN too: do you work down the columns, with `axis=0`?",
)
WRONG_SCALE = Mistake(
    "wrong-scale",
    "Scaled by another spread than the task's",
    "Divide each column by `np.std` of its training rows, taken after filling and before scaling.",
)
WRONG_FILL = Mistake(
    "wrong-fill",
    "Filled with another value than the column's mean",
    "Each column has a mean of its own, taken over its known training values.",
)
VALIDATION_UNSCALED = Mistake(
    "validation-not-scaled",
    "Prepared the two parts differently",
    "The model will expect validation rows on the scale that it was trained on. Use the same "
    "numbers for both, and work them out before you overwrite the training rows.",
)
NOT_STANDARDISED = Mistake(
    "not-standardised",
    "Did not standardise the columns",
    "Each prepared training column should have mean 0 and standard deviation 1. Subtract first, "
    "then divide: check your signs, brackets and `axis`.",
)
OTHER_ROWS = Mistake(
    "other-rows-returned",
    "Returned other rows than the two parts",
    "Return the rows in `train`, then those in `validation`, each in the order given.",
)
_SCALED_BEFORE_SPLIT = replace(
    STEP_BEFORE_SPLIT, advice="Which rows give the mean and standard deviation that you scale by?"
)
NOTHING_MISSING = Clue(lambda case: {"X": np.nan_to_num(case["X"])}, WRONG_FILL)


def _cases(rng: Generator) -> Iterator[Inputs]:
    X = np.array([[1], [np.nan], [4], [10], [np.nan], [20], [50]])
    yield {"X": X, "train": np.arange(4), "validation": np.arange(4, 7)}
    # A true zero is no gap, and a column may have gaps in its validation rows alone.
    X = np.array([[0, -2], [np.nan, 1], [4, 7], [11, 0], [0, np.nan], [20, 3], [6, 9]])
    yield {"X": X, "train": np.arange(4), "validation": np.arange(4, 7)}
    for n, columns in ((12, 2), (15, 3), (int(rng.integers(20, 40)), 4)):
        train, validation, _ = core.train_validation_test(n, 0.3, 0.2, seed=rng)
        X = rng.permutation(n * columns).reshape(n, columns) * np.arange(1.0, columns + 1)
        for part, column in product((train, validation), range(columns)):
            X[rng.choice(part), column] = np.nan
        yield {"X": X, "train": rng.permutation(train), "validation": rng.permutation(validation)}


def _filled(X: Values, source: Any) -> Values:
    return np.where(np.isnan(X), np.nanmean(X[source], axis=0), X)


def _procedure(
    *,
    own_fill: bool = False,
    own_centre: bool = False,
    own_spread: bool = False,
    spread: Answer = lambda filled, raw: filled.std(axis=0),
) -> Answer:
    """An answer with room to let the validation rows supply numbers of their own."""

    def answer(X: Values, train: Any, validation: Any) -> tuple[Values, Values]:
        def prepared(part: Any) -> Values:
            filled = _filled(X, part if own_fill else train)
            own, learned = filled[part], _filled(X, train)[train]
            centred = own - (own if own_centre else learned).mean(axis=0)
            return np.asarray(centred / spread(own if own_spread else learned, X[train]))

        return prepared(train), prepared(validation)

    return answer


def _table(value: Any) -> Values:
    table = np.asarray(value) if hasattr(value, "__array__") else value
    found = [reading.numbers(row) for row in reading.items(table, "a 2-D table")]
    if len({len(row) for row in found}) != 1:
        raise reading.misshapen(value, "a 2-D table")
    return np.array(found)


def _leaks(call: Call, X: Values) -> bool:
    """Whether the prepared training rows move when the other rows do."""
    moved = 3 * X + 100
    moved[call["train"]] = X[call["train"]]
    before, after = call.probe(X=X), call.probe(X=moved)
    is_train = before and len(before[0]) == len(call["train"])
    return bool(is_train and after and not same(before[0], after[0]))


def _judge(call: Call) -> None:
    actual, expected = call.run(), call.expected()
    if same(actual, expected):
        return
    leak = "your prepared training rows change when only the other rows' values do."
    if _leaks(call, np.nan_to_num(call["X"])):
        raise Wrong(leak, _SCALED_BEFORE_SPLIT)
    if _leaks(call, call["X"]):
        raise Wrong(leak, FILLED_BEFORE_SPLIT)
    if any(np.isnan(part).any() for part in actual):
        raise Wrong("your result still holds NaN.", LEFT_UNFILLED)
    if any(same(actual, (part, part)) for part in expected):
        raise Wrong("you returned the same part twice.", OTHER_ROWS)
    twice = call.probe(validation=call["train"])
    if twice and same(actual[0], expected[0]) and not same(*twice):
        raise Wrong("the same rows come out differently as validation rows.", VALIDATION_UNSCALED)
    compare(actual, expected)


_WRONG_SPREADS: list[Answer] = [
    lambda filled, raw: np.nanstd(raw, axis=0),
    lambda filled, raw: filled.std(axis=0, ddof=1),
    lambda filled, raw: filled.var(axis=0),
    lambda filled, raw: filled.std(),
    lambda filled, raw: 1,
]

_WRONG_FILLS: list[Answer] = [
    lambda known: 0,
    np.nanmean,
    lambda known: np.nanmedian(known, axis=0),
    lambda known: np.nan_to_num(known).mean(axis=0),
]


def _filling_with(fill: Answer) -> Answer:
    def answer(X: Values, train: Any, validation: Any) -> tuple[Values, Values]:
        filled: Any = np.where(np.isnan(X), fill(X[train]), X)
        return reference.fill_and_scale(filled, train, validation)

    return answer


_WRONG_FORMULAS: list[Answer] = [
    lambda X, known: X - known.mean(axis=0) / known.std(axis=0),
    lambda X, known: X / known.std(axis=0),
    lambda X, known: (X + known.mean(axis=0)) / known.std(axis=0),
    lambda X, known: (known.mean(axis=0) - X) / known.std(axis=0),
    lambda X, known: (X - known.sum(axis=0)) / known.std(axis=0),
    lambda X, known: (X - known.mean()) / known.std(axis=0),
    lambda X, known: (X - known.mean(axis=0)) * known.std(axis=0),
]


def _scaling_by(formula: Answer) -> Answer:
    def answer(X: Values, train: Any, validation: Any) -> tuple[Values, Values]:
        filled = _filled(X, train)
        scaled = formula(filled, filled[train])
        return scaled[train], scaled[validation]

    return answer


FILL_AND_SCALE = Exercise(
    name="fill_and_scale",
    contract="Return (X_train, X_validation), both filled with the training rows' column means, "
    "then standardised by the filled training rows' means and standard deviations.",
    cases=_cases,
    reference=reference.fill_and_scale,
    judge=_judge,
    read=reading.parts("a pair (X_train, X_validation)", _table, _table),
    mistakes=[
        *(
            STEP_ON_VALIDATION.made_by(_procedure(own_fill=a, own_centre=b, own_spread=c))
            for a, b, c in product((False, True), repeat=3)
            if a or b or c
        ),
        *(WRONG_SCALE.made_by(_procedure(spread=spread)) for spread in _WRONG_SPREADS),
        *(WRONG_FILL.made_by(_filling_with(fill)) for fill in _WRONG_FILLS),
        WRONG_SCALE.made_by(_scaling_by(lambda X, known: (X - known.mean()) / known.std())),
        *(NOT_STANDARDISED.made_by(_scaling_by(formula)) for formula in _WRONG_FORMULAS),
    ],
    clues=[NOTHING_MISSING],
    hints=(
        "The faulty function learns three things about each column. From which rows?",
        "Applying a number to every row is harmless. Working it out from every row is the leak.",
        "Take the means for filling from `X[train]`, and fill the table. Take the mean and "
        "standard deviation from the filled table's training rows, and scale both parts by them.",
    ),
    revisit="07-leakage: Small leaks count too",
)
