from functools import partial

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cvteach as cv
from tests.checks.answers import right, wrong

# pipeline_error


def piped(make_step, make_model, X, y, splits, *, slip=None):
    errors, step = [], make_step()
    for i, (train, validation) in enumerate(splits):
        if slip == "all rows":
            step = make_step().fit(X, y)
        elif slip == "no labels":
            step.fit(X[train])
        elif slip == "fit_transform":
            step.fit_transform(X[train], y[train])
        elif slip == "one object":
            step.fit(X[train], y[train])
        elif slip != "first fold's" or i == 0:
            step = make_step().fit(X[train], y[train])
        model = make_model().fit(step.transform(X[train]), y[train])
        if slip == "second step":
            step = make_step().fit(X[validation], y[validation])
        new = X[validation] if slip == "raw" else step.transform(X[validation])
        misses = model.predict(new) != y[validation]
        errors.append(misses.sum() if slip == "count" else misses.mean())
    return {"sum": np.sum, "accuracy": lambda e: 1 - np.mean(e)}.get(slip, np.mean)(errors)


for slip, mistake in {
    "all rows": "step-fitted-before-split",
    "no labels": "step-without-labels",
    "fit_transform": "no-fit-transform",
    "one object": "model-reused",
    "first fold's": "step-from-another-fold",
    "second step": "step-fitted-on-validation",
    "raw": "rows-not-transformed",
    "count": "count-for-rate",
    "sum": "summed-folds",
    "accuracy": "accuracy-for-error",
}.items():
    wrong("pipeline_error", mistake)(partial(piped, slip=slip))


@right("pipeline_error")
def transforms_the_whole_table_and_predicts_row_by_row(make_step, make_model, X, y, splits):
    total = 0
    for train, validation in reversed(splits):
        Z = make_step().fit(X[train[::-1]].tolist(), y[train[::-1]].tolist()).transform(X)
        model = make_model().fit(Z[train], y[train])
        total += cv.misclassification(y[validation], [model.predict(Z[[i]])[0] for i in validation])
    return total / len(splits)


@wrong("pipeline_error", "rows-prepared-twice")
def overwrites_the_table(make_step, make_model, X, y, splits):
    errors = []
    for train, held in splits:
        X = make_step().fit(X[train], y[train]).transform(X)
        errors.append(np.mean(make_model().fit(X[train], y[train]).predict(X[held]) != y[held]))
    return np.mean(errors)


@wrong("pipeline_error", "step-assumed-to-keep-columns")
def writes_into_a_copy(make_step, make_model, X, y, splits):
    errors, Z = [], X.copy()
    for train, held in splits:
        Z[:] = make_step().fit(X[train], y[train]).transform(X)
        errors.append(np.mean(make_model().fit(Z[train], y[train]).predict(Z[held]) != y[held]))
    return np.mean(errors)


@wrong("pipeline_error", "pooled-rows")
def pooled(make_step, make_model, X, y, splits):
    errors = [piped(make_step, make_model, X, y, [split]) for split in splits]
    return np.average(errors, weights=[len(validation) for _, validation in splits])


# fill_and_scale


@right("fill_and_scale")
def with_scikit_learn(X, train, validation):
    steps = make_pipeline(SimpleImputer(), StandardScaler()).fit(X[train])
    return [steps.transform(X[part]).tolist() for part in (train, validation)]


@wrong("fill_and_scale", "not-standardised")
def without_brackets(X, train, validation):
    full = filled(X, X[train])
    result = full - full[train].mean(axis=0) / full[train].std(axis=0)
    return result[train], result[validation]


wrong("fill_and_scale", "other-rows-returned")(lambda X, t, v: with_scikit_learn(X, t, t))


def filled(X, source):
    return np.where(np.isnan(X), np.nanmean(source, axis=0), X)


def scaled(X, train, validation, source, ddof=0):
    X = (X - source.mean(axis=0)) / source.std(axis=0, ddof=ddof)
    return X[train], X[validation]


