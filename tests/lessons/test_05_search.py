import numpy as np
import pytest

import cvteach as cv
from tests.lessons.running import run, solutions


@pytest.fixture
def names():
    return run("05-search").names


def test_the_search_by_hand_goes_from_high_bias_to_ok():
    lines = [line for line in run("05-search").printed.splitlines() if ": training" in line]
    assert [line.rsplit(", ", 1)[1] for line in lines] == ["high bias", "high bias", "ok"]


def test_the_faulty_search_pasted_unchanged_is_told_why():
    verdict = cv.assess("fair_search", solutions("05-search")["unfair_search"])
    assert verdict.mistake == "new-folds-each-candidate"


def test_different_folds_can_outweigh_a_real_difference(names):
    assert names["same_folds"] == 1
    assert names["own_folds"] < 0.8


def test_the_rate_that_suits_degree_1_makes_degree_3_diverge(names):
    params = {"degree": 3, "alpha": 0.1, "rate": names["best_rates"][1]}
    assert names["evaluate"](params) == np.inf


def test_the_grid_search_agrees_with_the_library(names):
    search = cv.grid_search(*(names[name] for name in ("make_model", "grid", "X", "y", "folds")))
    assert names["by_grid"] == (search.best_params, pytest.approx(search.best_error))
    assert len(search.trials) == 24


def test_coordinate_descent_finds_the_best_car_model_but_can_stick(names):
    assert names["by_descent"] == names["by_grid"]
    assert names["stuck"][1] == 2


def test_the_rate_decides_nearly_everything(names):
    errors = np.log([error for _, error in names["finished"]])

    def correlation(name):
        return abs(np.corrcoef(np.log([p[name] for p, _ in names["finished"]]), errors)[0, 1])

    assert correlation("rate") > 0.85
    assert max(correlation("alpha"), correlation("degree")) < 0.3


def test_zooming_matches_an_even_grid_of_rates_for_about_half_the_cost(names):
    assert names["by_zoom"] == names["by_even_grid"]
    lines = [line for line in run("05-search").printed.splitlines() if "alpha 1, rate" in line]
    assert [int(line.split()[-3]) for line in lines] == [9, 17]


@pytest.mark.parametrize("seed", [1, 2])
def test_the_searches_tell_the_same_story_on_other_folds(names, seed, monkeypatch):
    monkeypatch.setitem(names, "folds", cv.kfold(len(names["y"]), 5, seed=seed))
    evaluate, grid = names["evaluate"], names["grid"]
    start = {"degree": 1, "alpha": 10, "rate": 0.1}
    assert names["coordinate_search"](evaluate, grid, start) == names["grid_search"](evaluate, grid)

    def by_rate(params):
        return evaluate(names["with_exponent"](params))

    zoomed = names["coarse_to_fine"](by_rate, {"exponent": (-4, 0)}, 5, 3)
    assert zoomed == names["grid_search"](by_rate, names["even"])


@pytest.mark.parametrize(("best", "next_range"), [(2, (0, 4)), (8, (6, 8))])
def test_the_worked_example_of_zooming(names, best, next_range):
    tried = []

    def evaluate(params):
        tried.append(params["x"])
        return abs(params["x"] - best)

    names["coarse_to_fine"](evaluate, {"x": (0, 8)}, 5, 2)
    assert tried == [0, 2, 4, 6, 8, *np.linspace(*next_range, 5)]


def test_a_wrong_distribution_is_drawn():
    verdict = cv.assess("sample_log_uniform", lambda low, high, n, rng: rng.uniform(low, high, n))
    assert verdict.picture().startswith(b"\x89PNG")


def test_chance_beats_the_grid_in_most_races():
    race, wins = cv.widgets.search_race(), 0
    for _ in range(7):
        searches = race.result.searches
        wins += searches["random"].best_error < searches["grid"].best_error
        race.controls["sample"].click()
    assert wins >= 5
