"""Solve each question from its printed words alone, with scikit-learn and plain arithmetic.

A solver gives the right option's text, or a test that only the right option's text passes.
"""

import re

import numpy as np
from sklearn import metrics, model_selection
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsRegressor

from cvteach.questions.markup import described


def numbers(text):
    return [float(x.replace("−", "-")) for x in re.findall(r"−?\d+(?:\.\d+)?", text)]


def equal(*values):
    def test(text):
        found = numbers(text)
        return len(found) == len(values) and np.allclose(found, values, rtol=0, atol=0.00501)

    return test


class Page:
    """What the reader sees: the numbers in the words, the table's rows and the curves."""

    def __init__(self, problem):
        self.text = problem.text
        self.given = numbers(problem.text.split("|")[0])
        lines = [line.split("|")[2:-1] for line in self.text.splitlines() if line.startswith("|")]
        self.cells = [np.char.strip(line) for line in lines if "--" not in line[0]]
        if problem.picture:
            curves = described(problem.picture).split(":")[1:]
            self.curves = [np.reshape(numbers(curve), (-1, 2)).T for curve in curves]

    def row(self, i):
        return self.cells[i].astype(float)


def mean_model_error(y, folds):
    scoring = "neg_mean_squared_error"
    scores = model_selection.cross_val_score(DummyRegressor(), y, y, cv=folds, scoring=scoring)
    return equal(-scores.mean())


def mistakes(labels):
    return min(np.sum(labels != label) for label in labels)


def only(values):
    """The position of the lowest value, which must have no equal."""
    [position] = np.flatnonzero(np.isclose(values, np.min(values)))
    return position


def mse_by_hand(page):
    return equal(metrics.mean_squared_error(page.row(1), page.row(2)))


def sound_holdout(page):
    _, last, percent = page.given

    def test(text):
        train, validation = map(numbers, text.split(";"))
        whole = sorted(train + validation) == list(range(int(last) + 1))
        return whole and len(validation) == percent * (last + 1) / 100

    return test


def read_validation_curve(page):
    errors, degrees = page.curves[1]
    return equal(degrees[only(errors)])


def error_to_report(page):
    return equal(page.row(3)[only(page.row(2))])


def bias_and_variance_by_hand(page):
    *fits, truth = page.given
    return equal((np.mean(fits) - truth) ** 2, np.var(fits))


def parts_of_the_error(page):
    bias, variance, sigma = page.given
    return equal(bias**2 + variance + sigma**2)


def choose_the_remedy(page):
    train, validation, acceptable = page.given
    right = "Neither" if validation < acceptable else "High variance: (collect|raise)"
    return lambda text: re.match("High bias: (try|add)" if train > acceptable else right, text)


def read_learning_curves(page):
    (simple, sizes), (flexible, _) = page.curves
    return equal(sizes[flexible < simple][0])


def loocv_by_hand(page):
    return mean_model_error(np.array(page.given), model_selection.LeaveOneOut())


def left_out_neighbours(page):
    x, y = page.row(1)[:, None], page.row(2)
    return equal(*model_selection.cross_val_predict(KNeighborsRegressor(1), x, y, cv=4))


def highest_leverage(page):
    return equal(only(-abs(page.row(1) - page.row(1).mean())))


def shortcut_by_hand(page):
    y, fitted, leverage = page.given
    return equal(((y - fitted) / (1 - leverage)) ** 2)


def fold_sizes(page):
    n, k = map(int, page.given)
    return equal(*(len(fold) for _, fold in model_selection.KFold(k).split(range(n))))


def kfold_by_hand(page):
    return mean_model_error(page.row(1), model_selection.PredefinedSplit(page.row(0)))


def one_standard_error_rule(page):
    best = only(page.row(1))
    return equal(min(page.row(0)[page.row(1) <= page.row(1)[best] + page.row(2)[best]]))


def kfold_cost(page):
    models, k, n = page.given
    return equal(models * k, n - n / k, n)


def grid_cost(page):
    return equal(np.prod(page.given))


def coordinate_search_by_hand(page):
    errors, alpha = np.array([page.row(i) for i in range(1, 5)]), 0
    for _ in range(errors.size):
        degree = errors[alpha].argmin()
        alpha = errors[:, degree].argmin()
    return equal(errors[alpha, degree])


def log_uniform_share(page):
    low, high, cut = np.log(page.given)
    return f"About {round((cut - low) / (high - low), 9):.0%}"


def values_tried(page):
    names, budget = page.given
    return equal(budget ** (1 / names), budget)


def next_grid(page):
    best = only(page.row(1))
    return equal(*np.linspace(page.row(0)[max(best - 1, 0)], page.row(0)[min(best + 1, 4)], 5))


def leaf_mistakes(page):
    return equal(sum(sorted(page.given)[:2]))


