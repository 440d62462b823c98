import numpy as np
import pytest

import cvteach as cv
from tests.lessons.running import run


def test_the_claims_about_the_estimate():
    cubic, vote = (run("04-kfold").names[name] for name in ("cubic", "vote"))
    assert cubic[2].bias > 2 * abs(cubic[5].bias)
    assert cubic[2].correlation < cubic[5].correlation < cubic[40].correlation
    assert cubic[40].spread < cubic[5].spread
    assert vote[40].spread > 1.3 * vote[5].spread


@pytest.mark.parametrize("seed", [1, 2])
def test_the_claims_about_the_estimate_hold_on_other_samples(seed):
    names = run("04-kfold").names
    two, five, loo = (
        cv.estimate_quality(cv.Polynomial(3), names["smooth"], 40, k, seed=seed) for k in (2, 5, 40)
    )
    assert two.bias > 2 * abs(five.bias)
    assert loo.spread < five.spread
    five, loo = (
        cv.estimate_quality(cv.Majority(), names["coins"], 40, k, repeats=60, seed=seed)
        for k in (5, 40)
    )
    assert loo.spread > 1.2 * five.spread


def test_other_samples_of_cars_do_reverse_the_lead_of_degree_7():
    gains = run("04-kfold").names["gains"]
    resampled = np.random.default_rng(0).choice(gains, (500, len(gains)))
    assert 0.15 < np.mean(resampled.mean(axis=1) < 0) < 0.4


def test_the_claims_about_the_cars():
    names = run("04-kfold").names
    assert names["degrees"][names["errors"].argmin()] == 7
    assert names["chosen"] == 2
    assert np.ptp(names["errors"][1:]) < names["standard_errors"][1:].min() / 2
    assert names["wins"] > 0.9
    assert 0 < names["gain"] < names["gain_se"]
    assert {curve.simplest_value for curve in names["curves"]} == {2}


def test_the_five_folds_disagree_by_more_than_a_tenth():
    errors = cv.widgets.fold_stepper().result.fold_errors
    assert errors.max() > 1.5 * errors.min()


def test_the_explorer_shows_two_folds_reporting_too_much():
    explorer = cv.widgets.estimate_quality()
    explorer.controls["k"].value = 2
    assert "too high" in explorer.sentence
