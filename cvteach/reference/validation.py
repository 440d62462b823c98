"""Lesson 1: validation."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from cvteach import core as cv
from cvteach.reference.aliases import Array, Maker


def mean_squared_error(y: Array, predicted: Array) -> float:
    """Return the mean of the squared residuals."""
    return float(np.mean((y - predicted) ** 2))


def holdout_split(n: int, validation_fraction: float, rng: Generator) -> tuple[Array, Array]:
    """Return (train, validation) row numbers."""
    # One shuffle and one cut: no row can land in both parts, or in neither.
    order = rng.permutation(n)
    size = round(n * validation_fraction)
    return order[size:], order[:size]


def validation_curve(
    make_model: Maker, degrees: Sequence[int], X: Array, y: Array, train: Array, validation: Array
) -> tuple[list[float], list[float]]:
    """Return (train_errors, validation_errors), with one entry for each degree."""
    train_errors, validation_errors = [], []
    for degree in degrees:
        model = make_model(degree)
        model.fit(X[train], y[train])
        train_errors.append(cv.mse(y[train], model.predict(X[train])))
        validation_errors.append(cv.mse(y[validation], model.predict(X[validation])))
    return train_errors, validation_errors


def choose_degree(degrees: Array, train_errors: Array, validation_errors: Array) -> int:
    """Return the degree that should do best on new data."""
    # Neither the training error nor the gap between the curves has a say.
    return int(degrees[np.argmin(validation_errors)])


def choose_and_test(
    make_model: Maker,
    degrees: Sequence[int],
    X: Array,
    y: Array,
    train: Array,
    validation: Array,
    test: Array,
) -> tuple[int, float]:
    """Return (degree, test_error), using the test rows once."""

    def error(degree: int, rows: Array) -> float:
        model = make_model(degree)
        model.fit(X[train], y[train])
        return cv.mse(y[rows], model.predict(X[rows]))

    # The choice is final before any test row is touched.
    best = min(degrees, key=lambda degree: error(degree, validation))
    return best, error(best, test)
