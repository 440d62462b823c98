import numpy as np
import pandas as pd
import pytest

import cvteach as cv
from tests.lessons.running import cells, run


def test_the_figures_of_the_model_answer():
    names = run("08-capstone").names
    assert len(names["y"]) == 4454
    assert isinstance(names["promise"]["model"].steps["model"], cv.Logistic)
    assert names["promise"]["estimate"] == pytest.approx(1 / 5, abs=0.02)
    assert 1 / 4 < names["baseline"] < 1 / 3
    assert names["test_error"] < names["baseline"]
    assert abs(names["gap"]) < 2 * names["noise"]
    assert 0.02 < 2 * names["noise"] < 0.03


def test_scikit_learn_agrees_and_the_recipe_works_on_another_table():
    names = run("08-capstone").names
    assert 1 - names["search"].best_score_ == pytest.approx(names["promise"]["estimate"], abs=0.02)
    assert names["my_error"] < names["my_baseline"] / 2


def recipe_on(table, target):
    [source] = [cell.source for cell in cells("08-capstone") if "table, target =" in cell.source]
    names = run("08-capstone").names | {"table": table, "target": target}
    exec(source.split("\n", 2)[2], names)
    return names


def test_the_recipe_takes_whole_measurements_as_a_quantity():
    cars = pd.DataFrame(cv.datasets.auto().data).drop(columns="name")
    names = recipe_on(cars.astype({"weight": int}), "weight")
    assert names["loss"] is cv.mse
    assert names["my_error"] < names["my_baseline"] / 5


def test_the_recipe_says_why_a_file_came_as_one_column():
    with pytest.raises(ValueError, match="sep=';'"):
        recipe_on(pd.DataFrame({"mass;kind": ["1;a", "2;b"]}), "kind")


@pytest.mark.slow
def test_leave_one_out_is_a_sound_method_too():
    def answer(candidates, X, y, development, test, commit):
        known = X[development], y[development]
        errors = [cv.loocv(m, *known, loss=cv.misclassification).error for m in candidates.values()]
        model = list(candidates.values())[np.argmin(errors)].fit(*known)
        commit(model, min(errors))
        return np.mean(model.predict(X[test]) != y[test])

    assert cv.assess("choose_and_commit", answer).status == "passed"


def test_logistic_regression_is_the_formula_that_the_lesson_gives():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(50, 2))
    labels = np.where(rows[:, 0] > rng.normal(size=50), "bad", "good")
    logistic = cv.Logistic(learning_rate=1.0, steps=50).fit(rows, labels)
    bad = logistic.classes_.tolist().index("bad")
    chance = 1 / (1 + np.exp(-(logistic.intercept_[bad] + rows @ logistic.coef_[:, bad])))
    assert logistic.predict_proba(rows)[:, bad] == pytest.approx(chance)
    assert ((logistic.predict(rows) == "bad") == (chance > 0.5)).all()
