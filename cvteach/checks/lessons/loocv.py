"""The exercises of lesson 03: leave-one-out cross-validation."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.audits import error_formulas as formulas
from cvteach.checks.audits import twists
from cvteach.checks.audits.error_formulas import Loss, Values
from cvteach.checks.audits.fit_audit import CROSS_VALIDATORS, judge_cross_validation
from cvteach.checks.audits.recording import Smoother, small_table
from cvteach.checks.engine.call import Call, matches_reference
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Lesson, Mistake
from cvteach.checks.engine.variants import Family
from cvteach.checks.lessons.validation.loss import CENTRED, WRONG_FORMULAS
from cvteach.reference import mean_squared_error
from cvteach.reference.aliases import Array, Maker

# loocv_error and loocv_predictions

DROPPED_BY_VALUE = Mistake(
    "left-out-by-value",
    "Left out every row with the same value",
    "Two rows here are alike, and they went out together. Leave a row out by its position.",
)
WRONG_TARGET = Mistake(
    "compared-with-other-rows",
    "Compared a prediction with another row's y",
    "The prediction is for the row that was left out. Which value of `y` belongs to it?",
)
WRONG_PREDICTION = Mistake(
    "another-rows-prediction",
    "Took the prediction for another row",
    "`predict` answers for every row that you give it. Which answer is the left-out row's?",
)
NOT_STORED = Mistake(
    "predictions-not-stored",
    "Did not keep each row's prediction",
    "Each pass has to leave its prediction in that row's place. What is inside the loop?",
)
RESIDUALS = Mistake(
    "errors-for-predictions",
    "Returned errors in place of predictions",
    "Here the task is the predictions themselves, one for each row.",
)

_WHOLE_LOOP = (*CROSS_VALIDATORS, "sklearn.cross_val_predict")


def _loocv_cases(rng: Generator) -> Iterator[Inputs]:
    for n in (4, 5, 2, int(rng.integers(11, 16)), 23):
        yield {"make_model": Smoother, **small_table(n, rng)}
    twins = {name: values[[0, 1, 2, 1, 3]] for name, values in small_table(4, rng).items()}
    yield {"make_model": Smoother, **twins}
    table = small_table(6, rng)
    yield {"make_model": Smoother, "X": table["X"], "y": table["y"].astype(int)}


def _judge_loocv(call: Call) -> None:
    y = call["y"]
    if len(set(y)) < len(y):  # a recording model cannot tell twin rows apart
        matches_reference(call)
    else:
        judge_cross_validation(call, core.leave_one_out(len(y)))


def _left_out_by_value(make_model: Answer, X: Values, y: Values) -> Values:
    models = (make_model().fit(X[y != value], y[y != value]) for value in y)
    return np.array([model.predict(X[[row]])[0] for row, model in enumerate(models)])


def _scored_by(loss: Loss, predict: Answer = reference.loocv_predictions) -> Answer:
    return lambda make_model, X, y: loss(y, predict(make_model, X, y))


def _first_row(make_model: Answer, X: Values, y: Values) -> Values:
    """What each fold's model predicts for row 0."""
    models = (make_model().fit(X[train], y[train]) for train, _ in core.leave_one_out(len(y)))
    return np.array([model.predict(X)[0] for model in models])


def _off_diagonal(y: Values, predicted: Values) -> Values:
    return np.subtract.outer(y, predicted)[~np.eye(len(y), dtype=bool)]


def _wrong_errors(loss: str, doubled: str, average: str) -> list[Mistake]:
    errors = twists.row_errors(loss, doubled)
    summary: Answer = np.median if average == "median" else np.mean
    losses = twists.wrong_losses(loss, doubled, summary)

    def right(y: Values, predicted: Values) -> Any:
        return summary(errors(y, predicted))

    return [
        DROPPED_BY_VALUE.made_by(_scored_by(right, _left_out_by_value)),
        *(mistake.made_by(_scored_by(wrong)) for mistake, wrong in losses),
        CENTRED.made_by(_scored_by(lambda y, p: np.var(y - p))),
        formulas.TRUNCATED.made_by(_scored_by(lambda y, p: right(y, p.astype(y.dtype)))),
        formulas.TRUNCATED.made_by(_scored_by(lambda y, p: summary(errors(y, p).astype(y.dtype)))),
        formulas.NOT_AVERAGED.made_by(_scored_by(lambda y, p: errors(y, p)[:, None])),
        WRONG_TARGET.made_by(_scored_by(lambda y, p: right(y[0], p))),
        WRONG_TARGET.made_by(_scored_by(lambda y, p: np.mean(_off_diagonal(y, p) ** 2))),
        WRONG_PREDICTION.made_by(_scored_by(right, _first_row)),
        *formulas.wrong_estimates(lambda y: core.leave_one_out(len(y)), right, losses),
    ]


