import logging
import sys
import warnings
from functools import reduce

import numpy as np
from sklearn.base import clone
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold, cross_val_score

import cvteach as cv
from tests.checks.answers import right, wrong

# kfold_split


def paired(n, folds):
    return [(np.setdiff1d(np.arange(n), fold), fold) for fold in folds]


def cut(order, size, count):
    return paired(len(order), [order[i * size : (i + 1) * size] for i in range(count)])


def shuffled_folds(n, k, rng):
    return np.array_split(rng.permutation(n), k)


@right("kfold_split")
def strided_lists(n, k, rng):
    order = list(range(n))
    rng.shuffle(order)
    return [[[r for r in order if r not in order[i::k]], order[i::k]] for i in range(k)]


@right("kfold_split")
def generator_of_generators_with_larger_folds_spread(n, k, rng):
    order = np.argsort(rng.random(n))
    for i in range(k):
        fold = tuple(order[i * n // k : (i + 1) * n // k])
        yield (row for row in range(n) if row not in fold), fold


@right("kfold_split")
def dealt_labels_and_noise(n, k, rng):
    print("splitting", file=sys.stderr)
    warnings.warn("harmless", stacklevel=1)
    logging.warning("harmless")
    labels = rng.permutation(np.arange(n) % k)
    return tuple((np.where(labels != i)[0], np.where(labels == i)[0]) for i in reversed(range(k)))


@right("kfold_split")
def child_generator(n, k, rng):
    return paired(n, shuffled_folds(n, k, rng.spawn(1)[0]))


for mistake, answer in [
    ("remainder-dropped", lambda n, k, rng: cut(rng.permutation(n), n // k, k)),
    ("remainder-as-extra-fold", lambda n, k, r: cut(r.permutation(n), n // k, -(-n // (n // k)))),
    ("fold-size-rounded-up", lambda n, k, rng: cut(rng.permutation(n), -(-n // k), k)),
    (
        "remainder-in-one-fold",
        lambda n, k, rng: paired(n, np.split(rng.permutation(n), np.arange(1, k) * (n // k))),
    ),
    ("uneven-folds", lambda n, k, r: paired(n, np.split(r.permutation(n), np.arange(1, k)))),
    ("no-shuffle", lambda n, k, rng: paired(n, np.array_split(np.arange(n), k))),
    ("no-shuffle", lambda n, k, r: paired(n, [r.permutation(range(i, n, k)) for i in range(k)])),
    ("rng-ignored", lambda n, k, rng: paired(n, shuffled_folds(n, k, np.random.default_rng()))),
    ("rng-ignored", lambda n, k, rng: paired(n, shuffled_folds(n, k, np.random.default_rng(1)))),
    (
        "reshuffled-each-fold",
        lambda n, k, rng: paired(n, [shuffled_folds(n, k, rng)[i] for i in range(k)]),
    ),
    ("same-fold-each-time", lambda n, k, rng: paired(n, shuffled_folds(n, k, rng)[:1] * k)),
    (
        "folds-overlap",
        lambda n, k, rng: paired(n, [np.union1d(f, [0]) for f in shuffled_folds(n, k, rng)]),
    ),
    ("rows-never-validated", lambda n, k, r: paired(n, [f[1:] for f in shuffled_folds(n, k, r)])),
    ("validation-in-training", lambda n, k, r: [(range(n), f) for f in shuffled_folds(n, k, r)]),
    (
        "training-rows-missing",
        lambda n, k, rng: [(t[1:], v) for t, v in paired(n, shuffled_folds(n, k, rng))],
    ),
    ("parts-swapped", lambda n, k, rng: [p[::-1] for p in paired(n, shuffled_folds(n, k, rng))]),
    ("wrong-fold-count", lambda n, k, rng: paired(n, shuffled_folds(n, k, rng))[1:]),
    ("row-out-of-range", lambda n, k, rng: paired(n, [f + 1 for f in shuffled_folds(n, k, rng)])),
    ("repeated-rows", lambda n, k, r: paired(n, [f.repeat(2) for f in shuffled_folds(n, k, r)])),
    ("float-indices", lambda n, k, rng: paired(n, [f * 1.0 for f in shuffled_folds(n, k, rng)])),
    ("mask-for-indices", lambda n, k, rng: [(np.arange(n) != 0, np.arange(n) == 0)] * k),
    ("wrong-shape", shuffled_folds),
    (
        "equal-pieces-only",
        lambda n, k, rng: [
            (np.setdiff1d(range(n), fold), fold) for fold in np.split(rng.permutation(n), k)
        ],
    ),
    ("parts-not-paired", lambda n, k, rng: [list(shuffled_folds(n, k, rng)) for _ in range(2)]),
    ("delegated", lambda n, k, rng: cv.kfold(n, k, seed=rng)),
    ("delegated", lambda n, k, rng: KFold(k, shuffle=True, random_state=0).split(range(n))),
]:
    wrong("kfold_split", mistake)(answer)


@wrong("kfold_split", "remainder-not-shuffled")
def shuffles_whole_folds_only(n, k, rng):
    order = np.append(rng.permutation(n - n % k), np.arange(n - n % k, n))
    return paired(n, [order[i::k] for i in range(k)])


@right("kfold_split")
def folds_sorted_by_last_row(n, k, rng):
    return paired(n, sorted(np.array_split(rng.permutation(n), k), key=max))


# cv_error


@wrong("cv_error", "stored-as-integers")
def predicts_into_an_array_like_y(make_model, X, y, splits):
    predicted, errors = np.zeros_like(y), []
    for train, held in splits:
        predicted[held] = make_model().fit(X[train], y[train]).predict(X[held])
        errors.append(cv.mse(y[held], predicted[held]))
    return np.mean(errors)


def squared(y, predicted):
    return np.mean((y - predicted) ** 2)


def validating(
    loss=squared,
    combine=np.mean,
    fit=lambda train, validation, n: train,
    score=lambda train, validation, n: validation,
    folds=slice(None),
):
    """An answer put together from parts, any of which may be wrong."""

    def cv_error(make_model, X, y, splits):
        errors = []
        for split in splits[folds]:
            fitted, scored = fit(*split, len(y)), score(*split, len(y))
            model = make_model().fit(X[fitted], y[fitted])
            errors.append(loss(y[scored], model.predict(X[scored])))
        return combine(errors)

    return cv_error


@wrong("cv_error", "predictions-out-of-step")
def masks_x_only(make_model, X, y, splits):
    errors = []
    for train, validation in splits:
        held = np.isin(np.arange(len(y)), validation)
        errors.append(cv.mse(y[validation], make_model().fit(X[train], y[train]).predict(X[held])))
    return np.mean(errors)


wrong("cv_error", "wrong-divisor")(validating(combine=lambda errors: sum(errors) / 5))
right("cv_error")(validating(cv.mse, folds=slice(None, None, -1)))
right("cv_error")(validating(mean_squared_error, lambda errors: float(sum(errors) / len(errors))))
right("cv_error")(validating(lambda y, p: np.mean((y[:, None] - p[:, None]) ** 2, axis=0)))


@right("cv_error")
def cloning_and_refitting_at_the_end(make_model, X, y, splits):
    template = make_model()
    error = validating()(lambda: clone(template), X, y, splits)
    template.fit(X, y)
    return error


def everything(train, validation, n):
    return np.arange(n)


for mistake, changes in [
    ("fit-on-all-rows", {"fit": everything}),
    ("fit-on-validation", {"fit": lambda t, v, n: v}),
    ("parts-swapped", {"fit": lambda t, v, n: v, "score": lambda t, v, n: t}),
    ("ignored-training-rows", {"fit": lambda t, v, n: np.setdiff1d(range(n), v)}),
    ("wrong-training-rows", {"fit": lambda t, v, n: t[1:]}),
    ("fit-on-nothing", {"fit": lambda t, v, n: t[:0]}),
    ("scored-training-rows", {"score": lambda t, v, n: t}),
    ("scored-all-rows", {"score": everything}),
    ("scored-wrong-rows", {"score": lambda t, v, n: v[1:]}),
    ("flat-x", {"score": lambda t, v, n: v[0]}),
    ("first-fold-only", {"folds": slice(1)}),
    ("fold-skipped", {"folds": slice(1, None)}),
    ("last-fold-only", {"combine": lambda errors: errors[-1]}),
    ("best-fold-only", {"combine": min}),
    ("worst-fold-only", {"combine": max}),
    ("summed-folds", {"combine": sum}),
    ("median-for-mean", {"combine": np.median}),
    ("not-averaged", {"combine": list}),
    ("wrong-divisor", {"combine": lambda errors: np.sum(errors) / (len(errors) + 1)}),
    ("averaged-as-it-went", {"combine": lambda errors: reduce(lambda a, b: (a + b) / 2, errors)}),
    ("negated", {"combine": lambda errors: -np.mean(errors)}),
    ("rounded", {"combine": lambda errors: round(np.mean(errors), 2)}),
    ("percentage", {"combine": lambda errors: 100 * np.mean(errors)}),
    ("not-a-number", {"combine": lambda errors: np.mean([])}),
    ("returned-none", {"combine": print}),
    ("measured-wrongly", {"loss": lambda y, p: np.percentile(np.square(y - p), 90) ** 0.7}),
    ("combined-wrongly", {"combine": lambda errors: (errors[0] + errors[-1]) / 2}),
    (
        "pooled-rows",
        {"loss": lambda y, p: (y - p) ** 2, "combine": lambda e: np.concatenate(e).mean()},
    ),
    ("summed-rows", {"loss": lambda y, p: sum((y - p) ** 2)}),
    ("wrong-divisor", {"combine": lambda errors: float(sum(errors)) / (len(errors) - 1)}),
    ("broadcast", {"loss": lambda y, p: squared(y.reshape(-1, 1), p)}),
    ("root-taken", {"loss": lambda y, p: squared(y, p) ** 0.5}),
    ("absolute-error", {"loss": lambda y, p: abs(y - p).mean()}),
    ("not-squared", {"loss": lambda y, p: (y - p).mean()}),
    ("squared-too-late", {"loss": lambda y, p: np.mean(y - p) ** 2}),
    ("squared-before-subtracting", {"loss": lambda y, p: np.mean(y - p**2)}),
]:
    wrong("cv_error", mistake)(validating(**changes))


@wrong("cv_error", "model-reused")
def one_model(make_model, X, y, splits):
    model = make_model()
    return validating()(lambda: model, X, y, splits)


@wrong("cv_error", "changed-arguments")
def centring_in_place(make_model, X, y, splits):
    y -= y.mean()
    return validating()(make_model, X, y, splits)


@wrong("cv_error", "not-fitted")
def forgetting_the_fitted_model(make_model, X, y, splits):
    make_model().fit(X, y)
    return make_model().predict(X)


for mistake, answer in [
    ("model-unused", lambda make, X, y, s: validating()(lambda: cv.Polynomial(1), X, y, s)),
    (
        "x-and-y-from-different-rows",
        lambda make, X, y, splits: validating()(make, X, y[::-1], splits),
    ),
    ("delegated", lambda make, X, y, splits: cv.cross_validate(make(), X, y, splits).error),
    ("delegated", lambda make, X, y, splits: -cross_val_score(make(), X, y, cv=splits).mean()),
]:
    wrong("cv_error", mistake)(answer)

# one_standard_error_choice


def within(errors, spreads, multiple=1):
    best = np.argmin(errors)
    return [i for i, error in enumerate(errors) if error <= errors[best] + multiple * spreads[best]]


def walking_back(errors, spreads):
    position = np.argmin(errors)
    while position - 1 in within(errors, spreads):
        position -= 1
    return position


right("one_standard_error_choice")(lambda e, s: within(e, s)[0])
right("one_standard_error_choice")(lambda e, s: np.argmax(e - e.min() <= s[e.argmin()]))

for mistake, answer in [
    ("picked-the-minimum", lambda e, s: list(e).index(min(e))),
    ("most-complex-within", lambda e, s: within(e, s)[-1]),
    ("strict-limit", lambda e, s: np.argmax(e < e.min() + s[e.argmin()])),
    ("wrong-standard-error", lambda e, s: np.argmax(e - s <= e.min())),
    ("limit-subtracted", lambda e, s: min(within(e, s, -1), default=0)),
    ("not-one-standard-error", lambda e, s: within(e, s, 2)[0]),
    ("standard-error-divided-again", lambda e, s: within(e, s, len(e) ** -0.5)[0]),
    ("first-over-the-limit", lambda e, s: np.argmin(e <= e.min() + s[e.argmin()])),
    ("position-in-shortlist", lambda e, s: np.argmin(e[within(e, s)])),
    ("limit-from-wrong-value", lambda e, s: np.argmax(e - s[e.argmin()] <= e.argmin())),
    ("stopped-at-a-bump", walking_back),
    ("nearest-to-limit", lambda e, s: max(within(e, s), key=lambda i: e[i])),
    ("value-for-position", lambda e, s: e[within(e, s)[0]]),
    ("position-off-by-one", lambda e, s: within(e, s)[0] + 1),
    ("maximised", lambda e, s: within(-e, s)[0]),
    ("delegated", cv.one_standard_error),
]:
    wrong("one_standard_error_choice", mistake)(answer)


@wrong("kfold_split", "no-shuffle")
def rotating_the_rows(n, k, rng):
    folds = np.array_split(np.roll(np.arange(n), rng.integers(n)), k)
    return [(np.setdiff1d(np.arange(n), fold), fold) for fold in folds]


@wrong("kfold_split", "size-left-to-chance")
def a_random_fold_for_each_row(n, k, rng):
    fold = rng.integers(k, size=n)
    return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in range(k)]


@wrong("cv_error", "tilde-on-row-numbers")
def trains_on_negated_rows(make_model, X, y, splits):
    return np.mean([cv.mse(y[v], make_model().fit(X[~v], y[~v]).predict(X[v])) for _, v in splits])


@wrong("kfold_split", "deleted-by-position")
def deleting_by_position(n, k, rng):
    order = rng.permutation(n)
    return [(np.delete(order, fold), fold) for fold in np.array_split(order, k)]


@wrong("cv_error", "last-fold-only")
def scores_after_the_loop(make_model, X, y, splits):
    fitted = [(make_model().fit(X[train], y[train]), held) for train, held in splits]
    model, held = fitted[-1]
    return cv.mse(y[held], model.predict(X[held]))
