import math
import random

import numpy as np
from sklearn import metrics
from sklearn.model_selection import train_test_split

import cvteach as cv
from tests.checks.answers import right, wrong
from tests.lessons.running import solutions

# mean_squared_error

right("mean_squared_error")(lambda y, p: (y - p) @ (y - p) / y.size)
right("mean_squared_error")(lambda y, p: np.var(p - y) + np.mean(p - y) ** 2)
right("mean_squared_error")(lambda y, p: math.fsum(map(lambda a, b: (a - b) ** 2, y, p)) / len(y))

for mistake, answer in [
    ("caret-for-power", lambda y, p: np.mean((y - p) ^ 2)),
    ("one-row-only", lambda y, p: (y - p)[-1] ** 2 / len(y)),
    ("row-skipped", lambda y, p: sum((y[i] - p[i]) ** 2 for i in range(1, len(y))) / len(y)),
    ("wrong-power", lambda y, p: np.mean((y - p) * 2)),
    ("added-for-subtracted", lambda y, p: np.square(y + p).mean()),
    ("errors-centred", lambda y, p: np.std(y - p) ** 2),
    ("summed-rows", lambda y, p: sum((y - p) ** 2)),
    ("root-taken", lambda y, p: math.sqrt(np.square(y - p).mean())),
    ("not-averaged", lambda y, p: np.square(y - p)),
    ("delegated", cv.mse),
    ("delegated", metrics.mean_squared_error),
]:
    wrong("mean_squared_error", mistake)(answer)

# holdout_split


@wrong("holdout_split", "row-not-shuffled")
def never_draws_the_last_row(n, fraction, rng):
    validation = rng.choice(n - 1, int(n * fraction), replace=False)
    return np.setdiff1d(np.arange(n), validation), validation


def rest(n, validation):
    return np.setdiff1d(np.arange(n), validation), validation


def cut(order, size):
    return order[size:], order[:size]


def by_mask(mask):
    return np.flatnonzero(~mask), np.flatnonzero(mask)


for rounding in (math.floor, round, math.ceil):
    right("holdout_split")(lambda n, f, rng, r=rounding: cut(rng.permutation(n), r(n * f)))
    right("holdout_split")(
        lambda n, f, rng, r=rounding: np.split(rng.permutation(n), [r(n * (1 - f))])
    )
right("holdout_split")(lambda n, f, rng: rest(n, rng.choice(n, int(n * f), replace=False)))
right("holdout_split")(lambda n, f, rng: by_mask(rng.permutation(n) < n * f))


@right("holdout_split")
def python_shuffle_seeded_from_rng(n, validation_fraction, rng):
    order = random.Random(int(rng.integers(10**9))).sample(range(n), n)
    return map(set, cut(order, int(n * validation_fraction)))


def drawn_separately(n, f, rng, replace=False):
    size = int(n * f)
    return rng.choice(n, n - size, replace=replace), rng.choice(n, size, replace=replace)


