import numpy as np
from sklearn.base import clone
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import cvteach as cv
from tests.checks.answers import right, wrong
from tests.checks.answers.kfold import validating
from tests.lessons.running import solutions

# loocv_error and loocv_predictions


def held_out(make_model, X, y, others=lambda y, i: np.delete(np.arange(len(y)), i)):
    """A column of predictions, as appending each result of `predict` gives."""
    models = [make_model().fit(X[others(y, i)], y[others(y, i)]) for i in range(len(y))]
    return np.array([model.predict(X[i : i + 1]) for i, model in enumerate(models)])


def fits(make_model, X, y):
    return [make_model().fit(X[train], y[train]) for train, _ in LeaveOneOut().split(X)]


def over_splits(**changes):
    return lambda make, X, y: validating(**changes)(make, X, y, list(LeaveOneOut().split(X)))


right("loocv_error")(over_splits(folds=slice(None, None, -1)))
right("loocv_error")(lambda make, X, y: sum((held_out(make, X, y) - y[:, None]) ** 2) / len(y))


@wrong("loocv_predictions", "stored-as-integers")
def stored_like_y(make_model, X, y):
    predictions = np.zeros_like(y)
    predictions[:] = held_out(make_model, X, y).ravel()
    return predictions


wrong("loocv_error", "stored-as-integers")(lambda m, X, y: cv.mse(y, stored_like_y(m, X, y)))
wrong("loocv_error", "errors-centred")(lambda m, X, y: np.var(y - held_out(m, X, y).ravel()))


@wrong("loocv_error", "model-reused")
def one_model(make_model, X, y):
    model = make_model()
    return over_splits()(lambda: model, X, y)


for mistake, answer in [
    ("fit-on-all-rows", over_splits(fit=lambda t, v, n: np.arange(n))),
    ("fit-on-all-rows", lambda make, X, y: cv.mse(y, make().fit(X, y).predict(X))),
    ("scored-training-rows", over_splits(score=lambda t, v, n: t)),
    ("flat-x", over_splits(score=lambda t, v, n: v[0])),
    ("wrong-columns", lambda make, X, y: make().fit(X[1:], y[1:]).predict(X[0].reshape(-1, 1))),
    ("compared-with-other-rows", lambda m, X, y: np.mean((held_out(m, X, y) - y[0]) ** 2)),
    ("summed-rows", over_splits(combine=sum)),
    ("last-fold-only", over_splits(combine=lambda errors: errors[-1])),
    ("best-fold-only", over_splits(combine=min)),
    ("fold-skipped", over_splits(folds=slice(-1))),
    ("broadcast", lambda make, X, y: np.mean((y - held_out(make, X, y)) ** 2)),
    (
        "left-out-by-value",
        lambda m, X, y: cv.mse(y, held_out(m, X, y, lambda y, i: y != y[i]).T[0]),
    ),
    ("delegated", lambda make, X, y: cv.loocv(make(), X, y).error),
    ("delegated", lambda make, X, y: cv.mse(y, cross_val_predict(make(), X, y, cv=LeaveOneOut()))),
]:
    wrong("loocv_error", mistake)(answer)

right("loocv_predictions")(lambda make, X, y: held_out(make, X, y).ravel().tolist())

for mistake, answer in [
    ("model-reused", solutions("03-loocv")["faulty_loocv_predictions"]),
    ("left-out-by-value", lambda m, X, y: held_out(m, X, y, lambda y, i: (X[i] != X).any(1)).T[0]),
    ("errors-for-predictions", lambda make, X, y: y - held_out(make, X, y).ravel()),
    ("column-for-flat", held_out),
    ("predictions-not-stored", lambda make, X, y: held_out(make, X, y)[-1]),
    ("extra-axis", lambda m, X, y: held_out(m, X, y, lambda y, i: range(len(y)) != i)),
    ("fitted-on-repeats", lambda m, X, y: held_out(m, X, y, lambda y, i: 1 * (y != y[i])).T[0]),
    ("another-rows-prediction", lambda m, X, y: [model.predict(X)[0] for model in fits(m, X, y)]),
    ("never-predicted", lambda make, X, y: np.zeros(len(fits(make, X, y)))),
]:
    wrong("loocv_predictions", mistake)(answer)

