"""Lesson 8: the capstone."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from cvteach import core as cv
from cvteach.reference.aliases import Array


def majority_error(y_train: Array, y_test: Array) -> float:
    """Return the error on y_test of always predicting the commonest label of y_train."""
    classes, counts = np.unique(y_train, return_counts=True)
    return float(np.mean(y_test != classes[np.argmax(counts)]))


def choose_and_commit(
    candidates: Mapping[str, Any],
    X: Array,
    y: Array,
    development: Array,
    test: Array,
    commit: Callable[[Any, float], None],
) -> float:
    """Commit to a fitted model and an error estimate, then return that model's test error."""
    X_known, y_known = X[development], y[development]
    folds = cv.stratified_kfold(y_known, 5)  # the same folds for every candidate
    errors = {
        name: cv.cross_validate(model, X_known, y_known, folds, loss=cv.misclassification).error
        for name, model in candidates.items()
    }
    winner = min(errors, key=lambda name: errors[name])
    model = cv.fresh_copy(candidates[winner])
    model.fit(X_known, y_known)
    # With so few candidates the winner's curse is slight. With many, use cv.nested_cv here.
    commit(model, errors[winner])
    return cv.misclassification(y[test], model.predict(X[test]))
