"""Right answers to the exercises that explorers take, written without the library's help."""

import numpy as np


def mean_squared_error(y, predicted):
    return np.mean((y - predicted) ** 2)


def holdout_split(n, validation_fraction, rng):
    rows, size = rng.permutation(n), round(n * validation_fraction)
    return rows[size:], rows[:size]


def kfold_split(n, k, rng):
    for fold in np.array_split(rng.permutation(n), k):
        yield np.setdiff1d(np.arange(n), fold), fold


def both_errors(model, X, y, train, validation):
    model.fit(X[train], y[train])
    return [mean_squared_error(y[rows], model.predict(X[rows])) for rows in (train, validation)]


def validation_curve(make_model, degrees, X, y, train, validation):
    return np.transpose([both_errors(make_model(d), X, y, train, validation) for d in degrees])


def learning_curve(make_model, sizes, X, y, train, validation, rng):
    rows = rng.permutation(train)
    return np.transpose([both_errors(make_model(), X, y, rows[:m], validation) for m in sizes])


def cv_error(make_model, X, y, splits):
    return np.mean([both_errors(make_model(), X, y, *split)[1] for split in splits])


def loocv_error(make_model, X, y):
    rows = np.arange(len(y))
    return cv_error(make_model, X, y, [(np.delete(rows, row), [row]) for row in rows])


def loocv_shortcut(y, fitted, leverage):
    return np.mean(((y - fitted) / (1 - leverage)) ** 2)


def bias_and_variance(predictions, truth):
    return mean_squared_error(truth, predictions.mean(axis=0)), predictions.var(axis=0).mean()


def diagnose(train_error, validation_error, acceptable):
    if train_error > acceptable:
        return "high bias"
    return "high variance" if validation_error > acceptable else "ok"


def one_standard_error_choice(errors, standard_errors):
    best = np.argmin(errors)
    return np.flatnonzero(errors <= errors[best] + standard_errors[best])[0]


def confusion_counts(y, probabilities, threshold):
    return np.bincount(2 * (probabilities < threshold) + (y == 0), minlength=4)


def threshold_by_cost(y, probabilities, thresholds, miss_cost):
    return min(
        thresholds, key=lambda t: confusion_counts(y, probabilities, t) @ [0, 1, miss_cost, 0]
    )


def auc_from_ranks(y, probabilities):
    return np.mean(np.sign(probabilities[y == 1, None] - probabilities[y == 0]) + 1) / 2