def reduction_by_hand(page):
    safe, risky = page.row(1), page.row(2)
    return equal((min(sum(safe), sum(risky)) - np.minimum(safe, risky).sum()) / page.given[0])


def best_threshold(page):
    x, y = page.row(0), page.cells[1]
    cut = only([mistakes(y[:i]) + mistakes(y[i:]) for i in range(1, len(y))])
    return equal(x[cut : cut + 2].mean())


def which_rule_stops(page):
    max_depth, size, least, depth, rows, saved = page.given
    fired = {
        "depth": depth >= max_depth,
        "size": rows <= size,
        "error": 100 * saved <= round(100 * least) * rows,
    }
    fired["None"] = not any(fired.values())
    return lambda text: any(holds and rule in text for rule, holds in fired.items())


def depth_from_errors(page):
    return equal(page.row(0)[only(page.row(2))])


def choose_the_splitter(page):
    kind = "groups" if "each of" in page.text else "time" if "forecast" in page.text else "Strat"
    return lambda text: kind in text


def choose_the_metric(page):
    uses = {"order": "AUC", "probability": "Log loss", "as dear as": "Cost per row"}
    return next(metric for word, metric in uses.items() if word in page.text)


def fill_by_hand(page):
    return equal(*SimpleImputer().fit(page.cells[1][page.cells[0] == "training", None]).statistics_)


def nested_cost(page):
    outer, inner, candidates = page.given
    return equal(outer * inner * candidates + outer)


def forward_split_by_hand(page):
    _, last, size, start, _ = map(int, page.given)
    splits = model_selection.TimeSeriesSplit((last + 1) // size - 1).split(range(last + 1))
    return next(equal(train[0], train[-1]) for train, fold in splits if fold[0] == start)


def sound_group_fold(page):
    def test(text):
        held = np.isin(page.row(0), numbers(text))
        return set(page.cells[1][held]).isdisjoint(page.cells[1][~held])

    return test


def majority_baseline(page):
    known, test = (np.repeat([0, 1], [int(page.row(1)[i]), int(page.row(2)[i])]) for i in (0, 1))
    return equal(100 - 100 * DummyClassifier().fit(known, known).score(test, test))


def gap_or_leak(page):
    estimate, rows, error, spread = page.given
    assert abs(spread - np.sqrt(error * (100 - error) / rows)) < 0.06
    gap = abs(error - estimate) / spread
    assert not 1.5 < gap < 4
    return lambda text: ("leak" if gap > 3 else "Ordinary") in text


def what_to_commit(page):
    best = only(page.row(2))
    return f"{page.cells[0][best]}, {page.cells[2][best]}%"


def flaw_in_the_plan(page):
    [flaw] = re.findall("- (.*):.*(?:whole table|easiest)", page.text)
    return flaw


def precision_or_recall(page):
    rows = np.concatenate([page.row(1), page.row(2)]).astype(int)
    y, flagged = np.repeat([1, 1, 0, 0], rows), np.repeat([0, 1, 0, 1], rows)
    rates = {
        "recall": metrics.recall_score(y, flagged),
        "precision": metrics.precision_score(y, flagged),
        "false positive rate": flagged[y == 0].mean(),
    }
    return f"{rates[re.search('s ([a-z ]+)[?]', page.text.split('classifier')[1])[1]]:.0%}"


def flagging_nothing(page):
    y = np.arange(page.given[0]) < page.given[1]
    return equal(100 - 100 * metrics.balanced_accuracy_score(y, y & False))


def cheapest_threshold(page):
    return equal(page.row(0)[only(page.row(1) + page.given[0] * page.row(2))])


def auc_by_hand(page):
    return equal(8 * metrics.roc_auc_score(page.row(0), page.row(1)), 8)


def dearest_row(page):
    def test(text):
        y, p = numbers(text)
        return metrics.log_loss([y], [p], labels=[0, 1]) > 2  # the others are below 1.7

    return test


def paired_by_hand(page):
    return f"{page.row(1).mean() - page.row(2).mean():g}".replace("-", "−")


def correction_by_hand(page):
    _, repeats, k, spread = page.given

    def test(text):
        value = eval(text.replace("×", "*").replace("√", "np.sqrt"))
        return np.isclose(value, spread * np.sqrt((1 + repeats * k / (k - 1)) / (repeats * k)))

    return test


def read_an_interval(page):
    *_, low, high, margin = map(int, re.findall(r"-?\d+", page.text.replace("−", "-")))
    if low < 0 < high:
        word = "tie" if max(-low, high) < margin else "cannot settle"
    else:
        assert min(abs(low), abs(high)) > margin
        word = "A is" if high < 0 else "B is"
    return lambda text: word in text


def out_of_bag_by_hand(page):
    drawn = np.array(page.given, int)
    return mean_model_error(page.row(1), [(drawn, np.setdiff1d(range(5), drawn))])
