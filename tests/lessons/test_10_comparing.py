"""The lesson's claims: on the numbers that it shows, and on other seeds."""

import numpy as np
import pytest

import cvteach as cv
from cvteach.widgets.explorers.coverage import DIFFERENCE
from tests.lessons.running import run
from tests.widgets.driving import moved


def test_the_cells_show_what_the_text_says():
    names = run("10-comparing").names
    assert np.mean(names["estimates"]) == pytest.approx(np.mean(names["truths"]), rel=0.05)
    assert abs(np.corrcoef(names["estimates"], names["truths"])[0, 1]) < 0.15
    clear, doubtful = names["paired"].values()
    assert clear.std() < 0.7 * min(names["one"].std(), names["two"].std())
    assert clear.mean() < -2 * cv.corrected_standard_error(clear, 9, 1)
    assert doubtful.mean() < -2 * doubtful.std(ddof=1) / len(doubtful) ** 0.5
    assert doubtful.mean() > -cv.corrected_standard_error(doubtful, 9, 1)
    few, many = map(np.ptp, names["intervals"].values())
    assert 1.6 < few / many < 2.4
    assert 0.02 < many / 2 < 0.03
    assert names["by_year"] > 1.1 * names["mixed"]


@pytest.mark.parametrize("sample", range(4))
def test_the_claims_about_coverage(sample, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    explorer = cv.widgets.coverage()
    once = moved(explorer, sample=sample).result
    assert once.covered["plain"] < 0.87  # ten independent folds would give 0.92
    five = moved(explorer, repeats=5).result
    assert five.covered["plain"] < once.covered["plain"] - 0.2
    assert np.corrcoef(once.estimates, five.estimates)[0, 1] > 0.9
    assert moved(explorer, repeats=1, signal=0.8).result.covered["plain"] > 0.88
    weak = moved(explorer, repeats=5, signal=0.1, target=DIFFERENCE).result.called_different
    assert 0.4 < weak["plain"] < 0.6
    assert 0.05 < weak["corrected"] < 0.2
    assert moved(explorer, signal=0.8).result.called_different["corrected"] < 0.06


@pytest.mark.slow
def test_the_estimate_follows_the_procedure_and_out_of_bag_is_more_pessimistic():
    world, rng, cubic = cv.datasets.curve("smooth"), np.random.default_rng(7), cv.Polynomial(3)
    found = []
    for _ in range(300):
        rows = world.sample(60, seed=rng)
        bags = rng.integers(60, size=(8, 60))
        estimate = cv.cross_validate(cubic, rows.X, rows.y, cv.kfold(60, 10, seed=rng)).error
        truth = world.true_error(cubic.fit(rows.X, rows.y))
        found.append((estimate, truth, cv.out_of_bag_error(lambda: cubic, rows.X, rows.y, bags)))
    estimates, truths, out_of_bag = np.transpose(found)
    assert estimates.mean() == pytest.approx(truths.mean(), rel=0.05)
    assert abs(np.corrcoef(estimates, truths)[0, 1]) < 0.2
    assert out_of_bag.mean() > 1.04 * estimates.mean()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [5, 6])
def test_the_colleagues_hundred_repeats(seed):
    auto, folds = cv.datasets.auto(), cv.repeated_kfold(392, 10, 100, seed=seed)
    a, b = (cv.cross_validate(cv.Polynomial(d), auto["horsepower"], auto.y, folds) for d in (7, 2))
    differences = a.fold_errors - b.fold_errors
    assert np.mean(differences.reshape(100, 10).mean(axis=1) < 0) > 0.9
    assert differences.mean() < -4 * differences.std() / 1000**0.5
    low, high = cv.paired_difference(a, b).interval
    assert low < 0 < high


@pytest.mark.slow
def test_a_bootstrap_interval_keeps_its_promise():
    rng, truth = np.random.default_rng(0), 0.2
    ends = [
        cv.bootstrap_interval(lambda y, p: np.mean(y != p), wrong, np.zeros(250), 200, rng)
        for wrong in rng.random((200, 250)) < truth
    ]
    assert 0.9 < np.mean([low <= truth <= high for low, high in ends]) < 0.99
