"""The formulas near to "the mean over folds of the mean squared error", each with its name."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvteach.checks.audits.fit_audit import (
    FIRST_FOLD_ONLY,
    FOLD_SKIPPED,
    LAST_FOLD_ONLY,
    SCORED_ALL_ROWS,
    SCORED_TRAINING_ROWS,
)
from cvteach.checks.engine.exercise import Mistake
from cvteach.checks.engine.slips import TRUNCATED
from cvteach.core import Split
from cvteach.reference import mean_squared_error

Values = NDArray[np.float64]
Loss = Callable[[Values, Values], Any]

SUMMED_ROWS = Mistake(
    "summed-rows",
    "Summed the rows' errors",
    "A sum grows with the number of rows, so it says nothing about one prediction.",
)
SUMMED_FOLDS = Mistake(
    "summed-folds",
    "Summed over the folds",
    "A sum grows with the number of folds. Should more folds mean more error?",
)
BROADCAST = Mistake(
    "broadcast",
    "Compared every y with every prediction",
    "Print the shape of the difference. Shapes (n, 1) and (n,) give a table of every pair. "
    "So does one prediction beside the whole of `y`.",
)
ROOT_TAKEN = Mistake(
    "root-taken", "Took the square root", "The task asks for no root. Mind that a norm takes one."
)
ABSOLUTE_ERROR = Mistake(
    "absolute-error", "Used absolute errors", "The task asks for the squared error."
)
NOT_SQUARED = Mistake(
    "not-squared", "Did not square the errors", "Errors above and below then cancel each other."
)
SQUARED_LATE = Mistake(
    "squared-too-late",
    "Squared after averaging",
    "Errors above and below cancel before they are squared. Check your brackets.",
)
SQUARED_EACH = Mistake(
    "squared-before-subtracting",
    "Squared before subtracting",
    "It is the difference that is squared. Check your brackets.",
)
CENTRED = Mistake(
    "errors-centred",
    "Measured the spread of the errors",
    "A model that is always 5 too high has no spread, and is still wrong. Measure from zero.",
)
WRONG_POWER = Mistake(
    "wrong-power", "Doubled or cubed in place of squaring", "A square is written `** 2`."
)
ADDED = Mistake(
    "added-for-subtracted",
    "Added in place of subtracting",
    "A miss is the difference between two values, so a perfect prediction gives 0.",
)
WRONG_DIVISOR = Mistake(
    "wrong-divisor", "Divided by the wrong count", "A mean divides by how many things were added."
)
POOLED = Mistake(
    "pooled-rows",
    "Averaged over rows, not over folds",
    "That gives larger folds more say. Here each fold gets its own mean, and all count alike.",
)
BEST_FOLD = Mistake(
    "best-fold-only", "Kept only the best fold", "That is the luckiest fold. All of them count."
)
WORST_FOLD = Mistake(
    "worst-fold-only", "Kept only the worst fold", "That is the unluckiest fold. All of them count."
)
MEDIAN = Mistake("median-for-mean", "Took the median", "The task asks for the mean.")
NOT_AVERAGED = Mistake(
    "not-averaged", "Returned every error", "These are the right parts. Make one number of them."
)
RUNNING_MEAN = Mistake(
    "averaged-as-it-went",
    "Averaged inside the loop",
    "The folds no longer count alike. Collect the errors first, and divide once.",
)

# Ways to get the mean squared error of one set of predictions wrong.
WRONG_LOSSES: list[tuple[Mistake, Loss]] = [
    (SUMMED_ROWS, lambda y, p: np.sum((y - p) ** 2)),
    (ABSOLUTE_ERROR, lambda y, p: np.mean(np.abs(y - p))),
    (ROOT_TAKEN, lambda y, p: np.sqrt(np.mean((y - p) ** 2))),
    (ROOT_TAKEN, lambda y, p: np.linalg.norm(y - p) / len(y)),
    (NOT_SQUARED, lambda y, p: np.mean(y - p)),
    (NOT_SQUARED, lambda y, p: np.mean(p - y)),
    (WRONG_POWER, lambda y, p: np.mean((y - p) * 2)),
    (WRONG_POWER, lambda y, p: np.mean((p - y) * 2)),
    (WRONG_POWER, lambda y, p: np.mean((y - p) ** 3)),
    (ADDED, lambda y, p: np.mean((y + p) ** 2)),
    (SQUARED_LATE, lambda y, p: np.mean(y - p) ** 2),
    (SQUARED_LATE, lambda y, p: np.sum(y - p) ** 2 / len(y)),
    (SQUARED_LATE, lambda y, p: np.mean(np.abs(y - p)) ** 2),
    (SQUARED_EACH, lambda y, p: np.mean(y - p**2)),
    (SQUARED_EACH, lambda y, p: np.mean(y**2 - p**2)),
    (SQUARED_EACH, lambda y, p: np.mean(p - y**2)),
    (BROADCAST, lambda y, p: np.mean((y[:, None] - p) ** 2)),
    (WRONG_DIVISOR, lambda y, p: np.sum((y - p) ** 2) / (len(y) - 1)),
    (WRONG_DIVISOR, lambda y, p: np.mean((y - p) ** 2) / 2),
    (WRONG_DIVISOR, lambda y, p: np.mean((y - p) ** 2) / len(y)),
    (CENTRED, lambda y, p: np.var(y - p)),
    (MEDIAN, lambda y, p: np.median((y - p) ** 2)),
    (NOT_AVERAGED, lambda y, p: (y - p) ** 2),
]

# Ways to combine the right fold errors wrongly, given also the folds' sizes and the row count.
WRONG_MEANS: list[tuple[Mistake, Callable[[Values, Values, int], Any]]] = [
    (SUMMED_FOLDS, lambda errors, sizes, n: errors.sum()),
    (SUMMED_ROWS, lambda errors, sizes, n: errors @ sizes),
    (POOLED, lambda errors, sizes, n: errors @ sizes / sizes.sum()),
    (POOLED, lambda errors, sizes, n: errors @ sizes / n),
    (LAST_FOLD_ONLY, lambda errors, sizes, n: errors[-1]),
    (LAST_FOLD_ONLY, lambda errors, sizes, n: errors[-1] / len(errors)),
    (FIRST_FOLD_ONLY, lambda errors, sizes, n: errors[0]),
    (FOLD_SKIPPED, lambda errors, sizes, n: errors[1:].mean()),
    (FOLD_SKIPPED, lambda errors, sizes, n: errors[:-1].mean()),
    (BEST_FOLD, lambda errors, sizes, n: errors.min()),
    (WORST_FOLD, lambda errors, sizes, n: errors.max()),
    (MEDIAN, lambda errors, sizes, n: np.median(errors)),
    (NOT_AVERAGED, lambda errors, sizes, n: errors),
    (ROOT_TAKEN, lambda errors, sizes, n: np.sqrt(errors.mean())),
    (WRONG_DIVISOR, lambda errors, sizes, n: errors.sum() / n),
    (WRONG_DIVISOR, lambda errors, sizes, n: errors.sum() / 5),
    (WRONG_DIVISOR, lambda errors, sizes, n: errors.sum() / 10),
    (WRONG_DIVISOR, lambda errors, sizes, n: errors.sum() / (len(errors) - 1)),
    (WRONG_DIVISOR, lambda errors, sizes, n: errors.sum() / (len(errors) + 1)),
    (WRONG_DIVISOR, lambda errors, sizes, n: errors.sum() / sizes[-1]),
    (WRONG_DIVISOR, lambda errors, sizes, n: errors.mean() / len(errors)),
    (WRONG_DIVISOR, lambda errors, sizes, n: np.mean(errors * sizes / n)),
    (WRONG_DIVISOR, lambda errors, sizes, n: np.mean(errors * sizes / (n - sizes))),
    (RUNNING_MEAN, lambda errors, sizes, n: reduce(lambda a, b: (a + b) / 2, errors, 0.0)),
    (RUNNING_MEAN, lambda errors, sizes, n: reduce(lambda a, b: (a + b) / 2, errors, errors[0])),
    (RUNNING_MEAN, lambda e, sizes, n: reduce(lambda a, b: (a + b) / len(e), e, 0.0)),
]


def fold_errors(
    make_model: Callable[[], Any],
    X: Values,
    y: Values,
    splits: Iterable[Split],
    loss: Loss = mean_squared_error,
    scored: Callable[[Split], Any] = lambda split: split.validation,
) -> Values:
    """Each fold's error, with room to put a wrong loss or the wrong rows in."""
    errors = []
    for split in splits:
        model = make_model().fit(X[split.train], y[split.train])
        errors.append(loss(y[scored(split)], model.predict(X[scored(split)])))
    return np.array(errors)


