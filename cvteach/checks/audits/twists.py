"""Twists that several exercises share, and what judges them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cvteach.checks.audits import error_formulas as formulas
from cvteach.checks.audits.error_formulas import Loss, Values
from cvteach.checks.engine.exercise import Mistake, Wrong
from cvteach.checks.engine.wording import show

WRONG_ORDER = Mistake(
    "wrong-order", "Returned values out of order", "Sort last, when all the values are in place."
)
WRONG_TIE = Mistake(
    "wrong-tie-rule", "Broke a tie the wrong way", "Several tie here. Which does the task ask for?"
)
DOUBLED_FIRST = Mistake(
    "doubled-before-squaring",
    "Doubled a miss before squaring it",
    "That makes its error four times as large. It is the error that is doubled.",
)
SIGN_KEPT = Mistake(
    "sign-kept",
    "Left the sign on the misses",
    "Misses above and below then cancel each other. An error is never negative.",
)

MODEL_RULES = (
    "`make_model()` gives an unfitted model with `fit(X, y)` and `predict(X)`. Call it for each "
    "fit, since some models remember an earlier one. `X` is a 2-D array and `y` a 1-D array of "
    "floats or integers. `predict` takes a 2-D array, even for one row, and returns a 1-D array. "
    "Write the loop yourself, without `cv.cross_validate`, `cross_val_score` or the like."
)
LOSS = {
    "squared": "A row's error is the square of its miss, `y - predicted`.",
    "absolute": "A row's error is the absolute value of its miss, `y - predicted`.",
}
DOUBLED = {
    "low": "Predicting too low is worse: where the prediction is below `y`, double that error.",
    "high": "Predicting too high is worse: where the prediction is above `y`, double that error.",
}
DOUBLING_HINT = (
    "The sign of `y - predicted` says which way a prediction missed, so keep it until you have "
    "decided which rows count double. `np.where` can choose row by row."
)


def in_order(what: str) -> dict[str, str]:
    """The twist that sorts a result."""
    return {way: f"Put {what} in {way} order." for way in ("increasing", "decreasing")}


def require_order(values: Any, order: str, what: str) -> None:
    """The values are in this order, unless that is "any"."""
    if order != "any" and np.any(np.diff(values) * (1 if order == "increasing" else -1) < 0):
        raise Wrong(f"{what} are not in {order} order: {show(values)}.", WRONG_ORDER)


def row_errors(loss: str, doubled: str, factor: int = 2) -> Loss:
    """Each row's error under the twists `LOSS` and `DOUBLED`. Any other loss keeps the sign."""

    def errors(y: Values, predicted: Values) -> Values:
        miss = y - predicted
        worse = {"low": miss > 0, "high": miss < 0}.get(doubled, False)
        size = {"squared": miss**2, "absolute": np.abs(miss)}.get(loss, miss)
        return np.where(worse, factor * size, size)

    return errors


def wrong_losses(loss: str, doubled: str, summary: Any = np.mean) -> Sequence[tuple[Mistake, Loss]]:
    """Ways to get the `summary` of `row_errors` wrong."""
    if (loss, doubled) == ("squared", "none"):
        return formulas.WRONG_LOSSES
    errors, signed = row_errors(loss, doubled), row_errors("signed", doubled)
    fourfold = row_errors("squared", doubled, 4)
    return [
        (formulas.SUMMED_ROWS, lambda y, p: errors(y, p).sum()),
        (formulas.NOT_AVERAGED, errors),
        (formulas.BROADCAST, lambda y, p: summary(errors(y[:, None], p))),
        (formulas.ROOT_TAKEN, lambda y, p: np.sqrt(summary(errors(y, p)))),
        (formulas.WRONG_DIVISOR, lambda y, p: errors(y, p).sum() / (len(y) - 1)),
        (SIGN_KEPT, lambda y, p: summary(signed(y, p))),
        (DOUBLED_FIRST, lambda y, p: summary(fourfold(y, p))),
    ]