for mistake, answer in {
    "step-fitted-before-split": lambda X, t, v: scaled(filled(X, X), t, v, filled(X, X)),
    "filled-before-split": lambda X, t, v: scaled(filled(X, X), t, v, filled(X, X)[t]),
    "cells-left-missing": lambda X, t, v: scaled(X, t, v, filled(X, X[t])[t]),
    "wrong-scale": lambda X, t, v: scaled(filled(X, X[t]), t, v, filled(X, X[t])[t], ddof=1),
    "step-fitted-on-validation": lambda X, t, v: [with_scikit_learn(X, p, p)[0] for p in (t, v)],
    "validation-not-scaled": lambda X, t, v: (with_scikit_learn(X, t, v)[0], filled(X, X[t])[v]),
    "wrong-fill": lambda X, t, v: with_scikit_learn(np.nan_to_num(X), t, v),
    "swapped-results": lambda X, t, v: with_scikit_learn(X, t, v)[::-1],
}.items():
    wrong("fill_and_scale", mistake)(answer)

# nested_cv_error


def rate(make_model, candidate, X, y, splits):
    fitted = ((make_model(candidate).fit(X[t], y[t]), v) for t, v in splits)
    return np.mean([np.mean(model.predict(X[v]) != y[v]) for model, v in fitted])


def nested(make_model, candidates, X, y, outer_splits, make_inner_splits, *, slip=None):
    errors, lowest = [], np.inf
    for train, validation in outer_splits:
        inner = make_inner_splits(len(y) if slip == "size" else len(train))
        table = (X, y) if slip == "full table" else (X[train], y[train])
        if slip == "memory":
            inner = [(np.arange(len(train)),) * 2]
        scores = [rate(make_model, candidate, *table, inner) for candidate in candidates]
        if slip == "one list":
            scores = [np.mean(scores[: i + 1]) for i in range(len(scores))]
        if slip != "no reset" or min(scores) < lowest:
            lowest = min(scores)
            place = np.argmax(scores) if slip == "highest" else np.argmin(scores)
        best = {"position": place, "last": candidates[-1]}.get(slip, candidates[place])
        seen = train[inner[-1][0]] if slip == "no refit" else train
        error = lowest if slip == "inner" else rate(make_model, best, X, y, [(seen, validation)])
        errors.append(error)
    return np.sum(errors) if slip == "sum" else np.mean(errors)


for slip, mistake in {
    "size": "inner-splits-of-wrong-size",
    "full table": "inner-indices-on-full-table",
    "memory": "chose-by-training-error",
    "no reset": "winner-carried-over",
    "one list": "candidates-errors-mixed",
    "highest": "maximised",
    "position": "position-for-candidate",
    "last": "last-candidate",
    "no refit": "winner-not-refitted",
    "inner": "inner-error-reported",
    "sum": "summed-folds",
}.items():
    wrong("nested_cv_error", mistake)(partial(nested, slip=slip))


@right("nested_cv_error")
def last_of_ties(make_model, candidates, *rest):
    return nested(make_model, candidates[::-1], *rest)


@right("nested_cv_error")
def library_for_the_inner_loop(make_model, candidates, X, y, outer_splits, make_inner_splits):
    errors = []
    for train, validation in outer_splits:
        data = X[train], y[train], make_inner_splits(len(train))
        grid = {"c": candidates}
        search = cv.grid_search(lambda c: make_model(c), grid, *data, loss=cv.misclassification)
        model = search.refit(X[train], y[train])
        errors.append(cv.misclassification(y[validation], model.predict(X[validation])))
    return sum(errors) / len(errors)


@wrong("nested_cv_error", "winner-cross-validated")
def chosen_once(make_model, candidates, X, y, outer_splits, make_inner_splits):
    best = min(candidates, key=lambda c: rate(make_model, c, X, y, make_inner_splits(len(y))))
    return rate(make_model, best, X, y, outer_splits)


@wrong("nested_cv_error", "winner-cross-validated")
def lowest_outer_error(make_model, candidates, X, y, outer_splits, make_inner_splits):
    return min(rate(make_model, c, X, y, outer_splits) for c in candidates)


@wrong("nested_cv_error", "winner-cross-validated")
def searched_once(make_model, candidates, X, y, outer_splits, make_inner_splits):
    task = (lambda c: make_model(c)), {"c": candidates}, X, y, make_inner_splits(len(y))
    best = cv.grid_search(*task, loss=cv.misclassification).best_params["c"]
    return cv.cross_validate(make_model(best), X, y, outer_splits, loss=cv.misclassification).error


