"""Models and steps against scikit-learn, and against exact arithmetic where that is not enough."""

from decimal import Decimal, localcontext

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import feature_selection, linear_model, neighbors, preprocessing
from sklearn.pipeline import make_pipeline

import cvteach.core as cv
from cvteach import datasets
from tests.core.cases import table


def exact_loocv(X, y, alpha=0):
    """Each row's held-out residual, by the normal equations in 200-digit arithmetic."""
    with localcontext(prec=200):
        design = np.array([[Decimal(1), *map(Decimal, row)] for row in X])
        target, width = np.array([Decimal(value) for value in y]), design.shape[1]
        system = np.hstack([design.T @ design, np.eye(width, dtype=int).astype(object)])
        system[range(1, width), range(1, width)] += Decimal(alpha)
        for i in range(width):
            pivot = system[i] / system[i, i]
            system -= np.outer(system[:, i], pivot)
            system[i] = pivot
        spread = design @ system[:, width:]
        residuals = target - spread @ (target @ design)
        return (residuals / (1 - (spread * design).sum(axis=1))).astype(float)


def exact_powers(x, degree):
    with localcontext(prec=200):
        return [[Decimal(value) ** power for power in range(1, degree + 1)] for value in x]


def test_the_published_loocv_errors_on_auto():
    auto = datasets.auto()
    x, y = auto["horsepower"], auto["mpg"]
    curve = cv.validation_curve(cv.Polynomial, "degree", range(1, 11), x, y, cv.leave_one_out(392))
    assert_allclose(curve.errors[:5], [24.23151, 19.24821, 19.33498, 19.42443, 19.03321], atol=5e-6)
    assert (curve.best_value, curve.simplest_value) == (7, 2)


