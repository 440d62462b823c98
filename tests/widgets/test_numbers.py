"""The explorers of lessons 1 to 4 show the library's numbers, at both ends of their sliders."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import cvteach as cv
from cvteach import widgets
from cvteach.plots.words import figure
from cvteach.widgets.data import Data
from tests.widgets.driving import button, moved

AUTO = cv.datasets.auto()
X, Y = AUTO["horsepower"], AUTO.y
DEGREES = range(11)


def assert_says(explorer, *numbers):
    for number in numbers:
        assert figure(number) in explorer.sentence


def test_leave_one_out_on_auto_gives_the_published_errors():
    explorer = widgets.fold_stepper(X, Y, k="n")
    errors = [moved(explorer, level=degree).result.error for degree in range(1, 6)]
    assert_allclose(errors, [24.23151, 19.24821, 19.33498, 19.42443, 19.03321], atol=1e-5)
    assert "leave-one-out error, 19.0" in explorer.sentence


@pytest.mark.parametrize(("k", "fold", "degree"), [(2, 1, 0), (7, 3, 2), (391, 391, 10)])
def test_fold_stepper(k, fold, degree):
    explorer = moved(widgets.fold_stepper(X, Y), k=k, fold=fold, level=degree)
    button(explorer, "New shuffle").click()
    result = cv.cross_validate(cv.Polynomial(degree), X, Y, cv.kfold(392, k, seed=1))
    assert_allclose(explorer.result.fold_errors, result.fold_errors)
    assert_says(explorer, result.fold_errors[fold - 1], result.fold_errors[:fold].mean())
    assert_says(explorer, result.error, result.standard_error)


@pytest.mark.parametrize(("degree", "rows", "noise"), [(0, 20, 0.15), (10, 200, 0.8)])
def test_complexity(degree, rows, noise):
    explorer = moved(widgets.complexity(), level=degree, rows=rows, noise=noise)
    population, split = cv.datasets.curve(noise=noise), cv.holdout(rows)
    table = population.sample(200)
    x, y = table.X[:rows], table.y[:rows]
    curve = cv.validation_curve(cv.Polynomial, "degree", DEGREES, x, y, split)
    true_error = population.true_error(cv.Polynomial(degree).fit(x[split.train], y[split.train]))
    assert_allclose(explorer.result.errors, curve.errors)
    assert_says(explorer, curve.train_errors[degree], curve.errors[degree], true_error)


@pytest.mark.parametrize(("degree", "verdict"), [(1, "stiff"), (3, "right"), (9, "flexible")])
def test_complexity_reads_the_curve(degree, verdict):
    assert f" {verdict}:" in moved(widgets.complexity(), level=degree).sentence


@pytest.mark.parametrize(("draws", "fraction"), [(1, 0.1), (20, 0.9)])
def test_split_lottery(draws, fraction):
    explorer = moved(widgets.split_lottery(X, Y), draws=draws, fraction=fraction)
    splits = explorer.result.splits
    curves = [cv.validation_curve(cv.Polynomial, "degree", DEGREES, X, Y, s) for s in splits]
    assert [len(split.validation) for split in splits] == [round(392 * fraction)] * draws
    assert_allclose(explorer.result.curves, [curve.errors for curve in curves], 1e-6)
    assert explorer.result.chosen.tolist() == [curve.best_value for curve in curves]
    assert_says(explorer, min(curve.errors.min() for curve in curves))


def test_more_draws_keep_the_earlier_ones_and_resampling_changes_the_rows():
    explorer = widgets.split_lottery()
    resplit = explorer.result.curves
    resampled = moved(explorer, redraw="sample").result.curves
    assert_allclose(moved(explorer, draws=20).result.curves[:12], resampled, 1e-6)
    assert np.isclose(resplit, resampled).all(axis=1).tolist() == [True] + [False] * 11


@pytest.mark.parametrize(("degree", "rows", "noise"), [(0, 15, 0), (10, 120, 0.7)])
def test_bias_variance(degree, rows, noise):
    explorer = moved(widgets.bias_variance(), level=degree, rows=rows, noise=noise, shape="wiggly")
    population = cv.datasets.curve("wiggly", noise)
    result = cv.bias_variance(cv.Polynomial(degree), population, rows, repeats=100)
    assert explorer.result.error == pytest.approx(result.error)
    assert_says(explorer, result.bias_squared, result.variance, result.error)


@pytest.mark.parametrize("rows", [12, 77, 313])
@pytest.mark.parametrize(("model", "repeats"), [(None, 2), (cv.Neighbours, 1)])
def test_learning_curves(rows, model, repeats):
    explorer = moved(widgets.learning_curves(X, Y, model=model), rows=rows, acceptable=20)
    result, splits = explorer.result, cv.repeated_kfold(392, 5, repeats)
    for level, shown, regime in zip(
        (1, 5), (result.simple, result.flexible), result.diagnoses, strict=True
    ):
        curve = cv.learning_curve((model or cv.Polynomial)(level), shown.sizes, X, Y, splits)
        for name in ("errors", "train_errors", "standard_errors"):
            assert_allclose(getattr(shown, name), getattr(curve, name), 1e-6)
        at = shown.sizes.tolist().index(rows)
        assert regime.regime == cv.diagnose(curve.train_errors[at], curve.errors[at], 20).regime
        assert_says(explorer, curve.train_errors[at], curve.errors[at])


def test_the_flexible_model_loses_on_few_rows_and_wins_on_many():
    result = widgets.learning_curves().result
    assert result.flexible.errors[0] > result.simple.errors[0]
    assert result.flexible.errors[-1] < result.simple.errors[-1]


@pytest.mark.parametrize("k", [2, 40])
def test_estimate_quality(k):
    explorer = moved(widgets.estimate_quality(), k=k)
    result = cv.estimate_quality(cv.Polynomial(3), cv.datasets.curve(), 40, k)
    assert_allclose(explorer.result.estimates, result.estimates)
    assert_says(explorer, abs(result.bias), result.spread)
    table = cv.datasets.curve().sample(40, seed=2)
    splits = cv.kfold(40, k, seed=2)
    curve = cv.validation_curve(cv.Polynomial, "degree", DEGREES, table.X, table.y, splits)
    assert f"picks degrees {curve.best_value}," in explorer.sentence


def test_whether_leave_one_out_varies_more_depends_on_the_model():
    explorer = widgets.estimate_quality()
    ratios = [
        moved(explorer, study=study, k=40).result.spread / moved(explorer, k=5).result.spread
        for study in ("cubic", "vote")
    ]
    assert 0.7 < ratios[0] < 1
    assert ratios[1] > 1.5


def test_learning_curves_keep_a_new_samples_fits_while_the_goal_moves(monkeypatch):
    explorer = cv.widgets.learning_curves()
    explorer.controls["sample"].click()
    monkeypatch.setattr(Data, "errors", lambda *_: pytest.fail("the models were fitted again"))
    explorer.controls["acceptable"].value = 0.5
    assert explorer.result.diagnoses[0].acceptable == 0.5