@wrong("nested_cv_error", "chose-on-outer-fold")
def best_in_each_fold(make_model, candidates, X, y, outer_splits, make_inner_splits):
    return np.mean([min(rate(make_model, c, X, y, [s]) for c in candidates) for s in outer_splits])


@right("nested_cv_error")
def default_loss_inside(make_model, candidates, X, y, outer_splits, make_inner_splits):
    errors = []
    for train, validation in outer_splits:
        data = X[train], y[train], make_inner_splits(len(train))
        inner = [cv.cross_validate(make_model(c), *data).error for c in candidates]
        errors.append(rate(make_model, candidates[np.argmin(inner)], X, y, [(train, validation)]))
    return np.mean(errors)


# group_split


def by_groups(groups, folds):
    masks = [np.isin(groups, fold) for fold in folds]
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]


def dealt(groups, k, rng):
    return np.array_split(rng.permutation(np.unique(groups)), k)


@right("group_split")
def largest_first_into_the_smallest_fold(groups, k, rng):
    folds = [[] for _ in range(k)]
    for name in sorted(rng.permutation(np.unique(groups)), key=lambda g: -sum(groups == g)):
        min(folds, key=len).extend(np.flatnonzero(groups == name).tolist())
    return (([i for i in range(len(groups)) if i not in fold], fold) for fold in folds)


@right("group_split")
def kfold_of_the_groups(groups, k, rng):
    names = np.unique(groups)
    return by_groups(groups, [names[fold] for _, fold in cv.kfold(len(names), k, seed=rng)])


