from collections import Counter
from math import log

import numpy as np
from scipy.stats import rankdata
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import cvteach as cv
from tests.checks.answers import right, wrong

# confusion_counts


def cells(positive, flagged, passed=None):
    passed = ~flagged if passed is None else passed
    pairs = (flagged, positive), (flagged, ~positive), (passed, positive), (passed, ~positive)
    return np.array([np.sum(a & b) for a, b in pairs])


@right("confusion_counts")
def tallied(y, probabilities, threshold):
    tally = Counter(zip(probabilities >= threshold, y, strict=True))
    return [tally[True, 1], tally[True, 0], tally[False, 1], tally[False, 0]]


@right("confusion_counts")
def by_products_of_floats(y, probabilities, threshold):
    said = (probabilities >= threshold).astype(float)
    return said @ y, said @ (1 - y), (1 - said) @ y, (1 - said) @ (1 - y)


right("confusion_counts")(lambda y, p, t: cells(y == 1, p >= t))
for mistake, answer in [
    ("threshold-not-flagged", lambda y, p, t: cells(y == 1, p > t)),
    ("row-at-threshold-miscounted", lambda y, p, t: cells(y == 1, p >= t, p <= t)),
    ("row-at-threshold-miscounted", lambda y, p, t: cells(y == 1, p > t, p < t)),
    ("threshold-ignored", lambda y, p, t: cells(y == 1, p.round() == 1)),
    ("false-counts-swapped", lambda y, p, t: cells(p >= t, y == 1)),
    ("classes-swapped", lambda y, p, t: cells(y == 0, p >= t)),
    ("flagged-below", lambda y, p, t: cells(y == 1, p <= t)),
    ("counts-out-of-order", lambda y, p, t: np.bincount(2 * y + (p >= t), minlength=4)),
    ("shares-for-counts", lambda y, p, t: cells(y == 1, p >= t) / len(y)),
    ("wrong-shape", lambda y, p, t: cells(y == 1, p >= t).reshape(2, 2)),
    ("delegated", lambda y, p, t: metrics.confusion_matrix(y, p >= t).ravel()[[3, 1, 2, 0]]),
]:
    wrong("confusion_counts", mistake)(answer)

# threshold_by_cost


def costs(y, p, thresholds, miss, alarm=1, flag=np.greater_equal):
    flagged = flag(p, thresholds[:, None])
    return alarm * (flagged @ (1 - y)) + miss * (~flagged @ y)


@right("threshold_by_cost")
def last_of_the_cheapest_per_row(y, probabilities, thresholds, miss_cost):
    best, lowest = None, np.inf
    for threshold in thresholds:
        _, fp, fn, _ = tallied(y, probabilities, threshold)
        if (cost := (fp + miss_cost * fn) / len(y)) <= lowest:
            best, lowest = threshold, cost
    return best


right("threshold_by_cost")(lambda y, p, ts, c: ts[costs(y, p, ts, c).argmin()])
for mistake, answer in [
    ("threshold-not-flagged", lambda y, p, ts, c: ts[costs(y, p, ts, c, 1, np.greater).argmin()]),
    ("costs-swapped", lambda y, p, ts, c: ts[costs(y, p, ts, 1, c).argmin()]),
    ("cost-ignored", lambda y, p, ts, c: min(ts[::-1], key=lambda t: np.mean((p >= t) != y))),
    (
        "cost-of-rates",
        lambda y, p, ts, c: ts[costs(y, p, ts, c / y.sum(), 1 / (1 - y).sum()).argmin()],
    ),
    ("maximised", lambda y, p, ts, c: ts[costs(y, p, ts, c).argmax()]),
    ("cost-for-threshold", lambda y, p, ts, c: min(costs(y, p, ts, c))),
    ("position-for-threshold", lambda y, p, ts, c: costs(y, p, ts, c).argmin()),
    ("last-candidate", lambda y, p, ts, c: max(ts)),
    ("threshold-from-formula", lambda y, p, ts, c: 1 / (c + 1)),
]:
    wrong("threshold_by_cost", mistake)(answer)

