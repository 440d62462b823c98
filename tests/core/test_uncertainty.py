"""Standard errors, the simplest value, and the difference between two models."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.datasets import make_moons
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.svm import SVC

import cvteach as cv
from tests.core.cases import N, table

X, y = table("several columns")
FOLDS = cv.kfold(N, 5)


@pytest.mark.parametrize("given_as", [lambda folds: folds, list])
def test_repeats_do_not_shrink_the_standard_error(given_as):
    once = cv.cross_validate(cv.Ridge(), X, y, FOLDS).standard_error
    assert cv.cross_validate(cv.Ridge(), X, y, [*FOLDS] * 9).standard_error == pytest.approx(once)
    auto = cv.datasets.auto()
    for repeats in 1, 30, 100:
        arguments = auto["horsepower"], auto.y, given_as(cv.repeated_kfold(392, 10, repeats))
        curve = cv.validation_curve(cv.Polynomial, "degree", range(1, 11), *arguments)
        assert curve.simplest_value == 2


def test_an_unknown_standard_error_is_not_zero():
    arguments = cv.Ridge, "alpha", [1, 9], X, y, cv.holdout(N)
    curve = cv.validation_curve(*arguments, loss=lambda y, p: np.abs(y - p).max())
    assert np.isnan(curve.standard_errors).all()
    assert "simplest_value=unknown" in repr(curve)
    with pytest.raises(ValueError, match="unknown; use several folds"):
        _ = curve.simplest_value


def test_a_learning_curve_on_one_split_takes_its_standard_error_from_the_rows():
    arguments = X, y, cv.holdout(N)
    whole = cv.cross_validate(cv.Ridge(), *arguments).standard_error
    assert_allclose(cv.learning_curve(cv.Ridge(), [N // 2], *arguments).standard_errors, [whole])


@pytest.mark.parametrize(
    ("model", "name", "simplest_first", "target"),
    [
        (cv.Ridge, "alpha", [1e4, 100, 10, 1, 0.1, 0], y),
        (cv.Polynomial, "degree", [0, 1, 2, 3], y),
        (cv.NeighbourVote, "k", [35, 15, 9, 5, 3, 1], y > 100),
        (cv.Tree, "max_depth", [0, 1, 2, 9, None], X[:, 0] > 0),
    ],
)
def test_the_simplest_value_does_not_depend_on_the_order(model, name, simplest_first, target):
    curve = cv.validation_curve(model, name, simplest_first, X, target, FOLDS)
    expected = simplest_first[cv.one_standard_error(curve.errors, curve.standard_errors)]
    for values in simplest_first[::-1], simplest_first[1::2] + simplest_first[::2]:
        assert cv.validation_curve(model, name, values, X, target, FOLDS).simplest_value == expected


def test_the_paired_difference_of_scikit_learns_worked_example():
    """Its page "Statistical comparison of models using grid search" finds t = 0.750."""
    X, y = make_moons(noise=0.352, random_state=1, n_samples=100)
    folds = list(RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0).split(X, y))
    a, b = (
        cv.cross_validate(SVC(kernel=kernel, random_state=0), X, y, folds, loss=cv.auc_error)
        for kernel in ("linear", "rbf")
    )
    found = cv.paired_difference(a, b)
    assert found.difference / found.standard_error == pytest.approx(0.750, abs=5e-4)
    assert_allclose(found.interval, [-0.016445, 0.036445], atol=1e-6)  # its 95% interval


@pytest.mark.parametrize("k", [2, 3, 10, N])
def test_the_interval_is_students(k):
    found = cv.paired_difference(
        *(cv.cross_validate(cv.Ridge(a), X, y, cv.kfold(N, k)) for a in (1, 50))
    )
    expected = stats.t.interval(0.95, k - 1, found.difference, found.standard_error)
    assert_allclose(found.interval, expected, atol=1e-5)


def test_on_one_split_the_rows_are_paired():
    a, b = (cv.cross_validate(cv.Ridge(alpha), X, y, cv.holdout(N)) for alpha in (1, 50))
    test = stats.ttest_rel(*((r.predictions - y[r.rows]) ** 2 for r in (a, b)))
    assert_allclose(cv.paired_difference(a, b).interval, test.confidence_interval(), atol=1e-5)
