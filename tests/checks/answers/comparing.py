import numpy as np
from scipy import stats
from sklearn import config_context
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.utils import resample

import cvteach as cv
from tests.checks.answers import right, wrong

# fold_differences


def errors(make, X, y, splits, loss=cv.mse):
    return np.array([loss(y[v], make().fit(X[t], y[t]).predict(X[v])) for t, v in splits])


def absolute(y, predicted):
    return np.abs(y - predicted).mean()


right("fold_differences")(lambda a, b, *data: errors(a, *data) - errors(b, *data))


@right("fold_differences")
def yielding_row_by_row_differences(make_a, make_b, X, y, splits):
    for train, held in splits:
        b, a = (make().fit(X[train], y[train]).predict(X)[held] for make in (make_b, make_a))
        yield np.mean((a - y[held]) ** 2 - (b - y[held]) ** 2)


@wrong("fold_differences", "model-reused")
def two_models_for_all_folds(make_a, make_b, *data):
    a, b = make_a(), make_b()
    return errors(lambda: a, *data) - errors(lambda: b, *data)


@wrong("fold_differences", "predictions-compared")
def disagreement(make_a, make_b, X, y, splits):
    return [
        cv.mse(make_a().fit(X[t], y[t]).predict(X[v]), make_b().fit(X[t], y[t]).predict(X[v]))
        for t, v in splits
    ]


for mistake, answer in [
    ("negated", lambda a, b, *d: errors(b, *d) - errors(a, *d)),
    ("one-model-twice", lambda a, b, *d: errors(a, *d) - errors(a, *d)),
    ("differences-combined", lambda a, b, *d: errors(a, *d).mean() - errors(b, *d).mean()),
    ("sign-dropped", lambda a, b, *d: abs(errors(a, *d) - errors(b, *d))),
    ("pairs-broken", lambda a, b, *d: errors(a, *d) - errors(b, *d).mean()),
    ("absolute-error", lambda a, b, *d: errors(a, *d, absolute) - errors(b, *d, absolute)),
    (
        "parts-swapped",
        lambda a, b, X, y, s: errors(a, X, y, [p[::-1] for p in s]) - errors(b, X, y, s),
    ),
]:
    wrong("fold_differences", mistake)(answer)

# corrected_standard_error

right("corrected_standard_error")(lambda d, t, v: stats.sem(d) * (1 + len(d) * v / t) ** 0.5)
right("corrected_standard_error")(lambda d, t, v: d.std(ddof=1) * np.sqrt(v / t + 1 / d.size))

for mistake, answer in [
    ("overlap-ignored", lambda d, t, v: d.std() / np.sqrt(len(d))),
    ("count-term-missing", lambda d, t, v: d.std(ddof=1) * np.sqrt(v / t)),
    ("wrong-size-ratio", lambda d, t, v: d.std(ddof=1) * np.sqrt(1 / len(d) + t / v)),
    ("correction-divided", lambda d, t, v: stats.sem(d) * np.sqrt(1 + v / t)),
    ("variance-without-ddof", lambda d, t, v: d.std() * np.sqrt(1 / len(d) + v / t)),
    ("variance-not-centred", lambda d, t, v: np.sqrt(np.mean(d**2) * (1 / len(d) + v / t))),
    ("root-misplaced", lambda d, t, v: d.var(ddof=1) * (1 / len(d) + v / t)),
]:
    wrong("corrected_standard_error", mistake)(answer)

# bootstrap_interval


def resampling(
    draw=lambda n, rng: rng.choice(n, n),
    score=lambda loss, y, p, rows: loss(y[rows], p[rows]),
    ends=lambda e: np.quantile(e, [0.025, 0.975]),
):
    def answer(loss, y, predicted, repeats, rng):
        found = [score(loss, y, predicted, draw(len(y), rng)) for _ in range(repeats)]
        return ends(np.sort(found))

    return answer


for answer in [
    resampling(),
    resampling(lambda n, rng: np.repeat(np.arange(n), rng.multinomial(n, [1 / n] * n))),
    resampling(lambda n, rng: resample(np.arange(n), random_state=rng.integers(2**31))),
    resampling(score=lambda loss, y, p, rows: loss(list(y[rows]), predicted=list(p[rows]))),
    resampling(ends=lambda e: [e[int(0.025 * len(e))], e[int(0.975 * len(e))]]),
    resampling(ends=lambda e: np.percentile(e, [2.5, 97.5], method="inverted_cdf")),
]:
    right("bootstrap_interval")(answer)


@right("bootstrap_interval")
def all_rows_at_once_and_the_plain_error_too(loss, y, predicted, repeats, rng):
    print(loss(y, predicted))
    table = rng.integers(0, len(y), (len(y), repeats))
    found = [loss(y[rows], predicted[rows]) for rows in table.T]
    return np.percentile(found, 2.5), np.percentile(found, 97.5)


@wrong("bootstrap_interval", "one-resample-reused")
def drawn_before_the_loop(loss, y, predicted, repeats, rng):
    rows = rng.choice(len(y), len(y))
    return resampling(lambda n, rng: rows)(loss, y, predicted, repeats, rng)


@wrong("bootstrap_interval", "delegated")
def by_scipy(loss, y, predicted, repeats, rng):
    options = {"paired": True, "n_resamples": repeats, "method": "percentile"}
    return stats.bootstrap((y, predicted), loss, **options).confidence_interval


