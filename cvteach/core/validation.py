"""Estimate a model's error on new data by holding rows out."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cvteach.core.arguments import checked
from cvteach.core.estimator import Model, with_params
from cvteach.core.fast.shortcuts import shortcut, shortcuts
from cvteach.core.inputs import Array, Rows, as_labels, as_numbers, take
from cvteach.core.losses import Loss
from cvteach.core.scoring import CVResult, error_of, fit_copy, measure, predict
from cvteach.core.splits import Split, leave_one_out
from cvteach.core.workers import for_each


def cross_validate(
    model: Model, X: Rows, y: Any, splits: Any, *, loss: Loss | None = None
) -> CVResult:
    """Fit a fresh copy of the model on each split's training rows, and score it on the rest.

    The loss, unless one is given, is misclassification for a classifier and else squared error.

    >>> from cvteach.core import Polynomial, kfold
    >>> cross_validate(Polynomial(0), [1, 2, 3, 4], [1, 1, 3, 3], kfold(4, 2, shuffle=False))
    CVResult(error=4, standard_error=0, train_error=0, folds=2)
    """
    model = with_params(model, {})
    X, y, splits, loss = checked(model, X, y, splits, loss)
    if result := shortcut(model, X, y, splits, loss):
        return result

    def score(split: Split) -> tuple[float, float, Array]:
        train, validation = split
        fitted = fit_copy(model, take(X, train), y[train])
        train_error = error_of(fitted, take(X, train), y[train], loss)
        predicted = predict(fitted, take(X, validation), loss)
        return measure(loss, y[validation], predicted), train_error, predicted

    errors, train_errors, predictions = zip(*for_each(score, splits, "folds"), strict=True)
    return CVResult(np.array(errors), np.array(train_errors), predictions, splits, y, loss)


def loocv(model: Model, X: Rows, y: Any, *, loss: Loss | None = None) -> CVResult:
    """Leave each row out in turn: cross-validation with a fold for every row.

    That takes n fits, except that `Polynomial` and `Ridge` need only one: see `fast.leverage`.

    >>> from cvteach.core import Polynomial
    >>> round(loocv(Polynomial(1), [1, 2, 3], [1, 2, 6]).error, 6)
    6.75
    """
    n = len(as_labels(y))
    return cross_validate(model, X, y, leave_one_out(n), loss=loss)


def cross_validate_each(
    models: Sequence[Model], X: Rows, y: Any, splits: Any, *, loss: Loss | None = None
) -> Iterator[CVResult]:
    """Cross-validate each model on the same folds. Those that can, share their work."""
    X, y, splits, loss = checked(models[0], X, y, splits, loss)
    for model, result in zip(models, shortcuts(models, X, y, splits, loss), strict=True):
        yield result or cross_validate(model, X, y, splits, loss=loss)


def one_standard_error(errors: Any, standard_errors: Any) -> int:
    """Pick the first candidate within one standard error of the best. List them simplest first.

    >>> one_standard_error([24.2, 19.2, 19.3, 18.8], [1.9, 1.8, 1.8, 1.7])
    1
    """
    errors = as_numbers(errors, "errors")
    if np.isnan(np.asarray(standard_errors, float)).any():
        raise ValueError("The standard errors are unknown; use several folds, as cv.kfold gives.")
    standard_errors = as_numbers(standard_errors, "standard_errors")
    if len(errors) != len(standard_errors) or standard_errors.min() < 0:
        raise ValueError(
            f"standard_errors={standard_errors} does not suit {len(errors)} errors; "
            "give one for each, none negative."
        )
    best = np.argmin(errors)
    return int(np.argmax(errors <= errors[best] + standard_errors[best]))