def _loocv_error(**options: str) -> Exercise:
    return Exercise(
        name="loocv_error",
        contract="For each row, fit a new model on all the other rows and predict that one. "
        "Return the mean of the n squared errors.",
        cases=_loocv_cases,
        reference=reference.loocv_error,
        judge=_judge_loocv,
        read=reading.number,
        mistakes=_wrong_errors(**options),
        hints=(
            "Loop over the row numbers. On pass i, row i is the whole validation set.",
            "`np.arange(n) != i` is a mask for the other rows. `X[[i]]` is row i as a table, "
            "which is what `predict` needs; it gives back an array of one prediction.",
            "In the loop: make a model, fit it on the other rows, predict row i, and append its "
            "squared difference from `y[i]` to a list. Afterwards, return the list's mean.",
        ),
        shortcuts=_WHOLE_LOOP,
        revisit="03-loocv: Every row takes a turn",
    )


def _answer(
    make_model: Maker,
    X: Array,
    y: Array,
    *,
    loss: str = "squared",
    doubled: str = "none",
    average: str = "mean",
) -> float:
    miss = np.zeros(len(y))
    for i in range(len(y)):
        others = np.arange(len(y)) != i
        model = make_model()
        model.fit(X[others], y[others])
        miss[i] = y[i] - model.predict(X[[i]])[0]
    errors = miss**2 if loss == "squared" else np.abs(miss)
    if doubled == "low":
        errors[miss > 0] *= 2
    elif doubled == "high":
        errors[miss < 0] *= 2
    return float(np.median(errors) if average == "median" else np.mean(errors))


LOOCV_ERROR = Family(
    build=_loocv_error,
    answer=_answer,
    task="Leave-one-out cross-validation: for each row, fit a new model on all the other rows and "
    "predict that one. Rows may be alike, so leave out exactly one at a time."
    f"\n\n{twists.MODEL_RULES}",
    twists={
        "loss": twists.LOSS,
        "doubled": twists.DOUBLED,
        "average": {
            name: f"Return the {name} of the n errors, as one number."
            for name in ("mean", "median")
        },
    },
    hints=(
        "Loop over the row numbers. `np.arange(n) != i` is a mask for the other rows, and `X[[i]]` "
        "is row i as a table.",
        twists.DOUBLING_HINT,
        "Collect the n misses first. Then turn them into errors, and those into one number.",
    ),
).lesson

LOOCV_PREDICTIONS = Exercise(
    name="loocv_predictions",
    contract="Return a flat array of n numbers: for each row, the prediction of a new model fitted "
    "on all the other rows.",
    cases=_loocv_cases,
    reference=reference.loocv_predictions,
    judge=_judge_loocv,
    read=reading.numbers,
    mistakes=[
        DROPPED_BY_VALUE.made_by(_left_out_by_value),
        WRONG_PREDICTION.made_by(_first_row),
        formulas.TRUNCATED.made_by(_scored_by(lambda y, p: p.astype(y.dtype))),
        NOT_STORED.made_by(_scored_by(lambda y, p: np.append(np.zeros(len(y) - 1), p[-1]))),
        NOT_STORED.made_by(_scored_by(lambda y, p: np.full(len(y), p[-1]))),
        NOT_STORED.made_by(_scored_by(lambda y, p: p[-1:])),
        RESIDUALS.made_by(_scored_by(np.subtract)),
        RESIDUALS.made_by(_scored_by(lambda y, p: (y - p) ** 2)),
        RESIDUALS.made_by(_scored_by(mean_squared_error)),
    ],
    hints=(
        "One fault lets a model know too much, and the other gives it too little.",
        "How many models does the faulty function make? And how many rows does it leave out when "
        "two cars have the same horsepower?",
        "Call `make_model()` inside the loop, and build the mask from row numbers, not from `X`.",
    ),
    shortcuts=_WHOLE_LOOP,
    revisit="03-loocv: Leave out one row, and only one",
)

# leverages