for mistake, answer in [
    ("loss-not-resampled", resampling(score=lambda loss, y, p, r: cv.mse(y[r], p[r]))),
    ("loss-arguments-swapped", resampling(score=lambda loss, y, p, r: loss(p[r], y[r]))),
    ("resampled-apart", resampling(score=lambda loss, y, p, r: loss(y, p[r]))),
    ("wrong-resample-size", resampling(lambda n, rng: rng.choice(n, n // 2))),
    ("wrong-resample-count", lambda loss, y, p, _, rng: resampling()(loss, y, p, len(y), rng)),
    ("without-replacement", resampling(lambda n, rng: rng.permutation(n))),
    ("row-never-drawn", resampling(lambda n, rng: rng.integers(0, n - 1, n))),
    ("wrong-percentiles", resampling(ends=lambda e: np.percentile(e, [5, 95]))),
    ("wrong-percentiles", resampling(ends=lambda e: np.percentile(e, [0.025, 0.975]))),
    ("spread-for-percentiles", resampling(ends=lambda e: e.mean() + np.array([-2, 2]) * e.std())),
    ("swapped-results", resampling(ends=lambda e: np.percentile(e, [97.5, 2.5]))),
    ("rng-ignored", resampling(lambda n, rng: np.random.default_rng().choice(n, n))),
    ("rng-ignored", lambda *given: resampling()(*given[:-1], np.random.default_rng(0))),
]:
    wrong("bootstrap_interval", mistake)(answer)

# out_of_bag_error


def bagging(fit=lambda rows: rows, score=lambda bag: ~bag, combine=np.mean):
    def answer(make, X, y, resamples):
        splits = [(fit(rows), score(np.isin(range(len(y)), rows))) for rows in resamples]
        return combine(errors(make, X, y, splits))

    return answer


right("out_of_bag_error")(bagging())
right("out_of_bag_error")(bagging(np.sort, lambda bag: [i for i, b in enumerate(bag) if not b]))
wrong("out_of_bag_error", "repeats-dropped")(bagging(np.unique))
wrong("out_of_bag_error", "scored-training-rows")(bagging(score=lambda bag: bag))
wrong("out_of_bag_error", "scored-all-rows")(bagging(score=lambda bag: bag | ~bag))
wrong("out_of_bag_error", "summed-folds")(bagging(combine=sum))


@wrong("out_of_bag_error", "predictions-averaged")
def as_a_forest_does(make_model, X, y, resamples):
    table = np.array([make_model().fit(X[rows], y[rows]).predict(X) for rows in resamples])
    for predictions, rows in zip(table, resamples, strict=True):
        predictions[rows] = np.nan
    return np.nanmean((np.nanmean(table, axis=0) - y) ** 2)


# grouped_nested_error

MSE = "neg_mean_squared_error"


def search(candidates, folds, scoring=MSE):
    return GridSearchCV(
        KNeighborsRegressor(), {"n_neighbors": candidates}, cv=folds, scoring=scoring
    )


def nesting(inner=GroupKFold, outer=GroupKFold, choose_by=MSE, passed=True, sign=-1):
    def answer(X, y, groups, candidates, k):
        model, params = (
            search(candidates, inner(k), choose_by),
            {"groups": groups} if passed else {},
        )
        options = {"groups": groups, "cv": outer(k), "scoring": MSE, "params": params}
        return sign * cross_val_score(model, X, y, **options).mean()

    return answer


right("grouped_nested_error")(nesting())


@right("grouped_nested_error")
def with_metadata_routing(X, y, groups, candidates, k):
    with config_context(enable_metadata_routing=True):
        model = search(candidates, GroupKFold(k))
        return -cross_val_score(model, X, y, cv=GroupKFold(k), params={"groups": groups}).mean()


for mistake, answer in [
    ("inner-folds-ungrouped", nesting(inner=lambda k: None, passed=False)),
    ("outer-folds-ungrouped", nesting(outer=KFold)),
    ("groups-not-passed", nesting(passed=False)),
    ("default-scoring", nesting(choose_by=None)),
    ("negated", nesting(sign=1)),
    (
        "winner-cross-validated",
        lambda X, y, g, c, k: -search(c, GroupKFold(k)).fit(X, y, groups=g).best_score_,
    ),
]:
    wrong("grouped_nested_error", mistake)(answer)

wrong("grouped_nested_error", "wrong-fold-count")(nesting(inner=lambda k: GroupKFold()))


@wrong("corrected_standard_error", "correction-wrong")
def a_root_for_each_term(differences, n_train, n_validation):
    factor = len(differences) ** -0.5 + (n_validation / n_train) ** 0.5
    return factor * np.std(differences, ddof=1)


@wrong("out_of_bag_error", "scored-all-rows")
def also_scores_rows_drawn_once(make_model, X, y, resamples):
    errors = []
    for drawn in resamples:
        held = np.bincount(drawn, minlength=len(y)) <= 1
        errors.append(cv.mse(y[held], make_model().fit(X[drawn], y[drawn]).predict(X[held])))
    return np.mean(errors)


@wrong("out_of_bag_error", "tilde-on-row-numbers")
def scores_negated_rows(make_model, X, y, resamples):
    models = [(make_model().fit(X[drawn], y[drawn]), ~drawn) for drawn in resamples]
    return np.mean([cv.mse(y[held], model.predict(X[held])) for model, held in models])


@wrong("corrected_standard_error", "halved-for-root")
def a_power_without_brackets(differences, n_train, n_validation):
    return ((1 / len(differences) + n_validation / n_train) * np.var(differences, ddof=1)) ** 1 / 2
