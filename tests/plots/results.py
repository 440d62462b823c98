"""One function for each kind of result that can be drawn, ordinary and extreme."""

from functools import partial

import numpy as np

import cvteach as cv

MONEY = r"$\oops$ to $5_{"  # not valid mathematics, so drawing it as such would raise
AUTO, LOANS, CREDIT = cv.datasets.auto(), cv.datasets.loans(), cv.datasets.credit().complete()
CARS = AUTO["horsepower"], AUTO.y, cv.kfold(392, 5)
FEW = cv.datasets.curve().sample(20)
SMALL = FEW.X, FEW.y, cv.kfold(20, 5)


def priced(**params):
    return cv.Polynomial(len(params[MONEY]) % 4)


def money_tree():
    X = [[MONEY, 1], ["$2", 1], ["$2", 2]]
    return cv.Tree(None, 1).fit(X, [MONEY, "$a$", MONEY], columns=[MONEY, "$"])


DESCENT = cv.Chain(scale=cv.Standardise(), model=cv.GradientDescent())
RATES = {"model__learning_rate": cv.LogUniform(1e-4, 10)}
PRICES = {MONEY: [MONEY, "$1 to $2", "cheap"]}

RESULTS = {
    "cv": lambda: cv.cross_validate(cv.Polynomial(2), *CARS),
    "cv of one split": lambda: cv.cross_validate(cv.Polynomial(2), *CARS[:2], cv.holdout(392)),
    "loocv": lambda: cv.loocv(cv.Polynomial(2), *CARS[:2]),
    "nested": lambda: cv.nested_cv(cv.Polynomial, {"degree": range(1, 8)}, *CARS, 3),
    "degrees": lambda: cv.validation_curve(cv.Polynomial, "degree", range(1, 11), *CARS),
    "exploding": lambda: cv.validation_curve(cv.Polynomial, "degree", range(16), *SMALL),
    "alphas": lambda: cv.validation_curve(cv.Ridge, "alpha", np.logspace(-3, 8, 200), *CARS),
    "no standard error": lambda: cv.validation_curve(
        cv.Polynomial,
        "degree",
        [1, 2],
        *CARS[:2],
        cv.holdout(392),
        loss=lambda y, p: max(abs(y - p)),
    ),
    "one value": lambda: cv.validation_curve(cv.Polynomial, "degree", [2], *CARS),
    "depth with None": lambda: cv.validation_curve(
        cv.Tree(min_node_size=1),
        "max_depth",
        [0, 1, 2, None],
        LOANS.X,
        LOANS.y,
        cv.kfold(40, 5),
        loss=cv.misclassification,
    ),
    "learning": lambda: cv.learning_curve(cv.Polynomial(5), [6, 12, 25, 50, 100, 300], *CARS),
    "search with failures": lambda: cv.random_search(DESCENT, RATES, *CARS, budget=25),
    "halving": lambda: cv.successive_halving(DESCENT, RATES, *CARS, budget=25),
    "bias and variance": lambda: cv.bias_variance(cv.Polynomial(2), cv.datasets.curve(), 30),
    "wild fits": lambda: cv.bias_variance(cv.Polynomial(12), cv.datasets.curve(), 15, repeats=20),
    "quality": lambda: cv.estimate_quality(
        cv.Polynomial(3), cv.datasets.curve(), 40, 5, repeats=50
    ),
    "high variance": partial(cv.diagnose, 0.02, 0.3, 0.1),
    "no error": partial(cv.diagnose, 0, 0, 0),
    "holdout": partial(cv.holdout, 20),
    "three parts": partial(cv.train_validation_test, 30),
    "forward": partial(cv.forward_splits, 100, 5, gap=3),
    "leave one out": partial(cv.leave_one_out, 50_000),
    "wrong splits": lambda: [([0, 1, 2], [2, 3]), ([], [0, 6])],
    "money curve": lambda: cv.validation_curve(priced, MONEY, PRICES[MONEY], *CARS),
    "money search": lambda: cv.grid_search(priced, PRICES, *CARS),
    "money nested": lambda: cv.nested_cv(priced, PRICES, *CARS, 2),
    "money tree": money_tree,
    "loans tree": lambda: cv.Tree(5, 10, 0.01).fit(LOANS.X, LOANS.y, LOANS.columns),
    "japanese tree": lambda: cv.Tree(None, 1).fit(
        [[20, "東京"], [30, "東京"], [20, "서울"]], ["安全", "危険", "危険"], ["年齢", "都市"]
    ),
    "stump": lambda: cv.Tree(0).fit(LOANS.X, LOANS.y),
    "credit tree": lambda: cv.Tree(criterion="gini").fit(CREDIT.X, CREDIT.y, CREDIT.columns),
    "deep tree": lambda: cv.Tree(None, 1).fit(range(1100), np.arange(1100) % 2),
    "wide tree": lambda: cv.Tree().fit([*AUTO["name"]] * 2, [*AUTO["origin"]] * 2, ["name"]),
}