for mistake, answer in [
    ("sampled-with-replacement", lambda n, f, rng: rest(n, rng.choice(n, int(n * f)))),
    ("sampled-with-replacement", lambda n, f, rng: cut(rng.integers(0, n, n), int(n * f))),
    ("sampled-with-replacement", lambda n, f, r: rest(n, np.unique(r.choice(n, int(n * f))))),
    ("sampled-with-replacement", lambda n, f, r: rest(n, r.choice(n, n - int(n * f)))[::-1]),
    ("sampled-with-replacement", lambda n, f, rng: drawn_separately(n, f, rng, True)),
    ("parts-drawn-separately", drawn_separately),
    ("not-a-generator-method", lambda n, f, rng: rest(n, rng.sample(range(n), int(n * f)))),
    ("range-as-list", lambda n, f, rng: rng.shuffle(range(n))),
    ("one-for-many", lambda n, f, rng: cut(rng.permutation(list(n)), int(n * f))),
    ("float-indices", lambda n, f, rng: rng.permutation(n)[np.zeros(2)]),
    ("parts-swapped", lambda n, f, rng: cut(rng.permutation(n), int(n * f))[::-1]),
    ("parts-swapped", lambda n, f, rng: cut(rng.permutation(n), int(n * (1 - f)))),
    ("no-shuffle", lambda n, f, rng: cut(np.arange(n), int(n * f))),
    ("no-shuffle", lambda n, f, rng: map(rng.permutation, cut(np.arange(n), int(n * f)))),
    ("no-shuffle", lambda n, f, rng: cut(np.roll(np.arange(n), rng.integers(n)), int(n * f))),
    ("rng-ignored", lambda n, f, rng: cut(random.sample(range(n), n), int(n * f))),
    ("rng-ignored", lambda n, f, rng: cut(np.random.default_rng(0).permutation(n), int(n * f))),
    ("float-for-count", lambda n, f, rng: cut(rng.permutation(n), n * f)),
    ("none-used-as-value", lambda n, f, rng: cut(rng.shuffle(np.arange(n)), int(n * f))),
    ("size-left-to-chance", lambda n, f, rng: by_mask(rng.random(n) < f)),
    ("fraction-ignored", lambda n, f, rng: cut(rng.permutation(n), n // 2)),
    ("wrong-holdout-size", lambda n, f, rng: cut(rng.permutation(n), int(n * f) + 1)),
    ("validation-in-training", lambda n, f, rng: (range(n), rng.permutation(n)[: int(n * f)])),
    ("training-rows-missing", lambda n, f, rng: cut(rng.permutation(n)[1:], int(n * f))),
    ("delegated", lambda n, f, rng: cv.holdout(n, f, seed=rng)),
    ("delegated", lambda n, f, rng: train_test_split(range(n), test_size=f)),
]:
    wrong("holdout_split", mistake)(answer)

# validation_curve


def tracing(rows=lambda t, v: (t, t, v), loss=cv.mse, each=list, finish=np.transpose):
    """`rows` gives those to fit on, and those for each of the two errors."""

    def validation_curve(make_model, degrees, X, y, train, validation):
        fitted, *scored = rows(train, validation)
        models = [make_model(degree=d).fit(X[fitted], y[fitted]) for d in each(degrees)]
        return finish([[loss(y[part], m.predict(X[part])) for part in scored] for m in models])

    return validation_curve


right("validation_curve")(tracing())
right("validation_curve")(tracing(each=reversed, finish=lambda e: zip(*e[::-1], strict=True)))

for mistake, changes in [
    ("fit-on-all-rows", {"rows": lambda t, v: (slice(None), t, v)}),
    ("fit-on-validation", {"rows": lambda t, v: (v, v, v)}),
    ("parts-swapped", {"rows": lambda t, v: (v, v, t)}),
    ("swapped-results", {"rows": lambda t, v: (t, v, t)}),
    ("scored-training-rows", {"rows": lambda t, v: (t, t, t)}),
    ("scored-all-rows", {"rows": lambda t, v: (t, t, slice(None))}),
    ("training-error-on-validation", {"rows": lambda t, v: (t, v, v)}),
    ("wrong-degrees", {"each": lambda degrees: range(len(degrees))}),
    ("wrong-degrees", {"each": lambda degrees: [degrees]}),
    ("curve-reordered", {"each": sorted}),
    ("wrong-curve-length", {"each": lambda degrees: degrees[1:]}),
    ("one-point-for-curve", {"finish": lambda errors: errors[-1]}),
    ("one-list-for-both-curves", {"finish": lambda errors: [np.ravel(errors).tolist()] * 2}),
    ("one-list-for-both-curves", {"finish": lambda errors: [np.array(errors)[:, 1]] * 2}),
    ("pairs-for-curves", {"finish": list}),
    ("rounded", {"finish": lambda errors: np.round(errors, 2).T}),
    ("summed-rows", {"loss": lambda y, p: sum((y - p) ** 2)}),
    ("broadcast", {"loss": lambda y, p: np.mean((y.reshape(-1, 1) - p) ** 2)}),
]:
    wrong("validation_curve", mistake)(tracing(**changes))


@wrong("validation_curve", "row-numbers-for-y")
def scoring_against_row_numbers(make_model, degrees, X, y, train, validation):
    models = [make_model(degree).fit(X[train], y[train]) for degree in degrees]
    return [[cv.mse(part, m.predict(X[part])) for m in models] for part in (train, validation)]


# choose_degree

right("choose_degree")(lambda d, t, v: min(zip(v, d, strict=True))[1])
right("choose_degree")(lambda d, t, v: float(d[v == min(v)].min()))


@wrong("choose_degree", "stopped-at-first-dip")
def walking_downhill(degrees, train_errors, errors):
    i = 0
    while i + 1 < len(errors) and errors[i + 1] < errors[i]:
        i += 1
    return degrees[i]


for mistake, answer in [
    ("chose-by-training-error", lambda d, t, v: d[list(t).index(min(t))]),
    ("chose-smallest-gap", lambda d, t, v: d[np.argmin(abs(t - v))]),
    ("position-for-degree", lambda d, t, v: np.argmin(v)),
    ("best-error-not-updated", lambda d, t, v: max(d[v < v[0]], default=d[0])),
    ("compared-with-previous", lambda d, t, v: max(d[1:][np.diff(v) < 0], default=d[0])),
    ("candidate-skipped", lambda d, t, v: d[min(range(len(d) - 1), key=v.item, default=0)]),
    ("array-as-list", lambda d, t, v: d[v.index(min(v))]),
    ("list-as-array", lambda d, t, v: d[list(v).argmin()]),
    ("many-for-one", lambda d, t, v: list(d)[np.where(v == min(v))[0]]),
    ("value-as-index", lambda d, t, v: d[min(v)]),
    ("called-a-value", lambda d, t, v: d(np.argmin(v))),
    ("first-degree-always", lambda d, t, v: min(zip(d, v, strict=True))[0]),
    ("index-past-the-end", lambda d, t, v: d[len(v)]),
    ("error-for-degree", lambda d, t, v: min(v)),
    ("tie-to-complex", lambda d, t, v: d[::-1][np.argmin(v[::-1])]),
    ("maximised", lambda d, t, v: d[np.argmax(v)]),
]:
    wrong("choose_degree", mistake)(answer)

# choose_and_test


def finishing(by="validation", refit=("train",), on="test", pick=np.argmin, peek=False, last=False):
    def choose_and_test(make_model, degrees, X, y, train, validation, test):
        parts = {"train": train, "validation": validation, "test": test}

        def error(degree, fitted, part):
            model = make_model(degree).fit(X[fitted], y[fitted])
            return cv.mse(y[parts[part]], model.predict(X[parts[part]]))

        if peek:
            print([error(degree, train, "test") for degree in degrees])
        best = degrees[pick([error(degree, train, by) for degree in degrees])]
        fitted = np.concatenate([parts[name] for name in refit])
        return best, error(degrees[-1] if last else best, fitted, on)

    return choose_and_test


right("choose_and_test")(finishing())
right("choose_and_test")(finishing(refit=("validation", "train")))


@right("choose_and_test")
def predicting_the_whole_table(make_model, degrees, X, y, train, validation, test):
    squares = {d: (y - make_model(d).fit(X[train], y[train]).predict(X)) ** 2 for d in degrees}
    best = min(squares, key=lambda degree: squares[degree][validation].mean())
    return [best, squares[best][test].mean()]


wrong("choose_and_test", "tuned-on-test")(solutions("01-validation")["faulty_choose_and_test"])

for mistake, changes in [
    ("tuned-on-test", {"by": "test"}),
    ("test-set-reused", {"peek": True}),
    ("fit-on-test-rows", {"refit": ("train", "validation", "test")}),
    ("reported-validation-error", {"on": "validation"}),
    ("chose-by-training-error", {"by": "train"}),
    ("maximised", {"pick": np.argmax}),
    ("tested-another-model", {"last": True}),
    ("position-off-by-one", {"pick": lambda errors: np.argsort(errors)[1]}),
    ("fit-on-validation", {"refit": ("validation",)}),
]:
    wrong("choose_and_test", mistake)(finishing(**changes))

wrong("choose_and_test", "first-degree-always")(
    lambda make, degrees, *data: finishing()(make, [min(degrees)], *data)
)
wrong("choose_and_test", None)(finishing(pick=lambda errors: np.argsort(errors)[2]))


@wrong("choose_and_test", "predictions-out-of-step")
def masks_the_test_x_only(make_model, degrees, X, y, train, validation, test):
    models = {degree: make_model(degree).fit(X[train], y[train]) for degree in degrees}
    best = min(degrees, key=lambda d: cv.mse(y[validation], models[d].predict(X[validation])))
    return best, cv.mse(y[test], models[best].predict(X[np.isin(np.arange(len(y)), test)]))


@wrong("mean_squared_error", "stored-as-integers")
def squares_in_an_array_like_y(y, predicted):
    squares = np.zeros_like(y)
    squares[:] = (y - predicted) ** 2
    return squares.mean()


@wrong("choose_degree", "starting-error-too-low")
def starts_from_a_thousand(degrees, train_errors, validation_errors):
    best, lowest = 0, 1000
    for degree, error in zip(degrees, validation_errors, strict=True):
        if error < lowest:
            best, lowest = degree, error
    return best


@wrong("choose_and_test", "shortlist-kept")
def the_simplest_finalist(make_model, degrees, X, y, train, validation, test):
    def error(degree, rows):
        return cv.mse(y[rows], make_model(degree).fit(X[train], y[train]).predict(X[rows]))

    degree = min(sorted(degrees, key=lambda degree: error(degree, validation))[:3])
    return degree, error(degree, test)


wrong("choose_and_test", "chosen-wrongly")(finishing(pick=lambda errors: len(errors) // 2))


@wrong("validation_curve", "wrong-divisor")
def divides_by_the_whole_table(make_model, degrees, X, y, train, validation):
    models = [make_model(degree).fit(X[train], y[train]) for degree in degrees]
    return [
        [np.sum((y[part] - model.predict(X[part])) ** 2) / len(y) for model in models]
        for part in (train, validation)
    ]


@wrong("validation_curve", "validated-on-all-other-rows")
def validates_on_the_rest(make_model, degrees, X, y, train, validation):
    rest = np.setdiff1d(np.arange(len(y)), train)
    return tracing()(make_model, degrees, X, y, train, rest)
