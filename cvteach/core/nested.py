"""Nested cross-validation: the error of tuning a model, which the winner's own score flatters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cvteach.core.arguments import checked
from cvteach.core.display import html_table, short
from cvteach.core.estimator import Model, Params
from cvteach.core.inputs import Floats, Indices, Rows, take, whole_number
from cvteach.core.losses import Loss, mse
from cvteach.core.progress import counted
from cvteach.core.scoring import CVResult
from cvteach.core.search.spaces import as_grid
from cvteach.core.search.strategies import grid_search
from cvteach.core.splits import kfold
from cvteach.core.validation import cross_validate


def nested_cv(
    model: Model,
    grid: Mapping[str, Any],
    X: Rows,
    y: Any,
    outer: Any,
    inner: int | Callable[[Indices], Any],
    *,
    loss: Loss = mse,
) -> "NestedResult":
    """In each outer split, search on the training rows alone, then score the winner on the rest.

    `inner` is a number of shuffled folds, or a function from the outer training indices to splits
    of positions within them, such as `lambda train: cv.group_kfold(groups[train], 3)`.

    >>> from cvteach.core import Polynomial
    >>> x = np.arange(20)
    >>> nested_cv(Polynomial, {"degree": [0, 1]}, x, 2 * x, kfold(20, 2), inner=3).chosen
    [{'degree': 1}, {'degree': 1}]
    """
    grid, (X, y, outer, loss) = as_grid(grid), checked(X, y, outer, loss)
    chosen, inner_errors, scores = [], [], []
    for train, validation in counted(outer, "outer folds"):
        folds = _inner_splits(inner, train)
        search = grid_search(model, grid, take(X, train), y[train], folds, loss=loss)
        score = cross_validate(search.best_model, X, y, (train, validation), loss=loss)
        chosen.append(search.best_params)
        inner_errors.append(search.best_error)
        scores.append(score)
    errors, train_errors = np.array([(score.error, score.train_error) for score in scores]).T
    predictions = [score.fold_predictions[0] for score in scores]
    return NestedResult(
        errors, train_errors, predictions, outer, y, loss, chosen, np.array(inner_errors)
    )


@dataclass(frozen=True, eq=False, repr=False)
class NestedResult(CVResult):
    """The outer folds' errors, with each fold's winner and the score that it won with."""

    chosen: list[Params]
    inner_errors: Floats

    def __repr__(self) -> str:
        return (
            f"NestedResult(error={short(self.error)}, standard_error={short(self.standard_error)}, "
            f"inner_error={short(self.inner_errors.mean())}, folds={len(self.splits)})"
        )

    def _repr_html_(self) -> str:
        return html_table(
            f"Nested error {short(self.error)} ± {short(self.standard_error)}",
            ["outer fold", *self.chosen[0], "inner error", "outer error"],
            [
                (fold + 1, *params.values(), self.inner_errors[fold], self.fold_errors[fold])
                for fold, params in enumerate(self.chosen)
            ],
        )


def _inner_splits(inner: Any, train: Indices) -> Any:
    if callable(inner):
        return inner(train.copy())
    if hasattr(inner, "get_n_splits"):
        return inner
    return kfold(len(train), whole_number("inner", inner, 2))
