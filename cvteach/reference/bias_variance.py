"""Lesson 2: bias and variance."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from cvteach import core as cv
from cvteach.reference.aliases import Array, Maker


def repeated_predictions(
    make_model: Maker, draw_sample: Callable[[], tuple[Array, Array]], points: Array, repeats: int
) -> Array:
    """Return predictions with a row for each fit and a column for each point."""
    predictions = []
    for _ in range(repeats):
        X, y = draw_sample()
        model = make_model()
        model.fit(X, y)
        predictions.append(model.predict(points))
    return np.array(predictions)


def bias_and_variance(predictions: Array, truth: Array) -> tuple[float, float]:
    """Return (bias_squared, variance), each averaged over the points."""
    average_fit = predictions.mean(axis=0)
    bias_squared = np.mean((average_fit - truth) ** 2)
    variance = np.mean((predictions - average_fit) ** 2)
    return bias_squared, variance


def diagnose(train_error: float, validation_error: float, acceptable: float) -> str:
    """Return "high bias", "high variance" or "ok"."""
    if train_error > acceptable:
        return "high bias"
    if validation_error > acceptable:
        return "high variance"
    return "ok"


def learning_curve(
    make_model: Maker,
    sizes: Sequence[int],
    X: Array,
    y: Array,
    train: Array,
    validation: Array,
    rng: Generator,
) -> tuple[list[float], list[float]]:
    """Return (train_errors, validation_errors), with one entry for each size."""
    shuffled = rng.permutation(train)  # a copy: rng.shuffle would change the caller's array
    train_errors, validation_errors = [], []
    for size in sizes:
        rows = shuffled[:size]
        model = make_model()
        model.fit(X[rows], y[rows])
        train_errors.append(cv.mse(y[rows], model.predict(X[rows])))
        validation_errors.append(cv.mse(y[validation], model.predict(X[validation])))
    return train_errors, validation_errors


def break_even_size(sizes: Array, simple_errors: Array, flexible_errors: Array) -> int | None:
    """Return the size from which the flexible model stays ahead, or None."""
    for i, size in enumerate(sizes):
        if np.all(flexible_errors[i:] < simple_errors[i:]):
            return int(size)
    return None