@pytest.mark.parametrize("column", ["horsepower", "weight", "displacement", "years", "skewed"])
def test_loocv_keeps_six_digits_at_degree_15_on_a_raw_column(column):
    auto, rng = datasets.auto(), np.random.default_rng(0)
    made = {"years": 2000 + rng.random(392), "skewed": rng.lognormal(10, 1, 392)}
    x, y = (made[column] if column in made else auto[column]).astype(float), auto["mpg"]
    expected = exact_loocv(exact_powers(x, 15), y) ** 2
    assert_allclose(cv.loocv(cv.Polynomial(15), x, y).fold_errors, expected, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("alpha", [1e-6, 1, 1e6])
@pytest.mark.parametrize("scales", [[1, 1, 1], [1e-3, 1e4, 1], [1e-6, 1, 1e9], [1e12, 1e-9, 1]])
def test_ridge_is_exact_whatever_the_units(alpha, scales):
    X, y = table("several columns")
    X = (X + X[:, :1] + 1e5) * scales
    found = y - cv.loocv(cv.Ridge(alpha), X, y).predictions
    assert_allclose(found, exact_loocv(X, y, alpha), atol=1e-7)


@pytest.mark.parametrize(
    "name",
    ["several columns", "repeated column", "constant column", "one-hot", "leverage one", "wide"],
)
def test_linear_models_predict_as_scikit_learns_do(name):
    X, y = table(name)
    new = np.random.default_rng(1).normal(size=X.shape)
    for ours, theirs in [
        (cv.Polynomial(1), linear_model.LinearRegression()),
        (cv.Ridge(0.3), linear_model.Ridge(0.3)),
    ]:
        assert_allclose(ours.fit(X, y).predict(new), theirs.fit(X, y).predict(new), rtol=1e-9)
    assert_allclose([*ours.coef_, ours.intercept_], [*theirs.coef_, theirs.intercept_], atol=1e-8)


def test_a_column_repeated_in_other_units_changes_no_prediction():
    X, y = table("several columns")
    X = X * [1e7, 1, 1e-4] + [1e9, 0, 0]
    repeated = np.column_stack([X, X[:, 0] / 86_400, X[:, 1] * 1.8 + 32])
    expected = cv.Polynomial(1).fit(X, y).predict(X)
    assert_allclose(cv.Polynomial(1).fit(repeated, y).predict(repeated), expected, atol=1e-7)


def test_a_polynomial_in_several_columns_has_the_cross_terms():
    X, y = table("several columns")
    theirs = make_pipeline(preprocessing.PolynomialFeatures(3), linear_model.LinearRegression())
    assert_allclose(cv.Polynomial(3).fit(X, y).predict(X + 1), theirs.fit(X, y).predict(X + 1))


def test_too_high_a_degree_gives_the_lowest_polynomial_through_the_points():
    assert_allclose(cv.Polynomial(9).fit([0, 1, 2, 2], [0, 1, 3, 5]).predict([3]), [9])


@pytest.mark.parametrize("k", [1, 4, 7])
def test_neighbours_predict_as_scikit_learns_do(k):
    X, y = table("several columns", n=300)
    labels = np.array(["c", "a", "b"])[np.digitize(y, [99.5, 100.5])]
    theirs = neighbors.KNeighborsRegressor(k).fit(X, y)
    assert_allclose(cv.Neighbours(k).fit(X, y).predict(X + 0.3), theirs.predict(X + 0.3))
    ours, theirs = (m(k).fit(X, labels) for m in (cv.NeighbourVote, neighbors.KNeighborsClassifier))
    assert_array_equal(ours.predict(X + 0.3), theirs.predict(X + 0.3))
    assert_allclose(ours.predict_proba(X + 0.3), theirs.predict_proba(X + 0.3))


def test_ties_go_to_the_earlier_row_and_the_first_label():
    assert cv.Neighbours(1).fit([1, -1], [10, 20]).predict([0]) == 10
    assert cv.Majority().fit([0, 0], ["b", "a"]).predict([0]) == "a"


def test_gradient_descent_converges_to_the_exact_fits():
    X, y = table("several columns")
    ours = cv.GradientDescent(0.3, 500, alpha=2).fit(X, y)
    assert_allclose(ours.predict(X), linear_model.Ridge(2).fit(X, y).predict(X))
    ours = cv.Logistic(1, 1000, alpha=2).fit(X, y > 100)
    theirs = linear_model.LogisticRegression(C=1 / 2, tol=1e-10).fit(X, y > 100)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("rate", [1.5, 1e6])
def test_divergence_is_an_error_whether_or_not_it_overflows(rate):
    with pytest.raises(ValueError, match=r"diverged with learning_rate=.*lower"):
        cv.GradientDescent(2 * rate).fit(*table("several columns"))


@pytest.mark.parametrize(
    ("ours", "theirs", "classes"),
    [
        (cv.Standardise(), preprocessing.StandardScaler(), False),
        (cv.Powers(3), preprocessing.PolynomialFeatures(3, include_bias=False), False),
        (
            cv.SelectBest(3),
            feature_selection.SelectKBest(feature_selection.f_regression, k=3),
            False,
        ),
        (cv.SelectBest(3), feature_selection.SelectKBest(feature_selection.f_classif, k=3), True),
    ],
)
def test_steps_transform_as_scikit_learns_do(ours, theirs, classes):
    X, y = table("wide")
    X, y = X[:, :12], np.digitize(y, [99.5, 100.5]).astype(str) if classes else y
    assert_allclose(ours.fit(X, y).transform(X + 1), theirs.fit(X, y).transform(X + 1))


def test_standardising_does_not_blow_up_a_constant_column():
    assert_allclose(cv.Standardise().fit(np.full(49, 0.1)).transform([0.1, 1.1]), [[0], [1]])


@pytest.mark.parametrize("text", [object, "string", "category"])
@pytest.mark.parametrize("number", [float, "Int64", "Float64", object])
def test_every_kind_of_pandas_column_is_imputed_and_encoded(text, number):
    frame = pd.DataFrame(
        {
            "word": pd.Series(["b", "a", "b", None], dtype=text),
            "count": pd.Series([1, None, 2, 6], dtype=number),
            "code": pd.Series([7, 9, None, 9], dtype="category"),
            "flag": pd.Series([True, False, None, False], dtype="boolean"),
        }
    ).set_axis([9, 4, 4, 1])
    fill = cv.Impute().fit(frame)
    encode = cv.OneHot().fit(fill.transform(frame))
    expected = [[0, 1, 1, 1, 0, 1], [1, 0, 3, 0, 1, 0], [0, 1, 2, 0, 1, 1 / 3], [0, 1, 6, 0, 1, 0]]
    for row in range(4):  # alone, a missing cell no longer shows what kind of column it is in
        assert_allclose(encode.transform(fill.transform(frame.iloc[[row]])), [expected[row]])


def test_a_chain_fits_copies_and_works_inside_another():
    X, y = table("several columns")
    ridge = cv.Ridge()
    inner = cv.Chain(scale=cv.Standardise(), skipped=None, model=ridge)
    chain = cv.Chain(powers=cv.Powers(2), rest=inner).fit(X, y)
    theirs = make_pipeline(
        preprocessing.PolynomialFeatures(2), preprocessing.StandardScaler(), linear_model.Ridge()
    )
    assert_allclose(chain.predict(X), theirs.fit(X, y).predict(X))
    assert chain.get_params()["rest__model__alpha"] == 1
    assert not hasattr(ridge, "coef_")


def test_scikit_learn_drops_rank_on_raw_powers_where_polynomial_does_not():
    auto = datasets.auto()
    powers = auto["horsepower"][:, None] ** np.arange(1.0, 4)
    peer = linear_model.LinearRegression()
    if peer.fit(powers, auto.y).rank_ == 3:
        pytest.skip("This version of scikit-learn keeps the rank.")
    assert cv.loocv(peer, powers, auto.y).error == pytest.approx(20.335, abs=5e-4)
    assert cv.loocv(cv.Polynomial(1), powers, auto.y).error == pytest.approx(19.33498, abs=5e-6)


@pytest.mark.parametrize("alpha", [1e-7, 1, 1e9])
@pytest.mark.parametrize("units", [(-2, 3), (-5, 9)])
def test_ridge_loocv_is_exact_whatever_the_units(alpha, units):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 7)) + rng.normal(size=(40, 1))
    X, y = (X + 3) * rng.permutation(np.logspace(*units, 7)), X.sum(axis=1) + rng.normal(size=40)
    alphas = [alpha, 1e12, 0, alpha * 9e6, alpha * 1e3]
    search = cv.grid_search(cv.Ridge, {"alpha": alphas}, X, y, cv.leave_one_out(40))
    for trial in search.trials:
        exact = exact_loocv(X, y, trial.params["alpha"])
        assert_allclose(np.sqrt(trial.fold_errors), np.abs(exact), rtol=1e-7, atol=1e-7)