@wrong("group_split", "remainder-dropped")
def whole_shares_only(groups, k, rng):
    names = rng.permutation(np.unique(groups))
    return by_groups(groups, names[: len(names) // k * k].reshape(k, -1))


@wrong("group_split", "size-left-to-chance")
def a_random_fold_for_each_group(groups, k, rng):
    names = np.unique(groups)
    fold = rng.integers(k, size=len(names))
    return by_groups(groups, [names[fold == i] for i in range(k)])


for mistake, answer in {
    "group-on-both-sides": lambda g, k, rng: cv.kfold(len(g), k, seed=rng),
    "groups-for-rows": lambda g, k, rng: [(np.setdiff1d(g, f), f) for f in dealt(g, k, rng)],
    "groups-assumed-numbered": lambda g, k, rng: by_groups(g, dealt(range(len(set(g))), k, rng)),
    "reshuffled-each-fold": lambda g, k, rng: by_groups(g, [dealt(g, k, rng)[i] for i in range(k)]),
    "group-dealt-twice": lambda g, k, rng: by_groups(g, np.array_split(rng.permutation(g), k)),
    "no-shuffle": lambda g, k, rng: by_groups(g, np.array_split(np.unique(g), k)),
    "rng-ignored": lambda g, k, rng: by_groups(g, dealt(g, k, np.random.default_rng(0))),
    "delegated": lambda g, k, rng: cv.group_kfold(g, k, seed=rng),
}.items():
    wrong("group_split", mistake)(answer)

# forward_split


def cut_at(edges):
    return [(range(edges[i]), range(edges[i], edges[i + 1])) for i in range(len(edges) - 1)]


@right("forward_split")
def leftovers_first(n, k):
    return cut_at([n - i * (n // (k + 1)) for i in range(k, -1, -1)])


@right("forward_split")
def leftovers_last(n, k):
    return cut_at([i * (n // (k + 1)) for i in range(1, k + 1)] + [n])


@right("forward_split")
def leftovers_spread_and_latest_first(n, k):
    return cut_at(np.linspace(0, n, k + 2).round().astype(int)[1:])[::-1]


for mistake, answer in {
    "trained-on-the-future": lambda n, k: KFold(k).split(range(n)),
    "no-past-to-train-on": lambda n, k: cut_at([i * n // k for i in range(k + 1)]),
    "wrong-fold-count": lambda n, k: cut_at([i * n // k for i in range(1, k + 1)]),
    "past-left-out": lambda n, k: [(t[-len(v) :], v) for t, v in leftovers_first(n, k)],
    "block-too-short": lambda n, k: cut_at(range(n - k, n + 1)),
    "remainder-dropped": lambda n, k: cut_at([i * (n // (k + 1)) for i in range(1, k + 2)]),
    "folds-overlap": lambda n, k: [(t, range(len(t), n)) for t, _ in leftovers_first(n, k)],
    "parts-swapped": lambda n, k: [(v, t) for t, v in leftovers_first(n, k)],
    "delegated": lambda n, k: TimeSeriesSplit(k).split(range(n)),
}.items():
    wrong("forward_split", mistake)(answer)


@wrong("pipeline_error", "predictions-out-of-step")
def sorts_the_held_out_x_only(make_step, make_model, X, y, splits):
    errors = []
    for train, held in splits:
        step = make_step().fit(X[train], y[train])
        model = make_model().fit(step.transform(X[train]), y[train])
        errors.append(np.mean(model.predict(step.transform(X[sorted(held)])) != y[held]))
    return np.mean(errors)


@wrong("nested_cv_error", "predictions-out-of-step")
def sorts_the_outer_x_only(make_model, candidates, X, y, outer_splits, make_inner_splits):
    def error(candidate, train, held):
        model = make_model(candidate).fit(X[train], y[train])
        return np.mean(model.predict(X[sorted(held)]) != y[held])

    errors = []
    for train, held in outer_splits:
        inner = [(train[a], np.sort(train[b])) for a, b in make_inner_splits(len(train))]
        scores = [np.mean([error(candidate, *s) for s in inner]) for candidate in candidates]
        errors.append(error(candidates[np.argmin(scores)], train, held))
    return np.mean(errors)


def folds_of(groups, order, k):
    masks = [np.isin(groups, names) for names in np.array_split(order, k)]
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]


@wrong("group_split", "no-shuffle")
def rotating_the_groups(groups, k, rng):
    names = np.unique(groups)
    return folds_of(groups, np.roll(names, rng.integers(len(names))), k)


@wrong("group_split", "empty-fold")
def names_cut_to_integers(groups, k, rng):
    names = groups if groups.dtype.kind == "U" else groups.astype(int)
    return folds_of(names, rng.permutation(np.unique(names)), k)


@wrong("fill_and_scale", "cells-left-missing")
def filling_only_columns_with_training_gaps(X, train, validation):
    gaps = np.isnan(X) & np.isnan(X[train]).any(axis=0)
    filled = np.where(gaps, np.nanmean(X[train], axis=0), X)
    scaled = (filled - filled[train].mean(axis=0)) / filled[train].std(axis=0)
    return scaled[train], scaled[validation]


wrong("pipeline_error", "prepared-outside-the-step")(
    lambda make_step, make_model, X, y, splits: piped(
        make_step, make_model, X - X.mean(), y, splits
    )
)
wrong("group_split", "where-gives-a-tuple")(
    lambda groups, k, rng: [(np.where(groups != g), np.where(groups == g)) for g in groups[:k]]
)


@right("group_split")
def one_group_in_each_fold_but_the_last(groups, k, rng):
    names = list(dict.fromkeys(groups))
    rng.shuffle(names)
    folds = np.array([min(names.index(group), k - 1) for group in groups])
    return [(np.flatnonzero(folds != i), np.flatnonzero(folds == i)) for i in range(k)]


@wrong("fill_and_scale", "validation-not-scaled")
def centres_the_training_rows_only(X, train, validation):
    filled = np.where(np.isnan(X), np.nanmean(X[train], axis=0), X)
    known = filled[train]
    return (known - known.mean(axis=0)) / known.std(axis=0), filled[validation] / known.std(axis=0)


@wrong("nested_cv_error", "parts-swapped")
def swaps_the_inner_parts(make_model, candidates, X, y, outer_splits, make_inner_splits):
    def swapped(n):
        return [(held, train) for train, held in make_inner_splits(n)]

    return sorts_the_outer_x_only(make_model, candidates, X, y, outer_splits, swapped)


@wrong("fill_and_scale", "compared-with-nan")
def finding_gaps_by_equality(X, train, validation):
    filled = np.where(X == np.nan, np.nanmean(X[train], axis=0), X)  # noqa: SIM300
    scaled = (filled - filled[train].mean(axis=0)) / filled[train].std(axis=0)
    return scaled[train], scaled[validation]
