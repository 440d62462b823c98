"""The search race's numbers are the library's, and nothing is given away early."""

import numpy as np
import pandas as pd
import pytest

import cvteach as cv
from cvteach.checks.engine.catalogue import find
from cvteach.plots.words import figure
from cvteach.widgets import search_race
from tests.widgets.driving import button, learner_arguments, moved, panels, pixels

REFERENCES = {name: find(name).reference for name in learner_arguments("search_race")}


def try_point(explorer, rate, alpha):
    button(moved(explorer, learning_rate=rate, alpha=alpha), "Try this point").click()


def assert_matches_the_library(race, points, errors):
    surface = race.surface
    for (rate, alpha), error in zip(points, errors, strict=True):
        model = cv.Chain(**surface.steps, model=cv.GradientDescent(rate, 100, alpha))
        if np.isinf(error):
            with pytest.raises(ValueError, match="diverged"):
                surface.data.validate(model, surface.splits)
        else:
            assert error == pytest.approx(surface.data.validate(model, surface.splits).error)


def test_tries_by_hand_and_by_machine_have_the_librarys_errors():
    explorer = search_race()
    for point in [(0.001, 0.001), (1, 1000), (0.0731, 3.3)]:
        try_point(explorer, *point)
    race = explorer.result
    assert np.isinf(race.hand.errors).tolist() == [False, True, False]
    assert f"error of {figure(race.hand.errors[-1])}" in explorer.sentence
    assert_matches_the_library(race, race.hand.points, race.hand.errors)
    for run in race.searches.values():
        assert_matches_the_library(race, run.points[::8], run.errors[::8])


@pytest.mark.parametrize("budget", [25, 36, 49])
def test_the_budgets_are_equal(budget):
    explorer = moved(search_race(), budget=budget, reveal=True)
    tries = {name: len(run.errors) for name, run in explorer.result.searches.items()}
    assert tries.pop("coordinate") <= budget, "it stops when no single change helps"
    assert set(tries.values()) == {budget}
    for name, run in explorer.result.searches.items():
        assert f"{name} {figure(run.best_error)}" in explorer.sentence
        assert run.best_error >= explorer.result.lowest


def test_the_surface_is_hidden_until_the_budget_is_spent():
    explorer = search_race()
    for rate in np.geomspace(0.001, 1, 24):
        try_point(explorer, rate, 1)
    try_point(explorer, 1, 1)  # a repeat is free
    assert "Tries left: 1" in explorer.sentence
    assert np.ptp(pixels(explorer)[..., :3], axis=2).max() == 0, "all grey: no map, no rivals"
    try_point(explorer, 0.1, 10)
    try_point(explorer, 0.1, 20)
    assert len(explorer.result.hand.errors) == 25
    assert "By hand you reached" in explorer.sentence
    button(explorer, "New sample").click()
    assert explorer.result.hand.best_params is None


def test_right_functions_match_and_open_the_race_revealed():
    sentence = search_race(**REFERENCES).sentence
    assert sentence.count("as the reference does") == 4
    assert "With up to 25 tries each" in sentence


def test_the_race_ranks_and_plots_the_learners_own_searches():
    def one_try(evaluate, *_):
        params = {"learning_rate": 0.002, "alpha": 500.0}
        return params, evaluate(params)

    explorer = search_race(random_search=one_try)
    run = explorer.result.searches["random"]
    assert run.points.tolist() == [[0.002, 500]]
    assert f", your random {figure(run.best_error)}. " in explorer.sentence, "and it comes last"
    _, side_view, *_, progress = panels(explorer)
    for panel, point in ((side_view, [0.002, run.best_error]), (progress, [1, run.best_error])):
        assert [point] in [mark.points.tolist() for mark in panel.marks]