WHOLE_HAT = Mistake(
    "whole-hat-matrix", "Returned the whole hat matrix", "The leverages are only its diagonal."
)
HAT_TOTALLED = Mistake(
    "hat-matrix-totalled",
    "Added up entries of the hat matrix",
    "Each row's leverage is one entry: where its own row meets its own column.",
)
NOT_INVERTED = Mistake(
    "inverse-missing",
    "Did not take the matrix inverse",
    "The middle factor is a matrix inverse. `1 / M` and `M ** -1` only invert each entry.",
)
MIDDLE_ONLY = Mistake(
    "middle-factor-only",
    "Used only the middle factor of the hat matrix",
    "That has an entry for each column. The hat matrix is n by n: what stands on either side?",
)
WRONG_FACTORS = Mistake(
    "hat-factors-wrong",
    "Left out or reordered a factor of the hat matrix",
    "The hat matrix is n by n. Print the shape of yours, and go through the formula in order.",
)
FULL_BASIS = Mistake(
    "identity-for-hat",
    "Worked out the identity matrix",
    "Something has cancelled. A full SVD or QR has n columns: keep only as many as `design` has.",
)
COLUMN_ADDED = Mistake(
    "column-of-ones-added",
    "Added a column of ones",
    "`design` already holds every column that the model uses. Take it as it is.",
)
ONE_MINUS = Mistake(
    "one-minus-leverage", "Returned 1 minus the leverage", "That step belongs to the shortcut."
)


def _design_cases(rng: Generator) -> Iterator[Inputs]:
    # The first has no column of ones, so that adding one gives a number to recognise, not a crash.
    for rows in ([[1, 0], [2, 1], [0, 3], [1, 1]], [[1, 0], [1, 1], [1, 5]], [[1], [1], [1], [1]]):
        yield {"design": np.array(rows, float)}
    for n, columns in ((7, 3), (int(rng.integers(15, 30)), 4)):
        x = np.linspace(-2, 2, n) + rng.uniform(-0.2, 0.2, n)
        yield {"design": np.vander(rng.permutation(x), columns, increasing=True)}


def _hat(design: Values) -> Values:
    return design @ np.linalg.pinv(design)


_WRONG_LEVERAGES: list[tuple[Mistake, Answer]] = [
    (WHOLE_HAT, _hat),
    (WHOLE_HAT, lambda a: np.diag(np.diag(_hat(a)))),
    (WRONG_FACTORS, lambda a: np.ones(a.shape[1])),
    (WRONG_FACTORS, lambda a: np.diag(np.linalg.pinv(a))),
    (FULL_BASIS, lambda a: np.ones(len(a))),
    (HAT_TOTALLED, lambda a: _hat(a).sum(axis=1)),
    (HAT_TOTALLED, lambda a: _hat(a).mean(axis=1)),
    (HAT_TOTALLED, lambda a: _hat(a).trace()),
    (NOT_INVERTED, lambda a: np.diag(a @ a.T)),
    (NOT_INVERTED, lambda a: np.diag(a @ (a.T @ a) @ a.T)),
    (NOT_INVERTED, lambda a: np.diag(a @ (1 / (a.T @ a)) @ a.T)),
    (MIDDLE_ONLY, lambda a: np.diag(np.linalg.inv(a.T @ a))),
    (COLUMN_ADDED, lambda a: np.diag(_hat(_with_ones(a)))),
    (ONE_MINUS, lambda a: 1 - np.diag(_hat(a))),
]


def _with_ones(design: Values) -> Values:
    wider = np.column_stack([np.ones(len(design)), design])
    if np.linalg.matrix_rank(wider) < wider.shape[1]:
        raise ValueError("With two columns of ones, the result depends on how it is computed.")
    return wider


LEVERAGES = Exercise(
    name="leverages",
    contract="Return the diagonal of the hat matrix A (AᵀA)⁻¹ Aᵀ, where A is `design`: one number "
    "for each row.",
    cases=_design_cases,
    reference=reference.leverages,
    read=reading.numbers,
    mistakes=[mistake.made_by(like) for mistake, like in _WRONG_LEVERAGES],
    hints=(
        "Build the hat matrix just as the formula reads, then keep a small part of it.",
        "In numpy, `@` multiplies matrices, `.T` transposes and `np.linalg.inv` inverts.",
        "Invert `design.T @ design`. Multiply by `design` on the left and its transpose on the "
        "right, and return `np.diag` of the result.",
    ),
    revisit="03-loocv: How hard does a row pull?",
)

# loocv_shortcut

