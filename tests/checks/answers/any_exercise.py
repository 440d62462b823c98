import numpy as np

from tests.checks.answers import right, wrong

wrong("kfold_split", "not-a-function")([([0], [1])])
wrong("kfold_split", "wrong-signature")(lambda n, k: [])
wrong("kfold_split", "undefined-name")(lambda n, k, rng: shuffle(n))  # noqa: F821


@wrong("mean_squared_error", "raise-left-in")
def above_the_raise(y, predicted):
    error = ((y - predicted) ** 2).mean()
    print(error)
    raise NotImplementedError()


@wrong("mean_squared_error", "raise-left-in")
def below_the_raise(y, predicted):
    raise NotImplementedError()
    return np.mean((y - predicted) ** 2)


@wrong("kfold_split", "endless-recursion")
def recursing(n, k, rng):
    return recursing(n, k, rng)


@wrong("kfold_split", "never-ends")
def yielding_forever(n, k, rng):
    while True:
        yield rng.permutation(10_000), [0]


@wrong("cv_error", "state-kept")
def gathering_in_a_default(make_model, X, y, splits, errors=[]):  # noqa: B006
    for train, held in splits:
        model = make_model().fit(X[train], y[train])
        errors.append(np.mean((y[held] - model.predict(X[held])) ** 2))
    return np.mean(errors)


pairs = []


@wrong("kfold_split", "state-kept")
def gathering_in_a_global(n, k, rng):
    for fold in np.array_split(rng.permutation(n), k):
        pairs.append((np.setdiff1d(np.arange(n), fold), fold))
    return pairs


total = 0


@wrong("mean_squared_error", "state-kept")
def adding_to_a_global(y, predicted):
    global total
    total += np.sum((y - predicted) ** 2)
    return total / len(y)


calls = []


@wrong("mean_squared_error", "negated")
def logging_and_wrong_anyway(y, predicted):
    calls.append(y)
    return -np.mean((y - predicted) ** 2)


@right("mean_squared_error")
def logging_harmlessly(y, predicted):
    calls.append(y)
    return np.mean((y - predicted) ** 2)


wrong("kfold_split", "division-by-zero")(lambda n, k, rng: n // (n % k))
wrong("grid_search", "no-such-key")(lambda evaluate, grid: grid[0])
wrong("grid_search", "no-such-attribute")(lambda evaluate, grid: grid.names())
wrong("grid_search", "types-differ")(lambda evaluate, grid: grid.keys() + grid.values())
wrong("leverages", "singular-matrix")(lambda design: np.linalg.inv(design @ design.T))
wrong("majority_error", "particular-labels")(lambda a, b: np.mean(b != np.bincount(a).argmax()))
wrong("cv_error", "model-for-data")(lambda make_model, X, y, splits: y - make_model().fit(X, y))


@wrong("kfold_split", "return-inside-loop")
def returning_early(n, k, rng):
    order, splits = rng.permutation(n), []
    for fold in np.array_split(order, k):
        splits.append((np.setdiff1d(order, fold), fold))
        return splits


@wrong("loocv_error", "axis-missing")
def deleting_an_entry(make_model, X, y):
    models = [make_model().fit(np.delete(X, i), np.delete(y, i)) for i in range(len(y))]
    return np.mean([(model.predict(X[[i]]) - y[i]) ** 2 for i, model in enumerate(models)])


@wrong("leverages", "star-for-matrix-product")
def starred(design):
    return np.diag(design * np.linalg.inv(design.T * design) * design.T)


wrong("loocv_shortcut", "scaled-by-a-count")(
    lambda y, fitted, h: 2 * np.mean(((y - fitted) / (1 - h)) ** 2)
)
wrong("mean_squared_error", "broadcast")(lambda y, p: np.sum((y[:, None] - p) ** 2) / len(y))
