"""`loocv_error` and `loocv_predictions`: one fit for each row."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.audits import error_formulas as formulas
from cvteach.checks.audits import twists
from cvteach.checks.audits.error_formulas import Loss, Values
from cvteach.checks.audits.fit_audit import CROSS_VALIDATORS, OWN_SPLITS, judge_cross_validation
from cvteach.checks.audits.recording import NO_ROWS, Smoother, small_table
from cvteach.checks.engine.call import Call, matches_reference
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake, Wrong
from cvteach.checks.engine.slips import TRUNCATED
from cvteach.checks.engine.values import same
from cvteach.checks.engine.variants import Family
from cvteach.reference import mean_squared_error
from cvteach.reference.aliases import Array, Maker

DROPPED_BY_VALUE = Mistake(
    "left-out-by-value",
    "Left out every row with the same value",
    "Two rows here share a value, and they went out together. Leave a row out by its position.",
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
COLUMN = Mistake(
    "column-for-flat",
    "Returned a column in place of a flat list",
    "The numbers are right. `predict` gives an array even for one row: take its one item.",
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
    yield {"make_model": Smoother, "X": table["X"], "y": table["y"] / 100}  # misses below 1


def _judge_loocv(call: Call) -> None:
    y = call["y"]
    if len(set(y)) < len(y):  # a recording model cannot tell twin rows apart
        return matches_reference(call)
    try:
        judge_cross_validation(call, core.leave_one_out(len(y)))
    except Wrong as wrong:
        apart = call["X"] + np.arange(len(y))[:, None] / 100  # no two cells of a column are equal
        if wrong.mistake in (OWN_SPLITS, NO_ROWS) and same(
            call.probe(X=apart), call.expected(X=apart)
        ):
            wrong.mistake = DROPPED_BY_VALUE
        raise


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
        TRUNCATED.made_by(_scored_by(lambda y, p: right(y, p.astype(y.dtype)))),
        TRUNCATED.made_by(_scored_by(lambda y, p: summary(errors(y, p).astype(y.dtype)))),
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
        TRUNCATED.made_by(_scored_by(lambda y, p: p.astype(y.dtype))),
        NOT_STORED.made_by(_scored_by(lambda y, p: np.append(np.zeros(len(y) - 1), p[-1]))),
        NOT_STORED.made_by(_scored_by(lambda y, p: np.full(len(y), p[-1]))),
        NOT_STORED.made_by(_scored_by(lambda y, p: p[-1:])),
        COLUMN.made_by(_scored_by(lambda y, p: p[:, None])),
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
