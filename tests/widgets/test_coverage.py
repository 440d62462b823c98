"""The coverage explorer's numbers, against the library's, and its words."""

import numpy as np
import pytest

import cvteach as cv
from cvteach.widgets.contest import OneColumn, true_errors
from cvteach.widgets.explorers.coverage import DIFFERENCE, average_error
from tests.widgets.driving import moved, opened

YOURS = {
    name: getattr(cv.reference, name) for name in ("fold_differences", "corrected_standard_error")
}


@pytest.mark.parametrize(("signal", "rows"), [(0.1, 60), (0.3, 21), (1, 120)])
def test_the_truth_is_the_mean_true_error_over_samples(signal, rows):
    y = np.arange(rows) % 2
    X = np.random.default_rng(0).normal(signal * (2 * y[:, None] - 1), size=(rows, 8000))
    assert average_error(signal, rows) == pytest.approx(true_errors(X, y, signal).mean(), abs=3e-3)


def test_an_interval_is_the_librarys_paired_difference():
    given = []
    explorer = opened("coverage", fold_differences=lambda *args: given.append(args))
    result = moved(explorer, target=DIFFERENCE, repeats=3, lead=0.4).result
    found = cv.paired_difference(*(cv.cross_validate(OneColumn(j), *given[-1][2:]) for j in (0, 1)))
    assert result.estimates[0] == pytest.approx(found.difference)
    assert result.standard_errors["corrected"][0] == pytest.approx(found.standard_error)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"rows": 23, "signal": 0, "repeats": 2},
        {"rows": 20, "signal": 1, "lead": 1, "repeats": 5},
    ],
)
def test_the_caption_counts_the_intervals_and_right_answers_match(settings):
    explorer = moved(opened("coverage", **YOURS), target=DIFFERENCE, **settings)
    result, sentence = explorer.result, explorer.sentence
    for method, errors in result.standard_errors.items():
        covered = np.mean(np.abs(result.estimates - result.truth) <= 2 * errors)
        assert result.covered[method] == covered
        apart = np.mean(np.abs(result.estimates) > 2 * errors + 1e-9)
        assert result.called_different[method] == pytest.approx(apart)
        assert f" {covered:.0%}" in sentence
    assert ("equally good" in sentence) == (result.truth == 0) != ("truly better" in sentence)
    assert sentence.count("matches the reference") == 2


def test_wrong_answers_are_pointed_out():
    sentence = opened(
        "coverage",
        fold_differences=lambda *args: np.abs(cv.reference.fold_differences(*args)) + 1,
        corrected_standard_error=lambda d, *sizes: d.std() / len(d) ** 0.5,
    ).sentence
    assert all(f'cv.check("{name}", {name})' in sentence for name in YOURS)
