"""Lesson 4: K-fold cross-validation."""

import numpy as np
from numpy.random import Generator

from cvteach.reference.aliases import Array, Maker, Splits


def kfold_split(n: int, k: int, rng: Generator) -> Splits:
    """Return k (train, validation) pairs of row numbers."""
    # array_split gives the first n % k folds one extra row, so that none is left over.
    folds = np.array_split(rng.permutation(n), k)
    splits = []
    for i, validation in enumerate(folds):
        train = np.concatenate(folds[:i] + folds[i + 1 :])
        splits.append((train, validation))
    return splits


def cv_error(make_model: Maker, X: Array, y: Array, splits: Splits) -> float:
    """Return the mean over folds of each fold's mean squared error."""
    errors = []
    for train, validation in splits:
        model = make_model()
        model.fit(X[train], y[train])
        residuals = y[validation] - model.predict(X[validation])
        errors.append(np.mean(residuals**2))
    return float(np.mean(errors))


def one_standard_error_choice(errors: Array, standard_errors: Array) -> int:
    """Return the position of the simplest candidate within one standard error of the best."""
    best = np.argmin(errors)
    limit = errors[best] + standard_errors[best]
    within = [position for position, error in enumerate(errors) if error <= limit]
    return within[0]