# leverages

inv = np.linalg.inv


def hat(a):
    return a @ np.linalg.solve(a.T @ a, a.T)


right("leverages")(lambda a: (np.linalg.qr(a).Q ** 2).sum(axis=1))
right("leverages")(lambda a: [row @ inv(a.T @ a) @ row for row in a])

for mistake, answer in [
    ("shapes-differ", lambda a: np.diag(a * inv(a.T @ a) * a.T)),
    ("hat-factors-wrong", lambda a: np.diag(a @ inv(a.T @ a))),
    ("identity-for-hat", lambda a: (np.linalg.svd(a).U ** 2).sum(axis=1)),
    ("whole-hat-matrix", hat),
    ("hat-matrix-totalled", lambda a: np.trace(hat(a))),
    ("inverse-missing", lambda a: np.diag(a @ (a.T @ a) ** -1 @ a.T)),
    ("middle-factor-only", lambda a: inv(a.T @ a).diagonal()),
    ("column-of-ones-added", lambda a: hat(np.insert(a, 0, 1, axis=1)).diagonal()),
    ("one-minus-leverage", lambda a: np.diag(np.eye(len(a)) - hat(a))),
]:
    wrong("leverages", mistake)(answer)

# loocv_shortcut

right("loocv_shortcut")(lambda y, f, h: cv.mse(y, (f - h * y) / (1 - h)))
right("loocv_shortcut")(lambda y, f, h: (f - y) ** 2 @ (h - 1) ** -2 / len(y))

for mistake, answer in [
    ("leverage-ignored", lambda y, f, h: cv.mse(y, f)),
    ("correction-not-squared", lambda y, f, h: np.mean(np.square(y - f) / (1 - h))),
    ("wrong-leverage-correction", lambda y, f, h: cv.mse(y / h, f / h)),
    ("mean-leverage", lambda y, f, h: np.mean(((y - f) / (1 - np.mean(h))) ** 2)),
    ("divided-the-totals", lambda y, f, h: sum((y - f) ** 2) / sum((1 - h) ** 2)),
    ("row-skipped", lambda y, f, h: sum(((y - f) / (1 - h))[1:] ** 2) / len(y)),
    ("brackets-missing", lambda y, f, h: np.mean(((y - f) / 1 - h) ** 2)),
    ("summed-rows", lambda y, f, h: sum(((y - f) / (1 - h)) ** 2)),
    ("not-squared", lambda y, f, h: np.mean((y - f) / (1 - h))),
]:
    wrong("loocv_shortcut", mistake)(answer)


@right("loocv_error")
def cloning_one_model(make_model, X, y):
    template, errors = make_model(), []
    for i in range(len(y)):
        model = clone(template).fit(np.delete(X, i, axis=0), np.delete(y, i))
        errors.append((y[i] - model.predict(X[[i]])[0]) ** 2)
    return np.mean(errors)


@wrong("loocv_predictions", "left-out-by-value")
def keeps_rows_that_differ_in_every_cell(make_model, X, y):
    others = (X[:, None] != X).all(axis=2)
    return [make_model().fit(X[o], y[o]).predict(X[[i]])[0] for i, o in enumerate(others)]


@wrong("loocv_predictions", "table-flattened")
def reshapes_what_it_has_flattened(make_model, X, y):
    tables = [(np.delete(X, i).reshape(-1, 1), np.delete(y, i)) for i in range(len(y))]
    return [make_model().fit(*table).predict(X[[i]])[0] for i, table in enumerate(tables)]


@wrong("loocv_predictions", "minus-to-leave-out")
def leaves_out_as_in_r(make_model, X, y):
    return [make_model().fit(X[-i], y[-i]).predict(X[[i]])[0] for i in range(len(y))]