LEVERAGE_IGNORED = Mistake(
    "leverage-ignored",
    "Ignored the leverages",
    "That is the training error. Each residual would be larger had its row been left out.",
)
CORRECTION_NOT_SQUARED = Mistake(
    "correction-not-squared",
    "Squared only part of the fraction",
    "Correct the residual first, then square the whole of it.",
)
WRONG_CORRECTION = Mistake(
    "wrong-leverage-correction",
    "Corrected by the wrong factor",
    "A leverage of 0 should leave a residual alone, and a leverage of one half should double it.",
)
MEAN_LEVERAGE = Mistake(
    "mean-leverage",
    "Used the average leverage for every row",
    "That is an approximation, called generalised cross-validation. Give each row its own.",
)
DIVIDED_TOTALS = Mistake(
    "divided-the-totals",
    "Added up before dividing",
    "Each residual is divided by its own row's factor. The mean comes last.",
)
BRACKETS = Mistake(
    "brackets-missing",
    "Left out a pair of brackets",
    "Division comes before subtraction, so the top and the bottom of the fraction each need them.",
)


def _shortcut_cases(rng: Generator) -> Iterator[Inputs]:
    def case(*columns: Any) -> Inputs:
        return dict(zip(("y", "fitted", "leverage"), np.array(columns, float), strict=True))

    yield case([3, 5, 10], [4, 2, 8], [0.5, 0.25, 0.75])
    for n in (6, int(rng.integers(20, 60))):
        hat = _hat(np.vander(np.arange(n) / n + rng.uniform(0, 0.5 / n, n), 3))
        y = rng.normal(0, 5, n)
        yield case(y, hat @ y, np.diag(hat))


def _corrected(loss: Loss) -> Answer:
    return lambda y, fitted, h: loss(y, y - (y - fitted) / (1 - h))


_WRONG_SHORTCUTS: list[tuple[Mistake, Answer]] = [
    (LEVERAGE_IGNORED, lambda y, f, h: mean_squared_error(y, f)),
    (CORRECTION_NOT_SQUARED, lambda y, f, h: np.mean((y - f) ** 2 / (1 - h))),
    (CORRECTION_NOT_SQUARED, lambda y, f, h: np.mean((y - f) ** 2 / (1 - h**2))),
    (CORRECTION_NOT_SQUARED, lambda y, f, h: np.mean((y - f) / (1 - h) ** 2)),
    (CORRECTION_NOT_SQUARED, lambda y, f, h: np.mean((y - f) / (1 - h**2))),
    (WRONG_CORRECTION, lambda y, f, h: np.mean(((y - f) / h) ** 2)),
    (WRONG_CORRECTION, lambda y, f, h: np.mean(((y - f) / (1 + h)) ** 2)),
    (WRONG_CORRECTION, lambda y, f, h: np.mean(((y - f) * (1 - h)) ** 2)),
    (WRONG_CORRECTION, lambda y, f, h: np.mean(((y - f) * (1 + h)) ** 2)),
    (WRONG_CORRECTION, lambda y, f, h: np.mean(((y - f) * h) ** 2)),
    (WRONG_CORRECTION, lambda y, f, h: np.mean(((y - f) / (1 - h**2)) ** 2)),
    (MEAN_LEVERAGE, lambda y, f, h: mean_squared_error(y, f) / (1 - h.mean()) ** 2),
    (formulas.ADDED, lambda y, f, h: np.mean(((y + f) / (1 - h)) ** 2)),
    (DIVIDED_TOTALS, lambda y, f, h: mean_squared_error(y, f) / np.mean((1 - h) ** 2)),
    (BRACKETS, lambda y, f, h: np.mean((y - f / (1 - h)) ** 2)),
    (BRACKETS, lambda y, f, h: np.mean((y - f - h) ** 2)),
    (formulas.BROADCAST, lambda y, f, h: np.mean(((y - f) / (1 - h[:, None])) ** 2)),
    (formulas.BROADCAST, lambda y, f, h: np.mean(((y[:, None] - f) / (1 - h)) ** 2)),
    *((mistake, _corrected(loss)) for mistake, loss in WRONG_FORMULAS),
]

LOOCV_SHORTCUT = Exercise(
    name="loocv_shortcut",
    contract="Divide each residual by 1 minus its row's leverage. Return the mean of the squares.",
    cases=_shortcut_cases,
    reference=reference.loocv_shortcut,
    read=reading.number,
    mistakes=[mistake.made_by(like) for mistake, like in _WRONG_SHORTCUTS],
    hints=(
        "It is a mean squared error with one extra step, and it needs no loop.",
        "First turn the ordinary residuals, `y - fitted`, into the leave-one-out residuals.",
        "Divide the residuals by `1 - leverage`, with brackets round both. Square, then average.",
    ),
    revisit="03-loocv: n fits for the price of one",
)

LESSON = Lesson("03-loocv", (LOOCV_ERROR, LOOCV_PREDICTIONS, LEVERAGES, LOOCV_SHORTCUT))