# auc_from_ranks


def rank_sum(y, ranks):
    ones = y.sum()
    return (ranks[y == 1].sum() - ones * (ones + 1) / 2) / (ones * (len(y) - ones))


def pairs(y, p, tie=0.5):
    return [1 if a > b else tie * (a == b) for a in p[y == 1] for b in p[y == 0]]


@right("auc_from_ranks")
def by_trapezoids(y, probabilities):
    cuts = [np.inf, *np.unique(probabilities)[::-1]]
    alarms, recall = ([np.mean(probabilities[y == c] >= t) for t in cuts] for c in (0, 1))
    return np.trapezoid(recall, alarms)


right("auc_from_ranks")(lambda y, p: rank_sum(y, rankdata(p)))
right("auc_from_ranks")(lambda y, p: np.mean(pairs(y, p)))
for mistake, answer in [
    ("ties-not-halved", lambda y, p: np.mean(pairs(y, p, 0))),
    ("ties-not-halved", lambda y, p: np.mean(pairs(y, p, 1))),
    ("ties-ranked-by-position", lambda y, p: rank_sum(y, p.argsort().argsort() + 1)),
    ("order-for-ranks", lambda y, p: rank_sum(y, p.argsort() + 1)),
    ("wrong-pairs-halved", lambda y, p: np.mean(np.maximum(pairs(y, p), 0.5))),
    (
        "pairs-side-by-side",
        lambda y, p: np.mean(
            [(a > b) + (a == b) / 2 for a, b in zip(p[y == 1], p[y == 0], strict=False)]
        ),
    ),
    ("pairs-in-wrong-order", lambda y, p: np.mean(pairs(1 - y, p))),
    ("pairs-miscounted", lambda y, p: sum(pairs(y, p)) / len(y) ** 2),
    ("probabilities-thresholded", lambda y, p: np.mean(pairs(y, p.round()))),
    ("delegated", lambda y, p: metrics.roc_auc_score(y, p)),
    ("delegated", lambda y, p: 1 - cv.auc_error(y, p)),
]:
    wrong("auc_from_ranks", mistake)(answer)

# mean_log_loss


def row_losses(y, p, log=np.log):
    return -(y * log(p) + (1 - y) * log(1 - p))


@right("mean_log_loss")
def looped(y, probabilities):
    return -sum(log(p if c else 1 - p) for c, p in zip(y, probabilities, strict=True)) / len(y)


right("mean_log_loss")(lambda y, p: row_losses(y, p.clip(1e-7, 1 - 1e-7)).mean())
right("mean_log_loss")(lambda y, p: row_losses(y, p, lambda x: np.log(x + 1e-9)).mean())
for mistake, answer in [
    ("summed-rows", lambda y, p: row_losses(y, p).sum()),
    ("not-averaged", row_losses),
    ("one-minus-log", lambda y, p: -np.mean(y * np.log(p) + (1 - y) * (1 - np.log(p)))),
    ("negated", lambda y, p: -row_losses(y, p).mean()),
    ("classes-swapped", lambda y, p: row_losses(y, 1 - p).mean()),
    ("negative-rows-ignored", lambda y, p: -(y @ np.log(p)) / len(y)),
    ("labels-ignored", lambda y, p: np.mean(-np.log(p))),
    ("wrong-logarithm", lambda y, p: row_losses(y, p, np.log2).mean()),
    ("array-for-number", lambda y, p: row_losses(y, p, log).mean()),
    ("scaled-by-a-count", lambda y, p: -row_losses(y, p).sum()),
    ("log-after-averaging", lambda y, p: -np.log(np.mean(y * p + (1 - y) * (1 - p)))),
    ("delegated", lambda y, p: metrics.log_loss(y, p, labels=[0, 1])),
]:
    wrong("mean_log_loss", mistake)(answer)

# search_pipeline


