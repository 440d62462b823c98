"""The batched fits give the plain loops' numbers."""

import numpy as np
import pytest

import cvteach as cv
from cvteach.core.fast.samples import estimates_at_once, predictions_at_once
from cvteach.core.simulation import draw_samples
from cvteach.core.splits import Folds
from cvteach.core.validation import cross_validate_each


class PlainPolynomial(cv.Polynomial):
    """A subclass has no shortcut."""


class PlainMajority(cv.Majority):
    pass


DEGREES = range(11)
RNG = np.random.default_rng(0)
COLUMNS = {
    "even": RNG.random(60),
    "far from zero": 1e9 + RNG.random(60),
    "tiny": 1e-9 * RNG.random(60),
    "skewed": RNG.lognormal(size=60),
    "four values": RNG.integers(4, size=60).astype(float),
    "constant": np.ones(60),
}


@pytest.mark.parametrize("column", COLUMNS)
def test_errors_at_every_degree(column):
    x, y = COLUMNS[column], 1000 + np.random.default_rng(1).normal(size=60)
    few, twice = (np.arange(4), np.arange(4, 60)), (np.arange(70) % 50, np.arange(40, 60))
    splits = Folds.of(60, [*cv.kfold(60, 3), cv.Split(*few), cv.Split(*twice)])
    results = cross_validate_each([*map(cv.Polynomial, DEGREES)], x, y, splits)
    for degree, ours in enumerate(results):
        plain = cv.cross_validate(PlainPolynomial(degree), x, y, splits)
        np.testing.assert_allclose(ours.fold_train_errors, plain.fold_train_errors, 1e-5, atol=1e-9)
        np.testing.assert_allclose(ours.fold_errors, plain.fold_errors, 1e-5)


@pytest.mark.parametrize(("n", "degree"), [(15, 10), (4, 7), (40, 0), (120, 4)])
def test_bias_and_variance(n, degree):
    population = cv.datasets.curve("wiggly")
    samples = draw_samples(population, n, 2, 0)
    assert predictions_at_once([cv.Polynomial(degree)], samples, population.grid()) is not None
    ours, plain = (
        cv.bias_variance(kind(degree), population, n, repeats=20)
        for kind in (cv.Polynomial, PlainPolynomial)
    )
    for name in ("bias_squared", "variance", "predictions"):
        np.testing.assert_allclose(getattr(ours, name), getattr(plain, name), 1e-5, atol=1e-6)


@pytest.mark.parametrize("k", [2, 7, 30])
@pytest.mark.parametrize(
    ("model", "plain", "population"),
    [
        (cv.Polynomial(3), PlainPolynomial(3), cv.datasets.curve()),
        (cv.Majority(), PlainMajority(), cv.datasets.noise(1)),
    ],
)
def test_the_quality_of_an_estimate(model, plain, population, k):
    samples = draw_samples(population, 30, 10, 0)
    assert estimates_at_once(model, samples, cv.kfold(30, k, shuffle=False), samples[0][0], None)
    ours, theirs = (cv.estimate_quality(m, population, 30, k, repeats=10) for m in (model, plain))
    for name in ("estimates", "correlation"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), 1e-7, atol=1e-12)


def test_folds_too_small_for_the_degree_are_left_to_the_loop():
    samples = draw_samples(cv.datasets.curve(), 12, 5, 0)
    assert (
        estimates_at_once(cv.Polynomial(8), samples, cv.kfold(12, 2), samples[0][0], None) is None
    )