def wrong_estimates(
    splits_of: Callable[..., Sequence[Split]],
    loss: Loss = mean_squared_error,
    wrong_losses: Iterable[tuple[Mistake, Loss]] = WRONG_LOSSES,
    *,
    pooled: bool = False,
) -> list[Mistake]:
    """Known mistakes for an exercise that takes `(make_model, X, y, *rest)`.

    `splits_of(y, *rest)` gives the splits that it should use, and `loss` a fold's error. If
    `pooled`, each fold should count by its size.
    """

    def imitate(mistake: Mistake, combine: Callable[..., Any], **changes: Any) -> Mistake:
        def like(make_model: Callable[[], Any], X: Values, y: Values, *rest: Any) -> Any:
            splits = splits_of(y, *rest)
            sizes = np.array([len(split.validation) for split in splits])
            errors = fold_errors(make_model, X, y, splits, **{"loss": loss, **changes})
            return combine(errors, sizes, len(y))

        return mistake.made_by(like)

    def mean(errors: Values, sizes: Values, n: int) -> Any:
        return np.average(errors, axis=0, weights=sizes if pooled else None)

    return [
        *(imitate(mistake, mean, loss=wrong) for mistake, wrong in wrong_losses),
        *(
            imitate(WRONG_DIVISOR if pooled and mistake == POOLED else mistake, combine)
            for mistake, combine in WRONG_MEANS
        ),
        imitate(TRUNCATED, mean, loss=lambda y, p: loss(y, p.astype(y.dtype))),
        imitate(SCORED_ALL_ROWS, mean, scored=lambda split: slice(None)),
        imitate(SCORED_TRAINING_ROWS, mean, scored=lambda split: split.train),
    ]