@pytest.mark.parametrize(
    ("functions", "words"),
    [
        ({"sample_log_uniform": lambda a, b, n, rng: np.log(rng.uniform(a, b, n))}, "one value"),
        (
            {"grid_search": lambda f, grid: ({}, f({"learning_rate": 0.1, "alpha": 1}))},
            "whole grid",
        ),
        ({"grid_search": lambda f, grid: ({}, f(list(grid)))}, "evaluate takes a dict"),
        (
            {"random_search": lambda *a: ({}, REFERENCES["random_search"](*a)[1] + 1)},
            "lowest error",
        ),
    ],
)
def test_a_wrong_function_is_told_what_went_wrong(functions, words):
    assert words.lower() in search_race(**functions).sentence.lower()


def test_own_table_with_text_and_gaps_has_the_librarys_errors():
    table = pd.DataFrame(cv.datasets.credit().data)[["age", "home", "income", "price"]][:120]
    race = search_race(table.drop(columns="price"), table["price"]).result
    run = race.searches["random"]
    assert_matches_the_library(race, run.points[:4], run.errors[:4])


def test_own_classes_are_scored_by_misclassification():
    table = cv.datasets.two_classes().sample(80)
    race = search_race(table.X, np.array(["a", "b"])[table.y]).result
    run, errors = race.searches["grid"], []
    model = cv.Chain(**race.surface.steps, model=cv.GradientDescent(steps=100, **run.best_params))
    for train, held in race.surface.splits:
        lead = model.fit(table.X[train], 2 * table.y[train] - 1).predict(table.X[held])
        errors.append(np.mean((lead > 0) != table.y[held]))
    assert run.best_error == pytest.approx(np.mean(errors))


MOONS = cv.datasets.two_classes().sample(60)


@pytest.mark.parametrize("cost", [cv.LogUniform(0.001, 0.1), cv.Uniform(0, 0.1)])
def test_own_model_has_the_librarys_errors_and_runs_the_learners_searches(cost):
    space = {"max_depth": cv.Integer(0, 6), "leaf_cost": cost}
    explorer = search_race(MOONS.X, MOONS.y, model=cv.Tree(), space=space, **REFERENCES)
    button(moved(explorer, max_depth=3, leaf_cost=0.0123), "Try this point").click()
    race = explorer.result
    assert race.hand.best_params == {"max_depth": 3, "leaf_cost": 0.0123}
    for run in (race.hand, *race.searches.values()):
        model = cv.Tree(**run.best_params)
        assert run.best_error == race.surface.data.validate(model, race.surface.splits).error
    assert explorer.sentence.count("as the reference does") == 4


def test_a_users_model_is_fitted_for_the_map_only_once_it_is_revealed():
    made = []

    def model(**params):
        made.append(tuple(params.values()))
        return cv.Ridge(params["a"] + params["b"])

    space = dict.fromkeys("ab", cv.Uniform(1, 9))
    explorer = search_race(MOONS.X, MOONS.X[:, 0], model=model, space=space)
    assert len(set(made)) < 20
    assert "With up to 25 tries each" in moved(explorer, reveal=True).sentence
    assert len(set(made)) > 144


def test_a_try_at_which_the_model_fails_gives_the_cause():
    space = {"max_depth": cv.Integer(-1, 3), "min_node_size": cv.Integer(1, 3)}
    explorer = search_race(MOONS.X, MOONS.y, model=cv.Tree, space=space)
    button(moved(explorer, max_depth=-1), "Try this point").click()
    assert "Your last try failed: ValueError: max_depth=-1" in explorer.sentence


@pytest.mark.parametrize(
    ("space", "message"),
    [
        (None, "is not two ranges"),
        ({"max_depth": (1, 3), "min_node_size": (1, 3)}, "is not two ranges"),
        ({"depth": cv.Integer(1, 3), "min_node_size": cv.Integer(1, 3)}, "no parameter 'depth'"),
        ({"max_depth": cv.Integer(-3, -1), "min_node_size": cv.Integer(1, 3)}, "all over"),
    ],
)
def test_a_space_that_cannot_be_raced_is_refused(space, message):
    with pytest.raises(ValueError, match=message):
        search_race(MOONS.X, MOONS.y, model=cv.Tree(), space=space)
