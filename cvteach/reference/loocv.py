"""Lesson 3: leave-one-out cross-validation."""

import numpy as np

from cvteach.reference.aliases import Array, Maker


def loocv_error(make_model: Maker, X: Array, y: Array) -> float:
    """Return the mean squared error of predicting each row from all the others."""
    errors = []
    for i in range(len(y)):
        others = np.arange(len(y)) != i
        model = make_model()
        model.fit(X[others], y[others])
        predicted = model.predict(X[[i]])[0]  # X[[i]] is a table of one row
        errors.append((y[i] - predicted) ** 2)
    return float(np.mean(errors))


def loocv_predictions(make_model: Maker, X: Array, y: Array) -> Array:
    """Return each row's prediction from a model fitted on all the other rows."""
    predictions = np.zeros(len(y))
    for i in range(len(y)):
        others = np.arange(len(y)) != i  # by position, so that a twin row stays in
        model = make_model()  # a new one, which has never seen row i
        model.fit(X[others], y[others])
        predictions[i] = model.predict(X[[i]])[0]
    return predictions


def leverages(design: Array) -> Array:
    """Return the diagonal of the hat matrix."""
    # For large tables, square Q from np.linalg.qr(design) and sum along each row:
    # that gives the same numbers with no n by n matrix.
    hat = design @ np.linalg.inv(design.T @ design) @ design.T
    return np.diag(hat)


def loocv_shortcut(y: Array, fitted: Array, leverage: Array) -> float:
    """Return the LOOCV mean squared error of a least-squares fit."""
    left_out_residuals = (y - fitted) / (1 - leverage)
    return float(np.mean(left_out_residuals**2))
