"""Lesson 10: comparing models."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from cvteach.reference.aliases import Array, Maker, Splits


def fold_differences(make_a: Maker, make_b: Maker, X: Array, y: Array, splits: Splits) -> Array:
    """Return, for each split, model A's mean squared error minus model B's."""
    differences = []
    for train, validation in splits:
        errors = []
        for make_model in (make_a, make_b):  # both meet the same rows
            model = make_model()
            model.fit(X[train], y[train])
            errors.append(np.mean((y[validation] - model.predict(X[validation])) ** 2))
        differences.append(errors[0] - errors[1])
    return np.array(differences)


def corrected_standard_error(differences: Array, n_train: float, n_validation: float) -> float:
    """Return Nadeau and Bengio's standard error of the mean of the differences."""
    # More repeats shrink the first term and leave the second alone.
    factor = 1 / len(differences) + n_validation / n_train
    return float(np.sqrt(factor * np.var(differences, ddof=1)))


def bootstrap_interval(
    loss: Callable[[Array, Array], float], y: Array, predicted: Array, repeats: int, rng: Generator
) -> tuple[float, float]:
    """Return (low, high), a 95% percentile interval for loss(y, predicted)."""
    errors = []
    for _ in range(repeats):
        rows = rng.integers(len(y), size=len(y))  # with replacement
        errors.append(loss(y[rows], predicted[rows]))
    low, high = np.percentile(errors, [2.5, 97.5])
    return float(low), float(high)


def out_of_bag_error(make_model: Maker, X: Array, y: Array, resamples: Sequence[Array]) -> float:
    """Return the mean over resamples of the mean squared error on the rows not drawn."""
    errors = []
    for rows in resamples:
        left_out = np.setdiff1d(np.arange(len(y)), rows)
        model = make_model()
        model.fit(X[rows], y[rows])  # a row drawn twice counts twice
        errors.append(np.mean((y[left_out] - model.predict(X[left_out])) ** 2))
    return float(np.mean(errors))


def grouped_nested_error(
    X: Array, y: Array, groups: Array, candidates: Sequence[int], k: int
) -> float:
    """Return the error, on new groups, of choosing n_neighbors by grouped cross-validation."""
    from sklearn.model_selection import GridSearchCV, GroupKFold
    from sklearn.neighbors import KNeighborsRegressor

    grid, scoring = {"n_neighbors": candidates}, "neg_mean_squared_error"
    errors = []
    for train, validation in GroupKFold(k).split(X, y, groups):
        search = GridSearchCV(KNeighborsRegressor(), grid, cv=GroupKFold(k), scoring=scoring)
        search.fit(X[train], y[train], groups=groups[train])  # this also refits the winner
        errors.append(np.mean((y[validation] - search.predict(X[validation])) ** 2))
    return float(np.mean(errors))
