"""The winner's curse explorer gives what the library's search and nested CV give."""

import numpy as np
import pytest

import cvteach as cv
from cvteach.widgets import winners_curse
from cvteach.widgets.contest import OneColumn, true_errors
from tests.widgets.driving import moved

LOSS = {"loss": cv.misclassification}


def nested(make_model, candidates, X, y, outer, make_inner):
    grid, inner = {"column": candidates}, lambda train: make_inner(len(train))
    return cv.nested_cv(make_model, grid, X, y, outer, inner, **LOSS).error


def winners_score(make_model, candidates, X, y, outer, make_inner):
    return cv.grid_search(make_model, {"column": candidates}, X, y, outer, **LOSS).best_error


def assert_matches_the_library(explorer):
    curse = explorer.result
    arguments = {"column": range(len(curse.errors))}, curse.X, curse.y, cv.kfold(len(curse.y), 5)
    search = cv.grid_search(OneColumn(), *arguments, **LOSS)
    assert curse.errors == pytest.approx([trial.error for trial in search.trials])
    assert {"column": curse.winner} == search.best_params
    assert curse.nested_error == pytest.approx(
        cv.nested_cv(OneColumn(), *arguments, 5, **LOSS).error
    )
    assert f"scores {search.best_error:.1%}" in explorer.sentence


@pytest.mark.parametrize(
    "settings",
    [{}, {"candidates": 1, "rows": 20}, {"candidates": 9, "rows": 97, "signal": 0.731}],
)
def test_the_numbers_are_the_librarys(settings):
    assert_matches_the_library(moved(winners_curse(), **settings))


def test_on_noise_the_winner_flatters_and_nested_cv_does_not():
    explorer = winners_curse()
    curses = [moved(explorer, sample=sample).result for sample in range(20)]
    assert {curse.true_error for curse in curses} == {0.5}
    assert np.mean([curse.best_error for curse in curses]) < 0.4
    assert np.mean([curse.nested_error for curse in curses]) == pytest.approx(0.5, abs=0.05)


def test_true_errors_are_those_on_many_new_rows():
    rng, y, shifts = np.random.default_rng(0), np.arange(100_000) % 2, np.array([0.05, 0.4, 1])
    X = rng.normal(size=(len(y), 3)) + np.outer(2 * y - 1, shifts)
    measured = [np.mean(OneColumn(j).fit(X[:10], y[:10]).predict(X) != y) for j in range(3)]
    assert true_errors(X[:10], y[:10], shifts) == pytest.approx(measured, abs=0.006)


def test_the_learners_function_may_break_ties_its_own_way_but_not_report_the_winners_score():
    def last_of_equals(make_model, candidates, *rest):
        return nested(make_model, candidates[::-1], *rest)

    assert "as the reference does" in winners_curse(nested_cv_error=nested).sentence
    assert "the winner's own score" in winners_curse(nested_cv_error=winners_score).sentence
    explorer = moved(winners_curse(nested_cv_error=last_of_equals), candidates=15, rows=20)
    sentences = [moved(explorer, sample=sample).sentence for sample in range(4)]
    assert any("Candidates tie here" in sentence for sentence in sentences)
    assert not any("cv.check" in sentence for sentence in sentences)


def test_own_rows_with_a_class_so_rare_that_some_folds_lack_it():
    X = np.random.default_rng(0).normal(size=(31, 6))
    explorer = winners_curse(X, ["rare", *["b", "c"] * 15])
    assert explorer.result.true_error is None
    assert_matches_the_library(explorer)


def test_own_model_and_grid_on_text_columns():
    loans, grid = cv.datasets.loans(), {"max_depth": [0, 1, 2], "min_node_size": [1, 10]}
    explorer = winners_curse(loans.X, loans.y, model=cv.Tree(), grid=grid)
    curse = moved(explorer, rows=37).result
    arguments = cv.Tree(), grid, curse.X, curse.y, cv.kfold(37, 5)
    search = cv.grid_search(*arguments, **LOSS)
    assert curse.errors == pytest.approx([trial.error for trial in search.trials])
    assert curse.nested_error == pytest.approx(cv.nested_cv(*arguments, 5, **LOSS).error)
    assert f"The winner is max_depth={search.best_params['max_depth']}," in explorer.sentence
    with pytest.raises(TypeError, match="grid is missing"):
        winners_curse(loans.X, loans.y, model=cv.Tree())
    with pytest.raises(ValueError, match="101 points; list at most 100"):
        winners_curse(loans.X, loans.y, model=cv.Tree(), grid={"max_depth": range(101)})