def searched(X, y, Cs, splits, scoring, steps=(SimpleImputer, StandardScaler)):
    parts = [(step.__name__, step()) for step in steps]
    pipeline = Pipeline([*parts, ("clf", LogisticRegression(max_iter=1000))])
    return GridSearchCV(pipeline, {"clf__C": Cs}, scoring=scoring, cv=splits).fit(X, y)


def best(*inputs, **changes):
    search = searched(*inputs, **changes)
    return search.best_estimator_[-1].C, search.best_score_


def by_a_loop(X, y, Cs, splits, scoring, choose=np.argmax):
    models = [make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(C=C)) for C in Cs]
    scores = [cross_val_score(model, X, y, cv=splits, scoring=scoring).mean() for model in models]
    return [Cs[choose(scores)], scores[choose(scores)]]


def scored_on_all_rows(X, y, Cs, splits, scoring):
    search = searched(X, y, Cs, splits, scoring)
    return search.best_params_["clf__C"], search.score(X, y)


def prepared_first(X, *rest):
    return best(make_pipeline(SimpleImputer(), StandardScaler()).fit_transform(X), *rest, steps=())


@wrong("search_pipeline", "grid-name-not-in-pipeline")
def plain_name(X, y, Cs, splits, scoring):
    GridSearchCV(make_pipeline(SimpleImputer(), LogisticRegression()), {"C": Cs}).fit(X, y)


right("search_pipeline")(best)
right("search_pipeline")(by_a_loop)
for mistake, answer in [
    ("scoring-ignored", lambda X, y, Cs, splits, scoring: best(X, y, Cs, splits, None)),
    ("search-made-its-own-folds", lambda X, y, Cs, splits, scoring: best(X, y, Cs, None, scoring)),
    ("step-fitted-before-split", prepared_first),
    ("scaler-left-out", lambda *inputs: best(*inputs, steps=[SimpleImputer])),
    ("scaled-before-filling", lambda *inputs: best(*inputs, steps=[StandardScaler, SimpleImputer])),
    ("refitted-winner-scored", scored_on_all_rows),
    (
        "scores-of-all-candidates",
        lambda *inputs: (best(*inputs)[0], searched(*inputs).cv_results_["mean_test_score"].mean()),
    ),
    ("minimised", lambda *inputs: by_a_loop(*inputs, np.argmin)),
    ("negated", lambda *inputs: np.abs(best(*inputs))),
    ("wrong-shape", searched),
]:
    wrong("search_pipeline", mistake)(answer)


@wrong("confusion_counts", "two-kinds-in-one-count")
def every_unflagged_row_as_a_true_negative(y, probabilities, threshold):
    flagged = probabilities >= threshold
    return sum(y[flagged]), sum(1 - y[flagged]), sum(y[~flagged]), sum(~flagged)


@wrong("confusion_counts", "length-of-where")
def counts_the_axes(y, probabilities, threshold):
    flagged = probabilities >= threshold
    tp = len(np.where(flagged & (y == 1)))
    fp = len(np.where(flagged & (y == 0)))
    return tp, fp, np.sum(y == 1) - tp, np.sum(y == 0) - fp


@wrong("mean_log_loss", "product-underflows")
def the_logarithm_of_the_likelihood(y, probabilities):
    return -np.log(np.prod(np.abs(1 - y - probabilities))) / len(y)


@wrong("auc_from_ranks", "pairs-side-by-side")
def compares_flat_arrays(y, probabilities):
    return np.mean(np.sign(probabilities[y == 1] - probabilities[y == 0]) + 1) / 2


@wrong("auc_from_ranks", "pairs-in-table-order")
def looks_only_further_down(y, probabilities):
    pairs = [(i, j) for i in range(len(y)) for j in range(i + 1, len(y)) if y[i] > y[j]]
    return np.mean([np.sign(probabilities[i] - probabilities[j]) + 1 for i, j in pairs]) / 2


wrong("search_pipeline", "dict-for-number")(lambda *inputs: (searched(*inputs).best_params_, 0.5))


@wrong("mean_log_loss", "probability-of-the-prediction")
def trusts_the_likelier_class(y, probabilities):
    return np.mean([-np.log(max(p, 1 - p)) for p in probabilities])
